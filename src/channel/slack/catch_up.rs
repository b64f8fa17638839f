//! Reads what was said while no socket was open. Slack itself repeats an event for only a few minutes.
//!
//! A chat is read once for each connection: by the sweep, or ahead of its first new message, whichever comes first.

use super::{
    Slack,
    connection::Connection,
    wire::{Message, Page, Place, Ts},
};
use crate::{
    channel::{ChatCursor, SendError, intake::Intake},
    chat::{Time, backoff},
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::{
    collections::{HashMap, HashSet, VecDeque},
    sync::Arc,
    time::Duration,
};
use tokio::{sync::OnceCell, time::sleep};
use tokio_util::task::TaskTracker;

/// Slack promises 50 calls a minute for the history, and puts up with a short burst.
const PACE: Duration = Duration::from_millis(1500);
const BURST: usize = 20;
const LONGEST_WAIT: Duration = Duration::from_secs(300);
/// Each takes a call. Any other is read when someone next writes in it.
const MOST_THREADS: usize = 200;
/// For events on their way, and for the difference between Slack's clock and ours.
const MARGIN: Duration = Duration::from_secs(60);
const NOTE_EVERY: Duration = Duration::from_secs(60);

pub struct Downtime {
    /// Every message up to this one has been dealt with.
    heard: Ts,
    pub ended: Time,
    /// Nothing from before the first start is owed.
    is_first_start: bool,
    /// The last message that was admitted in each conversation, the most recently active first.
    cursors: Vec<(Place, Ts)>,
    /// What has been read, each with the threads that it brought to light.
    read: Mutex<HashMap<Place, Arc<OnceCell<Vec<Place>>>>>,
}

enum Step {
    Read(Place),
    ListChats,
}

impl Downtime {
    pub(super) async fn load(slack: &Slack, intake: &Intake<'_>) -> Self {
        let stored = intake.until_stored(|| intake.inlet.heard_until(&slack.id)).await;
        let (stored, ended) = (stored.and_then(|id| id.parse::<Ts>().ok()), Time::now());
        let heard = stored.unwrap_or(Ts::at(ended));
        if stored.is_none() {
            note_heard(slack, intake, heard).await;
        }
        let cursors = intake.until_stored(|| intake.inlet.cursors(&slack.id)).await;
        let cursors = cursors.iter().filter_map(read_cursor).collect();
        Self { heard, ended, is_first_start: stored.is_none(), cursors, read: Mutex::default() }
    }

    fn cursor(&self, place: &Place) -> Option<Ts> {
        self.cursors.iter().find(|(known, _)| known == place).map(|(_, last)| *last)
    }

    fn active_places(&self) -> Vec<Place> {
        let places = self.cursors.iter().map(|(place, _)| place.clone());
        let (mut chats, threads): (Vec<_>, Vec<_>) = places.partition(|place| place.thread.is_none());
        chats.extend(threads.into_iter().take(MOST_THREADS));
        chats
    }
}

fn read_cursor(ChatCursor { address, last, .. }: &ChatCursor) -> Option<(Place, Ts)> {
    let thread = address.topic.as_deref().and_then(|root| root.parse().ok());
    Some((Place { chat: address.chat.to_string(), thread }, last.parse().ok()?))
}

async fn note_heard(slack: &Slack, intake: &Intake<'_>, until: Ts) {
    let until = until.id();
    intake.until_stored(|| intake.inlet.note_heard(&slack.id, &until)).await;
}

impl Connection<'_> {
    /// Catches up on every chat, and from then on notes how far all is heard. `in_hand` has the events not yet stored.
    pub async fn keep_up(&self, in_hand: TaskTracker) {
        if !self.downtime.is_first_start {
            self.sweep().await;
        }
        loop {
            sleep(NOTE_EVERY).await;
            if let Some(at) = self.slack.health.now().last_heard.filter(|_| in_hand.is_empty()) {
                note_heard(self.slack, &self.intake, self.downtime.heard.max(Ts::at(at - MARGIN))).await;
            }
        }
    }

    /// Gives further places to read. A thread's chat goes first, since the thread's first mention may wait there.
    pub async fn read_missed(&self, place: &Place) -> Result<Vec<Place>, SendError> {
        let Downtime { is_first_start, ended, .. } = self.downtime;
        if is_first_start || place.thread.is_some_and(|root| root.time() > ended + MARGIN) {
            return Ok(Vec::new());
        }
        let chat = Place::chat(&place.chat);
        let threads = self.read_once(&chat).await?;
        if place.thread.is_none() { Ok(threads) } else { self.read_once(place).await.map(|_| vec![chat]) }
    }

    /// A step that fails goes behind the others, and is never given up.
    async fn sweep(&self) {
        let active = self.downtime.active_places();
        let mut seen: HashSet<Place> = active.iter().cloned().collect();
        let mut steps: VecDeque<Step> = active.into_iter().map(Step::Read).chain([Step::ListChats]).collect();
        let (mut calls, mut failures) = (0_usize, 0_u32);
        while let Some(step) = steps.pop_front() {
            calls += 1;
            if calls > BURST {
                sleep(PACE).await;
            }
            let found = match &step {
                Step::Read(place) => self.read_missed(place).await,
                Step::ListChats => self.list_chats().await,
            };
            match found {
                Ok(places) => {
                    failures = 0;
                    steps.extend(places.into_iter().filter(|place| seen.insert(place.clone())).map(Step::Read));
                }
                Err(error) => {
                    tracing::warn!(channel = %self.slack.id, %error, "catching up will be tried again");
                    failures += 1;
                    steps.push_back(step);
                    sleep(match error {
                        SendError::RateLimited(wait) => wait.min(LONGEST_WAIT),
                        _ => backoff(PACE, failures, LONGEST_WAIT),
                    })
                    .await;
                }
            }
        }
    }

    async fn list_chats(&self) -> Result<Vec<Place>, SendError> {
        let wanted = json!({"types": "im,mpim,private_channel,public_channel", "exclude_archived": true});
        let pages = self.pages("users.conversations", wanted).await?;
        Ok(pages.iter().flat_map(|page| &page.channels).map(|chat| Place::chat(&chat.id)).collect())
    }

    async fn read_once(&self, place: &Place) -> Result<Vec<Place>, SendError> {
        let once = self.downtime.read.lock().entry(place.clone()).or_default().clone();
        once.get_or_try_init(|| self.read(place)).await.cloned()
    }

    async fn read(&self, place: &Place) -> Result<Vec<Place>, SendError> {
        let (downtime, chat) = (&self.downtime, place.chat.as_str());
        let method = if place.thread.is_some() { "conversations.replies" } else { "conversations.history" };
        let wanted = json!({"channel": chat, "ts": place.thread.map(Ts::id), "oldest": downtime.heard.id()});
        let pages = self.pages(method, wanted).await?;
        let mut messages: Vec<Message> = pages.into_iter().flat_map(|page| page.messages).collect();
        messages.sort_by_key(|message| message.ts);
        // After a long downtime the ids of what was taken before it are pruned, and only the cursors tell.
        let (after, mut threads) = (downtime.cursor(place).max(Some(downtime.heard)), Vec::new());
        for message in &messages {
            let (own, below) = (message.place(chat), Place { chat: chat.to_owned(), thread: Some(message.ts) });
            if own != *place {
                threads.push(own);
                continue;
            }
            if Some(message.ts) > after && message.is_from_a_person() && downtime.cursor(&below).is_none() {
                self.take_message(message, own).await;
            }
            threads.extend(message.latest_reply.map(|_| below));
        }
        Ok(threads)
    }

    /// A refusal lasts, so it counts as an answer.
    async fn pages(&self, method: &str, mut wanted: Value) -> Result<Vec<Page>, SendError> {
        let mut pages: Vec<Page> = Vec::new();
        wanted["limit"] = json!(200);
        loop {
            let answer = self.slack.call(method, &wanted).await;
            match answer.and_then(|answer| answer.read::<Page>("")).map_err(SendError::from) {
                Ok(mut page) => {
                    let next = page.response_metadata.take().map(|paging| paging.next_cursor);
                    pages.push(page);
                    let Some(next) = next.filter(|cursor| !cursor.is_empty()) else { return Ok(pages) };
                    wanted["cursor"] = json!(next);
                }
                // Beginning again would meet the same limit.
                Err(SendError::RateLimited(wait)) if !pages.is_empty() => sleep(wait.min(LONGEST_WAIT)).await,
                Err(SendError::Refused(cause)) => {
                    let chat = wanted["channel"].as_str();
                    tracing::warn!(channel = %self.slack.id, method, chat, cause, "cannot catch up");
                    return Ok(pages);
                }
                Err(error) => return Err(error),
            }
        }
    }
}
