//! Tests of the real binary over HTTP, with a real database and fake providers on loopback.

#![allow(clippy::unwrap_used)]

mod context;
mod crashes;
mod editing;
mod provider_dialects;
mod provider_faults;
mod reverts;
mod safety;
mod settings;
mod support;
mod turns;
