//! The Bot API's routing, and its methods that are not about messages.

use std::time::Duration;

use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::{Telegram, state::State, users::bot_json};
use crate::support::{call::Call, faults::Canned};

const DOWNLOAD_LIMIT: u64 = 20 * 1024 * 1024;

pub type Outcome<T = Value> = Result<T, Canned>;

pub fn refusal(status: u16, description: &str) -> Canned {
    Canned::new(status, json!({"ok": false, "error_code": status, "description": description}))
}

pub fn bad_request(reason: &str) -> Canned {
    refusal(400, &format!("Bad Request: {reason}"))
}

pub fn require(condition: bool, reason: &str) -> Outcome<()> {
    if condition { Ok(()) } else { Err(bad_request(reason)) }
}

impl Telegram {
    /// Telegram's 429, for `faults.on(..).inject(Fault::Answer(..))`.
    pub fn flood(seconds: u64) -> Canned {
        let description = format!("Too Many Requests: retry after {seconds}");
        let parameters = json!({"retry_after": seconds});
        Canned::new(429, json!({"ok": false, "error_code": 429, "description": description, "parameters": parameters}))
    }

    /// Any other error in Telegram's shape.
    pub fn error(status: u16, description: &str) -> Canned {
        refusal(status, description)
    }

    pub(super) async fn answer(self, call: Call) -> Response {
        let path = call.path.replace("%2F", "/").replace("%3A", ":");
        let Some((prefix, token, rest)) = split_path(&path) else { return refusal(404, "Not Found").into_response() };
        if token != self.token {
            return refusal(401, "Unauthorized").into_response();
        }
        if prefix.ends_with("/file") {
            return self.download(rest);
        }
        let method = rest.to_lowercase();
        let outcome = if method == "getupdates" {
            self.poll(&call).await
        } else {
            self.state.update(|state| self.perform(state, &method, &call))
        };
        outcome.map(|result| axum::Json(json!({"ok": true, "result": result}))).into_response()
    }

    fn perform(&self, state: &mut State, method: &str, call: &Call) -> Outcome {
        match method {
            "getme" => Ok(me(state)),
            "setwebhook" => set_webhook(state, call),
            "deletewebhook" => {
                state.webhook = None;
                drop_pending(state, call);
                Ok(json!(true))
            }
            "getwebhookinfo" => {
                let url = state.webhook.clone().unwrap_or_default().0;
                Ok(json!({
                    "url": url, "has_custom_certificate": false, "pending_update_count": state.updates.len(),
                    "allowed_updates": state.allowed_updates,
                }))
            }
            "setmycommands" => check_commands(call),
            "getfile" => get_file(state, call),
            "sendmessage" | "senddocument" | "sendphoto" => self.send(state, method, call),
            "editmessagetext" => self.edit_message(state, call, true),
            "editmessagereplymarkup" => self.edit_message(state, call, false),
            "deletemessage" => self.delete(state, call),
            "pinchatmessage" => self.pin_message(state, call),
            "unpinchatmessage" => self.unpin_message(state, call),
            "sendchataction" => self.chat_action(state, call),
            "setmessagereaction" => self.react(state, call),
            "answercallbackquery" => self.answer_press(state, call),
            _ => Err(refusal(404, "Not Found")),
        }
    }

    async fn poll(&self, call: &Call) -> Outcome {
        let this_poll = self.state.update(|state| begin_poll(state, call))?;
        let limit = call.int("limit").unwrap_or(100).clamp(1, 100) as usize;
        let patience = Duration::from_secs(call.int("timeout").unwrap_or(0).clamp(0, 50) as u64);
        let news = self.state.until(|state| {
            if state.polls != this_poll {
                let reason = "terminated by other getUpdates request; make sure that only one bot instance is running";
                return Some(Err(refusal(409, &format!("Conflict: {reason}"))));
            }
            (!state.updates.is_empty()).then(|| Ok(Value::Array(state.updates.iter().take(limit).cloned().collect())))
        });
        tokio::time::timeout(patience, news).await.unwrap_or_else(|_| Ok(json!([])))
    }

