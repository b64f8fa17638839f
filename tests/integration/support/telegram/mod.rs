//! A strict stand-in for the Telegram Bot API.

mod contract;
mod html;
mod messages;
mod methods;
mod pins;
mod state;
mod threads;
mod users;

use std::{ops::Deref, path::PathBuf};

use serde_json::{Value, json};

pub use self::html::visible_text;
use self::state::State;
use super::{
    call::Call,
    chat::Chat,
    faults::Fault,
    log::{Watched, in_time},
    post::{ADA, BOB, CAROL, User, channel_settings},
    screen::{Place, Screen},
    wire::{Port, Wire, http_client},
};

/// Dereferences to its [`Wire`], for `url`, `calls`, `refusals` and `faults`.
#[derive(Clone)]
pub struct Telegram {
    /// The channel's name in the settings.
    name: &'static str,
    token: &'static str,
    wire: Wire,
    state: Watched<State>,
    screen: Screen,
}

impl Deref for Telegram {
    type Target = Wire;

    fn deref(&self) -> &Wire {
        &self.wire
    }
}

impl Telegram {
    pub const TOKEN: &str = "7000001:AAtest-telegram-token-0123456789abcd";
    pub const BOT_ID: i64 = 7000001;
    pub const USERNAME: &str = "goalpost_test_bot";
    /// A chat id for tests that need only one group.
    pub const GROUP: i64 = -1009900;

    pub async fn start() -> Self {
        Self::start_as("telegram", Self::TOKEN).await
    }

    /// Another bot, with a token of its own, for the channel `name`.
    pub async fn second(name: &'static str) -> Self {
        Self::start_as(name, "7000002:AAsecond-telegram-token-9876543210zy").await
    }

    async fn start_as(name: &'static str, token: &'static str) -> Self {
        let port = Port::bind().await;
        let telegram = Self {
            name,
            token,
            wire: Wire::new("telegram", &port),
            state: Watched::default(),
            screen: Screen::default(),
        };
        for user in [ADA, BOB, CAROL] {
            telegram.private(user);
        }
        let served = telegram.clone();
        port.serve(telegram.wire.router(move |call| served.clone().answer(call)));
        telegram
    }

    /// The channel's table that points here.
    pub fn settings(&self) -> String {
        channel_settings(self.name, "telegram", &format!("token = \"{}\"", self.token), &self.url)
    }

    pub fn private(&self, user: User) -> Chat {
        let chat = json!({"id": user.id, "type": "private", "first_name": user.name, "username": user.username()});
        self.open(chat, None, user)
    }

    /// A group with Ada at the keyboard; on a forum, its General topic. Ids below -1000000 are supergroups.
    pub fn group(&self, id: i64) -> Chat {
        let kind = if id < -1_000_000 { "supergroup" } else { "group" };
        self.open(json!({"id": id, "type": kind, "title": "Team"}), None, ADA)
    }

    /// A topic of a group, which thereby becomes a forum.
    pub fn topic(&self, group: i64, topic: i64) -> Chat {
        self.open(json!({"id": group, "type": "supergroup", "title": "Team"}), Some(topic), ADA)
    }

    /// Queues any update, such as `json!({"message": 7})`, and gives the `update_id` that it got.
    pub fn raw_update(&self, update: Value) -> i64 {
        self.state.update(|state| state.queue(update))["update_id"].as_i64().unwrap()
    }

    /// Sets the id of the next update. After a quiet week the real ones can go down.
    pub fn next_update_id(&self, id: i64) {
        self.state.update(|state| state.last_update = id - 1);
    }

    /// The ids of the updates that the bot has not confirmed.
    pub fn unconfirmed(&self) -> Vec<i64> {
        self.state.read(|state| state.updates.iter().filter_map(|update| update["update_id"].as_i64()).collect())
    }

    /// Waits until the bot has confirmed every update, and so claims to have stored it.
    pub async fn confirmed(&self) {
        let empty = self.state.until(|state| state.updates.is_empty().then_some(()));
        in_time(empty, || format!("the confirmation of updates {:?}", self.unconfirmed())).await;
    }

    pub fn is_preview(call: &Call) -> bool {
        call.text("text").is_some_and(|text| text.ends_with('…'))
    }

    /// Any turn that is slow enough sends a preview. This keeps it from the faults that are planned afterwards, and
    /// has the answer sent, where it would be an edit.
    pub fn refuse_previews(&self) {
        let refusal = Fault::Answer(Self::error(400, "Bad Request: this test shows no previews"));
        self.faults.on("sendMessage").when(Self::is_preview).always().inject(refusal);
    }

