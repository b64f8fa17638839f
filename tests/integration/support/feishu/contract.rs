//! Feishu in the contract suite.

use async_trait::async_trait;

use super::Feishu;
use crate::support::{ADA, Canned, Chat, Facts, Fault, Feature, StandIn, User, Wire, screen::Place};

#[async_trait]
impl StandIn for Feishu {
    async fn start() -> Self {
        Feishu::start().await
    }

    fn facts(&self) -> Facts {
        Facts {
            name: "feishu",
            lacks: &[Feature::Typing, Feature::Forwards, Feature::FileSizes, Feature::OpenDownloads],
            secret: Self::SECRET,
            wrong_credentials: "app_secret = \"not-the-right-token\"",
            rejected: "feishu-credentials-rejected",
            unreachable: "channel-unreachable",
            send_route: "POST /im/v1/messages",
            listen_route: "POST /callback/ws/endpoint",
            press_route: None,
            is_download: |call| call.is("GET /resources/*"),
            rate_limit: Self::error(400, 99_991_400, "frequency limit").header("x-ogw-ratelimit-reset", "1"),
            reaction: Some("OneSecond"),
            group_keys: "",
            group_scope: format!("oc_{}", Self::GROUP),
            impatient_keys: "previews = false\ncatch_up_chats = 30",
        }
    }

    fn wire(&self) -> &Wire {
        &self.wire
    }

    fn settings(&self) -> String {
        Feishu::settings(self)
    }

    fn private(&self, user: User) -> Chat {
        Chat::new(self.clone(), &self.screen, Place::chat(user.id), user)
    }

    fn usual_group(&self) -> Chat {
        Chat::new(self.clone(), &self.screen, Place::chat(Self::GROUP), ADA)
    }

    fn block(&self, chat: &Chat) {
        self.state.update(|state| state.blocked.insert(chat.place.chat));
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
        self.state.update(|state| {
            state.unconfirmed.clear();
            state.has_given_up = true;
        });
    }

    fn upset_hearing(&self, random: &mut fastrand::Rng) {
        let faults = vec![Fault::Lose, Fault::Disconnect, Fault::Answer(Canned::new(502, "Bad Gateway"))];
        for route in ["POST /callback/ws/endpoint", "POST /internal", "GET /im/v1/messages", "GET /users/*"] {
            self.faults.at_random(route, random.u64(..), 0.1, faults.clone());
        }
    }
}
