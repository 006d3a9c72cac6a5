//! How much of a history goes to the model.

use serde::{Deserialize, Serialize};

use super::{ChatMessage, Role, transcript};

/// On the safe side for most languages.
const BYTES_A_TOKEN: usize = 3;
/// A summary's end moves this many messages at a time, so that one summary serves several turns.
const SUMMARY_STRIDE: usize = 10;
const MIN_SUMMARISED_CHARS: usize = 80;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Strategy {
    #[default]
    Last,
    Summary,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ShortTerm {
    /// What becomes of the messages before the last ones.
    pub strategy: Strategy,
    pub messages: u32,
    /// The room for earlier messages in the model's window.
    pub window_tokens: u32,
}

impl Default for ShortTerm {
    fn default() -> Self {
        Self { strategy: Strategy::Last, messages: 40, window_tokens: 8_000 }
    }
}

impl ShortTerm {
    pub fn check(self) -> Result<(), String> {
        match (self.messages, self.window_tokens) {
            (0..=1_000, 500..=1_000_000) => Ok(()),
            _ => Err("Short-term memory keeps up to 1000 messages, in a window of 500 to 1000000 tokens.".to_owned()),
        }
    }

    fn window_bytes(self) -> usize {
        self.window_tokens as usize * BYTES_A_TOKEN
    }

    /// Where the part that is sent word for word begins. It begins with a user's message.
    pub fn kept_from(self, history: &[ChatMessage]) -> usize {
        let mut bytes = 0;
        let fits = |message: &&ChatMessage| {
            bytes += message.text.len();
            bytes <= self.window_bytes()
        };
        let first = history.len() - history.iter().rev().take(self.messages as usize).take_while(fits).count();
        first + history[first..].iter().take_while(|message| message.role != Role::User).count()
    }

    /// The text to have summarised when the first `dropped` messages are not sent, if any is wanted.
    pub fn to_summarise(self, history: &[ChatMessage], dropped: usize) -> Option<String> {
        if self.strategy != Strategy::Summary || dropped == 0 {
            return None;
        }
        let older = &history[..dropped.next_multiple_of(SUMMARY_STRIDE).min(history.len())];
        // Too many to give each a line: the opening, where people say who they are, and the latest.
        let room = (self.window_bytes() / MIN_SUMMARISED_CHARS).min(older.len());
        let chosen = [&older[..room / 4], &older[older.len() - (room - room / 4)..]].concat();
        let sizes = std::iter::successors(Some(self.window_bytes()), |chars| (*chars > 8).then_some(chars * 3 / 4));
        sizes.map(|chars| transcript(&chosen, chars)).find(|text| text.len() <= self.window_bytes())
    }
}

pub fn summary_note(summary: &str) -> String {
    format!("<note>A summary of the conversation before this: {}</note>\n", summary.trim().replace('<', "‹"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::domain::testing::seeded())]

        #[test]
        fn what_is_kept_fits_and_opens_with_the_user(
            shape in prop::collection::vec((any::<bool>(), 0_usize..900), 0..80), messages in 0_u32..50,
        ) {
            let message = |(user, size): &(bool, usize)| ChatMessage::new(if *user { Role::User } else { Role::Assistant }, "é".repeat(*size));
            let history: Vec<_> = shape.iter().map(message).collect();
            let short_term = ShortTerm { strategy: super::Strategy::Summary, messages, window_tokens: 1_000 };
            let dropped = short_term.kept_from(&history);
            let kept = &history[dropped..];
            prop_assert!(kept.len() <= messages as usize);
            prop_assert!(kept.iter().map(|message| message.text.len()).sum::<usize>() <= 3_000);
            prop_assert!(kept.first().is_none_or(|first| first.role == Role::User));
            let summarised = short_term.to_summarise(&history, dropped);
            prop_assert_eq!(summarised.is_some(), dropped > 0);
            prop_assert!(summarised.unwrap_or_default().len() <= 3_000);
        }
    }
}
