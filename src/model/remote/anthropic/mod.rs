//! Anthropic's messages protocol.

mod request;
mod stream;

pub(super) use request::body;
pub use stream::AnthropicDecoder;

use super::Draft;

/// The protocol demands a limit, and the model's thinking counts against it.
pub const DEFAULT_MAX_TOKENS: u32 = 32_000;

/// The provider field that holds an answer's signed thinking blocks.
const THINKING: &str = "thinking_blocks";
/// The provider field that holds a digest of all that came before them. They are valid only after exactly that.
const PREFIX: &str = "prefix";

pub fn bind_thinking(mut draft: Draft, prefix: String) -> Draft {
    if draft.fields.contains_key(THINKING) {
        draft.fields.insert(PREFIX.to_owned(), prefix.into());
    }
    draft
}
