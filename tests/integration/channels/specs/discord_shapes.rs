//! Builds messages in the shapes that Discord's OpenAPI document allows, and checks that each is read.

use super::{Adapter, specification};
use crate::support::*;
use goalpost::internals::managing::Content;
use serde_json::Map;

const SEEDS: u64 = 600;
/// Deeper than this, only what is required is built.
const DEEPEST: usize = 6;

struct Builder<'a> {
    document: &'a Value,
    random: fastrand::Rng,
    /// How often what is optional is there, a list has items, and what is nullable is not null.
    fullness: f64,
}

impl<'a> Builder<'a> {
    fn named(&mut self, name: &str) -> Value {
        let document = self.document;
        self.build(&document["components"]["schemas"][name], 0)
    }

    fn build(&mut self, schema: &'a Value, depth: usize) -> Value {
        if let Some(reference) = schema["$ref"].as_str() {
            let document = self.document;
            return self.build(document.pointer(&reference[1..]).unwrap(), depth);
        }
        if let Some(constant) = schema.get("const") {
            return constant.clone();
        }
        if let Some(value) = self.pick(&schema["enum"], depth) {
            return value.clone();
        }
        if let Some(variant) = self.pick(&schema["oneOf"], depth).or(schema["allOf"].get(0)) {
            return self.build(variant, depth);
        }
        match self.pick(&schema["type"], depth).unwrap_or(&schema["type"]).as_str() {
            Some("object") => self.object(schema, depth + 1),
            Some("array") => {
                let count = if self.is_filled(depth) { self.random.usize(1..=2) } else { 0 };
                (0..count).map(|_| self.build(&schema["items"], depth)).collect()
            }
            Some("string") => self.text(schema["format"].as_str()).into(),
            Some("integer") => self.random.i32(0..).into(),
            Some("number") => self.random.f64().into(),
            Some("boolean") => self.random.bool().into(),
            _ => Value::Null,
        }
    }

    fn object(&mut self, schema: &'a Value, depth: usize) -> Value {
        let mut object = Map::new();
        for (name, field) in schema["properties"].as_object().into_iter().flatten() {
            let is_required = schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
            if is_required || self.is_filled(depth) {
                object.insert(name.clone(), self.build(field, depth));
            }
        }
        object.insert("something_new".to_owned(), json!({"id": [null, 1.5]}));
        Value::Object(object)
    }

    fn text(&mut self, format: Option<&str>) -> String {
        match format {
            Some("snowflake") => self.random.u64(1000..1 << 62).to_string(),
            Some("date-time") => "2026-08-06T11:31:01.123000+00:00".to_owned(),
            Some("uri") => "https://example.test/".to_owned(),
            _ => format!("text{}", self.random.u32(..)),
        }
    }

    /// One of a list of alternatives, if it is one.
    fn pick(&mut self, list: &'a Value, depth: usize) -> Option<&'a Value> {
        let (nulls, others): (Vec<&Value>, Vec<&Value>) =
            list.as_array()?.iter().partition(|choice| **choice == "null" || choice["type"] == "null");
        let choices = if others.is_empty() || !nulls.is_empty() && !self.is_filled(depth) { nulls } else { others };
        self.random.choice(choices)
    }

    fn is_filled(&mut self, depth: usize) -> bool {
        depth <= DEEPEST && self.random.f64() < self.fullness
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// A message, and the messages that it forwards.
fn bodies(message: &Value) -> Vec<&Value> {
    list(&message["message_snapshots"]).iter().map(|snapshot| &snapshot["message"]).chain([message]).collect()
}

fn count_files(message: &Value) -> usize {
    bodies(message).iter().map(|body| list(&body["attachments"]).len()).sum()
}

/// The words of a message that a quote of it must have.
fn words(message: &Value) -> Vec<&str> {
    let mut words = Vec::new();
    for body in bodies(message) {
        words.push(&body["content"]);
        for embed in list(&body["embeds"]) {
            words.extend([&embed["title"], &embed["description"]]);
            words.extend(list(&embed["fields"]).iter().map(|field| &field["value"]));
        }
    }
    words.into_iter().filter_map(Value::as_str).collect()
}

#[tokio::test]
#[ignore = "needs the specifications in GOALPOST_SPECS"]
async fn specs_every_shape_of_a_discord_message_is_read() {
    let document = specification("discord-openapi.json");
    let adapter = Adapter::open(Channel::Discord).await;
    adapter.listen().await;
    let chat = adapter.private(ADA).place.chat.to_string();
    for seed in 0..SEEDS {
        let fullness = [0.0, 0.3, 0.6, 0.9][seed as usize % 4];
        let mut builder = Builder { document: &document, random: fastrand::Rng::with_seed(seed), fullness };
        let (mut message, user) = (builder.named("MessageResponse"), builder.named("UserResponse"));
        // Whatever else it is, a person has written it to the bot.
        message["channel_id"] = json!(chat);
        message["type"] = json!(if message["referenced_message"].is_object() { 19 } else { 0 });
        message.as_object_mut().unwrap().remove("webhook_id");
        message["author"].as_object_mut().unwrap().retain(|field, _| field != "bot" && field != "system");
        let command = json!({
            "id": (seed + 1).to_string(), "application_id": "100", "type": 2, "token": "t", "channel_id": chat,
            "user": user, "data": {"name": "status", "resolved": message["resolved"]},
        });
        adapter.discord.dispatch("MESSAGE_CREATE", message.clone());
        adapter.discord.dispatch("INTERACTION_CREATE", command.clone());

        // A chat's events are admitted in order, so the message is in by the time that the command is.
        adapter.inlet.admitted.wait_for(|inbound| command["id"] == inbound.event_id).await;
        let inbound = adapter.inlet.admitted.matching(|inbound| message["id"] == inbound.event_id).pop();
        let Some(Content::Message(read)) = inbound.map(|inbound| inbound.content) else {
            panic!("seed {seed}: {message} was not read")
        };
        assert!(read.text.contains(message["content"].as_str().unwrap()), "seed {seed}");
        assert_eq!(read.attachments.len(), count_files(&message), "seed {seed}");
        let quoted = &message["referenced_message"];
        assert_eq!(read.quoted.is_some(), quoted.is_object(), "seed {seed}");
        if let Some(quote) = read.quoted {
            assert!(words(quoted).into_iter().all(|word| quote.text.contains(word)), "seed {seed}");
            assert_eq!(quote.attachments.len(), count_files(quoted), "seed {seed}");
        }
    }
}
