//! Line icons, as paths on a 24-unit square.

use leptos::prelude::*;

pub const CHAT: &str = "M4 5h16v11H10l-4 4v-4H4z";
pub const CHECK: &str = "M5 12.5l4.5 4.5L19 7.5";
pub const CLOCK: &str = "M21 12a9 9 0 1 1-18 0a9 9 0 0 1 18 0M12 7v5l3 2";
pub const CLOSE: &str = "M6.5 6.5l11 11M17.5 6.5l-11 11";
pub const CONTRAST: &str = "M21 12a9 9 0 1 1-18 0a9 9 0 0 1 18 0M12 3v18M12 8h5M12 12h8M12 16h5";
pub const COPY: &str = "M9 9h11v11H9zM5 15H4V4h11v1";
pub const DOWN: &str = "M6 9.5l6 6l6-6";
pub const DROP: &str = "M12 4c3 4 6 7 6 10a6 6 0 0 1-12 0c0-3 3-6 6-10";
pub const EXPAND: &str = "M14 5h5v5M19 5l-6 6M10 19H5v-5M5 19l6-6";
pub const HELP: &str = "M8.5 9a3.5 3.5 0 1 1 5.5 2.9c-1.2.8-2 1.4-2 3.1M12 19v.1";
pub const MORE: &str = "M5 12h1M11.5 12h1M18 12h1";
pub const SEARCH: &str = "M16 10.5a5.5 5.5 0 1 1-11 0a5.5 5.5 0 0 1 11 0M14.5 14.5L20 20";
pub const UP: &str = "M6 14.5l6-6l6 6";
pub const EDIT: &str = "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3";
pub const GEAR: &str = "M12 3l7.8 4.5v9L12 21l-7.8-4.5v-9zM15 12a3 3 0 1 1-6 0a3 3 0 0 1 6 0";
pub const FROM_HERE: &str = "M5 5v14M10 6l9 6l-9 6z";
pub const LEFT: &str = "M14.5 6l-6 6l6 6";
pub const RIGHT: &str = "M9.5 6l6 6l-6 6";
pub const PLAY: &str = "M6 4l14 8l-14 8z";
pub const UP_TO_HERE: &str = "M5 6l9 6l-9 6zM19 5v14";
pub const LOCK: &str = "M5.5 11h13v9h-13zM8.5 11V7.5a3.5 3.5 0 0 1 7 0V11";
pub const PLUS: &str = "M12 5v14M5 12h14";
pub const REDO: &str = "M15 5l5 5l-5 5M20 10H9.5a5 5 0 0 0 0 10H13";
pub const RETRY: &str = "M19.5 12a7.5 7.5 0 1 1-2.5-5.6L19.5 9M19.5 4v5h-5";
pub const SEND: &str = "M12 19V5M6 11l6-6l6 6";
pub const SLIDERS: &str = "M4 8h16M4 16h16M15 5v6M9 13v6";
pub const TRASH: &str = "M4.5 7h15M9.5 7V4.5h5V7M6.5 7l1 13h9l1-13";
pub const UNDO: &str = "M9 5l-5 5l5 5M4 10h10.5a5 5 0 0 1 0 10H11";

pub fn icon(path: &'static str) -> AnyView {
    view! { <svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=path /></svg> }.into_any()
}
