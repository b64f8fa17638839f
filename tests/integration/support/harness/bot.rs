//! The usual setup: `serve`, a chat platform and a scripted model.

use std::sync::Arc;

use super::{api::Api, home::Home, process::Server};
use crate::support::{
    chat::Chat,
    discord::Discord,
    model::Model,
    post::{ADA, User},
    stand_in::StandIn,
    telegram::Telegram,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channel {
    Telegram,
    Discord,
}

/// Keep it in a variable to the end of the test: dropping it kills `serve`.
pub struct Bot {
    /// Ada's private chat on the channel in use.
    pub chat: Chat,
    pub model: Model,
    /// Both stand-ins run, but only the chosen channel is in the settings. `home.configure(&discord.settings())`
    /// adds the other.
    pub telegram: Telegram,
    pub discord: Discord,
    pub home: Home,
    /// Which of those two is in use. After [`Bot::prepare_on`] neither is.
    pub channel: Channel,
    /// The stand-in of the channel in use.
    pub platform: Arc<dyn StandIn>,
    /// Every `serve` so far, so that a failing test prints the log of each.
    servers: Vec<Server>,
}

impl Bot {
    /// Telegram, with the default settings.
    pub async fn start() -> Self {
        Self::with("").await
    }

    /// Telegram, with this TOML merged over the default settings.
    pub async fn with(settings: &str) -> Self {
        Self::on(Channel::Telegram, settings).await
    }

    pub async fn on(channel: Channel, settings: &str) -> Self {
        let mut bot = Self::prepare(channel, settings).await;
        bot.serve().await;
        bot
    }

    /// Everything but [`Bot::serve`], for a test that has to arrange something first or expects no start.
    pub async fn prepare(channel: Channel, settings: &str) -> Self {
        let (telegram, discord) = (Telegram::start().await, Discord::start().await);
        let platform: Arc<dyn StandIn> = match channel {
            Channel::Telegram => Arc::new(telegram.clone()),
            Channel::Discord => Arc::new(discord.clone()),
        };
        Self::assemble(platform, channel, telegram, discord, settings).await
    }

    /// As [`Bot::prepare`], on any platform. Keep a clone of the stand-in for what only it can do.
    pub async fn prepare_on(platform: impl StandIn, settings: &str) -> Self {
        let (telegram, discord) = (Telegram::start().await, Discord::start().await);
        Self::assemble(Arc::new(platform), Channel::Telegram, telegram, discord, settings).await
    }

    async fn assemble(
        platform: Arc<dyn StandIn>,
        channel: Channel,
        telegram: Telegram,
        discord: Discord,
        settings: &str,
    ) -> Self {
        let (chat, model) = (platform.private(ADA), Model::start().await);
        let home = Home::new(&[platform.settings().as_str(), model.settings().as_str(), settings]).await;
        Self { chat, model, telegram, discord, home, channel, platform, servers: Vec::new() }
    }

    /// Merges `keys` into the table of the channel in use.
    pub fn configure_channel(&self, keys: &str) {
        self.home.configure(&format!("[channels.{}]\n{keys}", self.platform.facts().name));
    }

    /// Starts `serve`, and waits until it would hear a message. Where Discord is to turn the bot away, use
    /// `home.serve()`, which does not wait for a session.
    pub async fn serve(&mut self) {
        let earlier = self.platform.connections();
        let server = self.home.serve().await;
        self.servers.push(server);
        self.platform.listening(earlier).await;
    }

    /// `kill -9`.
    pub async fn kill(&mut self) {
        self.server_mut().kill().await;
    }

    /// `kill -9`, then `serve` on the same home.
    pub async fn restart(&mut self) {
        self.kill().await;
        self.serve().await;
    }

    /// The latest `serve`.
    pub fn server(&self) -> &Server {
        self.servers.last().expect("serve has been started")
    }

    pub fn server_mut(&mut self) -> &mut Server {
        self.servers.last_mut().expect("serve has been started")
    }

    pub fn api(&self) -> Api {
        self.server().api()
    }

    /// A user's private chat on the channel in use.
    pub fn private(&self, user: User) -> Chat {
        self.platform.private(user)
    }

    /// The platform's usual group, such as `Telegram::GROUP` or `Discord::CHANNEL`, with Ada at the keyboard.
    pub fn group(&self) -> Chat {
        self.platform.usual_group()
    }
}
