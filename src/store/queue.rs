//! People's messages that wait for their turn. Adding or taking one costs the same however many there are.

use super::{Job, Lane, Origin, Result, RunMode, Step, Unreadable, Wake, encode};
use crate::chat::*;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// How long to wait for the rest of an album, a split paste or a batch of forwards.
const GATHER: Duration = Duration::from_millis(800);
/// A turn takes no further message once it has this many, or this much text.
const TURN_MESSAGES: usize = 200;
const TURN_BYTES: usize = 200_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct QueueState {
    pub messages: usize,
    /// What counts against `[limits] queue`: the parts of an album or of a batch of forwards take one place.
    pub places: usize,
    /// Who sent the newest message, if more of it may follow, and how many parts it has by now.
    pub(super) open_batch: Option<(UserId, usize)>,
    /// All of them are from people who wait for an approval.
    pub(super) is_held: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct QueuedMessage {
    pub origin: Origin,
    pub message: Message,
    pub mode: RunMode,
}

#[derive(Clone)]
pub(super) struct QueueRow {
    position: i64,
    weight: usize,
    queued: QueuedMessage,
}

impl Message {
    fn may_be_followed(&self) -> bool {
        self.may_continue || self.forwarded_from.is_some()
    }
}

impl QueueState {
    /// Whether the message is one more part of the newest, which has fewer than `most_parts`.
    pub fn continues_batch(&self, sender: &UserId, message: &Message, most_parts: usize) -> bool {
        let is_open = |(last, parts): &(UserId, usize)| last == sender && *parts < most_parts;
        message.may_be_followed() && self.open_batch.as_ref().is_some_and(is_open)
    }
}

impl Step {
    pub fn queue_message(&mut self, queued: QueuedMessage, continues_batch: bool, takes_place: bool) -> Result<()> {
        self.write_queued()?;
        let (position, sender) = (self.conversation.next_position(), &queued.origin.sender.id);
        let (queue, weight) = (&mut self.conversation.queue, usize::from(takes_place));
        let parts = queue.open_batch.take().filter(|_| continues_batch).map_or(0, |(_, parts)| parts);
        queue.open_batch = queued.message.may_be_followed().then(|| (sender.clone(), parts + 1));
        (queue.messages, queue.places) = (queue.messages + 1, queue.places + weight);
        self.unwritten = Some(Box::new(QueueRow { position, weight, queued }));
        self.wake_lane(Lane::Work);
        if self.conversation.queue.messages > 1 { self.write_queued() } else { Ok(()) }
    }

    pub(super) fn write_queued(&mut self) -> Result<()> {
        let Some(QueueRow { position, weight, queued }) = self.unwritten.take().map(|row| *row) else { return Ok(()) };
        let sql = "INSERT INTO queued_messages (conversation, position, sender, weight, body) VALUES (?, ?, ?, ?, ?)";
        let row = self.writes.add(sql).bind(&*self.conversation.id).bind(position);
        row.bind(&*queued.origin.sender.id).bind(weight as i64).bind(encode(&queued)?);
        Ok(())
    }

    pub async fn places_of(&mut self, sender: &UserId) -> Result<usize> {
        let sql = "SELECT COUNT(*) FROM queued_messages WHERE conversation = $1 AND sender = $2 AND weight > 0";
        let query = sqlx::query_scalar::<_, i64>(sql).bind(self.conversation.id.to_string()).bind(&**sender);
        Ok(query.fetch_one(self.connection().await?).await? as usize)
    }

    /// Oldest first.
    pub async fn queued_messages(&mut self) -> Result<Vec<QueuedMessage>> {
        Ok(self.read_queue(0, i64::MAX, i64::MAX).await?.0.into_iter().map(|row| row.queued).collect())
    }

    /// Takes out the messages that came before `position` and that `unwanted` picks.
    pub async fn unqueue(&mut self, position: i64, unwanted: impl Fn(&Origin) -> bool) -> Result<Vec<QueuedMessage>> {
        let (mut rows, _) = self.read_queue(0, position, i64::MAX).await?;
        rows.retain(|row| unwanted(&row.queued.origin));
        self.remove_rows(&rows);
        Ok(rows.into_iter().map(|row| row.queued).collect())
    }

    /// Makes a turn of the next messages, if it is theirs. Gives the time until which more of them may arrive, if it
    /// is to wait for that instead.
    pub async fn take_up_messages(&mut self, waits_for_parts: bool) -> Result<Option<Time>> {
        let Some(before) = self.conversation.messages_go_before() else { return Ok(None) };
        let rows = self.next_messages(before).await?;
        let (Some(first), Some(last)) = (rows.first(), rows.last()) else {
            self.conversation.queue.is_held = before == i64::MAX;
            return Ok(None);
        };
        let (now, complete_at) = (Time::now(), last.queued.origin.admitted_at + GATHER);
        let is_newest =
            self.conversation.queue.open_batch.as_ref().is_some_and(|(id, _)| *id == last.queued.origin.sender.id);
        // A wait of more than its length means that the clock was set back.
        let is_gathering = last.queued.message.may_be_followed() && (now..=now + GATHER).contains(&complete_at);
        if waits_for_parts && is_newest && is_gathering {
            return Ok(Some(complete_at));
        }
        self.remove_rows(&rows);
        let (origin, mode, position) = (first.queued.origin.clone(), first.queued.mode, first.position);
        let messages: Vec<_> = rows.into_iter().map(|row| row.queued.message).collect();
        let answers_forwards = messages.iter().all(|message| message.forwarded_from.is_some());
        let turn = self.conversation.add_turn(Lane::Work, position, &origin, Job::Chat { messages, mode });
        turn.answers_forwards = answers_forwards;
        Ok(None)
    }

    /// The first message that is not held, and those of its sender that directly follow it.
    async fn next_messages(&mut self, before: i64) -> Result<Vec<QueueRow>> {
        let (mut joined, mut after, mut page) = (Vec::<QueueRow>::new(), Some(0), 2);
        while let Some(position) = after {
            let rows;
            (rows, after) = self.read_queue(position, before, page).await?;
            for row in rows.into_iter().filter(|row| !self.conversation.holds(&row.queued.origin.sender.id)) {
                let is_apart = |first: &QueueRow| self.questions_before(first) != self.questions_before(&row);
                if joined.first().is_some_and(|first| is_apart(first) || !can_join(&row.queued, &joined)) {
                    return Ok(joined);
                }
                joined.push(row);
            }
            page = (page * 2).min(32);
        }
        Ok(joined)
    }

    /// A message that may answer a question is not joined to one that came before it.
    fn questions_before(&self, QueueRow { position, queued, .. }: &QueueRow) -> usize {
        let pauses = self.conversation.pauses().iter();
        pauses.filter(|pause| pause.is_asked_before(*position, queued.origin.waited_since)).count()
    }

    /// Also gives the position to go on from, if there may be more.
    async fn read_queue(&mut self, after: i64, before: i64, limit: i64) -> Result<(Vec<QueueRow>, Option<i64>)> {
        if self.conversation.queue.messages == 0 {
            return Ok((Vec::new(), None));
        }
        if let Some(only) = self.unwritten.as_deref().filter(|row| after < row.position && row.position < before) {
            return Ok((vec![only.clone()], None));
        }
        let query = sqlx::query_as(
            "SELECT position, weight, body FROM queued_messages
             WHERE conversation = $1 AND position > $2 AND position < $3 ORDER BY position LIMIT $4",
        );
        let query = query.bind(self.conversation.id.to_string()).bind(after).bind(before).bind(limit);
        let found: Vec<(i64, i64, String)> = query.fetch_all(self.connection().await?).await?;
        let next = found.last().map(|(position, ..)| *position).filter(|_| found.len() as i64 == limit);
        let mut rows = Vec::with_capacity(found.len());
        for (position, weight, body) in found {
            match serde_json::from_str(&body) {
                Ok(queued) => rows.push(QueueRow { position, weight: weight as usize, queued }),
                Err(error) => {
                    self.stored.unreadable.push(Unreadable::new("message", body, &error));
                    self.remove_range(position, position, weight as usize);
                }
            }
        }
        Ok((rows, next))
    }

    fn remove_rows(&mut self, rows: &[QueueRow]) {
        for run in rows.chunk_by(|one, next| one.position + 1 == next.position) {
            let (first, last) = (run[0].position, run[run.len() - 1].position);
            self.remove_range(first, last, run.iter().map(|row| row.weight).sum());
        }
    }

    fn remove_range(&mut self, first: i64, last: i64, weight: usize) {
        if self.unwritten.take_if(|row| (first..=last).contains(&row.position)).is_none() {
            let sql = "DELETE FROM queued_messages WHERE conversation = ? AND position BETWEEN ? AND ?";
            self.writes.add(sql).bind(&*self.conversation.id).bind(first).bind(last);
        }
        let queue = &mut self.conversation.queue;
        queue.messages = queue.messages.saturating_sub((first..=last).count());
        queue.places = queue.places.saturating_sub(weight);
        if queue.messages == 0 {
            *queue = QueueState::default();
        }
    }

    /// Has a worker look at the lane once the step is committed.
    pub fn wake_lane(&mut self, lane: Lane) {
        self.conversation.queue.is_held &= lane != Lane::Work;
        if self.conversation.due(lane).is_some() {
            self.wake(Wake::Turn(self.conversation.id.clone(), lane));
        }
    }
}

/// A script gets an answer to each of its requests. A command begins a turn of its own, unless it is the caption of an
/// album whose other parts came first.
fn can_join(next: &QueuedMessage, earlier: &[QueueRow]) -> bool {
    let QueuedMessage { origin, message, mode } = next;
    let messages = || earlier.iter().map(|row| &row.queued.message);
    let is_bare_part = |part: &Message| part.may_continue && part.text.is_empty() && part.forwarded_from.is_none();
    let is_talk = message.forwarded_from.is_some()
        || parse(&message.text) == Parsed::Message
        || message.may_continue && messages().all(is_bare_part);
    let has_room = earlier.len() < TURN_MESSAGES && messages().map(|part| part.text.len()).sum::<usize>() < TURN_BYTES;
    let is_same_sender = earlier.iter().take(1).all(|row| row.queued.origin.sender.id == origin.sender.id);
    is_same_sender && *mode == RunMode::Chat && !origin.address.is_session() && is_talk && has_room
}
