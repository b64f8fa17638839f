//! The Bot API's methods that show something in a chat.

use serde_json::{Value, json};

use super::{
    Telegram,
    html::visible_text,
    methods::{Outcome, bad_request, refusal, require},
    state::{Room, State, now, utf16_length},
    users::{attach, bot_json},
};
use crate::support::{
    call::Call,
    faults::Canned,
    post::{Media, Post},
    screen::{Button, Sent},
};

const NOT_MODIFIED: &str = "message is not modified: specified new message content and reply markup are exactly the \
                            same as a current content and reply markup of the message";
/// The emoji that bots may react with. Notably, no hourglass and no check mark.
const REACTIONS: &str = "❤ 👍 👎 🔥 🥰 👏 😁 🤔 🤯 😱 🤬 😢 🎉 🤩 🤮 💩 🙏 👌 🕊 🤡 🥱 🥴 😍 🐳 🌚 🌭 💯 🤣 ⚡ 🍌 🏆 💔 🤨 😐 🍓 🍾 💋 🖕 😈 😴 \
                         😭 🤓 👻 👀 🎃 🙈 😇 😨 🤝 ✍ 🤗 🫡 🎅 🎄 ☃ 💅 🤪 🗿 🆒 💘 🙉 🦄 😘 💊 🙊 😎 👾 🤷 😡";

impl Telegram {
    pub(super) fn send(&self, state: &mut State, method: &str, call: &Call) -> Outcome {
        let reply_to = reply_target(room(state, call)?, call)?;
        let place = room(state, call)?.destination(call.int("message_thread_id"), reply_to)?;
        let is_text = method == "sendmessage";
        let (field, limit) = if is_text { ("text", 4096) } else { ("caption", 1024) };
        let (text, markup) = content(call, field, limit)?;
        require(!is_text || !text.is_empty(), "message text is empty")?;
        let silent = call.json("disable_notification") == true;
        let mentions = mentioned(call, &text, &markup)?.into_iter().filter(|_| !silent).collect();
        let buttons = buttons(call)?;
        let media = if is_text { None } else { Some(upload(method, call)?) };

        let mut message = state.new_message(place, bot_json());
        if !text.is_empty() {
            message[field] = json!(text);
        }
        if let Some(media) = media {
            attach(state, &mut message, &media, &Post::default());
        }
        set_keyboard(&mut message, call);
        state.keep(&message);
        let id = message["message_id"].as_i64().unwrap();
        let files = call.files.clone();
        self.screen
            .show(place, Sent { id, text, markup, buttons, files, reply_to, silent, mentions, ..Sent::default() });
        Ok(message)
    }

    /// An edit that names no buttons removes them.
    pub(super) fn edit_message(&self, state: &mut State, call: &Call, with_text: bool) -> Outcome {
        let (id, mut message) = target(state, call, "message to edit not found")?;
        let buttons = buttons(call)?;
        let new_text = if with_text { Some(content(call, "text", 4096)?) } else { None };
        if let Some((text, markup)) = &new_text {
            mentioned(call, text, markup)?;
            require(!text.is_empty(), "message text is empty")?;
            require(message["text"].is_string(), "there is no text in the message to edit")?;
            message["text"] = json!(text);
        }
        let modified = self.screen.change(state.place_of(&message), id, |sent| {
            let before = (sent.markup.clone(), std::mem::replace(&mut sent.buttons, buttons));
            if let Some((text, markup)) = new_text {
                sent.rewrite(text, markup);
            }
            before.0 != sent.markup || before.1 != sent.buttons
        });
        require(modified.ok_or_else(|| bad_request("message can't be edited"))?, NOT_MODIFIED)?;
        message["edit_date"] = json!(now());
        set_keyboard(&mut message, call);
        state.keep(&message);
        Ok(message)
    }

    pub(super) fn delete(&self, state: &mut State, call: &Call) -> Outcome {
        let (id, message) = target(state, call, "message to delete not found")?;
        let place = state.place_of(&message);
        state.room(place.chat).messages.remove(&id);
        self.screen.change(place, id, Sent::delete);
        Ok(json!(true))
    }

    pub(super) fn chat_action(&self, state: &State, call: &Call) -> Outcome {
        let place = room(state, call)?.destination(call.int("message_thread_id"), None)?;
        require(call.text("action").is_some(), "wrong parameter action in request")?;
        self.screen.view(place).update(|view| view.typing += 1);
        Ok(json!(true))
    }

    pub(super) fn react(&self, state: &State, call: &Call) -> Outcome {
        let (id, message) = target(state, call, "message to react not found")?;
        if let Some(emoji) = call.json("reaction")[0]["emoji"].as_str() {
            require(REACTIONS.split(' ').any(|known| known == emoji), "REACTION_INVALID")?;
            self.screen.view(state.place_of(&message)).update(|view| view.reactions.push((id, emoji.to_owned())));
        }
        Ok(json!(true))
    }

