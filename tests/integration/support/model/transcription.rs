//! Voice notes to text.

use std::collections::VecDeque;

use serde_json::json;

use super::{account::Account, refusal::invalid};
use crate::support::{call::Call, faults::Canned};

pub(super) fn answer(account: &Account, transcripts: &mut VecDeque<String>, call: &Call) -> Canned {
    let Some(name) = call.text("model") else { return invalid("model is required") };
    if account.find(name).is_none() {
        return account.service.unknown_model(name);
    }
    let extension = call.files.first().and_then(|file| file.name.rsplit('.').next());
    if !matches!(extension, Some("flac" | "m4a" | "mp3" | "mp4" | "mpeg" | "mpga" | "ogg" | "wav" | "webm")) {
        return invalid("Invalid file format");
    }
    match transcripts.pop_front() {
        Some(text) => Canned::new(200, json!({"text": text})),
        None => invalid("the test scripted no transcript"),
    }
}
