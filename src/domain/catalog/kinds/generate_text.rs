use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "generate_text",
    label: "Generate text",
    summary: "Asks a language model. With fields, it answers in JSON and each field is an output.",
    aliases: &["llm", "text generator", "writer", "caption"],
    category: Category::Ai,
    inputs: &[
        Port::new("prompt", Text),
        Port::new("images", Image).optional().many(),
        Port::new("context", Text).secondary().many(),
    ],
    outputs: ONE_TEXT,
    outputs_for: Some(|node| {
        let fields = named_ports(node.text("fields").split(',').filter(|field| field.trim() != "text"), Text);
        ONE_TEXT.iter().cloned().chain(fields.into_iter().map(Port::secondary)).collect()
    }),
    settings: &[
        Setting::text("system", "Instructions", 2, "Instructions for the model."),
        Setting::text("fields", "Fields", 1, "Optional names, with commas between, such as: title, body."),
        MODEL,
        LISTS,
    ],
    work: Work::Model(Task::Text),
    preview: Preview::Lines,
    ..Kind::BLANK
};
