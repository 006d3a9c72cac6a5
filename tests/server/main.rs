//! Tests of the real binary over HTTP, with a real database and fake providers on loopback.

#![allow(clippy::unwrap_used)]

mod access;
mod accounts;
mod assistant_runs;
mod backup;
mod chatbots;
mod cluster;
mod command_line;
mod components;
mod context;
mod conversations;
mod crashes;
mod editing;
mod eval;
mod faults;
mod generators;
mod history;
mod image_files;
mod image_nodes;
mod imports;
mod limits;
mod own_agents;
mod pages;
mod provider_dialects;
mod provider_faults;
mod reverts;
mod runs;
mod safety;
mod settings;
mod spending;
mod spreadsheets;
mod support;
mod sweeping;
mod turns;
mod visitor_memory;
