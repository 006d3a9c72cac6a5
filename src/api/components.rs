//! Code components, and previews of them.

use super::endpoint;
use crate::domain::components::{Component, Components, Preview, StoredComponent};
use crate::domain::protocol::Done;
#[cfg(feature = "ssr")]
use crate::server::{components, runs::views};

endpoint!(Read "components/list", fn list_components() -> Components, |app, _| Ok(components::list(&app)));

endpoint!(Read "components/get", fn get_component(id: String) -> StoredComponent, |app, _| components::get(&app, &id));

endpoint!(Edit "components/save", fn save_component(component: Component, revision: Option<u64>) -> StoredComponent,
    |app, _| components::save(&app, component, revision).await);

endpoint!(Edit "components/delete", fn delete_component(id: String) -> Done, |app, caller| components::delete(&app, &caller, &id).await.map(|()| Done {}));

endpoint!(Read "components/preview", fn preview_component(id: Option<String>, component: Option<Component>) -> Preview, |app, _| {
    let component = component.map_or_else(|| components::get(&app, &id.unwrap_or_default()).map(|stored| stored.component), Ok)?;
    components::preview(&app, component).await
});

endpoint!(Read "runs/preview", fn preview_result(workflow_id: String, node: String, item: u32, small: bool) -> Preview,
    |app, caller| views::preview(&app, &caller, &workflow_id, &node, item as usize, small).await);
