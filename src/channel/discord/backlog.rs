//! Which chats have messages that no session has heard, since the gateway replays none of them.

use super::{
    catch_up::Gap,
    cursor::{Cursor, Source, id_at},
    decode,
    guild::Guild,
    intake::{Intake, Job},
    joining::Joining,
    wire::GuildStub,
};
use crate::{channel::ChatCursor, chat::Time};
use serenity::all::{ChannelId, GuildId, MessageId, UserId};
use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

/// Discord may bar a bot that opens many direct chats. Anyone further is caught up on when they next write.
const MOST_DIRECT_CHATS_TO_FIND: usize = 50;
/// The least time after which Discord archives a quiet thread. A shorter gap is not worth a call for each channel.
const ARCHIVED_AFTER: Duration = Duration::from_secs(3600);

/// What one session knows of the time before it.
#[derive(Default)]
pub struct Backlog {
    pub cursor: Cursor,
    /// How far all was heard when the session began. `None` at the first start, before which nothing is owed.
    downtime_after: Option<MessageId>,
    /// Each server's conversations. They are read once it is there, since it may be in an outage until then.
    conversations: HashMap<GuildId, Vec<Gap>>,
    /// The servers that have been there in this session.
    arrived: HashSet<GuildId>,
    /// Chats whose catching up is seen to.
    covered: HashSet<ChannelId>,
}

impl Backlog {
    /// A new session's backlog, and the jobs for the chats and people that are known beforehand.
    pub async fn load(intake: &Intake<'_>, guilds: &[GuildStub], is_first_start: bool) -> (Self, Vec<Job>) {
        let channel = &intake.discord.id;
        let stored = intake.heard_until().await.unwrap_or_else(Cursor::now);
        let away = guilds.iter().map(|guild| (guild.id, stored.of(guild.id))).collect();
        let downtime_after = (!is_first_start).then_some(stored.heard);
        let cursor = Cursor { heard: stored.heard, away, ..Cursor::default() };
        let mut backlog = Self { cursor, downtime_after, ..Self::default() };
        let chats = intake.until_stored(|| intake.inlet.cursors(channel)).await;
        let mut jobs: Vec<Job> = chats.iter().filter_map(|chat| backlog.cover(chat)).collect();
        intake.conversations.lock().clone_from(&backlog.covered);
        if let Some(after) = downtime_after {
            let people = intake.until_stored(|| intake.inlet.known_people(channel)).await;
            let users = people.iter().filter_map(|person| person.local().parse().ok());
            let sources = users.take(MOST_DIRECT_CHATS_TO_FIND).map(Source::DirectChatOf);
            jobs.extend(sources.map(|source| Job::CatchUp(Gap::new(source, after))));
        }
        (backlog, jobs)
    }

    /// The job for a conversation, unless that has to wait for its server.
    fn cover(&mut self, ChatCursor { address, last, scopes }: &ChatCursor) -> Option<Job> {
        let mut ids = scopes.iter().filter_map(|scope| scope.parse::<GuildId>().ok());
        let guild = ids.find(|id| self.cursor.away.contains_key(id));
        // A chat's own cursor stays put while its messages are ignored, refused or answered in threads.
        let heard = self.downtime_after.map(|all| guild.map_or(all, |guild| self.cursor.of(guild)));
        let after = last.parse::<MessageId>().ok().max(heard)?;
        let chat: ChannelId = address.chat.parse().ok()?;
        self.covered.insert(chat);
        let gap = Gap::new(Source::Chat(chat), after);
        let Some(guild) = guild else { return Some(Job::CatchUp(gap)) };
        self.conversations.entry(guild).or_default().push(gap);
        None
    }

    /// A server is there: at the start of a session, after its outage, or because the bot was added to it.
    pub fn guild_arrived(&mut self, guild: &Guild, me: UserId) -> Vec<Job> {
        let heard = self.cursor.away.remove(&guild.id).unwrap_or(self.cursor.heard);
        let joined = guild.joined_at.map(|at| id_at(decode::time(at))).filter(|joined| *joined > heard);
        let mut jobs = Vec::from_iter(joined.and_then(|_| Joining::of(guild, me)).map(Box::new).map(Job::Joining));
        let after = joined.unwrap_or(heard);
        let conversations = self.conversations.get(&guild.id).map(Vec::as_slice).unwrap_or_default();
        let mut seen = HashSet::new();
        if self.arrived.insert(guild.id) {
            seen.extend(conversations.iter().map(|gap| gap.source));
            jobs.extend(conversations.iter().copied().map(Job::CatchUp));
        }
        for chat in guild.chats(me) {
            let source = Source::Chat(chat.id);
            if seen.insert(source) && chat.last_message_id > Some(after) {
                jobs.push(Job::CatchUp(Gap::new(source, after)));
            }
        }
        // A thread that was archived in an outage is not described, and the search below leaves out conversations.
        let undescribed = conversations.iter().filter(|gap| !seen.contains(&gap.source));
        jobs.extend(undescribed.map(|gap| Job::CatchUp(Gap { after: after.max(gap.after), ..*gap })));
        if after < id_at(Time::now() - ARCHIVED_AFTER) {
            let sources = guild.thread_parents(me).into_iter().map(Source::ArchivedThreadsOf);
            jobs.extend(sources.map(|source| Job::CatchUp(Gap::new(source, after))));
        }
        jobs
    }

    pub fn guild_failed(&mut self, guild: GuildId) {
        self.cursor.away.entry(guild).or_insert(self.cursor.heard);
    }

    /// A bot cannot list its direct chats, so an event in one may be the first sign of what waits there.
    pub fn direct_chat_spoke(&mut self, chat: ChannelId, event: MessageId) -> Option<Job> {
        let gap = Gap { source: Source::Chat(chat), after: self.downtime_after?, before: Some(event) };
        self.covered.insert(chat).then_some(Job::CatchUp(gap))
    }
}
