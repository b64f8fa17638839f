//! Deleting a conversation's data: here at once, and on the backend as errands.

use super::{Manager, desk::Desk, errands::is_settled};
use crate::{chat::*, gateway::*, i18n::t, store::*};
use std::time::Duration;

/// DeerFlow writes down what it learnt from a run about half a minute later, even if its memory was emptied meanwhile.
const MEMORY_SETTLES: Duration = Duration::from_secs(120);

impl Desk<'_> {
    /// `is_promised`: the chat is told that its data is gone.
    pub async fn erase(&mut self, is_promised: bool) -> Result<()> {
        let mut threads = self.step.earlier_threads(i64::MAX).await?;
        threads.extend(self.step.conversation.thread.clone());
        let has_run_unowned = |thread: &Thread| thread.backend.owner.is_none() && thread.last_seq > 0;
        self.step.conversation.has_shared_memory |= threads.iter().any(has_run_unowned);
        let mut threads: Vec<_> = threads.into_iter().map(|thread| thread.backend).collect();
        self.stop_work();
        self.manager.audit.forget(&mut self.step, Some(&self.origin)).await?;
        self.step.erase().await?;
        let conversation = &mut self.step.conversation;
        conversation.preferences = Preferences::default();
        let (work, errands) = (std::mem::take(&mut conversation.work), std::mem::take(&mut conversation.errands));
        for turn in work.turns.into_iter().chain(errands.turns) {
            match turn.job {
                Job::Erase { threads: earlier } => threads.extend(earlier),
                _ => self.conclude(&turn, Finish::Cancelled),
            }
        }
        if !threads.is_empty() {
            self.enqueue(Lane::Errand, Job::Erase { threads });
        }
        if self.manager.gateway.memory() == Memory::PerOwner {
            self.enqueue(Lane::Errand, Job::EraseMemory { is_promised });
            self.enqueue(Lane::Errand, Job::EraseMemory { is_promised: false }).due = Time::now() + MEMORY_SETTLES;
        }
        Ok(())
    }
}

impl Manager {
    pub(super) async fn erase_threads(
        &self,
        desk: Desk<'_>,
        journal: &Journal,
        threads: Vec<BackendThread>,
    ) -> Result<()> {
        let owner = desk.step.conversation.owner();
        desk.step.commit().await?;
        let (mut is_done, mut is_all_gone) = (true, true);
        for thread in threads {
            let outcome = self.erase_thread(thread, &owner).await;
            is_done &= is_settled(&outcome);
            is_all_gone &= matches!(outcome, Outcome::Done(()) | Outcome::Refused(Refusal::ThreadMissing));
        }
        let mut desk = self.desk_for(journal).await?;
        if is_done && !is_all_gone {
            desk.say(t!(desk.lang(), "backend-chore-failed"));
        }
        desk.end_chore(journal, is_done).await
    }

    async fn erase_thread(&self, mut thread: BackendThread, owner: &str) -> Outcome<()> {
        // An imported thread's files are kept under the chat's user, and are deleted only in that name.
        if thread.owner.is_none() {
            match self.gateway.hand_over(&thread, owner).await {
                Outcome::Done(()) => thread.owner = Some(owner.to_owned()),
                failed => return failed,
            }
        }
        self.gateway.delete_thread(&thread).await
    }

    pub(super) async fn erase_memory(&self, desk: Desk<'_>, journal: &Journal, is_promised: bool) -> Result<()> {
        let owner = desk.step.conversation.owner();
        desk.step.commit().await?;
        let outcome = self.gateway.delete_memory(&owner).await;
        let is_done = is_settled(&outcome);
        let mut desk = self.desk_for(journal).await?;
        if let (true, Outcome::Refused(refusal)) = (is_done, outcome) {
            tracing::warn!(%refusal, "the backend's memory of a conversation was not deleted");
            if is_promised {
                desk.say(t!(desk.lang(), "forget-memory-kept"));
            }
        }
        desk.end_chore(journal, is_done).await
    }
}
