//! Reads what the gateways send. It does no I/O and never fails: a graph may put anything into its state.

mod conclusion;
mod message;
mod paragraphs;
mod pause;
mod record;
mod state;
mod stream;

pub use conclusion::*;
pub use message::*;
pub use pause::*;
pub use record::*;
pub use state::*;
pub use stream::*;

use serde_json::Value;

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
