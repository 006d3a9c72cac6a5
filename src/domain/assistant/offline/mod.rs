//! Offline commands: a small interpreter that stands in for a model. It is no AI model, and it
//! says when it does not understand instead of guessing.

mod commands;
mod names;
mod phrase;
#[cfg(test)]
mod tests;

use serde_json::{Value, json};

use super::tools::answer_question::SEPARATOR;
use super::{Agent, Message, Reply, Request, ToolCall, ToolResult};
use crate::domain::graph::Graph;
use crate::domain::templates;
use commands::{Misunderstood, Plan};

pub const MODEL: &str = "offline";
pub const LABEL: &str = "Offline commands";

const EXAMPLES: &str = "- `add a resize node`, or `add a resize after Generate image`\n\
    - `connect Prompt to Generate image`\n\
    - `set width of Resize to 512`\n\
    - `rename Resize to Thumbnail`\n\
    - `remove Thumbnail`\n\
    - `start from the product shots template`\n\
    - `run`, or `why did it fail?`\n\
    - a question, such as `how do I undo?`";

const QUESTION_WORDS: &[&str] = &[
    "how", "what", "what's", "why", "where", "when", "which", "who", "can", "does", "do", "is", "are", "should",
    "help", "explain",
];

pub fn reply(agent: &Agent, request: &Request, messages: &[Message], graph: &Graph) -> Reply {
    if let Some(Message::Results(results)) = messages.last() {
        return Reply::saying(results.iter().map(conclusion).collect::<Vec<_>>().join("\n\n"));
    }
    let text = request.text.trim();
    let first_word = text.split_whitespace().next().unwrap_or_default().to_lowercase();
    if text.trim_end_matches(['?', '!', '.']).eq_ignore_ascii_case("help") {
        return Reply::saying(format!("No AI model is connected, so I follow plain commands:\n\n{EXAMPLES}"));
    }
    if let Some(reply) = about_runs(agent, text, &request.selection, graph) {
        return reply;
    }
    let asks = QUESTION_WORDS.contains(&first_word.as_str());
    let plan = if asks { Err(Misunderstood::NoCommand) } else { commands::plan(text, &request.selection, graph) };
    match plan {
        Err(Misunderstood::NoCommand) if asks || text.ends_with('?') => match agent.tool("answer_question") {
            Some(tool) => calling(tool.name, json!({"question": text})),
            None => Reply::saying(format!("{} does not look up help. Remove its pill, or choose Ask.", agent.name)),
        },
        Err(Misunderstood::NoCommand) => Reply::saying(not_understood(text)),
        _ if !agent.can_edit() => {
            Reply::saying(format!("{} changes nothing. Remove its pill to edit the workflow.", agent.name))
        }
        Err(Misunderstood::Because(reason)) => Reply::saying(format!("I changed nothing. {}", as_text(&reason))),
        Ok(Plan::Template(template)) => {
            calling("create_workflow", json!({"description": template.description, "template": template.id}))
        }
        Ok(Plan::Edit(operations)) => calling("edit_workflow", json!({"operations": operations, "explanation": ""})),
    }
}

/// "run", "run Resize", "why did it fail?" and "what will it cost?".
fn about_runs(agent: &Agent, text: &str, selection: &[String], graph: &Graph) -> Option<Reply> {
    let plain = phrase::skip_word(text.trim_end_matches(['?', '!', '.']), &["please"]).to_lowercase();
    let (tool, arguments) = match phrase::strip_word(&plain, &["run"]) {
        Some("" | "it" | "all" | "everything" | "the workflow") => ("run_workflow", json!({})),
        Some(words) => match names::node(graph, selection, words) {
            Ok(node) => ("run_workflow", json!({"targets": [node.id]})),
            Err(reason) => return Some(Reply::saying(as_text(&reason))),
        },
        None if plain.starts_with("find out why") => ("read_results", json!({"nodes": selection})),
        None if plain.starts_with("what does this do") => {
            ("answer_question", json!({"question": format!("{} node", graph.find(selection.first()?)?.spec().label)}))
        }
        None if plain.starts_with("why") && plain.contains("fail") => ("read_results", json!({})),
        None if plain.ends_with("will it cost") => ("plan_run", json!({})),
        None => return None,
    };
    let lacking = || Reply::saying(format!("{} cannot do that. Remove its pill first.", agent.name));
    Some(agent.tool(tool).map_or_else(lacking, |tool| calling(tool.name, arguments)))
}

fn calling(tool: &str, arguments: Value) -> Reply {
    Reply { calls: vec![ToolCall { id: "offline".to_owned(), name: tool.to_owned(), arguments }], ..Reply::default() }
}

fn conclusion(result: &ToolResult) -> String {
    match result.name.as_str() {
        _ if result.failed => as_text(&result.text),
        "run_workflow" | "read_results" | "plan_run" => as_text(&result.text).replace('\n', "  \n"),
        "answer_question" => result.text.split(SEPARATOR).next().unwrap_or_default().to_owned(),
        _ if result.text.contains("making 0 changes") => "That changed nothing.".to_owned(),
        _ if result.text.contains("\nStill to do") => "Done. What is still missing shows under each node.".to_owned(),
        _ => "Done.".to_owned(),
    }
}

fn not_understood(text: &str) -> String {
    let mut answer = format!(
        "I did not understand that, and changed nothing. No AI model is connected, so I follow only plain commands:\n\n{EXAMPLES}"
    );
    if let Some(template) = templates::nearest(text).next() {
        let name = template.name.to_lowercase();
        answer += &format!(
            "\n\nThis template may be near what you want: `start from the {name} template`. {}",
            template.description
        );
    }
    answer
}

/// Reasons quote titles, which must not be read as Markdown.
fn as_text(reason: &str) -> String {
    let escape = |letter: char| "\\`*_[]<>&~#|".contains(letter).then_some('\\').into_iter().chain([letter]);
    reason.chars().flat_map(escape).collect()
}
