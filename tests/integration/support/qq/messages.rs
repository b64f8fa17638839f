//! What the bot sends: its shape, and whether the bot may speak at all.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::{
    Qq, State,
    rest::{BAD_REQUEST, Outcome, require},
};
use crate::support::screen::{Button, Place, Sent};

const TEXT_LIMIT: usize = 5000;

/// The replies that one event allows.
pub(super) struct Ticket {
    pub has_expired: bool,
    chat: i64,
    /// The `msg_seq` of each so far.
    replies: Vec<u64>,
}

impl Ticket {
    pub fn new(chat: i64) -> Self {
        Self { has_expired: false, chat, replies: Vec::new() }
    }
}

impl Qq {
    pub(super) fn take_message(&self, state: &mut State, chat: i64, body: &Value) -> Outcome {
        require(!state.blocked.contains(&chat), 40_054_004)?;
        let mut sent = match body["msg_type"].as_u64() {
            Some(0) if body["markdown"].is_null() && body["keyboard"].is_null() => words(&body["content"], false)?,
            Some(2) if body["content"].is_null() => {
                Sent { buttons: buttons(&body["keyboard"])?, ..words(&body["markdown"]["content"], true)? }
            }
            Some(7) => Sent { files: vec![state.uploaded(chat, &body["media"]["file_info"])?], ..Sent::default() },
            _ => return Err(22_006),
        };
        state.permit(chat, body)?;
        let id = state.new_id();
        sent.id = id;
        let author = json!({"id": "BOT", "username": Self::USERNAME, "bot": true});
        state.quotable.insert(id, json!({"msg_idx": format!("REFIDX_{id}"), "author": author, "content": sent.text}));
        self.screen.show(Place::chat(chat), sent);
        Ok(json!({"id": format!("ROBOT1.0_{id}"), "timestamp": chrono::Utc::now().to_rfc3339()}))
    }
}

impl State {
    fn permit(&mut self, chat: i64, body: &Value) -> Result<(), u32> {
        let is_group = chat == Qq::GROUP;
        let prompt = match (body["msg_id"].as_str(), body["event_id"].as_str(), body["is_wakeup"] == true) {
            (Some(id), None, false) if id.starts_with("ROBOT") => id,
            (None, Some(id), false) if !id.starts_with("ROBOT") => id,
            (None, None, false) => {
                return require(!self.prompted_only.contains(&chat), if is_group { 40_034_105 } else { 40_054_013 });
            }
            (None, None, true) if !is_group => return require(self.woken.insert(chat), 40_034_122),
            _ => return Err(BAD_REQUEST),
        };
        let ticket = self.tickets.get_mut(prompt).filter(|ticket| ticket.chat == chat).ok_or(40_034_024_u32)?;
        let seq = body["msg_seq"].as_u64().unwrap_or(1);
        require(seq < 65_536, BAD_REQUEST)?;
        require(!ticket.replies.contains(&seq), 40_054_005)?;
        require(!ticket.has_expired, 40_034_005)?;
        require(ticket.replies.len() < if is_group { 5 } else { 4 }, 40_034_128)?;
        ticket.replies.push(seq);
        Ok(())
    }
}

/// Markdown is read with its marks, but without its escapes.
fn words(content: &Value, is_markdown: bool) -> Result<Sent, u32> {
    static MENTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"<qqbot-at-user id="([0-9]+)" />\s*"#).unwrap());
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\\([[:punct:]])").unwrap());
    let markup = content.as_str().filter(|text| !text.trim().is_empty()).ok_or(304_061_u32)?;
    require(markup.chars().count() <= TEXT_LIMIT, 40_054_007)?;
    let mentions = MENTION.captures_iter(markup).map(|found| found[1].parse().unwrap()).collect();
    let mut text = MENTION.replace_all(markup, "").replace('\u{200B}', "");
    if is_markdown {
        text = ESCAPE.replace_all(&text, "$1").replace("  \n", "\n");
    }
    Ok(Sent { text, markup: markup.to_owned(), mentions, ..Sent::default() })
}

fn buttons(keyboard: &Value) -> Result<Vec<Button>, u32> {
    if keyboard.is_null() {
        return Ok(Vec::new());
    }
    let at_most_five =
        |list: &Value| list.as_array().filter(|items| (1..=5).contains(&items.len())).cloned().ok_or(40_034_029_u32);
    let mut buttons = Vec::new();
    for row in at_most_five(&keyboard["content"]["rows"])? {
        for key in at_most_five(&row["buttons"])? {
            let (shown, action) = (&key["render_data"], &key["action"]);
            let label = shown["label"].as_str().filter(|label| label.chars().count() <= 10).ok_or(BAD_REQUEST)?;
            require(key["id"].is_string() && shown["visited_label"].is_string(), BAD_REQUEST)?;
            require(action["type"] == 1 && action["permission"]["type"] == 2, BAD_REQUEST)?;
            require(action["unsupport_tips"].is_string(), BAD_REQUEST)?;
            let data = action["data"].as_str().ok_or(BAD_REQUEST)?;
            buttons.push(Button { label: label.to_owned(), data: data.to_owned() });
        }
    }
    Ok(buttons)
}
