//! What waits in a conversation: taking a message in, refusing one, and dropping or stopping work.

use super::{
    exchange::{Exchange, Then},
    pauses::Pauses,
};
use crate::{chat::*, i18n::t, store::*};
use std::time::Duration;

/// The most messages that wait in one conversation, those that take no place of `[limits] queue` included.
const MOST_MESSAGES: usize = 10_000;
/// When a sender hears how many messages were skipped: soon after the first refusal, and then at this interval.
const FIRST_REPORT: Duration = Duration::from_secs(2);
const LATER_REPORTS: Duration = Duration::from_secs(30);

pub(super) struct Queue<'a> {
    exchange: &'a mut Exchange,
}

impl<'a> Queue<'a> {
    pub fn of(exchange: &'a mut Exchange) -> Self {
        Self { exchange }
    }

    /// Whether the message is one more part of an album, a split paste or a batch of forwards, which count as one.
    pub fn continues_batch(&self, message: &Message) -> bool {
        let Exchange { step, origin, .. } = &*self.exchange;
        let most_parts = self.exchange.settings().goals.listen_messages;
        step.conversation.queue.continues_batch(&origin.sender.id, message, most_parts)
    }

    /// A message that `was_waiting` for us on its platform is not its sender's burst, and takes no place.
    pub async fn add(&mut self, message: Message, mode: RunMode, was_waiting: bool) -> Result<Then> {
        let continues_batch = self.continues_batch(&message);
        let limit = self.exchange.settings().limits.queue.max(MOST_MESSAGES);
        if self.exchange.step.conversation.queue.messages >= limit {
            return Ok(self.skip(t!(self.exchange.lang(), "queue-full", limit = limit)));
        }
        let takes_place = !continues_batch && !was_waiting;
        if takes_place && let Some(refusal) = self.refuse_if_full().await? {
            return Ok(refusal);
        }
        self.note_in_discussion(&message).await?;
        let Exchange { step, origin, .. } = &mut *self.exchange;
        step.queue_message(QueuedMessage { origin: origin.clone(), message, mode }, continues_batch, takes_place)?;
        Pauses::of(self.exchange).pass_unseen_questions().await?;
        let Exchange { step, origin, .. } = &mut *self.exchange;
        let holder = step.conversation.pauses().iter().find(|pause| pause.holds(&origin.sender.id));
        let Some(is_anothers) = holder.map(|pause| pause.authority.requester.id != origin.sender.id) else {
            return Ok(Then::Later);
        };
        if takes_place {
            self.exchange.say(t!(self.exchange.lang(), "held-for-approval"));
        }
        if is_anothers {
            Pauses::of(self.exchange).hurry().await?;
        }
        Ok(Then::Done(Finish::Held))
    }

    /// What is said to the bot takes its place in the discussion too, so that the later word wins.
    async fn note_in_discussion(&mut self, message: &Message) -> Result<()> {
        let window = self.exchange.settings().goals.listen_messages;
        let Exchange { step, origin: Origin { request, sender, message_id, .. }, .. } = &mut *self.exchange;
        step.conversation.messages_heard += 1;
        let is_kept = message.forwarded_from.is_some()
            || step.conversation.is_listening && !step.store().person(&sender.id).await?.is_unheard;
        if is_kept {
            let heard = Overheard { is_addressed: true, ..Overheard::of(message, message_id.clone(), sender, true) };
            step.overhear(request, &sender.id, &heard, window).await?;
        }
        Ok(())
    }

    /// The refusal, if there is no room for one more piece of the sender's work. In a group, each has half at most.
    pub async fn refuse_if_full(&mut self) -> Result<Option<Then>> {
        let (lang, limit) = (self.exchange.lang(), self.exchange.settings().limits.queue);
        let Exchange { step, origin, .. } = &mut *self.exchange;
        let (places, share) =
            (step.conversation.queue.places + step.conversation.waiting_commands(), limit.div_ceil(2));
        if places >= limit {
            return Ok(Some(self.skip(t!(lang, "queue-full", limit = limit))));
        }
        if !origin.address.is_group || places < share {
            return Ok(None);
        }
        let is_their_command = |turn: &&Turn| turn.is_waiting_command() && turn.origin.sender.id == origin.sender.id;
        let commands = step.conversation.turns.iter().filter(is_their_command).count();
        let is_over = commands + step.places_of(&origin.sender.id).await? >= share;
        Ok(is_over.then(|| self.skip(t!(lang, "queue-full", limit = share))))
    }

