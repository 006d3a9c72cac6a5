//! One file for each kind, in the palette's order.

macro_rules! kinds {
    ($($name:ident),* $(,)?) => {
        $(mod $name;)*
        pub static KINDS: &[&super::Kind] = &[$(&$name::KIND),*];
    };
}

kinds! {
    text, list, image, table, video, audio, chat_input, note, group,
    generate_image, generate_text, remove_background, upscale, generate_video, generate_speech, any_model,
    template, split, join, pick, extract,
    resize, crop, rotate, adjust, blur, composite, text_overlay, annotate, split_grid, contact_sheet, convert,
    switch, condition, collect, review, placeholder,
    output, gallery, compare, page, chat_reply,
}

/// What declarations are written with.
mod prelude {
    pub use crate::domain::catalog::Medium::{Any, Audio, Component, Image, Table, Text, Video};
    pub use crate::domain::catalog::setting::{LISTS, MODEL};
    pub use crate::domain::catalog::{
        Category, Control, Kind, Lookup, Port, Preview, Setting, Task, Work, named_ports, variables,
    };
    #[cfg(feature = "ssr")]
    pub use crate::domain::pixels;
    pub use crate::domain::run::{Call, Item, Produced, one};

    pub const PIXELS: [i64; 2] = [1, 16_384];
    pub const PLACES: &[&str] =
        &["centre", "bottom", "top", "left", "right", "top left", "top right", "bottom left", "bottom right"];

    /// What the kinds that take one picture and give one have in common.
    pub const FILTER: Kind = Kind {
        category: Category::Image,
        inputs: ONE_IMAGE,
        outputs: ONE_IMAGE,
        work: Work::Pixels,
        preview: Preview::Small,
        ..Kind::BLANK
    };
    pub const ONE_IMAGE: &[Port] = &[Port::new("image", Image)];
    pub const ONE_TEXT: &[Port] = &[Port::new("text", Text)];
    pub const ASPECTS: &[&str] = &["auto", "1:1", "16:9", "9:16", "4:3", "3:4", "3:2", "2:3", "5:4", "4:5", "21:9"];

    /// The file that a node's `asset` setting names.
    pub fn uploaded(call: &Call) -> Result<Produced, String> {
        let asset = Some(call.node.text("asset")).filter(|asset| !asset.is_empty());
        Ok(vec![Vec::from_iter(asset.map(|asset| Item::file(asset, call.node.outputs()[0].medium)))])
    }
}
