//! The step after each run of a goal: a verdict, then an ending or a continuation.

use crate::{
    chat::*,
    goal::{self, Verdict},
    i18n::t,
    manager::{Manager, desk::Desk, live::report_goal},
    store::*,
};
use std::time::Duration;
use tokio_util::sync::CancellationToken;

/// The most entries that are searched for evidence.
const EVIDENCE_ENTRIES: i64 = 400;
/// How long a backend that is away is asked how its goal ended.
const ASK_BACKEND_FOR: u32 = 5;

enum Finding {
    Verdict {
        verdict: Option<Verdict>,
        was_continuation: bool,
    },
    /// What the backend's own loop came to, and after how many continuations, if it says.
    Settled(GoalState, Option<u32>),
}

impl Manager {
    pub(in crate::manager) async fn judge(
        &self,
        desk: Desk<'_>,
        journal: &Journal,
        revision: u64,
        stop: &CancellationToken,
    ) -> Result<()> {
        let thread = desk.step.conversation.thread.clone().filter(|thread| thread.goal_revision == revision);
        let Some((thread, goal)) = thread.as_ref().and_then(|thread| Some((thread, thread.goal.as_ref()?))) else {
            return desk.end(journal, Finish::Stop).await;
        };
        let model = desk.model();
        desk.step.commit().await?;
        let finding = async {
            if self.gateway.goals().is_some() {
                return Ok(self.ask_backend(thread).await);
            }
            if self.is_over_budget(&journal.origin, &journal.conversation).await? {
                return Ok(Finding::Settled(GoalState::Halted(Halt::OutOfBudget), None));
            }
            report_goal(journal, &t!(journal.origin.lang, "goal-progress-checking"));
            let head = thread.view.head;
            let history = self.store.history(&thread.id, head, goal.after.max(head - EVIDENCE_ENTRIES)).await?;
            let mut entries: Vec<_> = history.into_iter().map(|recorded| recorded.entry).collect();
            entries.extend(goal::exhibits(&self.store, &journal.conversation, thread, &goal.plan).await?);
            let was_continuation = entries
                .iter()
                .rev()
                .find_map(|entry| if let Entry::User(prompt) = entry { Some(prompt.hidden) } else { None });
            let verdict = match model {
                Some(model) => goal::judge(model, &journal.meter, &goal.plan, &entries).await,
                None => None,
            };
            Ok::<_, StoreError>(Finding::Verdict { verdict, was_continuation: was_continuation == Some(true) })
        };
        let finding = stop.run_until_cancelled(finding).await.transpose()?;

        let mut desk = self.desk_for(journal).await?;
        let current = desk.step.thread(&thread.id).await?;
        let is_current = current.goal_revision == revision;
        let (Some(finding), Some(goal), true) = (finding, current.goal.as_mut(), is_current) else {
            return desk.end(journal, Finish::Cancelled).await;
        };
        let state = match finding {
            Finding::Verdict { verdict, was_continuation } => {
                goal::next_state(goal, verdict, was_continuation, self.settings.goals.stalls)
            }
            Finding::Settled(state, continuations) => {
                goal.spent.continuations = continuations.unwrap_or(goal.spent.continuations);
                state
            }
        };
        let goal = goal.clone();
        if state == GoalState::Running {
            desk.refresh_card(&goal);

            let usage = journal.turn(&mut desk.step)?.usage;
            let job =
                Job::Ask { input: Input::Prompt(goal::continuation(&goal)), mode: RunMode::Continuation { revision } };
            // If someone's message went before a continuation, that one is still waiting, and is brought up to date.
            match desk.step.conversation.work.turns.iter_mut().find(|turn| turn.job.is_continuation()) {
                Some(waiting) => waiting.job = job,
                None => {
                    let origin = Origin { sender: goal.owner, is_admin: goal.owner_is_admin, ..desk.origin.clone() };
                    desk.step.enqueue(Lane::Work, &origin, job).usage = usage;
                }
            }
        } else {
            desk.end_goal(&thread.id, state).await?;
        }
        desk.end(journal, Finish::Stop).await
    }

    /// Only asked after a run that began with the goal and succeeded, so a goal that has vanished was met.
    async fn ask_backend(&self, thread: &Thread) -> Finding {
        for failures in 1..=ASK_BACKEND_FOR {
            let Some(goals) = self.gateway.goals() else { break };
            match goals.get(&thread.backend).await {
                Ok(None) => return Finding::Settled(GoalState::Met, None),
                Ok(Some(goal)) => {
                    return Finding::Settled(
                        GoalState::Halted(goal.halt.unwrap_or(Halt::Unjudged)),
                        Some(goal.continuations),
                    );
                }
                Err(_) => {
                    tokio::time::sleep(backoff(Duration::from_millis(250), failures, Duration::from_secs(4))).await
                }
            }
        }
        Finding::Settled(GoalState::Halted(Halt::Unjudged), None)
    }
}
