//! Output that follows its own HTML, so that each value is escaped for the place where it lands.

use std::fmt::Write;

use super::render::MAX_OUTPUT_BYTES;

/// Stands on both sides of a picture's id until a page is exported. No value or template can hold it.
pub const PICTURE: char = '\u{1}';

const URL_ATTRIBUTES: &[&str] =
    &["href", "src", "srcset", "action", "formaction", "poster", "cite", "background", "ping", "xlink:href"];
/// Their attributes load code or redirect the page.
const POWERFUL_TAGS: &[&str] =
    &["script", "iframe", "frame", "object", "embed", "base", "link", "meta", "animate", "set", "use"];
/// They have no end tag, or may leave it out.
const UNPAIRED_TAGS: &str = "area base br col embed hr img input link meta source track wbr p li dt dd tr td th thead tbody tfoot colgroup caption option optgroup rt rp";
/// A browser connects for these before it asks the content security policy.
const CONNECTING_TAGS: &[&str] = &["iframe", "frame", "object", "embed", "link", "base", "meta"];
const MAX_NESTING: usize = 200;
const SAFE_SCHEMES: &[&str] = &["http", "https", "mailto", "tel", "sms"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Text,
    TagName,
    InTag,
    AttributeName,
    BeforeValue,
    /// With its quote, or a space if it has none.
    Value(char),
    Comment,
    Script,
    StyleSheet,
}

#[derive(Clone, Debug)]
pub struct Markup {
    pub text: String,
    state: State,
    tag: String,
    attribute: String,
    value_start: usize,
    /// The attribute has no `?` before this.
    searched: usize,
    /// The attribute that is open holds a prop's value.
    has_value: bool,
    open_tags: Vec<String>,
    /// The first tag that would reach beyond the component, and where it is.
    trespass: Option<(usize, &'static str)>,
}

pub fn escaped(text: &str) -> String {
    let mut html = String::with_capacity(text.len());
    for letter in text.chars().filter(|letter| *letter != PICTURE) {
        match letter {
            '&' | '<' | '>' | '"' | '\'' => _ = write!(html, "&#{};", u32::from(letter)),
            _ => html.push(letter),
        }
    }
    html
}

fn css_escaped(text: &str) -> String {
    text.chars().fold(String::new(), |mut css, letter| {
        if letter.is_alphanumeric() || "#%.,- _".contains(letter) {
            css.push(letter)
        } else {
            _ = write!(css, "\\{:x} ", u32::from(letter))
        }
        css
    })
}

fn percent_encoded(text: &str) -> String {
    text.bytes().fold(String::new(), |mut url, byte| {
        if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
            url.push(byte.into())
        } else {
            _ = write!(url, "%{byte:02X}")
        }
        url
    })
}

fn is_safe_url(url: &str) -> bool {
    let scheme =
        url.find([':', '/', '?', '#', PICTURE]).filter(|end| url[*end..].starts_with(':')).map(|end| url[..end].trim());
    scheme.is_none_or(|scheme| SAFE_SCHEMES.iter().any(|safe| safe.eq_ignore_ascii_case(scheme)))
}

impl Markup {
    pub fn new(is_css: bool) -> Self {
        let (text, tag, attribute, value_start, has_value, open_tags, trespass) = Default::default();
        Self {
            searched: 0,
            text,
            state: if is_css { State::StyleSheet } else { State::Text },
            tag,
            attribute,
            value_start,
            has_value,
            open_tags,
            trespass,
        }
    }

    /// The template's own text.
    pub fn literal(&mut self, text: &str) {
        for letter in text.chars().filter(|letter| *letter != PICTURE) {
            self.state = self.after(letter);
            self.text.push(letter);
        }
    }

