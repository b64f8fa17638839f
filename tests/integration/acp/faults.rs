//! Errors in the words that the four agents give them.

use super::*;
use goalpost::internals::coding_agents::{Fault as AgentFault, RpcError};

fn told(fault: &AgentFault) -> String {
    if fault.outage().is_some() { "outage".to_owned() } else { format!("{:?}", fault.failure()) }
}

#[test]
fn an_error_is_told_by_its_code_its_status_or_its_words() {
    let opencode = || json!({"service": "session", "errorName": "APIError"});
    for (code, message, data, expected) in [
        (-32000, "Authentication required", Value::Null, "AgentLogin"),
        (401, "nope", Value::Null, "AgentLogin"),
        (-32603, "Internal error: Credit balance is too low", json!({"errorKind": "billing_error"}), "AgentLogin"),
        (-32603, "Internal error: Incorrect API key provided", opencode(), "AgentLogin"),
        (-32003, "You’ve hit your usage limit. Try again later.", Value::Null, "outage"),
        (429, "Try again later.", Value::Null, "outage"),
        (-32603, "Internal error: API Error: 529 busy", Value::Null, "outage"),
        (-32603, "Internal error: Overloaded", opencode(), "outage"),
        (-32603, "Internal error: nope", opencode(), "LlmError"),
        (-32603, "Internal error: API Error: 400 nope", Value::Null, "LlmError"),
        (-32603, "Internal error", json!({"details": "at run (agent.js:401:12)"}), "RunFailed"),
        (-32603, "Cannot list 500 files", Value::Null, "RunFailed"),
    ] {
        assert_eq!(told(&RpcError { code, message: message.to_owned(), data }.into()), expected, "{message}");
    }
}

#[test]
fn an_error_that_came_as_an_answer_is_told_in_the_same_way() {
    for (words, expected) in [
        ("We’re currently experiencing high demand, which may cause temporary errors.", "outage"),
        ("Selected model is at capacity. Please try a different model.", "outage"),
        ("stream disconnected before completion: error sending request", "outage"),
        ("unexpected status 503 Service Unavailable: nope", "outage"),
        ("Line 403 is next.exceeded retry limit, last status: 429 Too Many Requests", "outage"),
        (r#"{"error": {"code": 400, "message": "nope"}}"#, "LlmError"),
        ("Something else", "RunFailed"),
    ] {
        assert_eq!(told(&AgentFault::of_words(words.to_owned())), expected, "{words}");
    }
}

#[test]
fn a_process_that_ends_before_any_prompt_has_cut_nothing_off() {
    let ended = || AgentFault::Ended(String::new());
    assert_eq!([told(&ended()), told(&ended().at_start())], ["AgentCutOff", "AgentNotStarted"]);
}
