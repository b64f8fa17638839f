//! What the model may write: JSON of the schema that is asked for, or text and valid calls of the offered tools.

use crate::{Chat, Tool, vocabulary::Pair};
use anyhow::Result;
use llguidance::{Matcher, ParserFactory, api::TopLevelGrammar};
use serde_json::{Value, json};

pub fn matcher(factory: &ParserFactory, chat: &Chat, call: Pair) -> Result<Matcher> {
    let rules = match &chat.schema {
        Some(schema) => format!("start: {}", json_rule(schema.clone())),
        None if chat.tools.is_empty() || chat.forbids_calls => "start: /(?s:.*)/".to_owned(),
        None => {
            let calls: Vec<_> = chat.tools.iter().map(|tool| call_rule(factory, tool)).collect();
            let (Pair { open, close }, calls) = (call, calls.join(" | "));
            format!("start: /(?s:.*)/ (call (\"\\n\" call)*)?\ncall: <[{open}]> \"\\n\" ({calls}) \"\\n\" <[{close}]>")
        }
    };
    Ok(Matcher::new(Ok(factory.create_parser(TopLevelGrammar::from_lark(rules))?)))
}

/// A schema that cannot be enforced must not cost the tool, so its arguments are then any object.
fn call_rule(factory: &ParserFactory, tool: &Tool) -> String {
    let mut schema = tool.parameters.clone();
    if let Some(schema) = schema.as_object_mut().filter(|schema| schema.contains_key("properties")) {
        schema.entry("additionalProperties").or_insert(false.into());
    }
    let exact = json_rule(schema);
    let is_sound = factory.create_parser(TopLevelGrammar::from_lark(format!("start: {exact}"))).is_ok();
    let arguments = if is_sound { exact } else { json_rule(json!({"type": "object"})) };
    let opening = Value::from(format!("{{\"name\": {}, \"arguments\": ", Value::from(&*tool.name)));
    format!("{opening} {arguments} \"}}\"")
}

/// With fixed white space, the keys between the values are forced, and cost almost no time.
fn json_rule(mut schema: Value) -> String {
    if let Some(schema) = schema.as_object_mut() {
        let style =
            json!({"whitespace_flexible": false, "item_separator": ", ", "key_separator": ": ", "lenient": true});
        schema.insert("x-guidance".to_owned(), style);
    }
    format!("%json {schema}")
}
