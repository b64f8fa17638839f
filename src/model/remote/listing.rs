//! The models that a server lists, in the order in which a default is chosen from them.

use super::draft::{list_at, text_at};
use crate::model::error::numbers;
use serde_json::Value;
use std::cmp::Reverse;

/// An error names at most this many.
pub const MOST_NAMED: usize = 30;

/// A name that holds one of these is not a chat model's.
const OTHER_KINDS: [&str; 25] = [
    "embed",
    "rerank",
    "bge-",
    "minilm",
    "whisper",
    "transcribe",
    "tts",
    "asr",
    "speech",
    "audio",
    "realtime",
    "-live",
    "image",
    "dall-e",
    "sora",
    "veo",
    "wanx",
    "ocr",
    "moderation",
    "guard",
    "babbage",
    "davinci",
    "turbo-instruct",
    "search",
    "computer-use",
];
/// A default should be able, and no surprise on the bill.
const MID_PRICED: [&str; 6] = ["sonnet", "mini", "luna", "flash", "plus", "auto"];
const LAST_RESORTS: [&str; 9] = ["pro", "opus", "max", "nano", "lite", "codex", "cyber", "preview", "exp"];

/// The chat models in a reply to `GET /models`, best first.
pub fn rank(reply: &Value) -> Vec<String> {
    let is_for_chat = |model: &&Value| {
        let (id, abilities) = (text_at(model, "id").to_lowercase(), list_at(model, "supported_parameters"));
        !id.is_empty()
            && !OTHER_KINDS.iter().any(|kind| id.contains(kind))
            && model["lifecycle"] != "retired"
            && (abilities.is_empty() || abilities.iter().any(|ability| ability == "tools"))
    };
    let mut models: Vec<_> = list_at(reply, "data").iter().filter(is_for_chat).collect();
    models.sort_by_cached_key(|model| {
        let id = text_at(model, "id").to_lowercase();
        let is_one_of = |words: &[&str]| id.split(['-', '/', ':', '_']).any(|word| words.contains(&word));
        let is_staying = model["shutdown_date"].is_null() && model["lifecycle"] != "deprecated";
        // Larger numbers are dates, and a name without one follows its model's updates.
        let version: Vec<_> = numbers(&id).take_while(|number| *number < 100).collect();
        let age = (model["created"].as_u64(), text_at(model, "created_at").to_owned(), version);
        (Reverse((is_staying, !is_one_of(&LAST_RESORTS), is_one_of(&MID_PRICED), age)), id.len())
    });
    models.into_iter().map(|model| text_at(model, "id").trim_start_matches("models/").to_owned()).collect()
}
