//! The step that ends a run: its answer, its checkpoint, and what it means for the goal.

use super::{Runs, keeps_quiet};
use crate::{
    audit::Record,
    chat::*,
    gateway::*,
    goal::{Effect, Event, RunOutcome},
    i18n::t,
    manager::{
        commands::describe_memory_changes,
        exchange::{Exchange, paragraphs},
        goals::Goals,
        pauses::Pauses,
        queue::label,
        schedules::Schedules,
    },
    store::*,
};

/// How far before a run the call may lie that waited for an approval.
const EARLIER_CALLS: i64 = 8;

impl Runs<'_> {
    pub(super) async fn finish(
        self,
        gateway: &NamedGateway,
        request: &RunRequest,
        end: RunEnd,
        preview: Option<MessageId>,
    ) -> Result<()> {
        let RunRequest { journal, run, .. } = request;
        let mut exchange = self.worker.exchange().await?;
        if !matches!(journal.turn(&mut exchange.step)?.job, Job::Run(_)) {
            // An attempt that seemed to fail was stored. The sweep finds the turn's next job.
            return Ok(());
        }
        let lang = exchange.lang();
        exchange.take_over_preview(journal, preview)?;
        let is_stopped = journal.turn(&mut exchange.step)?.is_stopped;
        exchange.step.thread(&run.thread).await?.on_gateway.update(&request.thread.on_gateway);
        if !gateway.is_local() && exchange.services().audit.is_enabled() {
            audit_tools(&mut exchange, journal, run).await?;
        }

        let RunEnd { ending, earlier, files, notices, unmetered } = end;
        journal.book(&mut exchange.step, unmetered).await?;
        let thread = exchange.step.thread(&run.thread).await?;
        let is_served = run.authority.serves_goal && thread.pursued_goal().is_some();
        exchange.is_quiet = !is_stopped && keeps_quiet(run, thread, &journal.origin.address);
        let last = if let Ending::Answered(last) = &ending { &*last.text } else { "" };
        // One message, so that a run rings a phone once.
        let text = paragraphs(earlier.iter().map(String::as_str).chain([last]));
        if let Ending::Answered(last) = &ending {
            exchange.step.append(&run.thread, &Entry::Assistant(last.clone())).await?;
        }
        let is_answered = matches!(ending, Ending::Answered(_));
        if !is_answered || !Schedules::of(&mut exchange).takes_in_silence(last, !files.is_empty()) {
            pass_on(&mut exchange, run, &ending, text, files).await?;
        }
        let changes = std::mem::take(&mut journal.run(&mut exchange.step)?.memory_changes);
        if !changes.is_empty() {
            exchange.send(Outbound { is_silent: true, ..exchange.compose(describe_memory_changes(&changes, lang)) });
        }
        let outage = if let Ending::Outage { failure, .. } = ending { Some(failure) } else { None };
        match ending {
            Ending::Outage { .. } => gateway.note_run(false),
            Ending::Failed(_) | Ending::Cancelled => {}
            _ => gateway.note_run(true),
        }
        let (mut finish, outcome) = match ending {
            // On a gateway with its own loop, a goal that has vanished is met only if the run succeeded.
            Ending::Answered(_) if gateway.goals().is_some() && notices.contains(&Notice::AnsweredWithError) => {
                (Finish::Stop, RunOutcome::Failed)
            }
            Ending::Answered(_) => (Finish::Stop, RunOutcome::Answered),
            Ending::Paused(interrupt) if !is_stopped => {
                let outcome = match interrupt.ask {
                    Ask::Question { .. } => RunOutcome::Question,
                    Ask::Approval { .. } => RunOutcome::Approval { serves_goal: run.authority.serves_goal },
                };
                (Pauses::of(&mut exchange).open(run, interrupt).await?, outcome)
            }
            Ending::Yielded => (Finish::Stop, RunOutcome::Yielded),
            Ending::Waiting { until, reason } => {
                note_wait(&mut exchange, run, until, reason).await?;
                (Finish::Stop, RunOutcome::Waits(until))
            }
            Ending::Outage { failure, retry_after, made_steps } => {
                let finish = if run.authority.owes_answer { exchange.fail(failure) } else { Finish::Stop };
                (finish, RunOutcome::Outage { retry_after, made_steps })
            }
            // The step limit ends a turn, not the goal.
            Ending::Failed(failure @ Failure::MaxIterationsExceeded) if is_served && gateway.goals().is_none() => {
                (if run.authority.owes_answer { exchange.fail(failure) } else { Finish::Stop }, RunOutcome::Answered)
            }
            // The next turn is told what happened.
            Ending::Failed(failure @ Failure::AgentCutOff) if is_served => {
                (exchange.fail(failure), RunOutcome::Answered)
            }
            // Another person's failure is not the goal's.
            Ending::Failed(failure) if !run.authority.serves_goal && gateway.goals().is_none() => {
                (exchange.fail(failure), RunOutcome::Yielded)
            }
            Ending::Failed(failure) => (exchange.fail(failure), RunOutcome::Failed),
            Ending::Cancelled | Ending::Paused(_) => (Finish::Cancelled, RunOutcome::Cancelled),
        };
        for notice in notices {
            exchange.say(describe(notice, &exchange));
        }
        let event =
            Event::RunEnded { outcome: if is_stopped { RunOutcome::Stopped } else { outcome }, took: run.took() };
        let effects = Goals::of(&mut exchange).apply(&run.thread, event).await?;
        if let Some(failure) = outage.filter(|_| effects.contains(&Effect::Announce) && !run.authority.owes_answer) {
            finish = exchange.fail(failure);
        }
        let is_unexplained = !is_stopped && !effects.contains(&Effect::Announce);
        if finish == Finish::Cancelled && (exchange.preview.is_some() || is_unexplained) {
            // Otherwise another message has rung, and this one only takes the preview's place.
            exchange.send(Outbound { is_silent: !is_unexplained, ..exchange.compose(t!(lang, "run-cancelled")) });
        }
        if gateway.is_local() {
            let cause = match &run.input {
                Input::Prompt(prompt) if !prompt.hidden => label(&prompt.text),
                Input::Prompt(_) => t!(lang, "checkpoint-continuation"),
                Input::Resume { .. } => t!(lang, "checkpoint-resumed"),
            };
            exchange.step.save_checkpoint(&run.thread, cause).await?;
        }
        metrics::histogram!("goalpost_response_seconds").record(run.took());

        if effects.contains(&Effect::Check) {
            let goal_revision = exchange.step.thread(&run.thread).await?.goal_revision;
            return exchange.go_on(journal, Job::Judge { goal_revision }).await;
        }
        exchange.end(journal, finish).await
    }
}

