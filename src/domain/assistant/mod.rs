//! Turns, agents and tools as plain values. Never calls a model or a database.

mod agents;
mod context;
mod errand;
mod hop;
mod message;
pub mod offline;
mod seed;
#[cfg(test)]
mod tests;
pub mod tools;
mod turn;

pub use agents::{Agent, AgentCard, BUILT_IN, Roster};
pub use errand::{Errand, plan_words, results_words, run_words};
pub use hop::{Parked, Seen};
pub use message::{Message, Reply, ToolCall, ToolResult};
pub use seed::Earlier;
pub use turn::{Approval, Call, Ending, HopReply, Request, Step, Turn};

pub const TOOL_CHANGED: &str = "The selected tool cannot change during a turn.";
pub const TOOL_NOT_ALLOWED: &str = "This tool is not allowed.";
pub const TOOLS_LOCKED: &str = "Tools cannot be changed while a turn is in progress.";
pub const MAIN_AGENT_AS_TOOL: &str = "The main agent cannot also be offered as a Tool.";
