use serde::Deserialize;
use serde_json::{Value, json};

use super::{Tool, Workbench, arguments, text};
use crate::domain::assistant::context::{Page, node_line};
use crate::domain::graph::Node;
use crate::domain::words::{clip, count, listing};

const SEARCH_BYTES: usize = 6_000;
const SEARCH_CHARS: usize = 200;
/// Above the longest prompt that providers take.
const READ_BYTES: usize = 60_000;

pub static TOOL: Tool = Tool {
    name: "read_workflow",
    description: "Searches and reads the workflow as it is now. With ids, shows those nodes whole and what they feed. \
        Otherwise lists the nodes whose id, kind, title or settings hold every word of query; all nodes if there is no query.",
    parameters,
    effect: super::Effect::Reads,
    busy: "Reading the workflow",
    done: "Read the workflow",
    describe,
    run,
};

fn parameters() -> Value {
    json!({
        "type": "object",
        "properties": {
            "query": {"type": "string"},
            "ids": {"type": "array", "items": {"type": "string"}},
            "offset": {"type": "integer", "description": "How many matches to pass over."},
        },
    })
}

fn describe(arguments: &Value) -> String {
    let query = Some(text(arguments, "query")).filter(|query| !query.is_empty());
    super::named_nodes(arguments, "ids", &query.map_or("All nodes".to_owned(), |query| format!("Search for “{query}”")))
}

#[derive(Deserialize)]
struct Arguments {
    query: Option<String>,
    ids: Option<Vec<String>>,
    offset: Option<usize>,
}

fn run(bench: &mut Workbench, written: &Value) -> Result<String, String> {
    let Arguments { query, ids, offset } = arguments(written)?;
    let graph = &*bench.graph;
    if let Some(ids) = ids.filter(|ids| !ids.is_empty()) {
        let mut page = Page::new(READ_BYTES);
        for id in ids.iter().take(200) {
            let Some(node) = graph.find(id) else {
                page.push(&format!("# There is no node \"{}\".", clip(id, 64)));
                continue;
            };
            if ![usize::MAX, SEARCH_CHARS].into_iter().any(|chars| page.push(&node_line(graph, node, chars))) {
                page.text += "# The rest did not fit. Ask for fewer nodes.";
                break;
            }
            let targets = graph.targets(node.key).filter_map(|key| graph.node(key)).map(|node| &node.id);
            page.push(&format!("# {id} feeds: {}", clip(&listing(targets), 500)));
        }
        return Ok(page.text);
    }

    let query = clip(&query.unwrap_or_default(), 500).to_lowercase();
    let matches = |node: &&Node| {
        let settings =
            node.settings.values().map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        let words = format!("{} {} {} {}", node.id, node.kind, node.title, listing(settings)).to_lowercase();
        query.split_whitespace().all(|word| words.contains(word))
    };
    let found: Vec<&Node> = graph.nodes().filter(matches).collect();
    let mut page = Page::new(SEARCH_BYTES);
    page.push(&format!("# Found {}.", count(found.len(), "node")));
    if found.is_empty() {
        page.push("# Every word must match; try fewer.");
    }
    let offset = offset.unwrap_or(0).min(found.len());
    let shown = found[offset..]
        .iter()
        .take_while(|node| page.push(&clip(&node_line(graph, node, SEARCH_CHARS), 1_000)))
        .count();
    if offset + shown < found.len() {
        page.text += &format!("# For more, call again with offset {}.", offset + shown);
    }
    Ok(page.text)
}