    /// What `getMe` says of privacy mode, which is off at first. Updates are delivered either way.
    pub fn set_privacy_mode(&self, on: bool) {
        self.state.update(|state| state.privacy_mode = on);
    }

    pub fn set_blocked(&self, chat: &Chat, blocked: bool) {
        self.state.update(|state| state.room(chat.place.chat).blocked = blocked);
    }

    /// Whether the bot has the right to pin and unpin in the chat. It does at first.
    pub fn set_may_pin(&self, chat: &Chat, may_pin: bool) {
        self.state.update(|state| state.room(chat.place.chat).denies_pins = !may_pin);
    }

    /// Turns a group into the supergroup `to`. Unless `announced`, only a refused send tells the bot.
    pub fn migrate(&self, group: &Chat, to: i64, announced: bool) -> Chat {
        let supergroup = self.group(to);
        self.state.update(|state| {
            state.room(group.place.chat).migrated_to = Some(to);
            if announced {
                let notices =
                    [(group, "migrate_to_chat_id", to), (&supergroup, "migrate_from_chat_id", group.place.chat)];
                for (chat, field, other) in notices {
                    let mut message = state.new_message(chat.place, users::user_json(group.user));
                    message[field] = json!(other);
                    state.queue(json!({"message": message}));
                }
            }
        });
        supergroup
    }

    /// Has the user at the keyboard add the bot. Telegram reports that twice, and the dates need not agree.
    pub fn add_bot(&self, group: &Chat) {
        self.change_membership(group, "left", "member");
        self.state.update(|state| {
            let mut notice = state.new_message(group.place, users::user_json(group.user));
            notice["date"] = json!(state::now() + 1);
            notice["new_chat_members"] = json!([users::bot_json()]);
            state.queue(json!({"message": notice}));
        });
    }

    /// Has the user at the keyboard change the bot's status, such as from `"member"` to `"administrator"`.
    pub fn change_membership(&self, chat: &Chat, old: &str, new: &str) {
        let member = |status: &str| json!({"status": status, "user": users::bot_json()});
        self.state.update(|state| {
            let change = json!({
                "chat": state.room(chat.place.chat).chat, "from": users::user_json(chat.user), "date": state::now(),
                "old_chat_member": member(old), "new_chat_member": member(new),
            });
            state.queue(json!({"my_chat_member": change}));
        });
    }

    /// The kinds of update that another program with the same token has asked for.
    pub fn set_allowed_updates(&self, kinds: &[&str]) {
        self.state.update(|state| state.allowed_updates = kinds.iter().map(|kind| (*kind).to_owned()).collect());
    }

    /// Plays a server in `--local` mode, which writes files into this folder and serves none.
    pub fn keep_files_in(&self, folder: PathBuf) {
        self.state.update(|state| state.local_folder = Some(folder));
    }

    /// Sets a webhook, as another program with the same token might have.
    pub fn set_webhook(&self, url: &str) {
        self.state.update(|state| state.webhook = Some((url.to_owned(), String::new())));
    }

    /// Waits for the bot to set its webhook, and gives the URL's path and the secret.
    pub async fn webhook(&self) -> (String, String) {
        let (url, secret) = in_time(self.state.until(|state| state.webhook.clone()), || "setWebhook".to_owned()).await;
        (url::Url::parse(&url).unwrap().path().to_owned(), secret)
    }

    /// Posts the waiting updates to the webhook's path on `server`, as the proxy in front of it would, and gives the
    /// statuses. An update that got no 2xx stays queued.
    pub async fn deliver_webhooks(&self, server: &str) -> Vec<u16> {
        let (path, secret) = self.webhook().await;
        let client = http_client();
        let mut statuses = Vec::new();
        for update in self.state.read(|state| state.updates.clone()) {
            let request =
                client.post(format!("{server}{path}")).header("X-Telegram-Bot-Api-Secret-Token", secret.as_str());
            let response = in_time(request.json(&update).send(), || "the webhook's response".to_owned()).await.unwrap();
            if response.status().is_success() {
                self.state.update(|state| state.updates.retain(|waiting| *waiting != update));
            }
            statuses.push(response.status().as_u16());
        }
        statuses
    }

    fn open(&self, chat: Value, topic: Option<i64>, user: User) -> Chat {
        let place = Place { chat: chat["id"].as_i64().unwrap(), topic };
        self.state.update(|state| {
            let room = state.room(place.chat);
            room.topics.extend(topic);
            room.chat = chat;
            if !room.topics.is_empty() {
                room.chat["is_forum"] = json!(true);
            }
        });
        Chat::new(self.clone(), &self.screen, place, user)
    }
}
