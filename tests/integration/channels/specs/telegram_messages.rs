//! Every field that a Telegram message may have, built from the specification: with optional fields left out at
//! random, and unknown ones added.

use crate::{channels::adapter::Adapter, support::*};
use goalpost::internals::managing::{Content, Inbound};
use std::{collections::HashMap, path::Path};

const ROUNDS: usize = 16;
/// Of rich messages, whose kinds are many.
const RICH_ROUNDS: usize = 300;
const DEEPEST: usize = 12;
/// One character, so that no entity can split it.
const TEXT: &str = "字";
/// Every message has the first five here. The rest make it nobody's message, whatever else it has.
const SKIPPED: [&str; 8] = [
    "message_id",
    "date",
    "chat",
    "from",
    "text",
    "is_automatic_forward",
    "migrate_to_chat_id",
    "migrate_from_chat_id",
];
const FILES: [&str; 5] = ["photo", "document", "audio", "video", "voice"];

struct Builder<'a> {
    types: &'a Value,
    random: fastrand::Rng,
    /// The rich text in what has been built.
    words: Vec<String>,
}

impl Builder<'_> {
    fn any_of(&mut self, kinds: &Value, depth: usize) -> Value {
        let kinds = kinds.as_array().unwrap();
        let kind = kinds[self.random.usize(..kinds.len())].as_str().unwrap();
        self.build(kind, depth)
    }

    fn build(&mut self, kind: &str, depth: usize) -> Value {
        if let Some(item) = kind.strip_prefix("Array of ") {
            let count = if depth < DEEPEST { self.random.usize(1..3) } else { 0 };
            return (0..count).map(|_| self.build(item, depth + 1)).collect();
        }
        let types = self.types;
        match kind {
            "String" => json!("word"),
            "Integer" => json!(self.random.i64(0..3)),
            "Float" => json!(0.5),
            "Boolean" => json!(true),
            "RichText" if depth >= DEEPEST || self.random.bool() => {
                self.words.push(format!("w{}w", self.words.len()));
                json!(self.words.last())
            }
            // Or messages within messages would multiply.
            "Message" if depth > 0 => self.object(&types[kind], DEEPEST),
            _ if types[kind]["subtypes"].is_array() => self.any_of(&types[kind]["subtypes"], depth + 1),
            _ => self.object(&types[kind], depth + 1),
        }
    }

    fn object(&mut self, definition: &Value, depth: usize) -> Value {
        let mut object = json!({"of_tomorrow": {"sizes": [1, null]}});
        for field in definition["fields"].as_array().into_iter().flatten() {
            if field["required"] == true || self.random.usize(..DEEPEST) >= depth + DEEPEST / 4 {
                let constant = field["description"].as_str().unwrap().split_once(", always \"");
                object[field["name"].as_str().unwrap()] = match constant {
                    Some((_, rest)) => json!(rest.split('"').next()),
                    None => self.any_of(&field["types"], depth),
                };
            }
        }
        object
    }

    /// A message of Ada's in her private chat, with `field`.
    fn message(&mut self, id: usize, field: &Value) -> Value {
        let (mut chat, mut from) = (self.build("Chat", 0), self.build("User", 0));
        (chat["id"], chat["type"]) = (json!(ADA.id), json!("private"));
        (from["id"], from["is_bot"]) = (json!(ADA.id), json!(false));
        let mut message = json!({"message_id": id, "date": 1, "chat": chat, "from": from, "of_tomorrow": 1});
        self.words.clear();
        message[field["name"].as_str().unwrap()] = self.any_of(&field["types"], 0);
        message
    }
}

enum Expected {
    Words(Vec<String>),
    File,
    /// Read, or answered with what could not be.
    Heard,
    Silence,
}

#[tokio::test]
#[ignore = "needs the specifications in GOALPOST_SPECS"]
async fn every_message_of_the_specs_is_read_or_explained() {
    let folder = std::env::var("GOALPOST_SPECS").expect("GOALPOST_SPECS names the folder of specifications");
    let document = std::fs::read(Path::new(&folder).join("telegram-api.json")).unwrap();
    let document: Value = serde_json::from_slice(&document).unwrap();
    let mut builder = Builder { types: &document["types"], random: fastrand::Rng::with_seed(7), words: Vec::new() };
    let mut cases = Vec::new();
    let mut is_past_content = false;
    for field in document["types"]["Message"]["fields"].as_array().unwrap() {
        let name = field["name"].as_str().unwrap();
        // From here on the specification lists notices, among a few other things.
        is_past_content |= name == "new_chat_members";
        if SKIPPED.contains(&name) {
            continue;
        }
        let rounds = if name == "rich_message" { RICH_ROUNDS } else { ROUNDS };
        for _ in 0..rounds {
            let mut beside_text = builder.message(cases.len() + 1, field);
            beside_text["text"] = json!(TEXT);
            cases.push((beside_text, Expected::Words(vec![TEXT.to_owned()])));
            let alone = builder.message(cases.len() + 1, field);
            let expected = match name {
                "rich_message" if !builder.words.is_empty() => Expected::Words(builder.words.clone()),
                "caption" => Expected::Words(vec!["word".to_owned()]),
                _ if FILES.contains(&name) => Expected::File,
                "invoice" | "giveaway" | "giveaway_winners" | "reply_markup" => Expected::Heard,
                _ if is_past_content => Expected::Silence,
                _ => Expected::Heard,
            };
            cases.push((alone, expected));
        }
    }

    let adapter = Adapter::open(Channel::Telegram).await;
    for (message, _) in &cases {
        adapter.telegram.raw_update(json!({"message": message, "of_tomorrow": 1}));
    }
    adapter.listen().await;
    adapter.telegram.confirmed().await;
    let by_id = |inbound: Inbound| (inbound.message_id.unwrap().to_string(), inbound.content);
    let heard: HashMap<_, _> = adapter.inlet.admitted.all().into_iter().map(by_id).collect();
    for (message, expected) in cases {
        let content = heard.get(&message["message_id"].to_string());
        let is_right = match (expected, content) {
            (Expected::Words(words), Some(Content::Message(read))) => {
                words.iter().all(|word| read.text.contains(word.as_str()))
            }
            (Expected::File, Some(Content::Message(read))) => read.attachments.len() == 1,
            (Expected::Heard, Some(_)) | (Expected::Silence, None) => true,
            _ => false,
        };
        assert!(is_right, "{message} gave {content:?}");
    }
}
