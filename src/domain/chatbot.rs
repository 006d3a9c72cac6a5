//! A chatbot's settings, and what its visitors are sent.

use serde::{Deserialize, Serialize};

use super::catalog::{Control, Medium, Setting};
use super::memory::{BackendForm, MemoryChoice, NO_MEMORY, Role, ShortTerm};

pub const INPUT_KIND: &str = "chat_input";
pub const REPLY_KIND: &str = "chat_reply";
pub const VISITOR_HEADER: &str = "x-hopwire-visitor";
pub const MAX_VISITOR_IMAGES: usize = 4;
pub const MAX_VISITOR_REQUEST_BYTES: usize = 16 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct BotSettings {
    pub look: Look,
    pub instructions: String,
    /// Blank means the default text model.
    pub model: String,
    /// Answers in place of the model, as it was when it was last published.
    pub workflow_id: Option<String>,
    pub allowed_origins: Vec<String>,
    pub memory: MemoryChoice,
    pub short_term: ShortTerm,
    pub limits: Limits,
}

/// All that a visitor may know of a chatbot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Look {
    pub name: String,
    /// An upload's id.
    pub avatar: String,
    pub first_message: String,
    pub suggestions: Vec<String>,
    pub colour: String,
    pub placement: Placement,
    pub streaming: bool,
    pub show_tools: bool,
    pub accepts_images: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Placement {
    Inline,
    BottomRight,
    BottomLeft,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub visitor_messages_a_minute: u32,
    pub address_messages_a_minute: u32,
    pub message_chars: u32,
    pub daily_usd: f64,
    /// For a model whose price is unknown.
    pub daily_unknown_calls: u32,
}

impl Default for BotSettings {
    fn default() -> Self {
        let (look, instructions, model, workflow_id, allowed_origins, short_term, limits) = Default::default();
        let memory = MemoryChoice::named(NO_MEMORY);
        Self { look, instructions, model, workflow_id, allowed_origins, memory, short_term, limits }
    }
}

impl Default for Look {
    fn default() -> Self {
        Self {
            name: "Chatbot".to_owned(),
            avatar: String::new(),
            first_message: "Hello! How can I help?".to_owned(),
            suggestions: Vec::new(),
            colour: "#4a66e8".to_owned(),
            placement: Placement::BottomRight,
            streaming: true,
            show_tools: false,
            accepts_images: false,
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            visitor_messages_a_minute: 30,
            address_messages_a_minute: 120,
            message_chars: 4_000,
            daily_usd: 5.0,
            daily_unknown_calls: 2_000,
        }
    }
}

impl Look {
    /// Black or white, whichever reads better on the colour.
    pub fn ink(&self) -> &'static str {
        let [_, red, green, blue] =
            u32::from_str_radix(self.colour.trim_start_matches('#'), 16).unwrap_or(0).to_be_bytes();
        let linear = |channel: u8| (f64::from(channel) / 255.0).powf(2.2);
        if 0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue) > 0.18 { "#000" } else { "#fff" }
    }
}

impl BotSettings {
    /// Tidied, or the first thing that is wrong.
    pub fn checked(mut self, backends: &[BackendForm]) -> Result<Self, String> {
        let (look, limits) = (&mut self.look, self.limits);
        look.name = look.name.replace(char::is_control, " ").trim().to_owned();
        look.suggestions.retain(|suggestion| !suggestion.trim().is_empty());
        let accepted = |name, control, value: &str| {
            Setting::new(name, "", control, "").accept(&value.into()).map(|value| value.as_str().map(str::to_owned))
        };
        look.colour =
            accepted("colour", Control::Colour { default: "" }, &look.colour)?.unwrap_or(Look::default().colour);
        look.avatar = accepted("avatar", Control::Asset(Medium::Image), &look.avatar)?.unwrap_or_default();
        let chars = |text: &str| text.chars().count();
        let counts = [limits.visitor_messages_a_minute, limits.address_messages_a_minute, limits.message_chars];
        let rules = [
            ((1..=100).contains(&chars(&look.name)), "A chatbot's name has 1 to 100 characters."),
            (chars(&look.first_message) <= 4_000, "The first message has at most 4000 characters."),
            (
                look.suggestions.len() <= 10 && look.suggestions.iter().all(|text| chars(text) <= 200),
                "There are at most 10 suggestions, each of up to 200 characters.",
            ),
            (chars(&self.instructions) <= 200_000, "The instructions have at most 200000 characters."),
            (self.allowed_origins.len() <= 100, "There are at most 100 allowed origins."),
            (counts.iter().all(|count| (1..=1_000_000).contains(count)), "A limit is a number from 1 to 1000000."),
            ((0.0..1e9).contains(&limits.daily_usd), "The daily cap is a number of dollars, zero or more."),
        ];
        rules.iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, broken)| Err(*broken))?;
        self.short_term.check()?;
        self.memory = self.memory.checked(backends)?;
        Ok(self)
    }
}

/// A chatbot as its owner sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Chatbot {
    pub id: String,
    pub settings: BotSettings,
    /// The workflow has changed since it was published.
    pub draft_differs: bool,
    /// Why a visitor last got no answer. Visitors are not told.
    pub last_error: Option<String>,
    pub spent_today: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Chatbots {
    pub chatbots: Vec<ChatbotSummary>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct ChatbotSummary {
    pub id: String,
    pub name: String,
    pub workflow_id: Option<String>,
}

/// What a visitor's page starts from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Visit {
    pub bot: String,
    pub look: Look,
    pub avatar_url: Option<String>,
    pub remembers: bool,
    pub message_chars: u32,
    /// The page that relative links resolve against.
    pub site: Option<String>,
    pub messages: Vec<Bubble>,
    /// A reply is being written.
    pub answering: bool,
}

/// A message as a visitor sees it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bubble {
    pub role: Role,
    pub text: String,
    /// A reply's text, rendered and sanitised.
    pub html: String,
    pub files: Vec<Link>,
    pub steps: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub url: String,
    pub mime: String,
}

/// A line of the stream that Hopwire's own chat page reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Update {
    /// The visitor's message, as it was taken.
    Heard(Bubble),
    /// The reply so far.
    Reply(Bubble),
    Done,
    Failed(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewThread {
    pub thread_id: String,
}
