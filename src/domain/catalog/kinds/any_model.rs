use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "any_model",
    label: "Any model",
    summary: "Runs a fal or Replicate model by id. Each @name in a string of its JSON input is an input.",
    aliases: &["fal", "replicate", "custom model"],
    category: Category::Ai,
    inputs_for: Some(|node| variables::ports(node.text("input"), Any)),
    outputs: &[Port::new("result", Any)],
    settings: &[
        Setting::new("model", "Model", Control::Model, "Such as fal/fal-ai/flux-2 or replicate/owner/name."),
        Setting::text("input", "Input", 4, r#"{"prompt": "@prompt", "image_url": "@photo"}"#),
        LISTS,
    ],
    problem: |node, _| match serde_json::from_str::<serde_json::Value>(node.text("input")) {
        _ if node.text("model").is_empty() => Some("Name the model."),
        Ok(input) if input.is_object() => None,
        _ => Some("Write the input as a JSON object, with each @name inside quotes."),
    },
    work: Work::Model(Task::Any),
    fans_out: true,
    preview: Preview::Small,
    ..Kind::BLANK
};