    /// Queues a command that needs the network, but must not wait behind a run.
    pub fn add_background(&mut self, job: Job) -> Then {
        let limit = self.exchange.settings().limits.queue;
        let waiting = self.exchange.step.conversation.lane(Lane::Background).filter(|turn| !turn.job.is_housekeeping());
        if waiting.count() >= limit {
            return self.skip(t!(self.exchange.lang(), "queue-full", limit = limit));
        }
        self.exchange.enqueue(Lane::Background, job);
        Then::Later
    }

    /// Refuses one message of what may be a flood. The first gets `refusal`; the rest are counted, and reported.
    pub fn skip(&mut self, refusal: String) -> Then {
        let exchange = &mut *self.exchange;
        if !exchange.can_whisper && !exchange.origin.address.is_session() {
            let sender = &exchange.origin.sender.id;
            for turn in exchange.step.conversation.turns.iter_mut().filter(|turn| turn.origin.sender.id == *sender) {
                if let Job::ReportSkipped { count } = &mut turn.job {
                    *count += 1;
                    return Then::Done(Finish::Refused);
                }
            }
            exchange.enqueue(Lane::Background, Job::ReportSkipped { count: 0 }).due = Time::now() + FIRST_REPORT;
        }
        exchange.refuse(refusal)
    }

    pub async fn report_skipped(mut exchange: Exchange, journal: &Journal, count: usize) -> Result<()> {
        if count == 0 {
            return exchange.end(journal, Finish::Stop).await;
        }
        let text = t!(exchange.lang(), "skipped", count = count, name = &*journal.origin.sender.name);
        exchange.say(text);
        journal.turn(&mut exchange.step)?.job = Job::ReportSkipped { count: 0 };
        exchange.put_off(journal, Time::now() + LATER_REPORTS).await
    }

    /// Removes the waiting turns that `unwanted` picks, and returns them.
    pub fn discard_turns(&mut self, unwanted: impl Fn(&Turn) -> bool) -> Vec<Turn> {
        let conversation = &mut self.exchange.step.conversation;
        let running = conversation.running().map(|turn| turn.key.clone());
        let is_waiting = |turn: &Turn| turn.lane == Lane::Work && Some(&turn.key) != running.as_ref();
        let removed: Vec<_> = conversation.turns.extract_if(.., |turn| is_waiting(turn) && unwanted(turn)).collect();
        for turn in &removed {
            self.exchange.conclude(turn, if turn.job.is_continuation() { Finish::Stop } else { Finish::Cancelled });
        }
        removed
    }

    /// Removes the work that came before `position`, has not started, and is from someone whom `unwanted` picks.
    /// Returns the start of each request, oldest first.
    pub async fn discard(&mut self, position: i64, unwanted: impl Fn(&Sender) -> bool) -> Result<Vec<String>> {
        let is_picked = |turn: &Turn| {
            let is_later = turn.position > position && matches!(&turn.job, Job::SaveGoal(order) if !order.is_resumed);
            !turn.job.is_housekeeping() && !is_later && unwanted(turn.requester())
        };
        let mut labels: Vec<_> = self.discard_turns(is_picked).iter().flat_map(unstarted_labels).collect();
        for queued in self.exchange.step.unqueue(position, |origin| unwanted(&origin.sender)).await? {
            self.exchange.end_request(&queued.origin, Finish::Cancelled, Usage::default());
            labels.push(label(&queued.message.text));
        }
        Ok(labels)
    }

    /// Has the turn stop that is under way, or is next.
    pub fn stop_work(&mut self) {
        let step = &mut self.exchange.step;
        let Some(key) = step.conversation.next_turn(Lane::Work).map(|turn| turn.key.clone()) else { return };
        for turn in step.conversation.turns.iter_mut().filter(|turn| turn.key == key) {
            (turn.is_stopped, turn.due) = (true, Time::AT_ONCE);
        }
        step.wake(Wake::Stop(key));
        step.wake_lane(Lane::Work);
    }
}

/// What someone asked for in a turn whose run has not started.
pub(super) fn unstarted_labels(turn: &Turn) -> Vec<String> {
    match &turn.job {
        Job::Chat { messages, .. } => messages.iter().map(|message| label(&message.text)).collect(),
        Job::Ask { input: Input::Prompt(prompt), .. } if !prompt.hidden => vec![label(&prompt.text)],
        Job::SaveGoal(order) => vec![label(&order.plan.objective)],
        Job::Synthesize { .. } => vec!["/goal from-chat".to_owned()],
        _ => Vec::new(),
    }
}

/// A message's start, on one line.
pub(super) fn label(text: &str) -> String {
    const CHARS: usize = 48;
    clip(text.trim(), CHARS).replace(char::is_whitespace, " ")
}
