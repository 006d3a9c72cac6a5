use crate::domain::catalog::{Category, Control, Kind, Medium, Port, Setting};

pub static KIND: Kind = Kind {
    name: "generate_text",
    label: "Generate text",
    category: Category::Ai,
    summary: "Asks a language model to write, optionally about images.",
    aliases: &["llm", "text generator", "writer", "caption"],
    inputs: &[Port::new("prompt", Medium::Text), Port::new("images", Medium::Image).optional().many()],
    outputs: &[Port::new("text", Medium::Text)],
    settings: &[
        Setting::new("system", "Instructions", Control::Text { lines: 3 }, "Instructions for the model."),
        Setting::new("model", "Model", Control::Model(Medium::Text), "Unset means the default text model."),
    ],
    ..Kind::BLANK
};
