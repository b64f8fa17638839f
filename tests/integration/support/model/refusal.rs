//! The envelopes that refusals come in.

use serde_json::json;

use crate::support::faults::Canned;

/// A 400 that is valid in every protocol.
pub(super) fn invalid(message: &str) -> Canned {
    anthropic_error(400, "invalid_request_error", message)
}

pub(super) fn unknown_route() -> Canned {
    anthropic_error(404, "not_found_error", "Unknown route")
}

pub(super) fn anthropic_error(status: u16, kind: &str, message: &str) -> Canned {
    Canned::new(status, json!({"type": "error", "error": {"type": kind, "message": message}}))
}

pub(super) fn openai_error(status: u16, message: &str, param: Option<&str>, code: Option<&str>) -> Canned {
    let kind = if status == 429 { "tokens" } else { "invalid_request_error" };
    Canned::new(status, json!({"error": {"message": message, "type": kind, "param": param, "code": code}}))
}

pub(super) fn gemini_error(status: u16, message: &str) -> Canned {
    let kind = if status == 404 { "NOT_FOUND" } else { "INVALID_ARGUMENT" };
    Canned::new(status, json!([{"error": {"code": status, "message": message, "status": kind}}]))
}
