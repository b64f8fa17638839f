//! What users do, as Discord's gateway events.

use serde_json::{Value, json};

use super::{
    Discord,
    messages::FILE_LIMIT,
    rest::{is_subcommand, items},
    shapes,
    state::{Interaction, State},
};
use crate::support::{
    chat::{Chat, Platform},
    post::{Media, Post, Said, User},
    screen::Place,
};

const VOICE_MESSAGE: i64 = 1 << 13;
/// What Discord states in a direct chat. Send Messages is not among them.
const DIRECT_PERMISSIONS: u64 = (1 << 14) | (1 << 15) | (1 << 17) | (1 << 18);

impl Discord {
    /// Picks a registered slash command, such as `"goal from-chat"`. A `text` that is not empty fills its first option.
    pub async fn slash(&self, chat: &Chat, command: &str, text: &str) -> Said {
        let commands = self.commands().await;
        let words: Vec<&str> = command.trim_start_matches('/').split(' ').collect();
        let data = invocation(&commands, &words, text);
        self.state.update(|state| interact(state, chat.place.chat, chat.user, data, None))
    }
}

impl Platform for Discord {
    fn post(&self, place: Place, user: User, post: &Post) -> Said {
        self.state.update(|state| {
            let id = state.new_id();
            let text = if post.mentions_bot { format!("<@{}> {}", Self::BOT_ID, post.text) } else { post.text.clone() };
            let mut message = shapes::message(id, place.chat, shapes::user(user), &text);
            message["timestamp"] = json!(post.date().to_rfc3339());
            if text.contains(&format!("<@{}>", Self::BOT_ID)) {
                message["mentions"] = json!([shapes::bot()]);
            }
            let roles = text.split("<@&").skip(1).filter_map(|rest| rest.split_once('>'));
            message["mention_roles"] = roles.map(|(role, _)| role).collect();
            for media in &post.media {
                attach(state, &mut message, media, post);
            }
            if let Some(quoted) = post.reply_to {
                message["type"] = json!(19);
                message["message_reference"] =
                    json!({"type": 0, "message_id": quoted.to_string(), "channel_id": place.chat.to_string()});
                message["referenced_message"] = json!(state.messages.get(&quoted));
            }
            if post.forwarded_from.is_some() {
                message = forward(&message, state.new_id());
            }
            post.apply_fields(&mut message);
            Said { id, events: vec![state.publish(&message)] }
        })
    }

    fn edit(&self, said: &Said, text: &str) {
        let mut message = said.events[0].clone();
        message["content"] = json!(text);
        message["edited_timestamp"] = json!(shapes::now());
        self.dispatch("MESSAGE_UPDATE", message);
    }

    fn redeliver(&self, said: &Said) {
        for event in &said.events {
            let name = if event["token"].is_string() { "INTERACTION_CREATE" } else { "MESSAGE_CREATE" };
            self.dispatch(name, event.clone());
        }
    }

    fn press(&self, place: Place, user: User, message: i64, data: &str) -> Said {
        let data = json!({"custom_id": data, "component_type": 2});
        self.state.update(|state| interact(state, place.chat, user, data, Some(message)))
    }

    fn pin(&self, _: Place, user: User, message: i64) {
        self.state.update(|state| self.pin_as(state, shapes::user(user), message, true));
    }
}

fn attach(state: &mut State, message: &mut Value, media: &Media, post: &Post) {
    let (Media::Photo(file) | Media::Document(file) | Media::Voice(file)) = media else {
        message["sticker_items"] = json!([{"id": "900", "name": "fox", "format_type": 1}]);
        return;
    };
    let mut attachment = state.attachment(file, post.size_of(file));
    if matches!(media, Media::Voice(_)) {
        attachment["duration_secs"] = json!(4.0);
        attachment["waveform"] = json!("AAAA");
        message["flags"] = json!(VOICE_MESSAGE);
    }
    message["attachments"].as_array_mut().unwrap().push(attachment);
}

/// A forward is an empty message that holds a snapshot of the original, without its author.
fn forward(message: &Value, original: i64) -> Value {
    let mut snapshot = message.clone();
    snapshot.as_object_mut().unwrap().retain(|field, _| !matches!(field.as_str(), "id" | "author" | "channel_id"));
    let mut forward = message.clone();
    forward["content"] = json!("");
    forward["attachments"] = json!([]);
    forward["message_reference"] =
        json!({"type": 1, "message_id": original.to_string(), "channel_id": Discord::CHANNEL.to_string()});
    forward["message_snapshots"] = json!([{"message": snapshot}]);
    forward
}

/// The interaction's `data` for the command or subcommand that `words` name among `definitions`.
fn invocation(definitions: &[Value], words: &[&str], text: &str) -> Value {
    let definition = definitions.iter().find(|definition| definition["name"] == words[0]);
    let definition = definition.unwrap_or_else(|| panic!("no slash command {:?} is registered", words[0]));
    let options = items(&definition["options"]);
    let chosen = if words.len() > 1 {
        vec![invocation(options, &words[1..], text)]
    } else if text.is_empty() {
        let complete = !options.iter().any(|option| is_subcommand(option) || option["required"] == true);
        assert!(complete, "Discord would not send {:?} without a subcommand or an option", words[0]);
        Vec::new()
    } else {
        let option = options.first().filter(|option| !is_subcommand(option));
        let option = option.unwrap_or_else(|| panic!("{:?} takes no text", words[0]));
        let value = if option["type"] == 4 { json!(text.parse::<i64>().unwrap()) } else { json!(text) };
        vec![json!({"name": option["name"], "type": option["type"], "value": value})]
    };
    let mut data = json!({"name": words[0], "type": definition["type"], "options": chosen});
    if let Some(id) = definition.get("id") {
        data["id"] = id.clone();
    }
    data
}

fn interact(state: &mut State, channel: i64, user: User, data: Value, pressed: Option<i64>) -> Said {
    let id = state.new_id();
    let token = format!("interaction-token-{id}");
    let locale = match user.language {
        "en" => "en-US",
        "zh" | "zh-hans" => "zh-CN",
        other => other,
    };
    let mut event = json!({
        "id": id.to_string(), "application_id": Discord::BOT_ID.to_string(), "type": 2, "token": token, "version": 1,
        "channel_id": channel.to_string(), "channel": state.channels.get(&channel), "data": data, "locale": locale,
        "entitlements": [], "attachment_size_limit": FILE_LIMIT,
    });
    if let Some(message) = pressed {
        event["type"] = json!(3);
        event["message"] = state.messages.get(&message).expect("the message pressed still exists").clone();
    }
    if let Some(guild) = state.guild_of(channel) {
        event["guild_id"] = guild;
        event["member"] = state.member(&shapes::user(user));
        event["app_permissions"] = json!(state.permissions(channel).to_string());
    } else {
        event["user"] = shapes::user(user);
        event["app_permissions"] = json!(DIRECT_PERMISSIONS.to_string());
    }
    state.interactions.insert(token, Interaction { channel, original: pressed, ..Interaction::default() });
    state.dispatch("INTERACTION_CREATE", event.clone());
    Said { id, events: vec![event] }
}
