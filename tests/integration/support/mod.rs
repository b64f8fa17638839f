//! The stand-ins and the harness.

#![allow(dead_code, unused_imports)]

pub mod call;
pub mod faults;
pub mod log;
pub mod wire;
