//! How much room nodes take, and where new or tidied ones go.

pub mod layout;
pub mod sizes;
pub(super) mod tidy;
