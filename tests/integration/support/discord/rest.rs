//! The REST API's routing, and its routes that are not about a message's content.

use axum::{
    http::StatusCode,
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

use super::{
    Discord,
    shapes::{self, id_of},
    state::State,
};
use crate::support::{call::Call, faults::Canned, post::User, screen::Place};

/// Null stands for 204.
pub type Outcome<T = Value> = Result<T, Canned>;

pub fn refusal(status: u16, code: u32, message: &str) -> Canned {
    Canned::new(status, json!({"code": code, "message": message}))
}

pub fn require(condition: bool, rule: &str) -> Outcome<()> {
    if condition { Ok(()) } else { Err(refusal(400, 50035, &format!("Invalid Form Body: {rule}"))) }
}

pub fn length(text: &Value) -> usize {
    text.as_str().unwrap_or_default().encode_utf16().count()
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map(Vec::as_slice).unwrap_or_default()
}

impl Discord {
    /// Discord's 429, for `faults.on(..).inject(Fault::Answer(..))`.
    pub fn flood(seconds: f64) -> Canned {
        Canned::new(429, json!({"message": "You are being rate limited.", "retry_after": seconds, "global": false}))
            .header("retry-after", &seconds.ceil().to_string())
            .header("x-ratelimit-scope", "user")
    }

    /// Any other error in Discord's shape.
    pub fn error(status: u16, code: u32, message: &str) -> Canned {
        refusal(status, code, message)
    }

    pub(super) fn answer(&self, call: &Call) -> Response {
        let path = call.path.replace("%40", "@");
        let segments: Vec<&str> = path.split('/').skip(1).collect();
        let outcome = match segments.as_slice() {
            ["attachments", id, _] => {
                let bytes = self.state.read(|state| state.files.get(&number(id)).cloned());
                return bytes.ok_or(StatusCode::NOT_FOUND).into_response();
            }
            ["api", "v10", route @ ..] => self.state.update(|state| self.route(state, route, call)),
            _ => Err(refusal(404, 0, "404: Not Found")),
        };
        match outcome {
            Ok(Value::Null) => StatusCode::NO_CONTENT.into_response(),
            other => other.map(axum::Json).into_response(),
        }
    }

    fn route(&self, state: &mut State, route: &[&str], call: &Call) -> Outcome {
        let is_open = matches!(route, ["gateway"] | ["interactions" | "webhooks", ..]);
        if !is_open && call.header("authorization") != Some(format!("Bot {}", self.token).as_str()) {
            return Err(refusal(401, 0, "401: Unauthorized"));
        }
        match (call.method.as_str(), route) {
            ("GET", ["gateway"] | ["gateway", "bot"]) => {
                let limit = json!({"total": 1000, "remaining": 999, "reset_after": 86_400_000, "max_concurrency": 1});
                Ok(json!({"url": state.gateway_url(), "shards": 1, "session_start_limit": limit}))
            }
            ("GET", ["users", "@me"]) => Ok(shapes::bot()),
            ("POST", ["users", "@me", "channels"]) => open_direct_chat(state, id_of(&call.body["recipient_id"])),
            ("GET", ["applications", "@me"] | ["oauth2", "applications", "@me"]) => {
                Ok(shapes::application(state.identify_refusal != Some(4014)))
            }
            ("PUT", ["applications", id, "commands"]) if number(id) == Self::BOT_ID => register(state, &call.body),
            ("GET", ["guilds", id, "roles"]) if number(id) == Self::GUILD => Ok(shapes::roles(state)),
            ("GET", ["guilds", id, "audit-logs"]) if number(id) == Self::GUILD => state.audit_log(),
            ("GET", ["guilds", id, "members", user]) if number(id) == Self::GUILD => {
                Ok(state.member(&json!({"id": user, "username": "member"})))
            }
            (_, ["channels", id, rest @ ..]) => self.channel_route(state, number(id), rest, call),
            ("POST", ["interactions", _, token, "callback"]) => self.acknowledge(state, token, call),
            (_, ["webhooks", id, token, rest @ ..]) if number(id) == Self::BOT_ID => {
                self.webhook(state, token, rest, call)
            }
            _ => Err(refusal(404, 0, "404: Not Found")),
        }
    }

    fn channel_route(&self, state: &mut State, channel: i64, route: &[&str], call: &Call) -> Outcome {
        let found = state.channels.get(&channel).cloned().ok_or_else(|| refusal(404, 10003, "Unknown Channel"))?;
        if call.method != "GET" && state.blocked.get(&channel) == Some(&true) {
            return Err(match state.guild_of(channel) {
                Some(_) => refusal(403, 50013, "Missing Permissions"),
                None => refusal(403, 50007, "Cannot send messages to this user"),
            });
        }
        state.check_access(&found, call.is("POST messages"))?;
        let view = self.screen.view(Place::chat(channel));
        match (call.method.as_str(), route) {
            ("GET", []) => Ok(found),
            ("POST", ["typing"]) => {
                view.update(|view| view.typing += 1);
                Ok(Value::Null)
            }
            ("GET", ["messages"]) => history(state, channel, call),
            ("GET", ["threads", "archived", "public"]) => archived_threads(state, channel, call),
            ("POST", ["messages"]) => self.send(state, channel, call),
            (method @ ("PUT" | "DELETE"), ["messages", "pins", id]) => {
                message_in(state, channel, number(id))?;
                self.change_pin(state, &found, number(id), method == "PUT")
            }
            (method, ["messages", id, rest @ ..]) => {
                let id = number(id);
                let message = message_in(state, channel, id)?;
                match (method, rest) {
                    ("GET", []) => Ok(message),
                    ("PATCH", []) => self.revise(state, id, &super::messages::payload(call)),
                    ("DELETE", []) => self.remove(state, id),
                    ("PUT", ["reactions", emoji, "@me"]) => {
                        let emoji: String =
                            url::form_urlencoded::parse(emoji.as_bytes()).map(|(name, _)| name).collect();
                        view.update(|view| view.reactions.push((id, emoji)));
                        Ok(Value::Null)
                    }
                    ("DELETE", ["reactions", _, "@me"]) => Ok(Value::Null),
                    ("POST", ["threads"]) => open_thread(state, &found, &message, &call.body["name"]),
                    _ => Err(refusal(404, 0, "404: Not Found")),
                }
            }
            _ => Err(refusal(404, 0, "404: Not Found")),
        }
    }
}

pub fn number(segment: &str) -> i64 {
    segment.parse().unwrap_or_default()
}

fn message_in(state: &State, channel: i64, id: i64) -> Outcome {
    let message = state.messages.get(&id).filter(|message| is_in(message, channel)).cloned();
    message.ok_or_else(|| refusal(404, 10008, "Unknown Message"))
}

/// Ephemeral messages are in no channel.
fn is_in(message: &Value, channel: i64) -> bool {
    id_of(&message["channel_id"]) == channel && !super::messages::is_ephemeral(message)
}

/// Newest first: the messages just after `after`, or else the latest.
fn history(state: &State, channel: i64, call: &Call) -> Outcome {
    let limit = call.int("limit").unwrap_or(50) as usize;
    require((1..=100).contains(&limit), "limit must be from 1 to 100")?;
    let all = state.messages_in(channel);
    let mut page: Vec<_> = match call.int("after") {
        Some(after) => all.filter(|(id, _)| **id > after).take(limit).collect(),
        None => all.rev().take(limit).collect(),
    };
    page.sort_by_key(|(id, _)| -**id);
    Ok(Value::Array(page.into_iter().map(|(_, message)| message.clone()).collect()))
}

/// The most recently archived first.
fn archived_threads(state: &State, parent: i64, call: &Call) -> Outcome {
    let limit = call.int("limit").unwrap_or(50) as usize;
    require((2..=100).contains(&limit), "limit must be from 2 to 100")?;
    let time = |text: &str| chrono::DateTime::parse_from_rfc3339(text).unwrap();
    let archived_at = |thread: &Value| thread["thread_metadata"]["archive_timestamp"].as_str().map(time);
    let before = call.text("before").map(time);
    let is_listed = |thread: &&Value| {
        let is_earlier = archived_at(thread).is_some_and(|at| before.is_none_or(|before| at < before));
        is_earlier && id_of(&thread["parent_id"]) == parent && thread["type"] == 11
    };
    let mut threads: Vec<&Value> = state.channels.values().filter(is_listed).collect();
    threads.sort_by_key(|thread| std::cmp::Reverse(archived_at(thread)));
    let has_more = threads.len() > limit;
    threads.truncate(limit);
    Ok(json!({"threads": threads, "members": [], "has_more": has_more}))
}

fn open_direct_chat(state: &mut State, recipient: i64) -> Outcome {
    if state.roles.values().flatten().any(|role| number(role) == recipient) {
        return Err(refusal(400, 50033, "Invalid Recipient(s)"));
    }
    let channel = shapes::direct_channel(User::new(recipient, "Guest"));
    Ok(state.channels.entry(id_of(&channel["id"])).or_insert(channel).clone())
}

fn open_thread(state: &mut State, parent: &Value, message: &Value, name: &Value) -> Outcome {
    let id = id_of(&message["id"]);
    if parent["type"] != 0 {
        return Err(refusal(400, 50024, "Cannot execute action on this channel type"));
    }
    if state.channels.contains_key(&id) {
        return Err(refusal(400, 160004, "A thread has already been created for this message"));
    }
    require((1..=100).contains(&length(name)), "name must be 1 to 100 long")?;
    let thread = shapes::thread(id, id_of(&parent["id"]), name.as_str().unwrap_or_default(), Discord::BOT_ID);
    state.channels.insert(id, thread.clone());
    state.dispatch("THREAD_CREATE", thread.clone());
    // Discord repeats the message inside the thread, as a "thread starter".
    let mut starter = shapes::message(state.new_id(), id, message["author"].clone(), "");
    starter["type"] = json!(21);
    starter["message_reference"] = json!({"message_id": message["id"], "channel_id": parent["id"]});
    starter["referenced_message"] = message.clone();
    state.publish(&starter);
    Ok(thread)
}

fn register(state: &mut State, body: &Value) -> Outcome {
    require(body.is_array() && items(body).len() <= 100, "expected a list of at most 100 commands")?;
    check_commands(items(body))?;
    let mut commands = items(body).to_vec();
    for command in &mut commands {
        command["id"] = json!(state.new_id().to_string());
        command["version"] = command["id"].clone();
        command["application_id"] = json!(Discord::BOT_ID.to_string());
        command["type"] = json!(1);
    }
    state.commands = Some(commands.clone());
    Ok(Value::Array(commands))
}

/// Checks commands, or the options of one.
fn check_commands(commands: &[Value]) -> Outcome<()> {
    for (position, command) in commands.iter().enumerate() {
        require(commands[..position].iter().all(|other| other["name"] != command["name"]), "names must be unique")?;
        for name in translations(command, "name") {
            let text = name.as_str().unwrap_or_default();
            let plain = text.chars().all(|c| (c.is_alphanumeric() && !c.is_uppercase()) || c == '-' || c == '_');
            require(plain && (1..=32).contains(&length(name)), &format!("{name} is not a valid name"))?;
        }
        for description in translations(command, "description") {
            require((1..=100).contains(&length(description)), &format!("{description} must be 1 to 100 long"))?;
        }
        let options = items(&command["options"]);
        let subcommands = options.iter().filter(|option| is_subcommand(option)).count();
        require(options.len() <= 25, "at most 25 options")?;
        require(subcommands == 0 || subcommands == options.len(), "subcommands cannot be mixed with other options")?;
        check_commands(options)?;
    }
    Ok(())
}

pub fn is_subcommand(option: &Value) -> bool {
    option["type"] == 1 || option["type"] == 2
}

fn translations<'a>(command: &'a Value, field: &str) -> Vec<&'a Value> {
    let localised = command[format!("{field}_localizations")].as_object().into_iter().flat_map(|all| all.values());
    localised.chain([&command[field]]).collect()
}
