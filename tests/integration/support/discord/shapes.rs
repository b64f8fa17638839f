//! Discord's objects, with every field that a typed client insists on.

use serde_json::{Value, json};

use super::{
    Discord,
    server::{INVITED_WITH, VIEW_AUDIT_LOG, VIEW_CHANNEL},
    state::State,
};
use crate::support::post::{ADA, User};

pub const JOINED: &str = "2026-01-01T00:00:00Z";

/// An id, which Discord writes as a string and also reads as a number. Zero if there is none.
pub fn id_of(id: &Value) -> i64 {
    id.as_i64().or_else(|| id.as_str()?.parse().ok()).unwrap_or_default()
}

pub fn now() -> String {
    chrono::Utc::now().to_rfc3339()
}

pub fn user(user: User) -> Value {
    json!({
        "id": user.id.to_string(), "username": user.username(), "global_name": user.name, "avatar": null,
        "bot": user.is_bot,
    })
}

pub fn bot() -> Value {
    user(User::new(Discord::BOT_ID, "Goalpost").bot())
}

pub fn application(has_message_content: bool) -> Value {
    let flags = if has_message_content { 1 << 19 } else { 0 };
    json!({
        "id": Discord::BOT_ID.to_string(), "name": "Goalpost", "description": "", "bot_public": false,
        "bot_require_code_grant": false, "verify_key": "00", "flags": flags,
    })
}

pub fn direct_channel(recipient: User) -> Value {
    json!({"id": (8_000_000_000 + recipient.id).to_string(), "type": 1, "recipients": [user(recipient)]})
}

pub fn text_channel(id: i64) -> Value {
    json!({"id": id.to_string(), "type": 0, "guild_id": Discord::GUILD.to_string(), "name": "general", "position": 0})
}

pub fn thread(id: i64, parent: i64, name: &str, owner: i64) -> Value {
    json!({
        "id": id.to_string(), "type": 11, "guild_id": Discord::GUILD.to_string(), "name": name,
        "parent_id": parent.to_string(), "owner_id": owner.to_string(),
        "thread_metadata": {"archived": false, "auto_archive_duration": 1440, "locked": false, "create_timestamp": now()},
    })
}

pub fn roles(state: &State) -> Value {
    let mut managed = role(Discord::BOT_ROLE, "Goalpost");
    let permissions = if state.adder.is_some() { INVITED_WITH | VIEW_AUDIT_LOG } else { INVITED_WITH };
    managed["permissions"] = json!(permissions.to_string());
    managed["managed"] = json!(true);
    managed["tags"] = json!({"bot_id": Discord::BOT_ID.to_string()});
    json!([role(Discord::GUILD, "@everyone"), managed])
}

fn role(id: i64, name: &str) -> Value {
    json!({
        "id": id.to_string(), "name": name, "color": 0, "hoist": false, "managed": false, "mentionable": false,
        "colors": {"primary_color": 0, "secondary_color": null, "tertiary_color": null},
        "permissions": "0", "position": 0, "flags": 0,
    })
}

pub fn member(user: Value, roles: &[String]) -> Value {
    json!({"user": user, "roles": roles, "joined_at": JOINED, "deaf": false, "mute": false, "flags": 0})
}

/// It lists hidden channels too, but not their threads, nor archived ones. Its channels do not name it.
pub fn guild(state: &State) -> Value {
    let (mut channels, mut threads) = (Vec::new(), Vec::new());
    for (&id, channel) in state.channels.iter().filter(|(_, channel)| channel.get("guild_id").is_some()) {
        let mut channel = channel.clone();
        if channel["thread_metadata"].is_object() {
            let is_active = channel["thread_metadata"]["archived"] != true;
            threads.extend((is_active && state.permissions(id) & VIEW_CHANNEL != 0).then_some(channel));
        } else {
            channel.as_object_mut().unwrap().remove("guild_id");
            let denied = state.denied.get(&id).copied().unwrap_or_default().to_string();
            channel["permission_overwrites"] =
                json!([{"id": Discord::BOT_ROLE.to_string(), "type": 0, "allow": "0", "deny": denied}]);
            channels.push(channel);
        }
    }
    let joined_at = state.joined_at.as_deref().unwrap_or(JOINED);
    let mut guild = json!({
        "id": Discord::GUILD.to_string(), "name": "Team", "owner_id": ADA.id.to_string(), "joined_at": joined_at,
        "channels": channels, "threads": threads, "roles": roles(state), "preferred_locale": "en-US",
        "member_count": 4, "system_channel_id": Discord::CHANNEL.to_string(),
        "members": [member(bot(), &[Discord::BOT_ROLE.to_string()])],
        "large": false, "premium_progress_bar_enabled": false,
    });
    let lists = "emojis features guild_scheduled_events presences stage_instances stickers voice_states";
    let levels = "default_message_notifications explicit_content_filter mfa_level nsfw_level premium_tier \
                  system_channel_flags verification_level";
    for list in lists.split(' ') {
        guild[list] = json!([]);
    }
    for level in levels.split(' ') {
        guild[level] = json!(0);
    }
    guild
}

pub fn message(id: i64, channel: i64, author: Value, content: &str) -> Value {
    json!({
        "id": id.to_string(), "channel_id": channel.to_string(), "author": author, "content": content, "type": 0,
        "timestamp": now(), "edited_timestamp": null, "tts": false, "pinned": false, "flags": 0,
        "mention_everyone": false, "mentions": [], "mention_roles": [], "attachments": [], "embeds": [], "components": [],
    })
}
