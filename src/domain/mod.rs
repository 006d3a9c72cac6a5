//! Pure Rust shared by the browser and the server. No I/O, clock, DOM or framework.

pub mod annotation;
pub mod assistant;
pub mod canvas;
pub mod catalog;
pub mod chatbot;
pub mod components;
pub mod eval;
pub mod files;
#[cfg(test)]
mod fuzz;
pub mod graph;
pub mod history;
pub mod memory;
pub mod mentions;
#[cfg(feature = "ssr")]
pub mod pixels;
pub mod protocol;
pub mod providers;
pub mod publishing;
pub mod replica;
pub mod run;
pub mod team;
pub mod templates;
#[cfg(test)]
mod testing;
pub mod words;