    fn after(&mut self, letter: char) -> State {
        let (is_space, lower) = (letter.is_ascii_whitespace(), letter.to_ascii_lowercase());
        match (self.state, letter) {
            (State::Text, '<') => {
                self.tag.clear();
                State::TagName
            }
            (State::TagName, '-') if self.tag == "!-" => State::Comment,
            (State::TagName, _) if self.tag.is_empty() && !(letter.is_ascii_alphabetic() || "/!".contains(letter)) => {
                State::Text
            }
            (State::Value(quote), _) if letter == quote || (quote == ' ' && is_space) => {
                // Checked whole, since several values could spell a scheme together.
                if self.has_value && self.is_url() && !is_safe_url(&self.text[self.value_start..]) {
                    self.text.replace_range(self.value_start.., "#");
                }
                State::InTag
            }
            (State::TagName | State::InTag | State::AttributeName | State::BeforeValue | State::Value(' '), '>') => {
                self.end_tag();
                if self.tag == "script" { State::Script } else { State::Text }
            }
            (State::TagName | State::AttributeName, _) if is_space => State::InTag,
            (State::TagName, _) => {
                self.tag.push(lower);
                State::TagName
            }
            (State::InTag | State::AttributeName, '=') => State::BeforeValue,
            (State::InTag | State::AttributeName, _) if !is_space && letter != '/' => {
                self.attribute.truncate(if self.state == State::InTag { 0 } else { usize::MAX });
                self.attribute.push(lower);
                State::AttributeName
            }
            (State::BeforeValue, _) if !is_space => {
                (self.value_start, self.searched, self.has_value) = (self.text.len() + 1, 0, false);
                State::Value(if matches!(letter, '"' | '\'') { letter } else { ' ' })
            }
            (State::Comment, '>') if self.text.ends_with("--") => State::Text,
            (State::Script, '>')
                if self.text.as_bytes().last_chunk::<8>().is_some_and(|end| end.eq_ignore_ascii_case(b"</script")) =>
            {
                self.open_tags.pop();
                State::Text
            }
            (state, _) => state,
        }
    }

    fn end_tag(&mut self) {
        let name = self.tag.trim_matches('/');
        let trespass = match self.open_tags.iter().rposition(|open| open == name) {
            _ if name == "style" => Some("Put styles in the CSS, where they are scoped."),
            _ if name.starts_with('!')
                || self.text.ends_with('/')
                || UNPAIRED_TAGS.split(' ').any(|tag| tag == name) =>
            {
                None
            }
            _ if self.open_tags.len() >= MAX_NESTING => Some("The tags nest too deep."),
            _ if !self.tag.starts_with('/') => {
                self.open_tags.push(name.to_owned());
                None
            }
            Some(depth) => {
                self.open_tags.truncate(depth);
                None
            }
            None => Some("This end tag closes nothing."),
        };
        self.trespass = self.trespass.or(trespass.map(|reason| (self.text.len(), reason)));
    }

    /// With whatever was left open closed, so that it cannot swallow the next component.
    pub fn finish(self) -> String {
        self.open_tags.iter().rev().fold(self.text, |text, tag| text + "</" + tag + ">")
    }

    /// For a preview: no element or link in it makes the browser connect anywhere.
    pub fn disconnected(html: &str) -> String {
        let mut out = Self::new(false);
        for letter in html.chars() {
            let next = out.after(letter);
            let is_off = match out.state {
                State::TagName => CONNECTING_TAGS.contains(&out.tag.trim_matches('/')),
                State::AttributeName => out.attribute.ends_with("target"),
                _ => false,
            };
            out.text += if is_off && next != out.state { "-off" } else { "" };
            out.state = next;
            out.text.push(letter);
        }
        out.text
    }

    fn is_url(&self) -> bool {
        URL_ATTRIBUTES.contains(&&*self.attribute)
    }

