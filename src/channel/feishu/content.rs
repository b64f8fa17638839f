//! The words and files in each type of message.

use super::wire::{self, Mention};
use crate::{
    channel::common::without_mention,
    chat::{Attachment, Message, mime_of},
};
use regex::{Captures, Regex};
use serde_json::Value;
use std::sync::LazyLock;

/// Stands in a text for an item of the message's `mentions`.
static MENTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"@_user_[0-9]+").expect("the pattern is valid"));

/// What it says, and whether it mentions the bot. A sticker or the like says nothing.
pub fn read(message: &wire::Message, is_me: &dyn Fn(&str) -> bool) -> (Message, bool) {
    let (content, mut reader) = (message.content(), Reader { message: &message.message_id, said: Message::default() });
    match message.message_type.as_str() {
        "post" => reader.post(&content),
        "interactive" => reader.card(&content),
        kind @ ("text" | "image" | "file" | "media" | "audio") => reader.item(kind, &content),
        _ => {}
    }
    let is_bot = |mention: &&Mention| mention.id.as_ref().is_some_and(|id| is_me(id.as_str()));
    let (bot, text) = (message.mentions.iter().find(is_bot), reader.said.text.trim());
    let span = bot.and_then(|bot| MENTION.find_iter(text).find(|found| found.as_str() == bot.key));
    let typed = span.map_or(text, |found| without_mention(text, found.range()));
    let named = MENTION.replace_all(typed, |key: &Captures<'_>| {
        let mention = message.mentions.iter().find(|mention| mention.key == key[0]);
        mention.map_or_else(|| key[0].to_owned(), |mention| format!("@{}", mention.name))
    });
    let text = named.replace("@_all", "@all");
    (Message { text, ..reader.said }, bot.is_some())
}

struct Reader<'a> {
    message: &'a str,
    said: Message,
}

impl Reader<'_> {
    fn post(&mut self, post: &Value) {
        self.said.text.push_str(post["title"].as_str().unwrap_or_default());
        for row in post["content"].as_array().into_iter().flatten() {
            self.said.text.push('\n');
            for item in row.as_array().into_iter().flatten() {
                self.item(item["tag"].as_str().unwrap_or_default(), item);
            }
        }
    }

    /// A part of a post, or the whole of a simpler message.
    fn item(&mut self, kind: &str, item: &Value) {
        let field = |name: &str| item[name].as_str().unwrap_or_default();
        let is_struck = item["style"].as_array().is_some_and(|styles| styles.iter().any(|it| it == "lineThrough"));
        let text = match kind {
            "img" | "image" => return self.attach(field("image_key"), "image", "image.jpg", false),
            "audio" => return self.attach(field("file_key"), "file", "voice.ogg", true),
            "file" | "media" => {
                return self.attach(
                    field("file_key"),
                    "file",
                    item["file_name"].as_str().unwrap_or("video.mp4"),
                    false,
                );
            }
            "a" if field("text") != field("href") => format!("[{}]({})", field("text"), field("href")),
            "at" if field("user_id").starts_with("@_") => field("user_id").to_owned(),
            "at" => format!("@{}", field("user_name")),
            "emotion" => format!(":{}:", field("emoji_type")),
            "code_block" => format!("```{}\n{}\n```", field("language").to_lowercase(), field("text").trim_end()),
            "hr" => "---".to_owned(),
            _ if is_struck => format!("~~{}~~", field("text")),
            _ => field("text").to_owned(),
        };
        self.said.text.push_str(&text);
    }

    /// The texts at any depth, but for the buttons' labels and the summary.
    fn card(&mut self, part: &Value) {
        match (part["tag"].as_str(), part) {
            (Some("button"), _) => {}
            (Some("markdown" | "lark_md" | "plain_text" | "text"), _) => {
                self.said.text.extend([part["content"].as_str().or(part["text"].as_str()).unwrap_or_default(), "\n"]);
            }
            (_, Value::Object(fields)) => fields.values().for_each(|inner| self.card(inner)),
            (_, Value::Array(items)) => items.iter().for_each(|inner| self.card(inner)),
            _ => {}
        }
    }

    fn attach(&mut self, key: &str, resource: &str, name: &str, is_voice: bool) {
        let source = format!("im/v1/messages/{}/resources/{key}?type={resource}", self.message);
        let file = Attachment { source, name: name.to_owned(), mime: mime_of(name, None), size: None, is_voice };
        self.said.attachments.extend((!key.is_empty()).then_some(file));
    }
}
