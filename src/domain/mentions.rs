//! Nodes that a chat names: as links in an answer, and after an `@` in a message.

use std::collections::{HashMap, HashSet};

use super::graph::{Graph, Node};

const MOST_OFFERED: usize = 8;

fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Sanitised HTML with each title that only one node has as a button, outside links and code.
pub fn linked(html: &str, graph: &Graph) -> String {
    let words: HashSet<&str> = html.split(|letter| !is_word_letter(letter)).collect();
    let mut titles: HashMap<String, Option<&Node>> = HashMap::new();
    for node in graph.nodes().filter(|node| {
        node.title.len() > 2
            && node.title.split(|letter| !is_word_letter(letter)).all(|word| word.is_empty() || words.contains(word))
    }) {
        let escaped = node.title.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        titles.entry(escaped).and_modify(|only| *only = None).or_insert(Some(node));
    }
    let (mut out, mut rest, mut closed_to_links) = (String::new(), html, 0);
    while let Some(first) = rest.chars().next() {
        let is_here =
            |title: &&String| rest.strip_prefix(*title).is_some_and(|after| !after.starts_with(is_word_letter));
        let may_start = closed_to_links == 0 && !out.ends_with(is_word_letter);
        let title = titles.keys().filter(|title| may_start && is_here(title)).max_by_key(|title| title.len());
        let length = match first {
            '<' => rest.find('>').map_or(rest.len(), |end| end + 1),
            '&' if title.is_none() => rest.find(';').map_or(1, |end| end + 1),
            _ => title.map_or(first.len_utf8(), String::len),
        };
        let (piece, after) = rest.split_at(length);
        closed_to_links += i32::from(piece.starts_with("<a ") || piece.starts_with("<code"))
            - i32::from(["</a>", "</code>"].contains(&piece));
        match title.and_then(|title| titles[title]) {
            Some(node) => out += &format!("<button class=\"link\" data-node-link=\"{}\">{piece}</button>", node.id),
            None => out += piece,
        }
        rest = after;
    }
    out
}

/// What follows the `@` that `text` ends in, and the nodes whose titles hold it.
pub fn offered<'a>(text: &'a str, graph: &Graph) -> Option<(&'a str, Vec<(String, String)>)> {
    let (_, typed) = text
        .rsplit_once('@')
        .filter(|(before, typed)| !before.ends_with(is_word_letter) && !typed.ends_with(' ') && typed.len() < 60)?;
    let wanted = typed.to_lowercase();
    let found = graph.nodes().filter(|node| node.title.to_lowercase().contains(&wanted)).take(MOST_OFFERED);
    Some((typed, found.map(|node| (node.id.clone(), node.title.clone())).collect()))
}

#[cfg(test)]
mod tests {
    use crate::domain::testing::graph;

    #[test]
    fn only_whole_titles_of_one_node_become_links() {
        let graph = graph(
            "a = text(title: \"Scene\")\nb = text(title: \"Scene prompt\")\nc = resize()\nd = resize()\ne = text(title: \"amp\")",
        );
        let html = "<p>Scene prompt, Scenes &amp; Resize <code>Scene</code> <a href=\"Scene\">Scene</a></p>";
        let link = "<button class=\"link\" data-node-link=\"b\">Scene prompt</button>";
        assert_eq!(super::linked(html, &graph), html.replace("Scene prompt", link));
    }
}
