//! Slack in the contract suite.

use async_trait::async_trait;
use serde_json::json;

use super::{
    Slack,
    state::{chat_id, user_id},
};
use crate::support::{
    ADA, BOB, CAROL, Canned, Chat, Facts, Fault, Feature, StandIn, User, Wire, post::channel_settings, screen::Place,
};

#[async_trait]
impl StandIn for Slack {
    async fn start() -> Self {
        Slack::start().await
    }

    fn facts(&self) -> Facts {
        Facts {
            name: "slack",
            lacks: &[Feature::Typing, Feature::Replies, Feature::Stickers, Feature::OpenDownloads],
            secret: Self::BOT_TOKEN,
            wrong_credentials: "bot_token = \"xoxb-not-the-right-token\"",
            rejected: "slack-token-rejected",
            unreachable: "channel-unreachable",
            send_route: "chat.postMessage",
            listen_route: "apps.connections.open",
            press_route: None,
            is_download: |call| call.path.starts_with("/files-pri/"),
            rate_limit: Canned::new(429, json!({"ok": false, "error": "ratelimited"})).header("retry-after", "1"),
            reaction: Some("hourglass_flowing_sand"),
            group_keys: "open_threads = false",
            group_scope: chat_id(Self::CHANNEL),
            impatient_keys: "",
        }
    }

    fn wire(&self) -> &Wire {
        &self.wire
    }

    fn settings(&self) -> String {
        let tokens = format!("bot_token = \"{}\"\napp_token = \"{}\"", Self::BOT_TOKEN, Self::APP_TOKEN);
        let table = channel_settings("slack", "slack", &tokens, &self.url);
        let respell = |table: String, user: User| table.replace(&user.id.to_string(), &format!("{:?}", user_id(user)));
        [ADA, BOB, CAROL].into_iter().fold(table, respell)
    }

    fn private(&self, user: User) -> Chat {
        self.open(Place::chat(user.id), user)
    }

    fn usual_group(&self) -> Chat {
        self.channel(Self::CHANNEL)
    }

    fn block(&self, chat: &Chat) {
        self.leave(chat);
    }

    fn unconfirmed_events(&self) -> Option<usize> {
        Some(self.state.read(|state| state.unconfirmed.len()))
    }

    fn connections(&self) -> usize {
        self.sockets.peers.all().len()
    }

    async fn listening(&self, earlier: usize) {
        self.sockets.connection(earlier + 1).await;
    }

    fn outlast_downtime(&self) {
        self.state.update(|state| state.is_dropping_events = true);
    }

    fn upset_hearing(&self, random: &mut fastrand::Rng) {
        for route in ["apps.connections.open", "conversations.history", "users.conversations", "users.info"] {
            self.faults.at_random(route, random.u64(..), 0.1, Fault::of_a_platform(self.facts().rate_limit));
        }
    }
}
