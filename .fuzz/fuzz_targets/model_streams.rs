//! Each line is one event's data for each decoder. For the reasoning filter, `|` ends a delta.
//! The whole is also an answer that may be a written tool call, a provider's refusal, and a tool's schema.
#![no_main]

use goalpost::internals::{
    AnthropicDecoder, Decoder, ModelError, OpenAiDecoder, Progress, ReasoningFilter, Request, ResponsesDecoder,
    ToolSpec, read_written_calls, schema, strip_reasoning,
};
use serde_json::{Value, json};

libfuzzer_sys::fuzz_target!(|text: &str| {
    decode::<OpenAiDecoder>(text);
    decode::<AnthropicDecoder>(text);
    decode::<ResponsesDecoder>(text);
    filter(text);
    written_calls(text);
    for status in [400, 404, 429] {
        ModelError::from_reply(status, text, None);
    }
    tool_schema(text);
});

fn decode<D: Decoder>(text: &str) {
    let (mut decoder, mut streamed) = (D::default(), String::new());
    if text.lines().any(|data| decoder.read(data, &mut |delta| streamed.push_str(delta)).is_err()) {
        return;
    }
    let Ok(reply) = decoder.finish().into_reply("model", &Request::default()) else { return };
    assert_eq!(reply.answer.text, strip_reasoning(&streamed));
    for (at, call) in reply.answer.calls.iter().enumerate() {
        assert!(call.arguments.is_object() && !call.name.is_empty() && !call.id.is_empty());
        assert!(reply.answer.calls[..at].iter().all(|earlier| earlier.id != call.id));
    }
}

fn filter(text: &str) {
    let (mut filter, mut shown) = (ReasoningFilter::default(), String::new());
    let mut show = |progress| match progress {
        Progress::Text(text) => shown.push_str(&text),
        _ => shown.clear(),
    };
    text.split('|').for_each(|delta| filter.push(delta, &mut show));
    filter.finish(&mut show);
    assert_eq!(shown, strip_reasoning(&text.replace('|', "")));
}

fn written_calls(text: &str) {
    let parameters = json!({"properties": {"path": {"type": "string"}}});
    let tools = [ToolSpec { name: "read".to_owned(), description: String::new(), parameters }];
    for call in read_written_calls(text, &tools).unwrap_or_default() {
        assert!(call.name == "read" && call.arguments.is_object());
    }
    assert!(read_written_calls(&format!("Like this: {text}"), &tools).is_none());
}

/// Whatever an MCP server gives, a provider gets one object.
fn tool_schema(text: &str) {
    let Ok(given) = serde_json::from_str::<Value>(text) else { return };
    let portable = schema::portable(&given);
    for rewritten in [schema::plain(&portable), schema::without_counts(&portable), portable] {
        assert!(rewritten["type"] == "object" && rewritten["properties"].is_object(), "{rewritten}");
    }
}
