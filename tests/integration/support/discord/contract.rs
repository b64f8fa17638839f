//! Discord in the contract suite.

use async_trait::async_trait;

use super::Discord;
use crate::support::{Chat, Facts, Fault, StandIn, User, Wire};

#[async_trait]
impl StandIn for Discord {
    async fn start() -> Self {
        Discord::start().await
    }

    fn facts(&self) -> Facts {
        Facts {
            name: self.name,
            lacks: &[],
            secret: self.token,
            wrong_credentials: "token = \"7000001:not-the-right-token\"",
            rejected: "discord-token-rejected",
            unreachable: "discord-unreachable",
            send_route: "POST /channels/*/messages",
            listen_route: "gateway/bot",
            press_route: Some("callback"),
            is_download: |call| call.path.starts_with("/attachments/"),
            rate_limit: Self::flood(1.0),
            reaction: Some("⏳"),
            group_keys: "open_threads = false",
            group_scope: Self::GUILD.to_string(),
            impatient_keys: "",
        }
    }

    fn wire(&self) -> &Wire {
        &self.wire
    }

    fn settings(&self) -> String {
        Discord::settings(self)
    }

    fn private(&self, user: User) -> Chat {
        Discord::private(self, user)
    }

    fn block(&self, chat: &Chat) {
        self.set_blocked(chat, true);
    }

    fn usual_group(&self) -> Chat {
        self.channel(Self::CHANNEL)
    }

    fn unconfirmed_events(&self) -> Option<usize> {
        None
    }

    fn connections(&self) -> usize {
        self.frames.matching(|frame| frame["op"] == 2).len()
    }

    async fn listening(&self, earlier: usize) {
        self.frames.wait_for_count(earlier + 1, |frame| frame["op"] == 2).await;
        self.connected().await;
    }

    fn outlast_downtime(&self) {
        self.forget_session();
    }

    /// Each start reads the history of every chat, and a chat's new messages wait behind that.
    fn upset_hearing(&self, random: &mut fastrand::Rng) {
        for (route, share) in [("gateway/bot", 0.1), ("GET /channels/*/messages", 0.02)] {
            self.faults.at_random(route, random.u64(..), share, Fault::of_a_platform(Self::flood(1.0)));
        }
    }
}
