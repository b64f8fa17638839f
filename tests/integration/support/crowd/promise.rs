//! The promise, for one chat: one run per message, each final reply at least once, and both in order.

use std::{fmt, sync::LazyLock};

use super::{THE_END, messages_in};
use crate::support::{Matcher, says};

pub static REPEAT_MARK: LazyLock<Matcher> = LazyLock::new(|| says("delivery-possible-repeat"));
static FAILED: LazyLock<Matcher> = LazyLock::new(|| {
    let failed = says("failure-run-failed").or(says("failure-llm-error"));
    failed.or(says("failure-llm-timeout")).or(says("failure-llm-unreachable"))
});
static NOT_STARTED: LazyLock<Matcher> = LazyLock::new(|| says("failure-gateway-unreachable"));
static NOTICE: LazyLock<Matcher> = LazyLock::new(|| says("run-unknown").or(says("notice-answered-with-error")));

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub person: usize,
    /// Messages that waited together share a run.
    pub messages: Vec<usize>,
    /// A fault struck it, so a failure reply may take its answer's place.
    pub may_have_failed: bool,
    /// The backend says so. That may have been after its last word, and then both the answer and the failure are true.
    pub has_failed: bool,
}

#[derive(Debug, Default)]
pub struct Tally {
    pub messages: usize,
    pub runs: usize,
    pub answered: usize,
    /// Messages whose run failed, and whose sender was told so.
    pub failed: usize,
    /// Messages that the backend turned away, and whose sender was told so.
    pub refused: usize,
    /// Further copies of answers.
    pub repeats: usize,
    /// Left behind by a kill or a lost call, and marked as unfinished.
    pub previews: usize,
}

#[derive(Debug, PartialEq)]
enum Final {
    Answer(Vec<usize>),
    Failed,
    NotStarted,
}

pub fn check_chat(sent: usize, runs: &[&Run], replies: &[String], tally: &mut Tally) -> Result<(), String> {
    let run_order: Vec<_> = runs.iter().flat_map(|run| &run.messages).collect();
    if !run_order.is_sorted_by(|earlier, later| earlier < later) {
        return Err("a message ran twice, or out of order".to_owned());
    }
    let finals = read(replies, tally)?;
    let mut expected = Vec::new();
    let (mut next, mut refused, mut failed_runs, mut late_failures) = (0, 0, 0, 0);
    for run in runs.iter().map(Some).chain([None]) {
        let skipped = run.map_or(sent, |run| run.messages[0]) - next;
        refused += skipped;
        expected.extend((skipped > 0).then_some(Final::NotStarted));
        let Some(run) = run else { break };
        next += skipped + run.messages.len();
        let answer = Final::Answer(run.messages.clone());
        if run.may_have_failed && !finals.iter().any(|(found, _)| *found == answer) {
            expected.push(Final::Failed);
            (failed_runs, tally.failed) = (failed_runs + 1, tally.failed + run.messages.len());
        } else {
            expected.push(answer);
            tally.answered += run.messages.len();
            late_failures += usize::from(run.has_failed);
        }
    }
    if run_order.len() + refused != sent {
        return Err("a message is missing from the middle of a run".to_owned());
    }

    let mut rest = finals.iter();
    if let Some(missing) = expected.iter().find(|wanted| !rest.any(|(found, _)| found == *wanted)) {
        return Err(format!("{missing:?} is missing or out of order, among {expected:?}"));
    }
    let unmarked = |wanted: &Final| finals.iter().filter(|(found, is_marked)| found == wanted && !is_marked).count();
    let is_unfounded = |found: &Final| !(expected.contains(found) || *found == Final::Failed && late_failures > 0);
    if unmarked(&Final::Failed) > failed_runs + late_failures
        || unmarked(&Final::NotStarted) > refused
        || finals.iter().any(|(found, _)| is_unfounded(found))
    {
        return Err(format!("a reply tells of something that did not happen, beyond {expected:?}"));
    }
    (tally.messages, tally.runs, tally.refused) =
        (tally.messages + sent, tally.runs + runs.len(), tally.refused + refused);
    Ok(())
}

/// The finals, each with whether it is marked as a possible repeat. Of an answer, only the first copy is kept.
fn read(replies: &[String], tally: &mut Tally) -> Result<Vec<(Final, bool)>, String> {
    let mut finals = Vec::new();
    for reply in replies.iter().filter(|reply| !NOTICE.matches(reply)) {
        if reply.ends_with('…') {
            tally.previews += 1;
            continue;
        }
        let is_marked = REPEAT_MARK.matches(reply);
        let found = match messages_in(reply) {
            Some((_, messages)) if reply.ends_with(THE_END) => Final::Answer(messages),
            _ if FAILED.matches(reply) => Final::Failed,
            _ if NOT_STARTED.matches(reply) => Final::NotStarted,
            _ => return Err(format!("{reply:?} was not expected")),
        };
        match finals.iter_mut().find(|(earlier, _)| matches!(found, Final::Answer(_)) && *earlier == found) {
            Some((_, false)) if !is_marked => return Err(format!("{reply:?} came twice, with no mark on either")),
            Some((_, are_all_marked)) => {
                *are_all_marked &= is_marked;
                tally.repeats += 1;
            }
            None => finals.push((found, is_marked)),
        }
    }
    Ok(finals)
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { messages, runs, answered, failed, refused, repeats, previews } = self;
        write!(f, "{messages} messages in {runs} runs: {answered} answered, {failed} told that their run failed, ")?;
        write!(
            f,
            "{refused} told that nothing was started; {repeats} marked repeats of answers; {previews} previews left behind"
        )
    }
}
