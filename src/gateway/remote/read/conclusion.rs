//! How a run ended. Neither its status nor the thread's last answer can be trusted alone.

use super::{Anchor, Message, Role, RunRecord, RunStatus, State, StreamReader, items};
use crate::{
    chat::{Answer, Entry, Failure, Prompt, Usage, clip},
    gateway::Ending,
};

#[derive(Debug)]
pub struct Conclusion {
    pub ending: Ending,
    /// What the agent said before the ending's own text, oldest first.
    pub earlier: Vec<String>,
    /// What came between the prompt and the answer.
    pub entries: Vec<Entry>,
    /// The ids of the calls that wait for approval.
    pub held_calls: Vec<String>,
    /// The paths of the files that the agent presented.
    pub artifacts: Vec<String>,
    pub answered_with_error: bool,
    pub usage: Usage,
}

/// A run that is still active counts as cancelled: it is concluded only after we have stopped it.
pub fn conclude(record: &RunRecord, state: &State, stream: StreamReader) -> Conclusion {
    let has_succeeded = record.status == RunStatus::Succeeded;
    // After a failure the state may end in the previous answer, so nothing in it counts without our own message.
    let newest = || state.newest_turn(&stream.anchor, &record.id.0).filter(|_| has_succeeded);
    let own = state.after(&stream.anchor).or_else(newest);
    let turn = own.unwrap_or_default();
    let said = turn.iter().rev().find_map(Message::said).unwrap_or_default();
    let last = turn.iter().rfind(|message| !matches!(message.role, Role::Other));
    let ends_in_answer = last.is_some_and(|last| last.calls.is_empty() && last.said().is_some());

    let (mut held_calls, mut remark, has_said) = (Vec::new(), None, !said.is_empty());
    let ending = match (record.status, last.map(|last| (&last.role, &last.text))) {
        (RunStatus::Active | RunStatus::Cancelled, _) => Ending::Cancelled,
        (_, Some((Role::Error(failure), words))) => {
            tracing::warn!(detail = clip(words, 500), "the gateway's model failed");
            Ending::Failed(*failure)
        }
        (RunStatus::Succeeded, _) => match state.pause() {
            Some(pause) => {
                (held_calls, remark) = (pause.held_calls, Some(pause.remark));
                Ending::Paused(pause.interrupt)
            }
            None if own.is_some() => Ending::Answered(Answer::text(said)),
            None => Ending::Failed(Failure::RunFailed),
        },
        // DeerFlow fails a run that answered well but did not present a file that it wrote.
        (RunStatus::Failed, _) if ends_in_answer && stream.failure.is_none() => Ending::Answered(Answer::text(said)),
        (RunStatus::TimedOut, _) => Ending::Failed(Failure::LlmTimeout),
        (RunStatus::Failed | RunStatus::Orphaned, _) => Ending::Failed(stream.failure.unwrap_or(Failure::RunFailed)),
    };

    // An answer that is gone although nothing was summarised has been taken back by the graph.
    let may_be_summarised = own.is_none() || state.summary.is_some();
    let gone = stream.kept.iter().filter(|kept| turn.iter().all(|message| message.id != kept.id));
    let summarised = gone.filter(|kept| may_be_summarised || !kept.calls.is_empty() || kept.said().is_none());
    let messages: Vec<_> = summarised.chain(turn).collect();
    let is_answered = matches!(ending, Ending::Answered(_));
    let mut earlier: Vec<_> = messages.iter().filter_map(|message| message.said()).collect();
    if has_said && is_answered {
        earlier.pop();
    }
    earlier.extend(remark);
    let mut entries: Vec<_> = messages.iter().filter_map(|message| message.entry()).collect();
    if is_answered && ends_in_answer {
        entries.pop();
    }
    if let Anchor::Sent { text, is_stored: false, .. } = stream.anchor {
        entries.insert(0, Entry::User(Prompt::text(text)));
    }
    let mut usage = record.usage;
    if usage.total() == 0 {
        messages.iter().for_each(|message| usage += message.usage);
    }
    let artifacts = if matches!(ending, Ending::Cancelled) { Vec::new() } else { presented(&messages) };
    let answered_with_error = is_answered && !has_succeeded;
    Conclusion { ending, earlier, entries, held_calls, artifacts, answered_with_error, usage }
}

/// The state's own list of artifacts is the whole thread's, so this turn's calls are read instead.
fn presented(messages: &[&Message]) -> Vec<String> {
    let has_run = |id: &String| {
        messages
            .iter()
            .any(|message| matches!(&message.role, Role::Tool { call_id, success: true, .. } if call_id == id))
    };
    let calls = messages
        .iter()
        .flat_map(|message| &message.calls)
        .filter(|call| call.name == "present_files" && has_run(&call.id));
    let mut paths = Vec::new();
    for path in calls.flat_map(|call| items(&call.arguments["filepaths"])).filter_map(|path| path.as_str()) {
        if paths.iter().all(|known| known != path) {
            paths.push(path.to_owned());
        }
    }
    paths
}
