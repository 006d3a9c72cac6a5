use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Tool, Workbench, arguments, text};
use crate::domain::catalog::{KINDS, help};
use crate::domain::words::{Indexed, clip, rank};

const MANUAL: &[&str] = &[
    include_str!("../../../../docs/editor.md"),
    include_str!("../../../../docs/assistant.md"),
    include_str!("../../../../docs/runs.md"),
    include_str!("../../../../docs/models.md"),
    include_str!("../../../../docs/components.md"),
    include_str!("../../../../docs/chatbots.md"),
    include_str!("../../../../docs/memory.md"),
    include_str!("../../../../docs/files.md"),
    include_str!("../../../../docs/teams.md"),
    include_str!("../../../../docs/programs.md"),
];
const PASSAGES: usize = 3;
pub(in crate::domain::assistant) const SEPARATOR: &str = "\n\n---\n\n";

pub static TOOL: Tool = Tool {
    name: "answer_question",
    description: "Looks up how Hopwire and its node kinds work. Returns passages of the manual to answer from.",
    parameters: || {
        let question = json!({"type": "string", "description": "In English, as the manual is."});
        json!({"type": "object", "properties": {"question": question}, "required": ["question"]})
    },
    effect: super::Effect::Reads,
    busy: "Looking it up",
    done: "Looked it up in the manual",
    describe: |arguments| text(arguments, "question").to_owned(),
    run,
};

static INDEX: LazyLock<Vec<Indexed<String>>> = LazyLock::new(|| {
    let passage = |heading: &str, body: &str| Indexed::new(format!("**{heading}**\n\n{}", body.trim()), heading, body);
    let sections =
        MANUAL.iter().flat_map(|page| page.split("\n## ").skip(1)).filter_map(|section| section.split_once('\n'));
    let kinds = KINDS.iter().map(|kind| passage(&format!("{} node", kind.label), &help(kind)));
    sections.map(|(heading, body)| passage(heading, body)).chain(kinds).collect()
});

#[derive(Deserialize)]
struct Arguments {
    question: String,
}

fn run(_: &mut Workbench, written: &Value) -> Result<String, String> {
    let Arguments { question } = arguments(written)?;
    let passages: Vec<&str> = rank(&INDEX, &clip(&question, 1_000)).take(PASSAGES).map(String::as_str).collect();
    Ok(if passages.is_empty() { "The manual says nothing about that.".to_owned() } else { passages.join(SEPARATOR) })
}
