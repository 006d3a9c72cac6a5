//! Hopwire: AI image and text workflows, built on a node canvas by talking to an assistant.
//!
//! Imports run one way, `ui` → `api` → `server` → `domain`; `docs/architecture.md` is the map.

#![recursion_limit = "256"]

#[cfg(feature = "web")]
pub mod api;
#[cfg(feature = "ssr")]
pub mod cli;
pub mod domain;
#[cfg(feature = "ssr")]
pub mod server;
#[cfg(feature = "ssr")]
pub mod site;
#[cfg(feature = "web")]
pub mod ui;
