//! Commands that need the network, or another conversation.

use super::{Manager, desk::Desk, pairing};
use crate::{chat::*, gateway::*, i18n::t, store::*};
use std::time::Duration;
use tokio_util::sync::CancellationToken;

/// How long a backend that is away is asked to do a chore.
const CHORE_LASTS: Duration = Duration::from_secs(86_400);

impl Manager {
    pub(super) async fn inquire(&self, desk: Desk<'_>, journal: &Journal, topic: Topic) -> Result<()> {
        let names = self.list(desk, topic).await?;
        let mut desk = self.desk_for(journal).await?;
        let Ok(names) = names else {
            desk.say(t!(desk.lang(), "backend-no-answer"));
            return desk.end(journal, Finish::Refused).await;
        };
        let (lang, list) = (desk.lang(), names.iter().map(|name| format!("• {name}")).collect::<Vec<_>>().join("\n"));
        desk.say(match topic {
            Topic::Memory => t!(lang, "backend-memory", count = names.len()),
            _ if names.is_empty() => t!(lang, "backend-list-empty"),
            Topic::Models => t!(lang, "backend-models", list = list),
            Topic::Agents | Topic::Skills => t!(lang, "backend-agents", list = list),
        });
        desk.end(journal, Finish::Stop).await
    }

    async fn list(&self, desk: Desk<'_>, topic: Topic) -> Result<Result<Vec<String>, Refusal>> {
        let owner = desk.step.conversation.owner();
        desk.step.commit().await?;
        Ok(self.gateway.list(topic, Some(owner.as_str())).await)
    }

    pub(super) async fn skill(
        &self,
        desk: Desk<'_>,
        journal: &Journal,
        name: String,
        text: String,
        suggestion: Option<String>,
    ) -> Result<()> {
        let skills = self.list(desk, Topic::Skills).await?;
        let mut desk = self.desk_for(journal).await?;
        if skills.is_ok_and(|skills| skills.contains(&name)) {
            // The backend knows a skill only by a slash at the very start, so no speaker's name goes before it.
            desk.enqueue_work(Job::Ask { input: Input::Prompt(Prompt::text(text.trim())), mode: RunMode::Chat });
        } else {
            desk.suggest(&name, suggestion);
        }
        desk.end(journal, Finish::Refused).await
    }

    pub(super) async fn pair(&self, desk: Desk<'_>, journal: &Journal, code: String, approve: bool) -> Result<()> {
        desk.step.commit().await?;
        let applicant = pairing::decide(&self.store, &self.audit, &code, approve, Some(&journal.origin)).await?;
        let mut desk = self.desk_for(journal).await?;
        desk.say(match applicant {
            Some(applicant) if approve => t!(desk.lang(), "pair-approved", name = applicant.sender.name),
            Some(applicant) => t!(desk.lang(), "pair-denied", name = applicant.sender.name),
            None => t!(desk.lang(), "pair-unknown"),
        });
        desk.end(journal, Finish::Stop).await
    }

    pub(super) async fn compact(&self, mut desk: Desk<'_>, journal: &Journal, stop: &CancellationToken) -> Result<()> {
        if self.is_over_budget(&journal.origin, &journal.conversation).await? {
            let finish = desk.fail(Failure::BudgetExceeded);
            return desk.end(journal, finish).await;
        }
        let (thread, model) = (desk.step.conversation.bind().clone(), desk.step.conversation.preferences.model.clone());
        desk.step.commit().await?;
        let compacted = match stop.run_until_cancelled(self.gateway.compact(journal, &thread, model.as_deref())).await {
            Some(Err(FollowError::Store(error))) => return Err(error),
            compacted => compacted,
        };
        let mut desk = self.desk_for(journal).await?;
        let finish = match compacted {
            None => Finish::Cancelled,
            Some(Ok(was_compacted)) => {
                desk.say(if was_compacted { t!(desk.lang(), "compacted") } else { t!(desk.lang(), "compact-nothing") });
                Finish::Stop
            }
            Some(Err(FollowError::Model(failure))) => desk.fail(failure),
            Some(Err(_)) => desk.fail(Failure::Internal),
        };
        desk.end(journal, finish).await
    }
}

/// Whether asking again could change nothing.
pub(super) fn is_settled(outcome: &Outcome<()>) -> bool {
    !matches!(outcome, Outcome::Unknown | Outcome::Refused(Refusal::Unreachable | Refusal::Busy))
}

impl Desk<'_> {
    /// A chore in the work lane holds up people's messages, so it gets half a minute only.
    pub async fn end_chore(mut self, journal: &Journal, is_done: bool) -> Result<()> {
        let Turn { due, origin, .. } = journal.turn(&mut self.step)?;
        let (tried_for, waited) = (Time::now().since(origin.admitted_at), Time::now().since(*due));
        let lasts = if journal.lane == Lane::Work { Duration::from_secs(30) } else { CHORE_LASTS };
        if !is_done && tried_for < lasts {
            return self
                .put_off(journal, Time::now() + (tried_for / 2).max(waited).max(Duration::from_millis(300)))
                .await;
        }
        if !is_done {
            self.say(t!(self.lang(), "backend-chore-failed"));
        }
        self.end(journal, Finish::Stop).await
    }
}
