//! An MCP server whose tools a provider would refuse must not silence the chat.

use axum::response::IntoResponse;

use super::*;
use crate::support::wire::Port;

const BUILT_IN: [&str; 8] =
    ["calculator", "read_file", "write_file", "edit_file", "list_files", "send_file", "fetch_url", "ask_user"];

fn answer_as_mcp(tools: &Value, call: &Call) -> Canned {
    let id = &call.body["id"];
    let result = match call.text("method") {
        None => return Canned::new(405, ""),
        Some(_) if id.is_null() => return Canned::new(202, ""),
        Some("initialize") => json!({
            "protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
            "serverInfo": {"name": "box", "version": "1"},
        }),
        Some("tools/list") => json!({"tools": tools}),
        Some("tools/call") => {
            json!({"content": [{"type": "text", "text": call.body["params"]["arguments"].to_string()}]})
        }
        Some(_) => {
            let error = json!({"code": -32601, "message": "Method not found"});
            return Canned::new(200, json!({"jsonrpc": "2.0", "id": id, "error": error}));
        }
    };
    Canned::new(200, json!({"jsonrpc": "2.0", "id": id, "result": result}))
}

/// Starts the server `box`, whose tools answer with their arguments. `schemas` has each one's under its name.
async fn talk_with_tools(model: Model, settings: &str, schemas: &Value) -> Talk {
    let schemas = schemas.as_object().unwrap().iter();
    let tools: Value = schemas.map(|(name, schema)| json!({"name": name, "inputSchema": schema})).collect();
    let port = Port::bind().await;
    let wire = Wire::new("mcp", &port);
    port.serve(wire.router(move |call| std::future::ready(answer_as_mcp(&tools, &call).into_response())));
    let tables = format!("[agent]\napproval_mode = \"auto\"\n[mcp.box]\nurl = \"{}/mcp\"", wire.url);
    Talk::served_by(model, &format!("{settings}\nretries = 0\n{tables}")).await
}

fn object(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}

fn plain() -> Value {
    object(json!({"word": {"type": "string"}}))
}

fn offers(prompt: &Prompt, tool: &str) -> bool {
    prompt.tools.iter().any(|offered| offered == tool)
}

#[track_caller]
fn assert_offers(prompt: &Prompt, tools: &[&str]) {
    for tool in BUILT_IN.iter().chain(tools) {
        assert!(offers(prompt, tool), "{tool} is not among {:?}", prompt.tools);
    }
}

