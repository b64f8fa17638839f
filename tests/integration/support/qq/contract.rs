//! QQ in the contract suite.

use async_trait::async_trait;

use super::Qq;
use crate::support::{
    ADA, Canned, Chat, Facts, Feature, StandIn, User, Wire, in_time, post::channel_settings, screen::Place,
};

#[async_trait]
impl StandIn for Qq {
    async fn start() -> Self {
        Self::open().await
    }

    fn facts(&self) -> Facts {
        Facts {
            name: "qq",
            lacks: &[Feature::Backlog, Feature::Typing, Feature::Previews, Feature::Replies],
            secret: Self::SECRET,
            wrong_credentials: "app_secret = \"not-the-right-token\"",
            rejected: "qq-credentials-rejected",
            unreachable: "channel-unreachable",
            send_route: Self::SEND,
            listen_route: "gateway/bot",
            press_route: Some("PUT /interactions/*"),
            is_download: |call| call.path.starts_with("/download/"),
            rate_limit: Canned::new(429, Self::error(22_009)),
            reaction: None,
            group_keys: "",
            group_scope: Self::GROUP.to_string(),
            impatient_keys: "",
        }
    }

    fn wire(&self) -> &Wire {
        &self.wire
    }

    fn settings(&self) -> String {
        let credentials = format!("app_id = \"{}\"\napp_secret = \"{}\"", Self::APP_ID, Self::SECRET);
        channel_settings("qq", "qq", &credentials, &self.url)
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
        Some(self.state.read(|state| state.gateway.unconfirmed()))
    }

    fn connections(&self) -> usize {
        self.state.read(|state| state.gateway.sign_ins)
    }

    async fn listening(&self, earlier: usize) {
        let signed_in = self.state.until(|state| (state.gateway.sign_ins > earlier).then_some(()));
        in_time(signed_in, || format!("a gateway session; the bot sent {:?}", self.frames.all())).await;
    }

    fn outlast_downtime(&self) {
        self.state.update(|state| state.gateway.forget_session());
    }

    fn upset_hearing(&self, random: &mut fastrand::Rng) {
        self.state.update(|state| state.gateway.upsets = Some(random.fork()));
    }
}
