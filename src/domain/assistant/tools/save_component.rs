use serde_json::{Value, json};

use super::{Tool, Workbench, arguments, text};
use crate::domain::components::{Component, Fault, PropType, kinds};
use crate::domain::words::clip;

pub static TOOL: Tool = Tool {
    name: "save_component",
    description: "Creates a code component, or replaces the one with this id.",
    parameters,
    effect: super::Effect::SavesComponent,
    busy: "Saving the component",
    done: "Saved the component",
    describe: |written| ["name", "html", "css"].map(|name| text(written, name)).join("\n"),
    run,
};

fn parameters() -> Value {
    let (string, types) = (json!({"type": "string"}), Vec::from_iter(PropType::ALL.iter().map(|(_, name)| name)));
    let strings = json!({"type": "array", "items": string});
    let prop = json!({
        "type": "object",
        "properties": {"name": string, "type": {"type": "string", "enum": types}, "example": string, "required": {"type": "boolean"}, "options": strings},
        "required": ["name", "type", "example"],
    });
    json!({
        "type": "object",
        "properties": {
            "id": {"type": "string", "description": "Such as red_button."},
            "name": string,
            "description": {"type": "string", "description": "One short sentence."},
            "props": {"type": "array", "items": prop},
            "slots": strings,
            "html": string,
            "css": string,
        },
        "required": ["id", "name", "props", "html", "css"],
    })
}

fn run(bench: &mut Workbench, written: &Value) -> Result<String, String> {
    let mut component: Component = arguments(written)?;
    let interface = &mut component.interface;
    interface.id = kinds::id_of(&interface.id).unwrap_or(&interface.id).to_owned();
    let (id, name) = (interface.id.clone(), interface.name.clone());
    let old = bench.library.get(&id);
    if old.is_some_and(|old| !bench.seen.is_current(old)) {
        return Err(format!(
            "Nothing was saved. The person changed \"{id}\" meanwhile. Read it again, and keep their change."
        ));
    }
    let is_new = old.is_none();
    let refusal = |faults: Vec<Fault>| {
        format!("Nothing was saved. Repair this and save again:\n{}", clip(&Fault::all_words(&faults), 3_000))
    };
    if !bench.library.save(component).map_err(refusal)? {
        return Ok("It was like that already, so nothing changed.".to_owned());
    }
    bench.seen.note(bench.library.find(&id)?);
    bench.receipt.record_component(&id, &name, is_new);
    Ok(match is_new {
        true => format!(
            "Saved. It is not on the canvas; from your next reply on it can be placed as {}.",
            kinds::name_of(&id)
        ),
        false => "Saved. The nodes that use it follow the change.".to_owned(),
    })
}
