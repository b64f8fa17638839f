//! Writing a goal, verifying the work on it, and deciding what comes next. Nothing here starts a run of the agent.

mod amend;
mod case;
mod continuation;
mod deadline;
mod doubts;
mod effect;
mod event;
mod evidence;
mod exhibits;
mod footing;
mod jobs;
mod language;
mod machine;
mod material;
mod quote;
mod record;
mod redact;
mod revision;
mod score;
mod situation;
mod synthesis;
mod verdict;
mod verifier;

pub use amend::{Edit, Writing};
pub use case::Case;
pub use continuation::continuation;
pub use deadline::with_dates;
pub use effect::Effect;
pub use event::*;
pub use evidence::Sources;
pub use exhibits::{Exhibit, Role, asked_for};
pub use footing::discrepancies;
pub use jobs::JobCase;
pub use language::Language;
pub use machine::*;
pub use material::*;
pub use quote::has_quote;
pub use revision::{Reviser, WrittenAmendment};
pub use score::*;
pub use situation::Situation;
pub use synthesis::{read_plan, synthesize};
pub use verdict::{Standing, Verdict, Written as WrittenVerdict};
pub use verifier::{Outcome, Verifier};

use crate::{
    chat::{Entry, Meter, Prompt, quoted},
    model::{ModelError, Profile, Request},
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

fn request(system: String, text: String, schema: Value) -> Request {
    let entries = vec![Entry::User(Prompt::text(text))];
    Request { system, entries, is_exact: true, schema: Some(schema), ..Request::default() }
}

/// The schema of an object with just these fields. A model writes them in this order.
fn object_of(fields: Value) -> Value {
    let names: Vec<_> = fields.as_object().into_iter().flatten().map(|(name, _)| name).collect();
    json!({"type": "object", "properties": fields, "required": names, "additionalProperties": false})
}

/// The characters of material that `model` has room for beside its instructions and its reply, up to `usual_chars`.
fn room_for(model: &Profile, usual_chars: usize, language: Language) -> usize {
    const RESERVED_TOKENS: usize = 2200;
    let tokens = model.context_tokens().saturating_sub(RESERVED_TOKENS).max(RESERVED_TOKENS / 2);
    usual_chars.min(if language == Language::Chinese { tokens } else { tokens * 5 / 2 })
}

async fn ask(model: &Profile, meter: &Meter, request: &Request) -> Result<String, ModelError> {
    Ok(model.complete(request, meter, &|_| {}).await?.answer.text)
}

/// The first JSON object in `text` that reads as a `T`. Models put fences and remarks around theirs.
pub fn read_json<T: DeserializeOwned>(text: &str) -> Option<T> {
    let mut starts = text.match_indices('{').take(32);
    starts.find_map(|(start, _)| serde_json::Deserializer::from_str(&text[start..]).into_iter().next()?.ok())
}

/// With a mark before each line, so that none can pass for ours. A table stays easier to read than in a JSON string.
fn set_off(text: &str) -> String {
    let lines = text.trim_end().split(['\n', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}']);
    lines.map(|line| format!("| {}", line.trim_end().replace('\r', " "))).collect::<Vec<_>>().join("\n")
}

fn is_chinese(objective: &str) -> bool {
    Language::of([objective]) == Language::Chinese
}

fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
