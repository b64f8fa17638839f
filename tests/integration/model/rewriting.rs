//! Tool schemas and calls that come as text, as functions.

use goalpost::internals::{ToolSpec, read_written_calls, schema};

use super::*;

#[test]
fn a_schema_loses_only_what_no_provider_takes() {
    let (text, node) = (json!({"type": "string"}), json!({"$ref": "#/$defs/node"}));
    let sound =
        json!({"type": "object", "properties": {"items": {"type": "string", "pattern": "^a"}}, "required": ["items"]});
    for (given, expected) in [
        (sound.clone(), sound),
        (json!(true), json!({"type": "object", "properties": {}})),
        (
            json!({"properties": {"a": {"type": ["array", "null"], "required": true}}, "$schema": "x"}),
            json!({"type": "object", "properties": {"a": {"type": ["array", "null"], "items": {}}}}),
        ),
        (
            json!({"allOf": [{"properties": {"a": text}, "required": ["a"]}, {"properties": {"b": text}, "required": ["b"]}]}),
            json!({"type": "object", "properties": {"a": text, "b": text}, "required": ["a", "b"]}),
        ),
        (
            json!({"anyOf": [{"properties": {"a": text}, "required": ["a"]}, {"properties": {"b": text}, "required": ["b"]}]}),
            json!({"type": "object", "properties": {"a": text, "b": text}, "description": "Give the arguments [\"a\"] or [\"b\"]."}),
        ),
        (
            json!({"properties": {"tree": node}, "$defs": {"node": {"type": "object", "properties": {"next": node}}}}),
            json!({"type": "object", "properties": {"tree": {"type": "object", "properties": {"next": {"type": "object", "properties": {}}}}}}),
        ),
        (
            json!({"oneOf": [{"properties": {"a": {"const": 1}}}, {"properties": {"a": {"const": 2}}}, {"properties": {"a": {"const": 3}}}]}),
            json!({"type": "object", "properties": {"a": {"anyOf": [{"const": 1}, {"const": 2}, {"const": 3}]}}}),
        ),
    ] {
        assert_eq!(schema::portable(&given), expected, "{given}");
    }
}

#[test]
fn a_plain_schema_says_in_words_what_it_cannot_say_in_keywords() {
    for (given, expected) in [
        (
            json!({"type": ["integer", "null"], "enum": [1, 2]}),
            json!({"type": "integer", "description": "{\"enum\":[1,2]}"}),
        ),
        (json!({"anyOf": [{"const": "a"}, {"type": "null"}], "title": "A"}), json!({"type": "string", "enum": ["a"]})),
        (json!({"type": ["string", "number"]}), json!({"anyOf": [{"type": "string"}, {"type": "number"}]})),
        (
            json!({"type": "object", "properties": {}, "required": ["ghost"]}),
            json!({"type": "object", "properties": {}, "required": []}),
        ),
        (
            json!({"type": ["array", "null", "array"], "items": {"type": "string"}}),
            json!({"type": "array", "items": {"type": "string"}}),
        ),
    ] {
        assert_eq!(schema::plain(&given), expected, "{given}");
    }
}

fn tools() -> [ToolSpec; 1] {
    [ToolSpec { name: "task".to_owned(), description: String::new(), parameters: json!({"type": "object"}) }]
}

#[test]
fn words_about_a_tool_are_no_call() {
    for text in [
        "task",
        "<b>task</b>",
        "[task](https://example.test)",
        "task (the tool) is useful",
        r#"{"name": "task"}"#,
        r#"{"name": "other", "arguments": {}}"#,
        r#"{"name": "task", "description": "Delegates", "parameters": {}}"#,
        r#"{"name": "task", "arguments": {}} is how it looks"#,
    ] {
        assert_eq!(read_written_calls(text, &tools()), None, "{text}");
    }
}

fn any_schema() -> impl Strategy<Value = Value> {
    let word = "type|properties|items|anyOf|oneOf|allOf|required|\\$ref|enum|const|object|array|null|#|#/items";
    let leaf = prop_oneof![word.prop_map(Value::from), any::<bool>().prop_map(Value::from), Just(Value::Null)];
    leaf.prop_recursive(5, 40, 4, move |inner| {
        let list = prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from);
        prop_oneof![list, prop::collection::vec((word, inner), 0..4).prop_map(Value::from_iter)]
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_json_becomes_an_objects_schema(given in any_schema()) {
        let portable = schema::portable(&given);
        for rewritten in [schema::plain(&portable), portable] {
            prop_assert!(rewritten["type"] == "object" && rewritten["properties"].is_object() && rewritten["anyOf"].is_null());
        }
    }

    #[test]
    fn any_text_gives_only_calls_of_offered_tools(text in "(task|<tool_call>|</tool_call>|\\(|\\)|\\{|\\}|a=|'|1|\"|\\[|城| |<parameter=a>|</parameter>){0,10}") {
        for call in read_written_calls(&text, &tools()).unwrap_or_default() {
            prop_assert!(call.name == "task" && call.arguments.is_object());
        }
    }
}
