//! Small helpers for the sentences that people and models read.

use std::collections::BTreeSet;

/// The first `limit` characters, with an ellipsis if there were more.
pub fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}

/// "1 node", "3 nodes".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn listing<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<T> = items.into_iter().collect();
    if items.is_empty() {
        return "none".to_owned();
    }
    items.iter().map(T::as_ref).collect::<Vec<_>>().join(", ")
}

/// The fix for a wrong name: the likely typo, and what there is to choose from.
pub fn choices<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let wrong = clip(wrong, 64).to_lowercase();
    let nearest = known
        .iter()
        .map(|name| (strsim::damerau_levenshtein(&wrong, name), name))
        .filter(|(distance, _)| *distance <= 2)
        .min();
    match nearest {
        _ if known.is_empty() => "It has none.".to_owned(),
        Some((_, name)) => format!("Did you mean \"{name}\"?"),
        None => format!("Use one of: {}.", listing(known)),
    }
}

const FILLER: &[&str] = &[
    "a", "an", "and", "are", "can", "do", "does", "for", "from", "how", "i", "in", "is", "it", "me", "my", "of", "on",
    "or", "that", "the", "this", "to", "what", "with", "node", "nodes", "workflow", "work", "works", "you",
];

/// The words of a text that carry meaning, lower-cased and without a plural ending.
pub fn keywords(text: &str) -> BTreeSet<String> {
    text.to_lowercase()
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty() && !FILLER.contains(word))
        .map(|word| {
            word.strip_suffix("ies")
                .map_or_else(|| word.strip_suffix('s').unwrap_or(word).to_owned(), |stem| format!("{stem}y"))
        })
        .collect()
}

/// Something that can be looked up by its words. Heading words count triple.
pub struct Indexed<T> {
    pub item: T,
    heading: BTreeSet<String>,
    body: BTreeSet<String>,
}

impl<T> Indexed<T> {
    pub fn new(item: T, heading: &str, body: &str) -> Self {
        Self { item, heading: keywords(heading), body: keywords(body) }
    }

    fn score(&self, query: &BTreeSet<String>) -> usize {
        3 * self.heading.intersection(query).count() + self.body.intersection(query).count()
    }
}

/// The entries that share words with `query`, best first.
pub fn rank<'a, T>(entries: &'a [Indexed<T>], query: &str) -> impl Iterator<Item = &'a T> + use<'a, T> {
    let query = keywords(query);
    let mut scored: Vec<_> = entries.iter().map(|entry| (entry.score(&query), &entry.item)).collect();
    scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    scored.into_iter().filter(|(score, _)| *score > 0).map(|(_, item)| item)
}

/// A workflow's name, from the start of its description.
pub fn name_for(description: &str) -> String {
    let words: Vec<&str> = description.split_whitespace().take(9).collect();
    let name = if words.len() > 8 { words[..7].join(" ") + "…" } else { words.join(" ") };
    let name = clip(name.trim_end_matches(['.', ',', ':']), 60);
    name.chars().take(1).flat_map(char::to_uppercase).chain(name.chars().skip(1)).collect()
}

/// Safe as a file's name on every system.
pub fn file_name(text: &str) -> String {
    let plain: String = text
        .chars()
        .map(|letter| if letter.is_control() || "/\\:*?\"<>|…".contains(letter) { ' ' } else { letter })
        .collect();
    let name: String = plain.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(56).collect();
    let name = name.trim_matches(['.', ' ']);
    let stem = name
        .split('.')
        .next()
        .unwrap_or_default()
        .trim_end_matches(|letter: char| letter.is_ascii_digit())
        .to_lowercase();
    match stem.as_str() {
        _ if name.is_empty() => "Result".to_owned(),
        "con" | "prn" | "aux" | "nul" | "com" | "lpt" => format!("_{name}"),
        _ => name.to_owned(),
    }
}

/// The words around the first place where `text` holds `wanted`, in any letter case.
pub fn excerpt(text: &str, wanted: &str) -> Option<String> {
    let lower = text.to_lowercase();
    let skipped = lower[..lower.find(&wanted.to_lowercase())?].chars().count().saturating_sub(30);
    let rest: String = text.chars().skip(skipped).take(121).collect();
    Some(format!("{}{}", if skipped > 0 { "…" } else { "" }, clip(&rest, 120)))
}

/// "3 hours ago".
pub fn age(seconds: u32) -> String {
    let units = [(86_400, "day"), (3_600, "hour"), (60, "minute")];
    let largest = units.into_iter().find(|(length, _)| seconds >= *length);
    largest.map_or("just now".to_owned(), |(length, unit)| format!("{} ago", count((seconds / length) as usize, unit)))
}

/// `wanted`, or the first of it followed by the joint and 2, 3… that is free.
pub fn first_free(wanted: &str, joint: &str, mut is_free: impl FnMut(&str) -> bool) -> String {
    let numbered = (2..).map(|number: u32| format!("{wanted}{joint}{number}"));
    std::iter::once(wanted.to_owned()).chain(numbered).find(|name| is_free(name)).unwrap_or_default()
}

/// Why `text` cannot be `what`, such as "A message", if it is too long for that.
pub fn too_long(what: &str, text: &str, most: usize) -> Option<String> {
    let length = text.chars().count();
    (length > most).then(|| format!("{what} has at most {most} characters, and this has {length}."))
}
