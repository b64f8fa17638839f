//! A run's progress on its way to the readers of a session.

use crate::{
    chat::{ConversationId, Progress, RequestId},
    config::{possible_secret_at, scrub},
    store::{Bus, Journal, Live},
};
use parking_lot::Mutex;

pub(super) struct LiveText {
    bus: Bus,
    conversation: ConversationId,
    request: RequestId,
    /// A delta cannot be taken back, so text that could be the start of a secret waits for the next one.
    held: Mutex<String>,
}

impl LiveText {
    pub fn new(journal: &Journal) -> Self {
        let (conversation, request) = (journal.conversation.clone(), journal.origin.request.clone());
        Self { bus: journal.store.bus().clone(), conversation, request, held: Mutex::default() }
    }

    pub fn publish(&self, progress: Progress) {
        let Progress::Text(delta) = progress else {
            self.flush();
            return self.send(progress);
        };
        let mut held = self.held.lock();
        let mut text = scrub(&(std::mem::take(&mut *held) + &delta)).into_owned();
        *held = text.split_off(possible_secret_at(&text, 1));
        self.send(Progress::Text(text));
    }

    pub fn flush(&self) {
        self.send(Progress::Text(std::mem::take(&mut self.held.lock())));
    }

    fn send(&self, progress: Progress) {
        if !matches!(&progress, Progress::Text(text) if text.is_empty()) {
            self.bus.publish(&self.conversation, Live::Progress(self.request.clone(), progress));
        }
    }
}

/// Tells a session's readers how its goal stands. A chat has the goal's card for that.
pub(in crate::manager) fn report_goal(journal: &Journal, text: &str) {
    if journal.origin.address.is_session() {
        LiveText::new(journal).send(Progress::Goal(scrub(text).into_owned()));
    }
}
