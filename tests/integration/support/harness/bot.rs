//! The usual setup: `serve`, a chat platform and a scripted model.

use super::{api::Api, home::Home, process::Server};
use crate::support::{
    chat::Chat,
    discord::Discord,
    model::Model,
    post::{ADA, User},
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
    pub channel: Channel,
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
        let (telegram, discord, model) = (Telegram::start().await, Discord::start().await, Model::start().await);
        let (chat, channel_settings) = match channel {
            Channel::Telegram => (telegram.private(ADA), telegram.settings()),
            Channel::Discord => (discord.private(ADA), discord.settings()),
        };
        let home = Home::new(&[channel_settings.as_str(), model.settings().as_str(), settings]).await;
        Self { chat, model, telegram, discord, home, channel, servers: Vec::new() }
    }

    /// Starts `serve`, and waits until it would hear a message. Where Discord is to turn the bot away, use
    /// `home.serve()`, which does not wait for a session.
    pub async fn serve(&mut self) {
        let identified = self.discord.frames.matching(|frame| frame["op"] == 2).len();
        let server = self.home.serve().await;
        self.servers.push(server);
        if self.channel == Channel::Discord {
            self.discord.frames.wait_for_count(identified + 1, |frame| frame["op"] == 2).await;
            self.discord.connected().await;
        }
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
        match self.channel {
            Channel::Telegram => self.telegram.private(user),
            Channel::Discord => self.discord.private(user),
        }
    }

    /// `Telegram::GROUP` or `Discord::CHANNEL`, with Ada at the keyboard.
    pub fn group(&self) -> Chat {
        match self.channel {
            Channel::Telegram => self.telegram.group(Telegram::GROUP),
            Channel::Discord => self.discord.channel(Discord::CHANNEL),
        }
    }
}
