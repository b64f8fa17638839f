//! Writing a goal from a conversation, judging it, and deciding what comes next. Nothing here starts a run.

mod case;
mod judge;
mod material;
mod next;
mod redact;
mod score;
mod small_model;
mod synthesis;

pub use judge::*;
pub use material::*;
pub use next::*;
pub use score::*;
pub use synthesis::*;

use crate::{
    chat::{Entry, Meter, Prompt},
    model::{ModelError, Profile, Request},
};
use serde::de::DeserializeOwned;

fn request(system: &str, text: String) -> Request {
    let entries = vec![Entry::User(Prompt::text(text))];
    Request { system: system.to_owned(), entries, is_exact: true, ..Request::default() }
}

async fn ask(model: &Profile, meter: &Meter, request: &Request) -> Result<String, ModelError> {
    Ok(model.complete(request, meter, &|_| {}).await?.answer.text)
}

/// The first JSON object in `text` that reads as a `T`. Models put fences and remarks around theirs.
fn read_json<T: DeserializeOwned>(text: &str) -> Option<T> {
    let mut starts = text.match_indices('{').take(32);
    starts.find_map(|(start, _)| serde_json::Deserializer::from_str(&text[start..]).into_iter().next()?.ok())
}

/// As a JSON string, which nothing in `text` can break out of.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
