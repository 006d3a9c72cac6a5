//! Runs as plain values: their order, lists, cache keys and prices. Stores and calls nothing.

mod evaluation;
mod lists;
mod order;
mod prepared;
mod prices;
mod report;
#[cfg(test)]
mod tests;
mod value;

pub use evaluation::{Evaluation, Terms};
pub use order::{Order, runnable};
pub use prepared::{Outcome, Prepared, Row};
pub use prices::{Estimate, MAX_OUTPUT_TOKENS, Price, Prices, Quote, Usage, cost_words, dollars};
pub use report::*;
pub use value::{CacheKey, Call, File, Item, Produced, one};
