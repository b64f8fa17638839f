//! DingTalk in the contract suite.

use async_trait::async_trait;

use super::DingTalk;
use crate::support::{ADA, Chat, Facts, Fault, Feature, StandIn, User, Wire, post::channel_settings, screen::Place};

#[async_trait]
impl StandIn for DingTalk {
    async fn start() -> Self {
        DingTalk::start().await
    }

    fn facts(&self) -> Facts {
        Facts {
            name: "dingtalk",
            // Previews are off unless they are asked for, and a quote does not name its author.
            lacks: &[
                Feature::Backlog,
                Feature::Buttons,
                Feature::Typing,
                Feature::Previews,
                Feature::Overhearing,
                Feature::Replies,
                Feature::Quotes,
                Feature::Forwards,
                Feature::FileSizes,
            ],
            secret: Self::SECRET,
            wrong_credentials: "client_secret = \"not-the-right-token\"",
            rejected: "dingtalk-rejected",
            unreachable: "channel-unreachable",
            send_route: "oToMessages/batchSend",
            listen_route: "connections/open",
            press_route: None,
            is_download: |call| call.path.starts_with("/files/"),
            rate_limit: Self::error(403, "Forbidden.AccessDenied.QpsLimitForAppkeyAndApi"),
            reaction: Some("⏳"),
            group_keys: "",
            group_scope: Self::conversation_id(Self::GROUP),
            impatient_keys: "",
        }
    }

    fn wire(&self) -> &Wire {
        &self.wire
    }

    fn settings(&self) -> String {
        let credentials = format!("client_id = \"{}\"\nclient_secret = \"{}\"", Self::CLIENT_ID, Self::SECRET);
        channel_settings("dingtalk", "dingtalk", &credentials, &self.wire.url)
    }

    fn private(&self, user: User) -> Chat {
        Chat::new(self.clone(), &self.screen, Place::chat(user.id), user)
    }

    fn usual_group(&self) -> Chat {
        Chat::new(self.clone(), &self.screen, Place::chat(Self::GROUP), ADA)
    }

    fn block(&self, chat: &Chat) {
        self.state.lock().blocked.insert(chat.place);
    }

    fn unconfirmed_events(&self) -> Option<usize> {
        Some(self.state.lock().unconfirmed.len())
    }

    fn connections(&self) -> usize {
        self.sockets.peers.all().len()
    }

    async fn listening(&self, earlier: usize) {
        self.sockets.connection(earlier + 1).await;
    }

    fn upset_hearing(&self, random: &mut fastrand::Rng) {
        for route in ["connections/open", "oauth2/accessToken"] {
            self.wire.faults.at_random(route, random.u64(..), 0.2, Fault::of_a_platform(self.facts().rate_limit));
        }
    }
}
