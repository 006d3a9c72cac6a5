//! Accounts, sharing, and the form of a published workflow.

pub mod account;
pub mod filling;
pub mod share;
pub mod sign_in;
