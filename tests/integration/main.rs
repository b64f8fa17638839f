//! Black-box tests: the real binary against strict stand-ins on loopback.

#![allow(clippy::unwrap_used)]

mod api;
mod agent;
mod audit;
mod channels;
mod delivery;
mod docs;
mod operate;
mod remote;
mod accept;
mod model;
mod support;