fn describe(notice: Notice, exchange: &Exchange) -> String {
    let lang = exchange.lang();
    match notice {
        Notice::CannotSeeImages => t!(lang, "notice-no-images"),
        Notice::HistoryDropped => t!(lang, "notice-history-dropped"),
        Notice::UsedFallback => t!(lang, "notice-fallback"),
        Notice::Truncated => exchange.advise("notice-truncated", &[]),
        Notice::SessionReplaced => t!(lang, "notice-session-replaced"),
        Notice::FileLost => t!(lang, "notice-file-lost"),
        Notice::FilesLeftOut(count) => t!(lang, "notice-files-left-out", count = count),
        Notice::AnsweredWithError => t!(lang, "notice-answered-with-error"),
    }
}

/// Sends what the run has said and made, or leaves it with its goal until work on that stops.
async fn pass_on(
    exchange: &mut Exchange,
    run: &Run,
    ending: &Ending,
    mut text: String,
    mut files: Vec<File>,
) -> Result<()> {
    let (is_quiet, thread) = (exchange.is_quiet, exchange.step.thread(&run.thread).await?);
    let head = thread.view.head;
    if let Some(Goal { work, .. }) = thread.goal.as_mut().filter(|goal| goal.state.is_pursued()) {
        // A person who is asked something must see what led up to it, and a question may be about a file.
        let holds_text = is_quiet && !matches!(ending, Ending::Paused(_));
        let holds_files = is_quiet && !matches!(ending, Ending::Paused(Interrupt { ask: Ask::Question { .. }, .. }));
        work.add_files(&files, !holds_files);
        files.retain(|_| !holds_files);
        if holds_text && !text.is_empty() {
            work.hold(
                EntrySpan { after: run.after, head },
                &std::mem::take(&mut text),
                matches!(ending, Ending::Answered(_)),
            );
        } else if !text.is_empty() && run.authority.serves_goal {
            work.note_answer_sent();
        }
    }
    if !text.is_empty() || !files.is_empty() {
        let reply_to = exchange.origin.reply_to();
        exchange.send(Outbound { is_markdown: true, files, reply_to, ..exchange.compose(text) });
    } else if matches!(ending, Ending::Answered(_)) && !is_quiet {
        exchange.say(t!(exchange.lang(), "answer-empty"));
    }
    Ok(())
}

/// The card shows a wait. Whoever has no card, or is owed an answer, is told.
async fn note_wait(exchange: &mut Exchange, run: &Run, until: Time, reason: Option<String>) -> Result<()> {
    let Some(goal) = exchange.step.thread(&run.thread).await?.goal.as_mut().filter(|goal| goal.state.is_pursued())
    else {
        return Ok(());
    };
    goal.note = reason;
    let goal = goal.clone();
    if !exchange.is_quiet {
        let text = Goals::of(exchange).describe_wait(&goal, until);
        exchange.say(text);
    }
    Ok(())
}

/// Our own agent records its calls as it makes them. A remote gateway's are known only from what it reported.
async fn audit_tools(exchange: &mut Exchange, journal: &Journal, run: &Run) -> Result<()> {
    let head = exchange.step.thread(&run.thread).await?.view.head;
    let mut calls = Vec::new();
    for Recorded { seq, entry, .. } in exchange.step.history(&run.thread, head, run.after - EARLIER_CALLS).await? {
        match entry {
            Entry::Assistant(answer) => calls.extend(answer.calls),
            Entry::Tool(result) if seq > run.after => {
                let call = calls.iter().rfind(|call| call.id == result.call_id).cloned();
                let call = call.unwrap_or_else(|| ToolCall {
                    id: result.call_id.clone(),
                    name: result.name.clone(),
                    ..ToolCall::default()
                });
                exchange.audit(Some(&run.thread), Some(&journal.key), Record::ToolCall { call, result }).await?;
            }
            _ => {}
        }
    }
    Ok(())
}
