//! What models cost, as dated data that the owner can edit.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::domain::catalog::Task;
use crate::domain::words::count;

/// Sent with every priced text call, so that the most it can cost is known beforehand.
pub const MAX_OUTPUT_TOKENS: u64 = 16_384;
const USUAL_OUTPUT_TOKENS: u64 = 500;
const USUAL_IMAGE_TOKENS: usize = 1_200;
const USUAL_IMAGE_OUTPUT_TOKENS: u64 = 1_800;
const MOST_IMAGE_TOKENS: usize = 4_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Prices {
    pub date: String,
    pub models: BTreeMap<String, Price>,
    /// The models that the owner priced.
    #[serde(default)]
    pub edited: Vec<String>,
}

/// In US dollars.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Price {
    /// For a million tokens; for speech, a million characters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub input: u64,
    pub output: u64,
}

impl std::ops::Add for Usage {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { input: self.input.saturating_add(other.input), output: self.output.saturating_add(other.output) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quote {
    pub likely: f64,
    /// What is set aside under the daily cap until the real cost is known.
    pub most: f64,
}

impl Prices {
    pub fn shipped() -> Self {
        serde_json::from_str(include_str!("prices.json")).unwrap_or_default()
    }

    /// `provider/*` stands for all of a provider's models.
    pub fn of(&self, model: &str) -> Option<Price> {
        let for_all = || self.models.get(&format!("{}/*", model.split_once('/')?.0));
        self.models.get(model).or_else(for_all).copied()
    }
}

impl Price {
    pub fn is_sound(&self) -> bool {
        let parts = || [self.input, self.output, self.call].into_iter().flatten();
        parts().count() > 0 && parts().all(|part| (0.0..1e6).contains(&part))
    }

    pub fn cost(&self, Usage { input, output }: Usage) -> f64 {
        self.call.unwrap_or(0.0)
            + (self.input.unwrap_or(0.0) * input as f64 + self.output.unwrap_or(0.0) * output as f64) / 1e6
    }

    /// `None` if the price has no part that fits the task.
    pub fn quote(&self, task: Task, text_bytes: usize, images: usize) -> Option<Quote> {
        let cost = |input: usize, output| self.cost(Usage { input: input as u64, output });
        match task {
            // No token is shorter than a byte.
            Task::Text => Some(Quote {
                likely: cost(text_bytes / 4 + 8 + images * USUAL_IMAGE_TOKENS, USUAL_OUTPUT_TOKENS),
                most: cost(text_bytes + 200 + images * MOST_IMAGE_TOKENS, MAX_OUTPUT_TOKENS),
            }),
            Task::Speech => Some(Quote { likely: cost(text_bytes, 0), most: cost(text_bytes, 0) }),
            Task::Image if self.output.is_some() => Some(Quote {
                likely: cost(text_bytes / 4 + images * USUAL_IMAGE_TOKENS, USUAL_IMAGE_OUTPUT_TOKENS),
                most: cost(text_bytes + images * MOST_IMAGE_TOKENS, MAX_OUTPUT_TOKENS),
            }),
            _ => self.call.map(|call| Quote { likely: call, most: call }),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Estimate {
    /// Of the calls whose price is known.
    pub usd: f64,
    pub calls: u32,
    pub unknown_calls: u32,
    /// Some list's length is not known yet.
    pub at_least: bool,
}

impl Estimate {
    pub fn add(&mut self, quote: Option<Quote>) {
        self.calls += 1;
        match quote {
            Some(quote) => self.usd += quote.likely,
            None => self.unknown_calls += 1,
        }
    }

    pub fn is_free(&self) -> bool {
        self.usd == 0.0 && self.unknown_calls == 0
    }

    pub fn words(&self) -> String {
        let known = format!("{} {}", if self.at_least { "at least" } else { "about" }, dollars(self.usd));
        match self.unknown_calls {
            _ if self.is_free() => "free".to_owned(),
            0 => known,
            _ if self.usd == 0.0 => "price unknown".to_owned(),
            unknown => format!("{known}, plus {} of unknown price", count(unknown as usize, "call")),
        }
    }
}

pub fn dollars(usd: f64) -> String {
    let ten_thousandths = (usd * 10_000.0).round() as u64;
    let cents = (ten_thousandths + 50) / 100;
    if (1..100).contains(&ten_thousandths) {
        format!("$0.{ten_thousandths:04}")
    } else {
        format!("${}.{:02}", cents / 100, cents % 100)
    }
}

/// What was spent.
pub fn cost_words(usd: f64, unknown_calls: u32) -> String {
    let unknown = format!("{} of unknown price", count(unknown_calls as usize, "call"));
    match unknown_calls {
        0 => dollars(usd),
        _ if usd == 0.0 => unknown,
        _ => format!("{} and {unknown}", dollars(usd)),
    }
}
