//! Schedules. The timer finds those that are due, and each runs in a conversation of its own that sends to its chat.

mod fire;
mod jobs;
mod outcome;
mod speech;
mod start;
mod timer;

pub(super) use jobs::{carry_out, forward};
pub(super) use speech::answered_number;

use super::exchange::Exchange;
use crate::{access, audit::Record, chat::*, store::*};

pub(super) struct Schedules<'a> {
    exchange: &'a mut Exchange,
}

impl<'a> Schedules<'a> {
    pub fn of(exchange: &'a mut Exchange) -> Self {
        Self { exchange }
    }

    /// `schedule` must be locked by this step. Whether the sender may do it is the caller's to check.
    pub async fn change(
        &mut self,
        schedule: &mut Schedule,
        action: ScheduleAction,
    ) -> Result<Result<(), ScheduleRefusal>> {
        let is_allowed = self.is_allowed(schedule).await?;
        let change = match (action, schedule.state) {
            (ScheduleAction::Show, _) => return Ok(Ok(())),
            (ScheduleAction::Pause | ScheduleAction::Run, ScheduleState::Proposed) => {
                return Ok(Err(ScheduleRefusal::Unconfirmed));
            }
            (ScheduleAction::Pause | ScheduleAction::Resume, ScheduleState::Ended) => {
                return Ok(Err(ScheduleRefusal::Ended));
            }
            (ScheduleAction::Resume | ScheduleAction::Run, _) if !is_allowed => {
                return Ok(Err(ScheduleRefusal::NotAllowed));
            }
            (ScheduleAction::Run, _) if schedule.is_running => return Ok(Err(ScheduleRefusal::Running)),
            (ScheduleAction::Stop, _) if !schedule.is_running => return Ok(Err(ScheduleRefusal::NotRunning)),
            (ScheduleAction::Pause, ScheduleState::Paused) | (ScheduleAction::Resume, ScheduleState::Active) => {
                return Ok(Ok(()));
            }
            (ScheduleAction::Pause, _) => {
                schedule.pause();
                "paused"
            }
            (ScheduleAction::Resume, _) => {
                schedule.failures = 0;
                schedule.activate(Time::now());
                "resumed"
            }
            (ScheduleAction::Run, _) => {
                self.queue(ScheduleJob::Run(schedule.id.clone()));
                "run"
            }
            (ScheduleAction::Stop, _) => {
                self.queue(ScheduleJob::Stop(schedule.id.clone()));
                "stopped"
            }
            (ScheduleAction::Delete, _) => return self.delete(schedule).await.map(Ok),
        };
        self.exchange.audit(None, None, Record::of_schedule(change, schedule)).await?;
        self.exchange.step.save_schedule(schedule).await.map(Ok)
    }

    /// What its runs have said and done stays on record, as any other history does.
    async fn delete(&mut self, schedule: &Schedule) -> Result<()> {
        if schedule.is_running {
            self.queue(ScheduleJob::Stop(schedule.id.clone()));
        }
        self.exchange.audit(None, None, Record::of_schedule("deleted", schedule)).await?;
        self.exchange.step.delete_schedule(&schedule.id).await
    }

    pub async fn delete_all(&mut self) -> Result<()> {
        for listed in self.exchange.step.schedules().await? {
            if let Some(schedule) = self.exchange.step.schedule(&listed.id).await? {
                self.delete(&schedule).await?;
            }
        }
        Ok(())
    }

    /// Deletes the chat's schedules, and has their runs erased. The chat's own erasure drops jobs, so it goes first.
    pub async fn forget(&mut self) -> Result<()> {
        self.exchange.step.delete_schedules().await?;
        if !self.exchange.step.orphaned_runs().await?.is_empty() {
            self.queue(ScheduleJob::Erase);
        }
        Ok(())
    }

    /// A person's roles show only in their messages.
    pub async fn refresh_sender(&mut self, sender: &Sender) -> Result<()> {
        if self.exchange.step.conversation.schedules_made == 0 {
            return Ok(());
        }
        for mut listed in self.exchange.step.schedules().await? {
            if listed.refresh_sender(sender)
                && let Some(mut schedule) = self.exchange.step.schedule(&listed.id).await?
            {
                schedule.refresh_sender(sender);
                self.exchange.step.save_schedule(&schedule).await?;
            }
        }
        Ok(())
    }

    /// Whether its owner may have it run now.
    async fn is_allowed(&mut self, schedule: &Schedule) -> Result<bool> {
        let owner = self.exchange.identify(&schedule.owner).await?;
        Ok(self.exchange.allows(&owner, access::Action::Schedule(schedule.order.kind)))
    }

    fn queue(&mut self, job: ScheduleJob) {
        self.exchange.enqueue(Lane::Background, Job::Schedule(job));
    }
}
