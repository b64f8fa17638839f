//! OpenAI's Responses API, through which alone its newer models take tools. Nothing is stored at the provider.

mod request;
mod stream;

pub(super) use request::{body, rename_effort};
pub use stream::ResponsesDecoder;

pub const PATH: &str = "/responses";
/// The provider field that holds an answer's encrypted reasoning.
pub const ITEMS: &str = "reasoning_items";
