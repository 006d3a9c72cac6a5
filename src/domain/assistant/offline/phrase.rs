//! Cutting commands apart at their keywords, in any letter case and never inside quotes.

const QUOTES: &[(char, char)] = &[('"', '"'), ('“', '”'), ('\'', '\''), ('‘', '’'), ('`', '`')];

pub fn strip_word<'a>(text: &'a str, words: &[&str]) -> Option<&'a str> {
    words.iter().find_map(|word| {
        let (head, rest) = text.split_at_checked(word.len())?;
        (head.eq_ignore_ascii_case(word) && (rest.is_empty() || rest.starts_with(char::is_whitespace)))
            .then(|| rest.trim_start())
    })
}

pub fn skip_word<'a>(text: &'a str, words: &[&str]) -> &'a str {
    strip_word(text, words).unwrap_or(text)
}

pub fn skip_last_word<'a>(text: &'a str, word: &str) -> &'a str {
    text.rsplit_once(' ').filter(|(_, last)| last.eq_ignore_ascii_case(word)).map_or(text, |(rest, _)| rest.trim_end())
}

pub fn unquote(text: &str) -> &str {
    let text = text.trim();
    let inner =
        |text| QUOTES.iter().find_map(|(open, close)| str::strip_suffix(str::strip_prefix(text, *open)?, *close));
    inner(text).or_else(|| inner(text.strip_suffix('.')?)).unwrap_or(text)
}

/// The byte offsets of the letters outside double quotes.
fn unquoted(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut quoted = false;
    text.char_indices().filter(move |(_, letter)| {
        quoted ^= matches!(letter, '"' | '“' | '”');
        !quoted
    })
}

/// Every way to read `text` as "before WORD after", leftmost first.
pub fn splits<'a>(text: &'a str, words: &'a [&'a str]) -> impl Iterator<Item = (&'a str, &'a str, &'a str)> {
    unquoted(text).filter(|(_, letter)| *letter == ' ').filter_map(move |(at, _)| {
        let (word, after) = words.iter().find_map(|word| Some((*word, strip_word(&text[at + 1..], &[word])?)))?;
        Some((text[..at].trim_end(), word, after))
    })
}

/// Splits a message where a new command begins: after a line break, a semicolon, "then" or
/// "and", but only if one of `verbs` follows, so that a prompt may hold any of those.
pub fn commands<'a>(text: &'a str, verbs: &[&str]) -> Vec<&'a str> {
    let mut found = Vec::new();
    let mut start = 0;
    // What follows a run of white space is worked out once for the whole run.
    let (mut rest, mut after_and, mut after_break) = (text, None, None);
    for (at, letter) in unquoted(text).filter(|(_, letter)| matches!(letter, '\n' | ';' | ' ')) {
        if at >= text.len() - rest.len() {
            rest = text[at + 1..].trim_start();
            let is_command = |next: &&str| strip_word(next, verbs).is_some();
            after_and = strip_word(rest, &["and then", "then", "and"]).filter(is_command);
            after_break = Some(rest).filter(is_command);
        }
        if let Some(next) = after_and.or(after_break.filter(|_| letter != ' ')).filter(|_| at >= start) {
            found.push(text[start..at].trim().trim_end_matches(','));
            start = text.len() - next.len();
        }
    }
    found.push(text[start..].trim());
    found
}
