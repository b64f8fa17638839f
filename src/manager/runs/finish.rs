//! The step that ends a run: its answer, its checkpoint, and what it means for the goal.

use super::Runs;
use crate::{
    audit::Record,
    chat::*,
    gateway::*,
    goal::{Effect, Event, RunOutcome},
    i18n::{Lang, t},
    manager::{exchange::Exchange, goals::Goals, pauses::Pauses, queue::label},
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
        let lang = exchange.lang();
        exchange.preview = preview;
        let is_stopped = journal.turn(&mut exchange.step)?.is_stopped;
        exchange.step.thread(&run.thread).await?.on_gateway = request.thread.on_gateway.clone();
        if !gateway.is_local() && exchange.services().audit.is_enabled() {
            audit_tools(&mut exchange, journal, run).await?;
        }

        let RunEnd { ending, earlier, mut files, notices } = end;
        // One message, so that a run rings a phone once.
        let said = |last: &str| paragraphs(earlier.iter().map(String::as_str).chain([last]));
        let is_asking = matches!(ending, Ending::Paused(_)) && !is_stopped;
        if !matches!(ending, Ending::Answered(_)) && (!said("").is_empty() || is_asking && !files.is_empty()) {
            answer(&mut exchange, &said(""), if is_asking { std::mem::take(&mut files) } else { Vec::new() });
        }
        let (finish, outcome) = match ending {
            Ending::Answered(last) => {
                answer(&mut exchange, &said(&last.text), std::mem::take(&mut files));
                exchange.step.append(&run.thread, &Entry::Assistant(last)).await?;
                // On a gateway with its own loop, a goal that has vanished is met only if the run succeeded.
                let has_failed = gateway.goals().is_some() && notices.contains(&Notice::AnsweredWithError);
                (Finish::Stop, if has_failed { RunOutcome::Failed } else { RunOutcome::Answered })
            }
            Ending::Paused(interrupt) if is_asking => {
                let outcome = match interrupt.ask {
                    Ask::Question { .. } => RunOutcome::Question,
                    Ask::Approval { .. } => RunOutcome::Approval { serves_goal: run.authority.serves_goal },
                };
                (Pauses::of(&mut exchange).open(run, interrupt).await?, outcome)
            }
            Ending::Failed(failure) => (exchange.fail(failure), RunOutcome::Failed),
            Ending::Cancelled | Ending::Paused(_) => (Finish::Cancelled, RunOutcome::Cancelled),
        };
        if !files.is_empty() {
            answer(&mut exchange, "", files);
        }
        for notice in notices {
            exchange.say(describe(notice, lang));
        }
        let event =
            Event::RunEnded { outcome: if is_stopped { RunOutcome::Stopped } else { outcome }, took: run.took() };
        let effects = Goals::of(&mut exchange).apply(&run.thread, event).await?;
        let is_unexplained = !is_stopped && !effects.contains(&Effect::Announce);
        if finish == Finish::Cancelled && (exchange.preview.is_some() || is_unexplained) {
            exchange.say(t!(lang, "run-cancelled"));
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

fn describe(notice: Notice, lang: Lang) -> String {
    match notice {
        Notice::CannotSeeImages => t!(lang, "notice-no-images"),
        Notice::HistoryDropped => t!(lang, "notice-history-dropped"),
        Notice::UsedFallback => t!(lang, "notice-fallback"),
        Notice::Truncated => t!(lang, "notice-truncated"),
        Notice::FileLost => t!(lang, "notice-file-lost"),
        Notice::AnsweredWithError => t!(lang, "notice-answered-with-error"),
    }
}

/// The texts that hold anything, a blank line apart. A text that only repeats the one before it is left out.
fn paragraphs<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    let mut texts: Vec<_> = texts.filter(|text| !text.trim().is_empty()).collect();
    texts.dedup_by_key(|text| text.trim());
    texts.join("\n\n")
}

fn answer(exchange: &mut Exchange, text: &str, files: Vec<File>) {
    if text.trim().is_empty() && files.is_empty() {
        exchange.say(t!(exchange.lang(), "answer-empty"));
        return;
    }
    let reply_to = exchange.origin.reply_to();
    exchange.send(Outbound { is_markdown: true, files, reply_to, ..exchange.compose(text.to_owned()) });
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
