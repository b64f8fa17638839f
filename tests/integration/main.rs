//! Black-box tests: the real binary against strict stand-ins on loopback.

#![allow(clippy::unwrap_used)]

mod api;
mod agent;
mod audit;
mod channels;
mod chaos;
mod cluster;
mod delivery;
mod docs;
mod durability;
mod operate;
mod remote;
mod accept;
mod model;
mod support;

mod manager;
mod project;
