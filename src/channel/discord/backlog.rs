//! Which chats have messages that no session has heard, since the gateway replays none of them.

use super::{
    catch_up::Gap,
    decode,
    guild::Guild,
    intake::{Intake, Job},
    joining::Joining,
    wire::GuildStub,
};
use crate::chat::{self, Time};
use serenity::all::{ChannelId, GuildId, MessageId, UserId};
use std::collections::{HashMap, HashSet};

const DISCORD_EPOCH: i64 = 1_420_070_400_000;
/// Discord may bar a bot that opens many direct chats. Anyone further is caught up on when they next write.
const MOST_DIRECT_CHATS_TO_FIND: usize = 50;

/// What one session knows of the time before it.
#[derive(Default)]
pub struct Backlog {
    /// Every message up to this one has been dealt with, apart from those of the servers in `away`.
    pub heard: MessageId,
    /// What `heard` was when the session began. `None` at the first start, before which nothing is owed.
    downtime_after: Option<MessageId>,
    /// Servers that are not available yet, each with how far it was heard.
    away: HashMap<GuildId, MessageId>,
    /// Chats whose catching up has been queued.
    covered: HashSet<ChannelId>,
}

/// The lowest id of a message of that moment.
fn id_at(time: Time) -> MessageId {
    MessageId::new(time.0.saturating_sub(DISCORD_EPOCH).clamp(1, 1 << 41).unsigned_abs() << 22)
}

impl Backlog {
    /// Whether this is the first start. If so it is noted as heard, so that nothing earlier is ever run.
    pub async fn mark_first_start(intake: &Intake<'_>) -> bool {
        let is_first = intake.heard_until().await.is_none();
        if is_first {
            intake.note_heard(id_at(Time::now())).await;
        }
        is_first
    }

    /// A new session's backlog, and the jobs for the chats and people that are known beforehand.
    pub async fn load(intake: &Intake<'_>, guilds: &[GuildStub], is_first_start: bool) -> (Self, Vec<Job>) {
        let channel = &intake.discord.id;
        let heard = intake.heard_until().await.unwrap_or_else(|| id_at(Time::now()));
        let downtime_after = (!is_first_start).then_some(heard);
        let cursors = intake.until_stored(|| intake.inlet.cursors(channel)).await;
        // A chat's own cursor stays put while its messages are ignored, refused or answered in threads.
        let gap = |(address, last): &(chat::Address, chat::MessageId)| {
            let after = last.parse().ok().max(downtime_after)?;
            Some(Gap { chat: address.chat.parse().ok()?, after, before: None })
        };
        let gaps: Vec<Gap> = cursors.iter().filter_map(gap).collect();
        let covered: HashSet<ChannelId> = gaps.iter().map(|gap| gap.chat).collect();
        intake.conversations.lock().clone_from(&covered);
        let mut jobs: Vec<Job> = gaps.into_iter().map(Job::CatchUp).collect();
        if let Some(after) = downtime_after {
            let people = intake.until_stored(|| intake.inlet.known_people(channel)).await;
            let users = people.iter().filter_map(|person| person.local().parse().ok());
            jobs.extend(users.take(MOST_DIRECT_CHATS_TO_FIND).map(|user| Job::FindDirectChat { user, after }));
        }
        let away = guilds.iter().map(|guild| (guild.id, heard)).collect();
        (Self { heard, downtime_after, away, covered }, jobs)
    }

    /// A server is there: at the start of a session, after its outage, or because the bot was added to it.
    pub fn guild_arrived(&mut self, guild: &Guild, me: UserId) -> Vec<Job> {
        let heard = self.away.remove(&guild.id).unwrap_or(self.heard);
        let joined = guild.joined_at.map(|at| id_at(decode::time(at))).filter(|joined| *joined > heard);
        let mut jobs = Vec::from_iter(joined.and_then(|_| Joining::of(guild, me)).map(Box::new).map(Job::Joining));
        let after = joined.unwrap_or(heard);
        for chat in guild.chats(me) {
            // It is covered only once: the server may have another outage.
            if !self.covered.remove(&chat.id) && chat.last_message_id > Some(after) {
                jobs.push(Job::CatchUp(Gap { chat: chat.id, after, before: None }));
            }
        }
        jobs
    }

    pub fn guild_failed(&mut self, guild: GuildId) {
        self.away.entry(guild).or_insert(self.heard);
    }

    /// A bot cannot list its direct chats, so an event in one may be the first sign of what waits there.
    pub fn direct_chat_spoke(&mut self, chat: ChannelId, event: MessageId) -> Option<Job> {
        let gap = Gap { chat, after: self.downtime_after?, before: Some(event) };
        self.covered.insert(chat).then_some(Job::CatchUp(gap))
    }
}
