//! Finds the one kind, node or setting that some words mean, or says why there is not one.

use super::phrase::{skip_last_word, skip_word, unquote};
use crate::domain::catalog::{self, Kind, Setting};
use crate::domain::graph::{Graph, Node};
use crate::domain::words::{clip, listing};

fn bare(words: &str) -> &str {
    unquote(skip_last_word(
        skip_word(words.trim().trim_end_matches(['.', '!']), &["a new", "another", "the", "an", "a"]),
        "node",
    ))
}

fn same(name: &str, words: &str) -> bool {
    let plain = |text: &str| text.to_lowercase().replace('_', " ");
    plain(name) == plain(words)
}

pub fn kind(words: &str) -> Result<&'static Kind, String> {
    let words = bare(words);
    let named = catalog::all().find(|kind| same(kind.name, words) || same(kind.label, words));
    let aliased = || catalog::all().find(|kind| kind.aliases.iter().any(|alias| same(alias, words)));
    named.or_else(aliased).ok_or_else(|| {
        format!(
            "There is no kind of node called \"{}\". There are: {}.",
            clip(words, 60),
            listing(catalog::all().map(|kind| kind.label))
        )
    })
}

/// `focus` is what "it" means: the selection, or the node of the command before.
pub fn node<'g>(graph: &'g Graph, focus: &[String], words: &str) -> Result<&'g Node, String> {
    let name = bare(words);
    if ["it", "this", "that", "selected", "selection"].iter().any(|word| same(word, name)) {
        return match focus {
            [only] => graph.find(only).ok_or_else(|| "The selected node is gone.".to_owned()),
            _ => Err("Select one node, or give its title.".to_owned()),
        };
    }
    let kind = kind(name).map_or("", |kind| kind.name);
    let readings: [&dyn Fn(&Node) -> bool; 4] = [
        &|node| node.id == name && graph.nodes().all(|other| other.title != name || other.key == node.key),
        &|node| same(&node.title, name) || same(&node.title, unquote(words)),
        &|node| same(&node.id, name),
        &|node| node.kind == kind,
    ];
    for reading in readings {
        let found: Vec<&Node> = graph.nodes().filter(|node| reading(node)).collect();
        let focused: Vec<&Node> = found.iter().copied().filter(|node| focus.contains(&node.id)).collect();
        match (&found[..], &focused[..]) {
            ([], _) => {}
            ([only], _) | (_, [only]) => return Ok(only),
            _ => {
                let ids = clip(&listing(found.iter().map(|node| &node.id)), 200);
                return Err(format!("Several nodes match \"{name}\". Select the one you mean, or use its id: {ids}."));
            }
        }
    }
    Err(format!("There is no node called \"{}\".", clip(name, 60)))
}

pub fn setting(node: &Node, words: &str) -> Result<&'static Setting, String> {
    let (words, settings) = (bare(words), node.spec().settings);
    settings.iter().find(|setting| same(setting.name, words) || same(setting.label, words)).ok_or_else(|| {
        let known = listing(settings.iter().map(|setting| setting.name));
        format!("{} has no setting \"{}\". Its settings are: {known}.", node.title, clip(words, 60))
    })
}