    pub(super) fn answer_press(&self, state: &mut State, call: &Call) -> Outcome {
        let text = call.text("text").unwrap_or_default().to_owned();
        require(utf16_length(&text) <= 200, "MESSAGE_TOO_LONG")?;
        let place = state.presses.remove(call.text("callback_query_id").unwrap_or_default());
        let place =
            place.ok_or_else(|| bad_request("query is too old and response timeout expired or query ID is invalid"))?;
        if !text.is_empty() {
            self.screen.show(place, Sent { markup: text.clone(), text, ephemeral: true, ..Sent::default() });
        }
        Ok(json!(true))
    }
}

fn room<'a>(state: &'a State, call: &Call) -> Outcome<&'a Room> {
    let room = call.int("chat_id").and_then(|id| state.rooms.get(&id)).ok_or_else(|| bad_request("chat not found"))?;
    if room.blocked {
        let private = room.chat["type"] == "private";
        let reason = if private { "blocked by the user" } else { "kicked from the supergroup chat" };
        return Err(refusal(403, &format!("Forbidden: bot was {reason}")));
    }
    if let Some(to) = room.migrated_to {
        let description = "Bad Request: group chat was upgraded to a supergroup chat";
        let parameters = json!({"migrate_to_chat_id": to});
        let body = json!({"ok": false, "error_code": 400, "description": description, "parameters": parameters});
        return Err(Canned::new(400, body));
    }
    Ok(room)
}

pub(super) fn target(state: &State, call: &Call, missing: &str) -> Outcome<(i64, Value)> {
    let id = call.int("message_id").unwrap_or_default();
    let message = room(state, call)?.messages.get(&id).ok_or_else(|| bad_request(missing))?;
    Ok((id, message.clone()))
}

fn reply_target(room: &Room, call: &Call) -> Outcome<Option<i64>> {
    let reply = call.json("reply_parameters");
    let id = reply["message_id"].as_i64();
    let found = id.filter(|id| room.messages.contains_key(id));
    require(found == id || reply["allow_sending_without_reply"] == true, "message to be replied not found")?;
    Ok(found)
}

/// The visible text of `field`, and its markup.
fn content(call: &Call, field: &str, limit: usize) -> Outcome<(String, String)> {
    let markup = call.text(field).unwrap_or_default().trim();
    let text = match call.text("parse_mode") {
        None => markup.to_owned(),
        Some(mode) => {
            require(mode.eq_ignore_ascii_case("html"), "unsupported parse_mode")?;
            visible_text(markup).map_err(|reason| bad_request(&format!("can't parse entities: {reason}")))?
        }
    };
    let too_long = if field == "text" { "message is too long" } else { "message caption is too long" };
    require(markup.len() <= 32_768 && utf16_length(text.trim()) <= limit, too_long)?;
    Ok((text.trim().to_owned(), markup.to_owned()))
}

/// The users that a text mentions by id: in its tags or, if it is plain, in its entities.
fn mentioned(call: &Call, text: &str, markup: &str) -> Outcome<Vec<i64>> {
    if call.text("parse_mode").is_some() {
        let links = markup.split("<a href=\"tg://user?id=").skip(1);
        return Ok(links.filter_map(|link| link.split_once('"')?.0.parse().ok()).collect());
    }
    let entities = call.json("entities");
    let mut users = Vec::new();
    for entity in entities.as_array().into_iter().flatten() {
        let [offset, length] = ["offset", "length"].map(|field| entity[field].as_u64().unwrap_or_default() as usize);
        require(length > 0 && offset + length <= utf16_length(text), "ENTITY_BOUNDS_INVALID")?;
        users.extend(entity["user"]["id"].as_i64().filter(|_| entity["type"] == "text_mention"));
    }
    Ok(users)
}

fn buttons(call: &Call) -> Outcome<Vec<Button>> {
    let keyboard = call.json("reply_markup");
    let rows = keyboard["inline_keyboard"].as_array().into_iter().flatten();
    let mut buttons = Vec::new();
    for button in rows.filter_map(Value::as_array).flatten() {
        let label = button["text"].as_str().unwrap_or_default().to_owned();
        let data = button["callback_data"].as_str().unwrap_or_default().to_owned();
        require(!label.is_empty(), "can't parse inline keyboard button: Text must be non-empty")?;
        require(button["url"].is_string() || (1..=64).contains(&data.len()), "BUTTON_DATA_INVALID")?;
        buttons.push(Button { label, data });
    }
    require(buttons.len() <= 100, "reply markup is too long")?;
    Ok(buttons)
}

fn set_keyboard(message: &mut Value, call: &Call) {
    message.as_object_mut().unwrap().remove("reply_markup");
    let keyboard = call.json("reply_markup");
    if keyboard["inline_keyboard"][0].is_array() {
        message["reply_markup"] = keyboard;
    }
}

fn upload(method: &str, call: &Call) -> Outcome<Media> {
    let file = call.files.first().cloned().ok_or_else(|| bad_request("there is no file in the request"))?;
    require(!file.bytes.is_empty(), "file must be non-empty")?;
    let is_photo = method == "sendphoto";
    let megabytes = if is_photo { 10 } else { 50 };
    if file.bytes.len() > megabytes * 1024 * 1024 {
        return Err(refusal(413, "Request Entity Too Large"));
    }
    Ok(if is_photo { Media::Photo(file) } else { Media::Document(file) })
}
