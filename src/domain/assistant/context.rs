//! The graph as the model sees it, within a hard bound however large the workflow is.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use super::Request;
use crate::domain::components::Library;
use crate::domain::graph::text::print_node;
use crate::domain::graph::{Change, Graph, Key, Node, problems};
use crate::domain::words::{clip, count, listing};

const FOCUS_BYTES: usize = 6_500;
const GRAPH_BYTES: usize = 9_000;
const NEWS_BYTES: usize = 3_000;
const OUTLINE_CHARS: usize = 60;
const OUTLINE_NODES: usize = 80;
pub(super) const CUT_SHORT: &str = "… [cut short]";
pub(super) const FILE_LEFT_OUT: &str = "[file data left out]";
/// A run of base64 letters this long is a pasted file, not words.
const MEDIA_RUN: usize = 256;

/// Lines that fit a number of bytes, counted as they will be sent, inside a JSON string.
pub(super) struct Page {
    pub text: String,
    used: usize,
    limit: usize,
}

impl Page {
    pub fn new(limit: usize) -> Self {
        Self { text: String::new(), used: 0, limit }
    }

    pub fn push(&mut self, line: &str) -> bool {
        let size = sent_size(line) + 2;
        let fits = self.used + size <= self.limit;
        if fits {
            self.used += size;
            self.text.push_str(line);
            self.text.push('\n');
        }
        fits
    }
}

pub(super) fn sent_size(text: &str) -> usize {
    let size = |byte: u8| match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 2,
        0..0x20 => 6,
        _ => 1,
    };
    text.bytes().map(size).sum()
}

/// A node's line with its lock and problems, and each text cut to `chars`.
pub(super) fn node_line(graph: &Graph, node: &Node, chars: usize) -> String {
    let mut line = print_node(graph, node, |text| shorten(text, chars));
    // So that no text can seem to close the block that holds it, or to be Hopwire's own note.
    line = line.replace("</", "<\\/").replace("<note", "\\u003cnote");
    let group = graph.group_of(node).map(|group| format!("In group {}.", group.id));
    let comment = Some(&node.comment)
        .filter(|comment| !comment.is_empty())
        .map(|comment| format!("Comment: {:?}", clip(comment, chars.min(500)).replace('<', "‹")));
    let remarks: Vec<String> = (node.locked || graph.is_pinned(node))
        .then(|| "Locked: you cannot change it or the wires into it.".to_owned())
        .into_iter()
        .chain(node.bypassed.then(|| "Bypassed.".to_owned()))
        .chain(group)
        .chain(comment)
        .chain(problems(graph, node))
        .collect();
    if !remarks.is_empty() {
        line += &format!("  # {}", remarks.join(" "));
    }
    line
}

fn shorten(text: &str, chars: usize) -> Cow<'_, str> {
    let text = without_media(text);
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}{CUT_SHORT}", &text[..end]).into(),
        None => text,
    }
}

pub(super) fn without_media(text: &str) -> Cow<'_, str> {
    if !text.contains(";base64,") {
        return text.into();
    }
    let mut parts = text.split(";base64,");
    let mut clean = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = part.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || "+/=".contains(letter));
        clean += ";base64,";
        clean += if part.len() - rest.len() < MEDIA_RUN { &part[..part.len() - rest.len()] } else { FILE_LEFT_OUT };
        clean += rest;
    }
    clean.into()
}

/// The whole graph if it fits. Otherwise the nodes that the request is about and their
/// neighbours in full, and as many of the rest as fit in outline.
/// `recent` is what the turn before changed or named.
pub(super) fn workflow(graph: &Graph, request: &Request, recent: &BTreeSet<Key>) -> String {
    let mut text = format!("<workflow>\n{}.\n", count(graph.len(), "node"));
    let selected: Vec<&Node> = request.selection.iter().filter_map(|id| graph.find(id)).collect();
    if !selected.is_empty() {
        let ids = clip(&listing(selected.iter().map(|node| &node.id)), 600);
        let limit = if request.only_selection { " You may change only these, and add nodes." } else { "" };
        text += &format!("The person has selected: {ids}.{limit}\n");
    } else if request.only_selection {
        text += "You may change only the selection, and nothing is selected, so you may only add nodes.\n";
    }
    let mut page = Page::new(GRAPH_BYTES);
    if !graph.nodes().all(|node| page.push(&node_line(graph, node, usize::MAX))) {
        page = excerpt(graph, selected, &request.text, recent);
    }
    text + &page.text + "</workflow>\n"
}

