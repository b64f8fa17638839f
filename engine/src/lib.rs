//! Runs SmolLM3 on the CPU, for goalpost alone. Everything here blocks.
//!
//! It is a crate of its own so that it is optimised for speed in every profile. It has its own forward pass because
//! candle's holds the weights twice, in over 4 GB, and cannot rewind its cache.

mod attention;
mod cache;
mod chat;
mod decode;
mod grammar;
mod matrix;
mod network;
mod quantize;
mod threads;
mod vocabulary;

pub use chat::{Call, Chat, Message, Tool};
pub use decode::{Engine, Generation, Halt, Listener};
pub use quantize::{quantize, source_files};

/// The most that is read and written in one call. Each token keeps 147 KB in the cache.
pub const CONTEXT_TOKENS: usize = 8192;
