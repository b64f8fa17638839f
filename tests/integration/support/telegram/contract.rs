//! Telegram in the contract suite.

use async_trait::async_trait;

use super::Telegram;
use crate::support::{Chat, Facts, Fault, StandIn, User, Wire};

#[async_trait]
impl StandIn for Telegram {
    async fn start() -> Self {
        Telegram::start().await
    }

    fn facts(&self) -> Facts {
        Facts {
            name: self.name,
            lacks: &[],
            secret: self.token,
            wrong_credentials: "token = \"7000001:not-the-right-token\"",
            rejected: "telegram-token-rejected",
            unreachable: "telegram-unreachable",
            send_route: "sendMessage",
            listen_route: "getUpdates",
            press_route: Some("answerCallbackQuery"),
            is_download: |call| call.path.starts_with("/file/"),
            rate_limit: Self::flood(1),
            reaction: Some("👀"),
            group_keys: "",
            group_scope: Self::GROUP.to_string(),
            impatient_keys: "poll_timeout = \"1s\"",
        }
    }

    fn wire(&self) -> &Wire {
        &self.wire
    }

    fn settings(&self) -> String {
        Telegram::settings(self)
    }

    fn private(&self, user: User) -> Chat {
        Telegram::private(self, user)
    }

    fn block(&self, chat: &Chat) {
        self.set_blocked(chat, true);
    }

    fn usual_group(&self) -> Chat {
        self.group(Self::GROUP)
    }

    fn unconfirmed_events(&self) -> Option<usize> {
        Some(self.unconfirmed().len())
    }

    /// A fault in a poll stops every chat, and polls are many.
    fn upset_hearing(&self, random: &mut fastrand::Rng) {
        self.faults.at_random("getUpdates", random.u64(..), 0.02, Fault::of_a_platform(Self::flood(1)));
        self.faults.at_random("getUpdates", random.u64(..), 0.002, vec![Fault::Hang]);
    }
}
