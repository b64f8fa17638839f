//! Turns the gateway's events into jobs, in the order in which they came.

use super::{
    backlog::Backlog,
    commands,
    guild::Guild,
    intake::{Intake, Job},
    interaction::Acknowledged,
    queue::Heard,
    wire::{GuildStub, Interaction, Message, Ready},
};
use serde::{Deserialize, de::DeserializeOwned};
use serenity::all::{ChannelId, MessageId};
use tokio::sync::mpsc;

pub struct Events<'a> {
    intake: &'a Intake<'a>,
    jobs: mpsc::Sender<Heard>,
    backlog: Backlog,
    is_first_start: bool,
    newest_message: Option<MessageId>,
    /// The newest at the last heartbeat. Servers' events overtake each other, but not by as long as that.
    settled_message: Option<MessageId>,
}

/// The event that a frame carries.
pub fn payload<T: DeserializeOwned>(frame: &str) -> serde_json::Result<T> {
    #[derive(Deserialize)]
    struct Frame<D> {
        d: D,
    }
    serde_json::from_str::<Frame<T>>(frame).map(|frame| frame.d)
}

impl<'a> Events<'a> {
    pub async fn new(intake: &'a Intake<'a>, jobs: mpsc::Sender<Heard>) -> Self {
        let is_first_start = intake.open_ledger().await;
        Self { intake, jobs, backlog: Backlog::default(), is_first_start, newest_message: None, settled_message: None }
    }

    pub async fn begin_session(&mut self, ready: &Ready) {
        let intake = self.intake;
        if intake.me.set(ready.user.id).is_ok() {
            tokio::spawn(commands::publish(intake.discord.rest.clone(), ready.application.id, intake.inlet.commands()));
        }
        let (backlog, jobs) = Backlog::load(intake, &ready.guilds, std::mem::take(&mut self.is_first_start)).await;
        self.backlog = backlog;
        intake.ledger.wake();
        // Queued before any new message, which would move its chat's cursor past what was missed.
        self.queue(jobs).await;
    }

    /// An event that does not matter is not decoded.
    pub async fn take(&mut self, event: &str, frame: &str) -> serde_json::Result<()> {
        let jobs = match event {
            "MESSAGE_CREATE" => self.message(payload(frame)?),
            "INTERACTION_CREATE" => self.interaction(payload(frame)?),
            "GUILD_CREATE" => self.guild(&payload(frame)?),
            "GUILD_DELETE" => {
                let guild: GuildStub = payload(frame)?;
                if guild.unavailable {
                    self.backlog.guild_failed(guild.id);
                }
                return Ok(());
            }
            _ => return Ok(()),
        };
        self.queue(jobs).await;
        Ok(())
    }

    pub async fn heartbeat_answered(&mut self) {
        if let Some(until) = std::mem::replace(&mut self.settled_message, self.newest_message) {
            let cursor = &mut self.backlog.cursor;
            cursor.heard = cursor.heard.max(until);
            self.jobs.send(Heard::Until(cursor.clone())).await.ok();
        }
    }

    fn message(&mut self, message: Message) -> Vec<Job> {
        self.newest_message = self.newest_message.max(Some(message.id));
        let direct_chat = message.guild_id.is_none().then_some(message.channel_id);
        self.after_missed(direct_chat, message.id, Job::Message(Box::new(message)))
    }

    fn interaction(&mut self, interaction: Interaction) -> Vec<Job> {
        let (id, is_direct) = (MessageId::new(interaction.id.get()), interaction.guild_id.is_none());
        let Some(interaction) = Acknowledged::start(&self.intake.discord.rest, interaction) else { return Vec::new() };
        self.after_missed(is_direct.then_some(interaction.chat), id, Job::Interaction(Box::new(interaction)))
    }

    fn after_missed(&mut self, direct_chat: Option<ChannelId>, event: MessageId, job: Job) -> Vec<Job> {
        direct_chat.and_then(|chat| self.backlog.direct_chat_spoke(chat, event)).into_iter().chain([job]).collect()
    }

    fn guild(&mut self, guild: &Guild) -> Vec<Job> {
        let Some(&me) = self.intake.me.get().filter(|_| !guild.unavailable) else { return Vec::new() };
        // Once a thread is deleted, Discord no longer says which channel it was in.
        for thread in &guild.threads {
            self.intake.discord.directory.note(thread.within(guild.id));
        }
        self.backlog.guild_arrived(guild, me)
    }

    async fn queue(&self, jobs: Vec<Job>) {
        for job in jobs {
            // The queue closes only once listening has stopped.
            self.jobs.send(Heard::Job(job)).await.ok();
        }
    }
}
