//! What the bot says when it is added to a group.

use super::Commands;
use crate::{
    access::Policy,
    chat::*,
    i18n::t,
    manager::exchange::{DONE, Exchange, Then},
    store::{Job, Journal, Lane, Result},
};
use std::time::Duration;

/// A group's new id may be reported as a joining first, and only then as a move.
const WAIT_FOR_MOVE: Duration = Duration::from_secs(2);

impl Commands<'_> {
    /// The text is written now, since only the replica that listens is sure to know the bot's name.
    pub(super) fn greet(&mut self) -> Then {
        let (lang, place) = (self.lang(), self.conversation().place());
        let Some(channel) = self.channels.get(&place.channel) else { return DONE };
        let is_open = Policy { settings: self.exchange.settings(), place: &place }.is_open_group();
        let widest = place.scopes.iter().flatten().next_back().filter(|_| !is_open);
        let parts = [
            Some(t!(lang, "greeting", how = channel.how_to_address(lang))),
            widest.map(|id| t!(lang, "greeting-not-open", id = &**id, channel = &*place.channel)),
            channel.why_deaf(lang),
        ];
        let text = parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n");
        self.exchange.enqueue(Lane::Background, Job::Greet { text }).due = Time::now() + WAIT_FOR_MOVE;
        DONE
    }
}

pub(in crate::manager) async fn send_greeting(mut exchange: Exchange, journal: &Journal, text: String) -> Result<()> {
    if journal.store.former_chat(&journal.origin.address).await?.is_none() {
        exchange.say(text);
    }
    exchange.end(journal, Finish::Stop).await
}
