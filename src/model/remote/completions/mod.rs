//! The chat completions protocol, as OpenAI and the many servers that imitate it speak it.

mod request;
mod stream;

pub(super) use request::body;
pub use stream::OpenAiDecoder;
