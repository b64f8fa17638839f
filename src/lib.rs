//! goalpost's internals. This library offers nothing: any of it may change in any release.
#![doc(hidden)]

mod agent;
mod api;
mod app;
mod audit;
mod channel;
mod chat;
mod cli;
mod config;
mod delivery;
mod gateway;
mod goal;
mod i18n;
mod manager;
mod model;
mod net;
mod store;

pub use cli::main;

/// For the tests, the benchmarks and the fuzz targets.
pub mod internals {
    pub use crate::chat::{COMMANDS, Command, Parsed, Verb, parse};
}
