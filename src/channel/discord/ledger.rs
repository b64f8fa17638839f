//! Keeps the cursor in the store, and asks again for the gaps that it lists as owed.

use super::{
    catch_up::Gap,
    cursor::{Cursor, Source},
    intake::Intake,
};
use crate::chat::MessageId;
use parking_lot::Mutex;
use std::{convert::Infallible, time::Duration};
use tokio::{sync::Notify, time::sleep};

/// After each failure. Discord bans an address that makes too many refused calls.
const REST: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Ledger {
    state: Mutex<State>,
    /// Locked during a write, so that an older cursor never replaces a newer.
    stored: tokio::sync::Mutex<Cursor>,
    is_due: Notify,
}

#[derive(Default)]
struct State {
    cursor: Cursor,
    /// What is being read again. It is cleared if more comes to be owed there, which that reading may have missed.
    in_retry: Option<Source>,
}

impl Ledger {
    /// Starts a round of retries. No message can be read until a session has begun.
    pub fn wake(&self) {
        self.is_due.notify_one();
    }

    fn add(&self, Gap { source, after, .. }: Gap) {
        let mut state = self.state.lock();
        let owed = state.cursor.owed.entry(source).or_insert(after);
        *owed = after.min(*owed);
        state.in_retry.take_if(|in_retry| *in_retry == source);
        self.wake();
    }

    fn sources(&self) -> Vec<Source> {
        self.state.lock().cursor.owed.keys().copied().collect()
    }

    fn begin_retry(&self, source: Source) -> Option<Gap> {
        let mut state = self.state.lock();
        state.in_retry = Some(source);
        state.cursor.owed.get(&source).map(|after| Gap::new(source, *after))
    }

    /// The retry has succeeded, and has brought `found` to light.
    fn settle(&self, found: Vec<Gap>) {
        for gap in found {
            self.add(gap);
        }
        let mut state = self.state.lock();
        if let Some(source) = state.in_retry.take() {
            state.cursor.owed.remove(&source);
        }
    }
}

impl Intake<'_> {
    /// Whether this is the first start. If so it is noted as heard, so that nothing earlier is ever run.
    pub async fn open_ledger(&self) -> bool {
        let Some(cursor) = self.heard_until().await else {
            self.note_heard(Cursor::now()).await;
            return true;
        };
        self.ledger.stored.lock().await.clone_from(&cursor);
        self.ledger.state.lock().cursor = cursor;
        false
    }

    pub async fn heard_until(&self) -> Option<Cursor> {
        let stored = self.until_stored(|| self.inlet.heard_until(&self.discord.id)).await?;
        Cursor::decode(&stored)
    }

    /// What is owed stays so.
    pub async fn note_heard(&self, Cursor { heard, away, .. }: Cursor) {
        {
            let mut state = self.ledger.state.lock();
            state.cursor.heard = heard;
            state.cursor.away = away;
        }
        self.store_cursor().await;
    }

    /// It is stored at once, since the chat's next message moves the chat's own cursor past the gap.
    pub async fn owe(&self, gap: Gap) {
        self.ledger.add(gap);
        self.store_cursor().await;
    }

    pub async fn retry_owed(&self) -> Infallible {
        loop {
            self.ledger.is_due.notified().await;
            for source in self.ledger.sources() {
                let Some(gap) = self.ledger.begin_retry(source) else { continue };
                if let Some(found) = self.read_gap(gap).await {
                    self.ledger.settle(found);
                } else {
                    self.ledger.wake();
                    sleep(REST).await;
                }
            }
            self.store_cursor().await;
        }
    }

    async fn store_cursor(&self) {
        let mut stored = self.ledger.stored.lock().await;
        let cursor = self.ledger.state.lock().cursor.clone();
        if cursor != *stored {
            let (channel, until) = (&self.discord.id, MessageId::new(cursor.encode()));
            self.until_stored(|| self.inlet.note_heard(channel, &until)).await;
            *stored = cursor;
        }
    }
}
