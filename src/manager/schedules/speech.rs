//! What a scheduled run says in its chat, where it is one voice among others, and when it says nothing.

use super::Schedules;
use crate::{chat::*, i18n::t, store::ScheduleJob};

/// A watcher's whole answer, when it has nothing to say.
pub(super) const NOTHING: &str = "NOTHING_TO_REPORT";
/// As the line under a run's question has it, in every language and after any prefix.
const ANSWER_COMMAND: &str = "schedules answer ";
const KEPT_CHARS: usize = 1000;

/// The number of the schedule whose question `message` replies to.
pub(in crate::manager) fn answered_number(message: &Message) -> Option<i64> {
    let quote = message.quoted.as_ref().filter(|quote| quote.author.is_none() && message.forwarded_from.is_none())?;
    let (_, rest) = quote.text.rsplit_once(ANSWER_COMMAND)?;
    rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// Models dress the word up, and explain it before or after.
fn says_nothing(text: &str) -> bool {
    let is_mark = |c: char| !c.is_alphanumeric();
    let words = text.trim_matches(is_mark);
    let first_sentence = words.split(['.', '。', '\n']).next().unwrap_or_default().trim_matches(is_mark);
    text.trim().is_empty()
        || words.ends_with(NOTHING)
        || first_sentence == NOTHING
        || words.replace(' ', "_").eq_ignore_ascii_case(NOTHING)
}

impl Schedules<'_> {
    /// Sends a message of a scheduled run under its schedule's name.
    pub fn send(&mut self, mut message: Outbound) {
        let conversation = &mut self.exchange.step.conversation;
        // Only a question is both the model's words and addressed to someone.
        let asks = message.mention.is_some() && (message.is_markdown || conversation.awaits_words());
        if let Some(run) = &mut conversation.scheduled {
            if !message.is_markdown && message.card.is_none() {
                run.last_notice = Some(clip(&message.text, KEPT_CHARS));
            }
            let heading = t!(message.lang, "schedule-run", number = run.number, label = &*run.label);
            let hint = asks.then(|| t!(message.lang, "schedule-how-to-answer", number = run.number));
            message.text = [heading, message.text].into_iter().chain(hint).collect::<Vec<_>>().join("\n\n");
        }
        // The pin is for the chat's own goal, and nobody waits for this one to begin.
        message.pin = None;
        message.is_silent |= std::mem::take(&mut message.announces_work);
        self.post(message);
    }

    /// Notes that a run has answered with `text`, and tells whether that is to be kept from the chat.
    pub fn takes_in_silence(&mut self, text: &str, has_files: bool) -> bool {
        let Some(run) = &mut self.exchange.step.conversation.scheduled else { return false };
        let is_watcher = run.kind == ScheduleKind::Watch;
        let is_quiet = is_watcher && !has_files && says_nothing(text);
        run.outcome = Some(if is_quiet { ScheduleOutcome::Quiet } else { ScheduleOutcome::Succeeded });
        if is_watcher && !is_quiet {
            run.last_report = Some(clip(text, KEPT_CHARS));
        }
        is_quiet
    }

    /// A message about the schedule itself. One that has ended is shown whole, since this is the last of it.
    pub(super) fn notice(&self, schedule: &Schedule, text: &str) -> Outbound {
        let label = if schedule.state == ScheduleState::Ended { schedule.order.task.clone() } else { schedule.label() };
        let heading = t!(schedule.lang, "schedule-run", number = schedule.number, label = label);
        self.exchange.compose(format!("{heading}\n\n{text}"))
    }

    pub(super) fn post(&mut self, message: Outbound) {
        if message.address.is_session() && self.exchange.step.conversation.id.schedule().is_some() {
            self.queue(ScheduleJob::Relay(message.clone().into()));
        }
        self.exchange.step.send(&self.exchange.origin.request, message);
    }
}
