//! `/new`, `/stop` and `/threads`.

use super::Commands;
use crate::{
    chat::*,
    goal::Event,
    i18n::t,
    manager::{
        exchange::{DONE, Then, button},
        pauses::Pauses,
        queue::unstarted_labels,
    },
    store::{Job, Lane, Result, Thread, Turn},
};

const LISTED_THREADS: i64 = 10;
const LISTED_UNSTARTED: usize = 50;

impl Commands<'_> {
    /// The owner of the goal that is being worked on may stop whatever is in its way.
    fn may_stop(&self, owner: &Sender) -> bool {
        let pursued = self.conversation().thread.as_ref().and_then(Thread::pursued_goal);
        self.may_direct(owner) || pursued.is_some_and(|goal| self.may_direct(&goal.owner))
    }

    /// Whether the sender may stop all that is under way or open here.
    pub(super) fn may_interrupt(&self) -> bool {
        let runner = self.conversation().next_turn(Lane::Work).map(Turn::requester);
        let askers = self.conversation().pauses().iter().map(|pause| &pause.authority.requester);
        runner.into_iter().chain(askers).all(|owner| self.may_stop(owner))
    }

    /// Stops what is the sender's to stop. Messages that are held behind an approval have not begun, and are kept.
    pub async fn stop(&mut self) -> Result<Then> {
        let lang = self.lang();
        self.exchange.step.take_up_messages(false).await?;
        let conversation = self.conversation();
        let work = conversation.next_turn(Lane::Work).filter(|turn| !turn.job.is_housekeeping());
        let had_work = work.is_some_and(|turn| self.may_stop(turn.requester()));
        let stoppable = conversation.pauses().iter().filter(|pause| self.may_stop(&pause.authority.requester));
        let pauses: Vec<_> = stoppable.map(|pause| pause.id.clone()).collect();
        if !had_work && pauses.is_empty() && (work.is_some() || !conversation.pauses().is_empty()) {
            return Ok(self.not_yours());
        }
        if had_work {
            self.queue().stop_work();
        }
        let halt = Event::HaltedQuietly(Halt::Requested);
        let had_goal = self.may_change_goal() && !self.goals().apply_here(halt).await?.is_empty();
        let had_pause = Pauses::of(self.exchange).withdraw(|pause| pauses.contains(&pause.id)).await?;
        Ok(match (had_goal, had_work || had_pause) {
            (true, _) => self.exchange.say(self.exchange.advise("stopped-goal", &[])),
            (false, true) => self.exchange.say(t!(lang, "stopped")),
            (false, false) => self.exchange.whisper(t!(lang, "stop-nothing")),
        })
    }

    pub(super) async fn new_thread(&mut self) -> Result<Then> {
        let left = self.project_name().map(|name| t!(self.lang(), "project-left", name = name));
        let greeting = [t!(self.lang(), "new-thread")].into_iter().chain(left).collect::<Vec<_>>().join("\n");
        self.leave_thread(None, greeting, i64::MAX).await
    }

    /// Stops the run, pauses the goal, and reports the work from before `position` that had not started.
    pub(super) async fn leave_thread(
        &mut self,
        next: Option<&ThreadId>,
        greeting: String,
        position: i64,
    ) -> Result<Then> {
        let lang = self.lang();
        if position == i64::MAX {
            self.exchange.step.take_up_messages(false).await?;
        }
        if !self.may_interrupt() || !self.may_change_goal() {
            return Ok(self.not_yours());
        }
        let mut lines = vec![greeting];
        let running = self.conversation().running();
        let mut unstarted: Vec<_> = running.into_iter().flat_map(unstarted_labels).collect();
        // A goal that is being written is left to finish, so that the user learns where it was saved.
        if running.is_some_and(|turn| matches!(turn.job, Job::Run(_) | Job::Judge { .. } | Job::Compact)) {
            self.queue().stop_work();
            lines.push(t!(lang, "new-stopped-run"));
        }
        unstarted.extend(self.queue().discard(position, |_| true).await?);
        if !unstarted.is_empty() {
            lines.push(t!(lang, "new-unstarted", count = unstarted.len()));
            lines.extend(unstarted.iter().take(LISTED_UNSTARTED).map(|text| format!("• {text}")));
        }
        Pauses::of(self.exchange).withdraw(|_| true).await?;
        self.goals().apply_here(Event::HaltedQuietly(Halt::Requested)).await?;
        let step = &mut self.exchange.step;
        step.conversation.draft = None;
        if !step.conversation.is_listening {
            step.clear_overheard().await?;
        }
        step.rebind(next).await?;
        let epoch = step.conversation.epoch;
        step.conversation.turns.iter_mut().filter(|turn| !turn.has_started).for_each(|turn| turn.epoch = epoch);
        Ok(self.exchange.say(lines.join("\n")))
    }

    pub(super) async fn threads(&mut self, argument: &str) -> Result<Then> {
        if !argument.is_empty() {
            let number = fold(argument).parse().ok();
            return self.switch_thread(|index, _| Some(index + 1) == number).await;
        }
        let (lang, threads) = (self.lang(), self.exchange.step.earlier_threads(LISTED_THREADS).await?);
        if threads.is_empty() {
            return Ok(self.exchange.whisper(t!(lang, "threads-none")));
        }
        let mut lines = vec![t!(lang, "threads")];
        let mut buttons = Vec::new();
        for (number, thread) in (1..).zip(&threads) {
            lines.push(format!("{number}. {} · {}", thread.title, self.exchange.zone().date(thread.created_at)));
            buttons
                .push(button(format!("{number}. {}", clip(&thread.title, 24)), Action::Thread(thread.id.to_string())));
        }
        Ok(self.exchange.offer(lines.join("\n"), buttons))
    }

    pub(super) async fn switch_thread(&mut self, is_wanted: impl Fn(usize, &Thread) -> bool) -> Result<Then> {
        let threads = self.exchange.step.earlier_threads(LISTED_THREADS).await?;
        let Some((_, thread)) = threads.into_iter().enumerate().find(|(index, thread)| is_wanted(*index, thread))
        else {
            return Ok(self.exchange.refuse(t!(self.lang(), "thread-unknown")));
        };
        self.enter_thread(thread).await
    }

    pub(super) async fn enter_thread(&mut self, thread: Thread) -> Result<Then> {
        let (former, greeting) =
            (self.conversation().gateway(), t!(self.lang(), "thread-switched", title = &*thread.title));
        let then = self.leave_thread(Some(&thread.id), greeting, i64::MAX).await?;
        if then == DONE {
            self.move_preferences(&former, thread.on_gateway.gateway);
        }
        Ok(then)
    }
}
