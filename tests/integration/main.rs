//! Black-box tests: the real binary against strict stand-ins on loopback.

#![allow(clippy::unwrap_used)]

mod agent;
mod audit;
mod channels;
mod delivery;
mod docs;
mod operate;
mod support;