pub(super) fn components(library: &Library) -> String {
    let (mut page, own) =
        (Page::new(NEWS_BYTES), Vec::from_iter(library.entries().into_iter().filter(|entry| !entry.is_shipped())));
    let whole = own.iter().all(|entry| page.push(&entry.component().interface.signature().replace('<', "‹")));
    let rest = if whole { "" } else { "# list_components finds the others.\n" };
    if own.is_empty() { String::new() } else { format!("<components>\n{}{rest}</components>\n", page.text) }
}

fn tokens(words: &str) -> impl Iterator<Item = &str> {
    words.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|token| !token.is_empty())
}

/// By id, or by a title that stands there whole: "Shot 173" does not name Shot 17, nor "shot 3:2" Shot 3.
pub(super) fn named<'a>(graph: &'a Graph, words: &str) -> Vec<&'a Node> {
    let words = clip(words, 2_000).to_lowercase();
    let tokens: BTreeSet<&str> = tokens(&words).collect();
    let goes_on =
        |rest: &str| rest.strip_prefix([':', '.']).unwrap_or(rest).starts_with(|letter: char| letter.is_ascii_digit());
    let is_named = |node: &&Node| {
        let title = node.title.to_lowercase();
        tokens.contains(node.id.to_lowercase().as_str())
            || (node.title != node.spec().label
                && words.match_indices(&title).any(|(at, _)| !goes_on(&words[at + title.len()..])))
    };
    graph.nodes().filter(is_named).take(20).collect()
}

/// The nodes that the words name, then those whose text holds the rarest of the words.
fn mentioned<'a>(graph: &'a Graph, words: &str) -> Vec<&'a Node> {
    const FEW: usize = 5;
    let (mut found, words) = (named(graph, words), clip(words, 2_000).to_lowercase());
    let tokens: BTreeSet<&str> = tokens(&words).collect();
    let texts: Vec<(&Node, &str)> = graph
        .nodes()
        .flat_map(|node| node.settings.values().filter_map(move |value| Some((node, value.as_str()?))))
        .collect();
    for word in tokens.into_iter().filter(|word| word.len() > 3).take(12) {
        let holders: Vec<&Node> =
            texts.iter().filter(|(_, text)| text.contains(word)).map(|(node, _)| *node).take(FEW + 1).collect();
        if holders.len() <= FEW {
            found.extend(holders);
        }
    }
    found
}

fn excerpt<'a>(graph: &'a Graph, mut focus: Vec<&'a Node>, words: &str, recent: &BTreeSet<Key>) -> Page {
    focus.extend(mentioned(graph, words));
    focus.extend(recent.iter().filter_map(|key| graph.node(*key)).take(5));
    let neighbours = focus.iter().flat_map(|node| graph.neighbours(node.key)).filter_map(|key| graph.node(key));

    let mut page = Page::new(FOCUS_BYTES);
    let mut shown = HashSet::new();
    for node in focus.iter().copied().chain(neighbours).take(200) {
        let lengths = [usize::MAX, 1_000, OUTLINE_CHARS];
        if !shown.contains(&node.key) && lengths.into_iter().any(|chars| page.push(&node_line(graph, node, chars))) {
            shown.insert(node.key);
        }
    }
    page.limit = GRAPH_BYTES;
    let rest = graph.nodes().filter(|node| !shown.contains(&node.key));
    let outlined =
        rest.take(OUTLINE_NODES).take_while(|node| page.push(&node_line(graph, node, OUTLINE_CHARS))).count();
    let left_out = match graph.len() - shown.len() - outlined {
        0 => String::new(),
        hidden => format!("{} not shown. ", count(hidden, "more node")),
    };
    page.text += &format!("# {left_out}read_workflow searches all nodes and shows texts whole.\n");
    page
}

/// What others changed during the turn, or `None` if that is too much to tell.
pub(super) fn news(graph: &Graph, unseen: &[Change]) -> Option<String> {
    let mut page = Page::new(NEWS_BYTES);
    let changed: BTreeSet<Key> = unseen.iter().filter(|change| !change.is_move()).map(Change::subject).collect();
    let removals = unseen.iter().filter_map(|change| match change {
        Change::NodeRemoved { node } => Some(format!("# {} was removed", node.id)),
        _ => None,
    });
    let present = changed.into_iter().filter_map(|key| graph.node(key)).map(|node| node_line(graph, node, usize::MAX));
    if !removals.chain(present).all(|line| page.push(&line)) {
        return None;
    }
    Some(match page.text.as_str() {
        "" => String::new(),
        lines => format!("\n\nMeanwhile the person changed these nodes. Keep their changes:\n{lines}"),
    })
}
