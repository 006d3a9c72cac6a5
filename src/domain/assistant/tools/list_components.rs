use serde_json::json;

use super::{Tool, text};
use crate::domain::assistant::context::Page;
use crate::domain::words::count;

const LIST_BYTES: usize = 12_000;

pub static TOOL: Tool = Tool {
    name: "list_components",
    description: "Lists the code components, with their props and slots; only those that hold every word of query, if it is given.",
    parameters: || json!({"type": "object", "properties": {"query": {"type": "string"}}}),
    effect: super::Effect::Reads,
    busy: "Listing the components",
    done: "Listed the components",
    describe: |written| text(written, "query").to_owned(),
    run: |bench, written| {
        let query = text(written, "query").to_lowercase();
        let lines = bench.library.interfaces().map(|interface| interface.signature());
        let found: Vec<String> =
            lines.filter(|line| query.split_whitespace().all(|word| line.to_lowercase().contains(word))).collect();
        let mut page = Page::new(LIST_BYTES);
        let shown = found.iter().take_while(|line| page.push(line)).count();
        Ok(format!("Showing {shown} of {}.\n{}", count(found.len(), "component"), page.text))
    },
};