    fn download(&self, path: &str) -> Response {
        let bytes = self.state.read(|state| state.files.iter().find(|f| f.path == path).map(|f| f.bytes.clone()));
        bytes.ok_or_else(|| refusal(404, "Not Found")).into_response()
    }
}

/// What comes before `/botTOKEN/`, the token, and what comes after.
fn split_path(path: &str) -> Option<(&str, &str, &str)> {
    let (prefix, rest) = path.split_once("/bot")?;
    let (token, rest) = rest.split_once('/')?;
    Some((prefix, token, rest))
}

fn me(state: &State) -> Value {
    let mut me = bot_json();
    me["can_join_groups"] = json!(true);
    me["can_read_all_group_messages"] = json!(!state.privacy_mode);
    me["supports_inline_queries"] = json!(false);
    me["has_main_web_app"] = json!(false);
    me
}

fn get_file(state: &State, call: &Call) -> Outcome {
    let file = state.files.iter().find(|file| call.text("file_id") == Some(file.id.as_str()));
    let file = file.ok_or_else(|| bad_request("invalid file_id"))?;
    let mut found =
        json!({"file_id": file.id, "file_unique_id": file.id, "file_size": file.size, "file_path": file.path});
    if let Some(folder) = &state.local_folder {
        let path = folder.join(&file.path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, &file.bytes).unwrap();
        found["file_path"] = json!(path);
    } else {
        require(file.size <= DOWNLOAD_LIMIT, "file is too big")?;
    }
    Ok(found)
}

fn begin_poll(state: &mut State, call: &Call) -> Outcome<u64> {
    if state.webhook.is_some() {
        let reason =
            "can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first";
        return Err(refusal(409, &format!("Conflict: {reason}")));
    }
    if let Some(offset) = call.int("offset") {
        state.updates.retain(|update| update["update_id"].as_i64() >= Some(offset));
    }
    narrow_updates(state, call);
    state.polls += 1;
    Ok(state.polls)
}

fn narrow_updates(state: &mut State, call: &Call) {
    if let Ok(kinds) = serde_json::from_value(call.json("allowed_updates")) {
        state.allowed_updates = kinds;
    }
}

fn drop_pending(state: &mut State, call: &Call) {
    if call.json("drop_pending_updates") == true {
        state.updates.clear();
    }
}

fn set_webhook(state: &mut State, call: &Call) -> Outcome {
    let url = call.text("url").unwrap_or_default();
    let secret = call.text("secret_token").unwrap_or_default();
    require(url.starts_with("https://"), "bad webhook: An HTTPS URL must be provided for webhook")?;
    let plain = secret.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    require(plain && secret.len() <= 256, "secret token contains unallowed characters")?;
    state.webhook = Some((url.to_owned(), secret.to_owned()));
    state.polls += 1;
    narrow_updates(state, call);
    drop_pending(state, call);
    Ok(json!(true))
}

fn check_commands(call: &Call) -> Outcome {
    let commands = call.json("commands");
    let commands = commands.as_array().ok_or_else(|| bad_request("expected an Array of BotCommand"))?;
    require(commands.len() <= 100, "BOT_COMMANDS_TOO_MUCH")?;
    require(matches!(call.text("language_code").map_or(0, str::len), 0 | 2), "invalid language code specified")?;
    for command in commands {
        let name = command["command"].as_str().unwrap_or_default();
        let plain = name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_'));
        require(plain && (1..=32).contains(&name.len()), "BOT_COMMAND_INVALID")?;
        let description = command["description"].as_str().unwrap_or_default();
        require((1..=256).contains(&description.chars().count()), "BOT_COMMAND_DESCRIPTION_INVALID")?;
    }
    Ok(json!(true))
}