    /// Why no value may stand here.
    pub fn check_place(&self) -> Result<(), String> {
        Err(match self.state {
            State::Text | State::StyleSheet => return Ok(()),
            State::BeforeValue | State::Value(' ') => "Put the attribute's value in quotes.".to_owned(),
            State::Value(_) if self.attribute.starts_with("on") || self.attribute == "srcdoc" => {
                format!(
                    "A value cannot stand in {}, where it would be code. Put it in a data- attribute.",
                    self.attribute
                )
            }
            State::Value(_) if POWERFUL_TAGS.contains(&&*self.tag) => {
                format!("A value cannot stand in a <{}> tag.", self.tag)
            }
            State::Value(_) => return Ok(()),
            State::Script => {
                "A value cannot stand in a script. Put it in a data- attribute and read it from there.".to_owned()
            }
            State::Comment => "A value cannot stand in a comment.".to_owned(),
            _ => "A value cannot be the name of a tag or an attribute. Choose between them with {% if %}.".to_owned(),
        })
    }

    pub fn is_between_tags(&self) -> bool {
        self.state == State::Text
    }

    pub fn value(&mut self, text: &str) -> Result<(), String> {
        self.check_place()?;
        let in_attribute = matches!(self.state, State::Value(_));
        self.has_value = true;
        let safe = match () {
            () if self.state == State::StyleSheet || (in_attribute && self.attribute == "style") => css_escaped(text),
            () if in_attribute && self.is_url() && self.is_in_query() => percent_encoded(text),
            () => escaped(text),
        };
        self.text += &safe;
        Ok(())
    }

    /// Reads each part of the attribute once, however many values stand in it.
    fn is_in_query(&mut self) -> bool {
        let from = self.searched.clamp(self.value_start.min(self.text.len()), self.text.len());
        let found = self.text[from..].find('?');
        self.searched = found.map_or(self.text.len(), |found| from + found);
        found.is_some()
    }

    pub fn picture(&mut self, asset: &str) -> Result<(), String> {
        self.check_place().map(|()| _ = write!(self.text, "{PICTURE}{}{PICTURE}", escaped(asset)))
    }

    /// `html` is another component's, or was sanitised.
    pub fn nested(&mut self, html: &str) -> Result<(), String> {
        if self.text.len() + html.len() > MAX_OUTPUT_BYTES {
            return Err(format!("The slot makes more than {} MB.", MAX_OUTPUT_BYTES >> 20));
        }
        self.is_between_tags()
            .then(|| self.text += html)
            .ok_or_else(|| "A slot can stand only between tags.".to_owned())
    }

    /// What would reach beyond the component, and where in the output it is.
    pub fn check_whole(&self) -> Result<(), (usize, &'static str)> {
        let find = |wanted: &str| self.text.to_ascii_lowercase().find(wanted);
        match self.state {
            State::StyleSheet => match find("</style").or_else(|| find("@import")) {
                Some(at) => Err((at, "The CSS cannot hold </style or @import.")),
                None => unbalanced(&self.text)
                    .map_or(Ok(()), |at| Err((at, "A brace, a quote or a comment has no partner."))),
            },
            State::Text => self.trespass.map_or(Ok(()), Err),
            _ => Err((self.text.rfind('<').unwrap_or(0), "A tag, a quote or a comment is not closed.")),
        }
    }
}

/// Where the CSS would close its scope early, or leave it open.
fn unbalanced(css: &str) -> Option<usize> {
    let (mut open, mut quote, mut letters) = (Vec::new(), None, css.char_indices());
    while let Some((at, letter)) = letters.next() {
        match (quote, letter) {
            (_, '\\') => _ = letters.next(),
            (Some((_, closing)), _) => quote = quote.filter(|_| letter != closing),
            (None, '"' | '\'') => quote = Some((at, letter)),
            (None, '/') if css[at..].starts_with("/*") => match css[at + 2..].find("*/") {
                Some(length) => _ = letters.find(|(next, _)| *next == at + length + 3),
                None => return Some(at),
            },
            (None, '{') => open.push(at),
            (None, '}') if open.pop().is_none() => return Some(at),
            _ => {}
        }
    }
    quote.map(|(at, _)| at).or(open.pop())
}