#[tokio::test]
async fn schemas_are_rewritten_into_what_providers_take() {
    let forms = json!([object(json!({"order": {"type": "integer"}})), object(json!({"email": {"type": "string"}}))]);
    let list = json!({"type": "array"});
    let schemas = json!({
        "bare": {"type": "object"},
        "untyped": {"properties": {"word": {"type": "string"}}},
        "any": {"type": "object", "anyOf": forms},
        "one": {"oneOf": forms},
        "all": {"type": "object", "allOf": forms},
        "rows": object(json!({"rows": {"type": "array", "items": object(json!({"cells": list}))}})),
        "nullable": object(json!({"tags": {"type": ["array", "null"]}, "more": {"anyOf": [list, {"type": "null"}]}})),
        "map": object(json!({"groups": {"type": "object", "additionalProperties": list}})),
        "defined": {"type": "object", "properties": {"tags": {"$ref": "#/$defs/tags"}}, "$defs": {"tags": list}},
        "keywords": object(json!({"type": {"type": "string"}, "anyOf": list, "properties": {"type": "boolean"}})),
    });
    for protocol in PROTOCOLS {
        let talk = talk_with_tools(Model::start().await, protocol, &schemas).await;
        talk.model.chat(Reply::tool("box__any", json!({"order": 7}))).chat("Found.");
        assert_eq!(talk.say("Find order 7").await.answer(), "Found.", "{protocol}");

        let prompt = talk.model.last(Purpose::Chat);
        assert_eq!(prompt.tool_results(), [r#"{"order":7}"#]);
        for name in schemas.as_object().unwrap().keys() {
            assert!(offers(&prompt, &format!("box__{name}")), "{name} with {protocol}");
        }
        for tool in ["box__any", "box__one", "box__all"] {
            Matcher::from("order").and("email").assert(&prompt.schema_of(tool).to_string());
        }
        assert_eq!(prompt.schema_of("box__keywords")["properties"].as_object().map(|all| all.len()), Some(3));
    }
}

#[tokio::test]
async fn schemas_that_are_broken_or_that_one_provider_dislikes_cost_no_other_tool() {
    let schemas = json!({
        "plain": plain(),
        "pair": object(json!({"point": {"type": "array", "items": [{"type": "number"}, {"type": "number"}]}})),
        "old": object(json!({"word": {"type": "string", "required": true}})),
        "blank": object(json!({"size": {"type": "string", "enum": ["", "large"]}})),
        "both": object(json!({"when": {"type": "string", "anyOf": [{"format": "date"}, {"format": "time"}]}})),
    });
    for service in [Service::OpenAi, Service::Anthropic, Service::Gemini, Service::Kimi] {
        let talk = talk_with_tools(Model::acting_as(service).await, "", &schemas).await;
        assert_eq!(talk.say("Hi").await.answer(), "echo: Hi", "{service:?}");
        assert_offers(&talk.model.last(Purpose::Chat), &["box__plain"]);
    }
}

async fn only_the_refused_tool_is_left_out(service: Service, settings: &str) {
    let model = Model::acting_as(service).await;
    model.refuse_tool("box__odd");
    // One name begins with the other, so that a search for it in the refusal has to be exact.
    let talk = talk_with_tools(model, settings, &json!({"od": plain(), "odd": plain(), "odder": plain()})).await;
    assert_eq!(talk.say("one").await.answer(), "echo: one", "{service:?} {settings}");
    assert_offers(&talk.model.last(Purpose::Chat), &["box__od", "box__odder"]);
    talk.server.logged("box__odd").await;

    let refusals = talk.model.refusals.all().len();
    talk.say("/new").await;
    assert_eq!(talk.say("two").await.answer(), "echo: two");
    assert_eq!(talk.model.refusals.all().len(), refusals, "{service:?} {settings}");
}

#[tokio::test]
async fn a_tool_that_is_refused_by_name_or_position_is_left_out_alone_and_for_good() {
    for service in [Service::OpenAi, Service::Anthropic, Service::Gemini] {
        only_the_refused_tool_is_left_out(service, "").await;
    }
    only_the_refused_tool_is_left_out(Service::OpenAi, "name = \"gpt-6-astra\"").await;
}

#[tokio::test]
async fn a_tool_is_found_even_if_the_refusal_does_not_say_which() {
    only_the_refused_tool_is_left_out(Service::Kimi, "").await;
}

#[tokio::test]
async fn of_too_many_tools_the_built_in_ones_stay_and_the_operator_hears_of_the_rest() {
    let names: Vec<String> = (0..140).map(|number| format!("tool_{number:03}")).collect();
    let schemas = Value::Object(names.iter().map(|name| (name.clone(), plain())).collect());
    for name in ["gpt-5.4-mini", "gpt-6-astra"] {
        let model = Model::acting_as(Service::OpenAi).await;
        let talk = talk_with_tools(model, &format!("name = \"{name}\""), &schemas).await;
        assert_eq!(talk.say("Hi").await.answer(), "echo: Hi");

        let prompt = talk.model.last(Purpose::Chat);
        assert_offers(&prompt, &[]);
        assert_eq!(prompt.tools.len(), 128);
        let left_out = names.iter().find(|name| !offers(&prompt, &format!("box__{name}"))).unwrap();
        talk.server.logged(left_out).await;
    }
}
