//! `/new`, `/stop` and `/threads`.

use crate::{
    chat::*,
    i18n::t,
    manager::{
        begin::label,
        desk::{Desk, Then, button},
    },
    store::{Job, Result, Thread, Turn},
};

const LISTED_THREADS: i64 = 10;

impl Desk<'_> {
    pub async fn stop(&mut self) -> Result<Then> {
        let lang = self.lang();
        if !self.may_interrupt() {
            return Ok(self.refuse(t!(lang, "not-yours")));
        }
        let had_work = self.step.conversation.work.turns.first().is_some_and(|turn| !turn.job.is_chore());
        // Messages that are held behind an approval have not begun, and are kept.
        if had_work && !self.step.conversation.pause().is_some_and(Pause::is_approval) {
            self.stop_work();
        }
        let had_goal = match self.thread_id().filter(|_| self.may_change_goal()) {
            Some(thread) => self.halt_goal(&thread, Halt::Paused, None).await?,
            None => false,
        };
        let had_pause = self.drop_pause(ApprovalStatus::Rejected).await?;
        Ok(match (had_goal, had_work || had_pause) {
            (true, _) => self.say(t!(lang, "stopped-goal")),
            (false, true) => self.say(t!(lang, "stopped")),
            (false, false) => self.whisper(t!(lang, "stop-nothing")),
        })
    }

    pub(super) async fn new_thread(&mut self) -> Result<Then> {
        self.leave_thread(None, t!(self.lang(), "new-thread")).await
    }

    /// Stops the run, pauses the goal and reports the work that had not started.
    async fn leave_thread(&mut self, next: Option<Thread>, greeting: String) -> Result<Then> {
        let lang = self.lang();
        if !self.may_interrupt() || !self.may_change_goal() {
            return Ok(self.refuse(t!(lang, "not-yours")));
        }
        let mut lines = vec![greeting];
        let mut unstarted: Vec<_> = self.running().into_iter().flat_map(unstarted_texts).collect();
        // A goal that is being written is left to finish, so that the user learns where it was saved.
        if self.running().is_some_and(|turn| matches!(turn.job, Job::Run(_) | Job::Judge { .. } | Job::Compact)) {
            self.stop_work();
            lines.push(t!(lang, "new-stopped-run"));
        }
        unstarted.extend(self.discard(|turn| !turn.job.is_chore()).iter().flat_map(unstarted_texts));
        if !unstarted.is_empty() {
            lines.push(t!(lang, "new-unstarted", count = unstarted.len()));
            lines.extend(unstarted.iter().map(|text| format!("• {text}")));
        }
        if let Some(thread) = self.thread_id() {
            self.drop_pause(ApprovalStatus::Rejected).await?;
            self.halt_goal(&thread, Halt::Paused, None).await?;
        }
        self.step.conversation.draft = None;
        if !self.step.conversation.is_listening {
            self.step.clear_overheard().await?;
        }
        self.step.rebind(next).await?;
        Ok(self.say(lines.join("\n")))
    }

    pub(super) async fn threads(&mut self, argument: &str) -> Result<Then> {
        if !argument.is_empty() {
            let number = fold(argument).parse().ok();
            return self.switch_thread(|index, _| Some(index + 1) == number).await;
        }
        let (lang, threads) = (self.lang(), self.step.earlier_threads(LISTED_THREADS).await?);
        if threads.is_empty() {
            return Ok(self.whisper(t!(lang, "threads-none")));
        }
        let mut lines = vec![t!(lang, "threads")];
        let mut buttons = Vec::new();
        for (number, thread) in (1..).zip(&threads) {
            lines.push(format!("{number}. {} · {}", thread.title, &thread.created_at.rfc3339()[..10]));
            buttons
                .push(button(format!("{number}. {}", clip(&thread.title, 24)), Action::Thread(thread.id.to_string())));
        }
        Ok(self.offer(lines.join("\n"), buttons))
    }

    pub(super) async fn switch_thread(&mut self, is_wanted: impl Fn(usize, &Thread) -> bool) -> Result<Then> {
        let threads = self.step.earlier_threads(LISTED_THREADS).await?;
        let Some((_, thread)) = threads.into_iter().enumerate().find(|(index, thread)| is_wanted(*index, thread))
        else {
            return Ok(self.refuse(t!(self.lang(), "thread-unknown")));
        };
        let greeting = t!(self.lang(), "thread-switched", title = &*thread.title);
        self.leave_thread(Some(thread), greeting).await
    }
}

/// What someone asked for in a turn whose run has not started.
fn unstarted_texts(turn: &Turn) -> Vec<String> {
    match &turn.job {
        Job::Chat { messages, .. } => messages.iter().map(|message| label(&message.text)).collect(),
        Job::Ask { input: crate::store::Input::Prompt(prompt), .. } if !prompt.hidden => vec![label(&prompt.text)],
        Job::SaveGoal(order) => vec![label(&order.plan.objective)],
        Job::Synthesize { .. } => vec!["/goal from-chat".to_owned()],
        _ => Vec::new(),
    }
}
