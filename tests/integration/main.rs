//! Black-box tests: the real binary against strict stand-ins on loopback.

#![allow(clippy::unwrap_used)]

mod accept;
mod access;
mod acp;
mod agent;
mod api;
mod audit;
#[macro_use]
mod channels;
mod chaos;
mod cluster;
mod delivery;
mod docs;
mod durability;
mod fallbacks;
mod files;
mod memory;
mod model;
mod operate;
mod remote;
mod schedules;
mod skills;
mod support;
mod tables;

mod deploy;
mod goals;
mod manager;
mod project;
mod text;
mod time;
mod upgrade;
mod zones;
