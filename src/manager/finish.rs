//! The step that ends a run: its answer, its checkpoint, and what it means for the goal.

use super::{Manager, begin::label, desk::Desk};
use crate::{audit::Record, chat::*, gateway::*, i18n::t, store::*};

impl Manager {
    pub(super) async fn finish(&self, request: &RunRequest, end: RunEnd, preview: Option<MessageId>) -> Result<()> {
        let RunRequest { journal, run, .. } = request;
        let mut desk = self.desk_for(journal).await?;
        let lang = desk.lang();
        desk.preview = preview;
        let is_stopped = journal.turn(&mut desk.step)?.is_stopped;
        let thread = desk.step.thread(&run.thread).await?;
        thread.backend = request.thread.backend.clone();
        if let Some(goal) = thread.goal.as_mut().filter(|goal| goal.state == GoalState::Running) {
            goal.spent.time += run.took();
        }
        if !self.is_local() && self.audit.is_enabled() {
            desk.audit_tools(journal, run).await?;
        }

        let (mut files, is_answered) = (end.files, matches!(end.ending, Ending::Answered(_)));
        // One message, so that a run rings a phone once.
        let said = |last: &str| paragraphs(end.earlier.iter().map(String::as_str).chain([last]));
        let has_own_text = is_answered || matches!(end.ending, Ending::Paused { .. }) && !is_stopped;
        if !has_own_text && !said("").is_empty() {
            desk.answer(&said(""), Vec::new());
        }
        let finish = match end.ending {
            Ending::Answered(answer) => {
                desk.answer(&said(&answer.text), std::mem::take(&mut files));
                desk.step.append(&run.thread, &Entry::Assistant(answer)).await?;
                Finish::Stop
            }
            Ending::Paused { said: last, interrupt } if !is_stopped => {
                let said = said(&last);
                if !said.is_empty() || !files.is_empty() {
                    desk.answer(&said, std::mem::take(&mut files));
                }
                desk.pause(&run.thread, interrupt).await?
            }
            Ending::Failed(failure) => {
                let finish = desk.fail(failure);
                desk.halt_goal(&run.thread, Halt::RunFailed, Some(t!(lang, "goal-ended-run-failed"))).await?;
                finish
            }
            Ending::Cancelled | Ending::Paused { .. } => {
                let goal = desk.step.thread(&run.thread).await?.goal.as_ref();
                let was_out_of_time =
                    goal.is_some_and(|goal| goal.budget.time.is_some_and(|time| goal.spent.time >= time));
                let halt = if was_out_of_time { Halt::OutOfBudget } else { Halt::Paused };
                let told = !is_stopped && desk.end_goal(&run.thread, GoalState::Halted(halt)).await?;
                if desk.preview.is_some() || !is_stopped && !told {
                    desk.say(t!(lang, "run-cancelled"));
                }
                Finish::Cancelled
            }
        };
        if !files.is_empty() {
            desk.answer("", files);
        }
        for notice in &end.notices {
            desk.say(match notice {
                Notice::CannotSeeImages => t!(lang, "notice-no-images"),
                Notice::HistoryDropped => t!(lang, "notice-history-dropped"),
                Notice::UsedFallback => t!(lang, "notice-fallback"),
                Notice::Truncated => t!(lang, "notice-truncated"),
                Notice::FileLost => t!(lang, "notice-file-lost"),
                Notice::AnsweredWithError => t!(lang, "notice-answered-with-error"),
            });
        }
        // On a backend with its own loop, a goal that has vanished is met only if the run succeeded.
        if self.gateway.goals().is_some() && end.notices.contains(&Notice::AnsweredWithError) {
            desk.halt_goal(&run.thread, Halt::RunFailed, Some(t!(lang, "goal-ended-run-failed"))).await?;
        }
        if self.is_local() {
            let cause = match &run.input {
                Input::Prompt(prompt) if !prompt.hidden => label(&prompt.text),
                Input::Prompt(_) => t!(lang, "checkpoint-continuation"),
                Input::Resume { .. } => t!(lang, "checkpoint-resumed"),
            };
            desk.step.save_checkpoint(&run.thread, cause).await?;
        }
        metrics::histogram!("goalpost_response_seconds").record(run.took());

        let thread = desk.step.thread(&run.thread).await?;
        let (goal_revision, is_pursued) =
            (thread.goal_revision, thread.goal.as_ref().is_some_and(|goal| goal.state == GoalState::Running));
        if is_answered && is_pursued && !is_stopped {
            return desk.go_on(journal, Job::Judge { goal_revision }).await;
        }
        desk.end(journal, finish).await
    }
}

/// The texts that hold anything, a blank line apart. A text that only repeats the one before it is left out.
fn paragraphs<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    let mut texts: Vec<_> = texts.filter(|text| !text.trim().is_empty()).collect();
    texts.dedup_by_key(|text| text.trim());
    texts.join("\n\n")
}

impl Desk<'_> {
    fn answer(&mut self, text: &str, files: Vec<File>) {
        if text.trim().is_empty() && files.is_empty() {
            self.say(t!(self.lang(), "answer-empty"));
            return;
        }
        let reply_to = self.origin.reply_to();
        self.send(Outbound { is_markdown: true, files, reply_to, ..self.compose(text.to_owned()) });
    }

    /// Our own agent records its calls as it makes them. A backend's are known only from what it reported.
    async fn audit_tools(&mut self, journal: &Journal, run: &Run) -> Result<()> {
        let head = self.step.thread(&run.thread).await?.view.head;
        let mut calls = Vec::new();
        // A call that waited for an approval was made before this run.
        for Recorded { seq, entry, .. } in self.step.history(&run.thread, head, run.after - 8).await? {
            match entry {
                Entry::Assistant(answer) => calls.extend(answer.calls),
                Entry::Tool(result) if seq > run.after => {
                    let call = calls.iter().rfind(|call| call.id == result.call_id).cloned();
                    let call = call.unwrap_or_else(|| ToolCall {
                        id: result.call_id.clone(),
                        name: result.name.clone(),
                        ..ToolCall::default()
                    });
                    self.audit(Some(&run.thread), Some(&journal.key), Record::ToolCall { call, result }).await?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}
