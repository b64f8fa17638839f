//! Saving a goal, on the gateway first if it keeps goals, and starting its run.

use super::{Goals, refusal_text, remote::goal_refusal};
use crate::{
    chat::*,
    gateway::{Outcome, Refusal},
    goal,
    i18n::t,
    manager::{
        downloads::Downloads,
        exchange::Exchange,
        pauses::Pauses,
        runs::{Runs, ensure_thread},
        worker::Worker,
    },
    store::*,
};

#[derive(Clone, Copy)]
pub(in crate::manager) struct GoalWriter<'a> {
    pub worker: Worker<'a>,
    pub runs: Runs<'a>,
    pub downloads: Downloads<'a>,
}

pub(super) struct Saving {
    pub thread: Thread,
    pub order: GoalOrder,
}

impl GoalWriter<'_> {
    pub async fn save(self, mut exchange: Exchange, mut order: GoalOrder) -> Result<()> {
        let journal = self.worker.journal;
        if !order.attachments.is_empty() {
            let fetched = self.downloads.fetch(exchange, std::mem::take(&mut order.attachments)).await?;
            let mut exchange = self.worker.exchange().await?;
            let Some(mut fetched) = fetched else { return exchange.end(journal, Finish::Cancelled).await };
            fetched.complain(&mut exchange);
            order.files.extend(fetched.files);
            return exchange.go_on(journal, Job::SaveGoal(order)).await;
        }
        let thread = exchange.step.conversation.bind().clone();
        self.mirror(exchange, Saving { thread, order }).await
    }

    pub(super) async fn mirror(self, mut exchange: Exchange, mut saving: Saving) -> Result<()> {
        let gateway = self.worker.gateway_of(&saving.thread);
        let Some(goals) = gateway.goals() else {
            if exchange.model().is_none() {
                return self.end_refused(exchange, GoalRefusal::NoModel).await;
            }
            return self.adopt(exchange, saving, false).await;
        };
        let resumed = saving.thread.goal.as_ref().filter(|_| saving.order.is_resumed);
        let budget = resumed.map_or(Goals::of(&mut exchange).next_budget(), |goal| goal.budget);
        let continuations = saving.order.continuations.unwrap_or(budget.continuations);
        let continuations = continuations.min(exchange.settings().goals.max_continuations);
        exchange.commit().await?;
        let (thread, objective) = (&mut saving.thread.on_gateway, &saving.order.plan.objective);
        let outcome = match ensure_thread(&gateway, thread).await {
            Ok(()) => goals.put(thread, objective, continuations).await,
            Err(refusal) => Outcome::Refused(refusal),
        };
        let is_saved = match outcome {
            Outcome::Done(_) => true,
            Outcome::Unknown => {
                goals.get(thread).await.is_ok_and(|goal| goal.is_some_and(|goal| goal.has_objective(objective)))
            }
            Outcome::Refused(Refusal::Denied) => return self.refuse(GoalRefusal::Rejected).await,
            Outcome::Refused(refusal) => return self.refuse(goal_refusal(refusal)).await,
        };
        if is_saved {
            return self.adopt_saved(saving).await;
        }
        let mut exchange = self.worker.exchange().await?;
        exchange.step.thread(&saving.thread.id).await?.on_gateway = saving.thread.on_gateway;
        exchange.say(t!(exchange.lang(), "goal-timeout"));
        exchange.end(self.worker.journal, Finish::Unknown).await
    }

    /// Records a goal that the gateway has saved. If the binding cannot be read at once, the run is not started.
    pub(super) async fn adopt_saved(self, saving: Saving) -> Result<()> {
        match self.worker.exchange().await {
            Err(StoreError::Database(error)) => {
                tracing::warn!(%error, "the binding could not be read again after a goal was saved");
                self.adopt(persist(|| self.worker.exchange()).await?, saving, true).await
            }
            exchange => self.adopt(exchange?, saving, false).await,
        }
    }

    /// The save, its confirmation and the run's key are one step, so `/new` comes either before all or after all.
    async fn adopt(self, mut exchange: Exchange, Saving { thread, order }: Saving, is_unsure: bool) -> Result<()> {
        let (journal, lang, objective) = (self.worker.journal, exchange.lang(), order.plan.objective.clone());
        let Turn { epoch, is_stopped, .. } = *journal.turn(&mut exchange.step)?;
        exchange.step.thread(&thread.id).await?.on_gateway = thread.on_gateway;
        exchange.step.thread(&thread.id).await?.view.has_outside_text |= order.has_outside_text;
        if !order.is_resumed {
            Goals::of(&mut exchange).put(&thread.id, &order).await?;
        }
        if is_unsure || epoch != exchange.step.conversation.epoch {
            exchange.say(t!(lang, "goal-moved", objective = objective));
            return exchange.end(journal, Finish::Cancelled).await;
        }
        if order.is_resumed {
            exchange.say(t!(lang, "goal-resumed"));
        } else {
            Goals::of(&mut exchange).confirm_saved();
        }
        for Check { command, set_by, .. } in std::mem::take(&mut journal.turn(&mut exchange.step)?.checks) {
            if let Some(by) = set_by {
                Goals::of(&mut exchange).set_check(by, command).await?;
            }
        }
        if is_stopped || !order.start {
            if is_stopped {
                exchange.say(exchange.advise("goal-not-started", &[]));
            }
            return exchange.end(journal, Finish::Stop).await;
        }
        let is_ours = exchange.gateway().goals().is_none();
        let Thread { goal, goal_revision, .. } = exchange.step.thread(&thread.id).await?;
        let prompt = match goal {
            None => return exchange.end(journal, Finish::Cancelled).await,
            Some(goal) if goal.state != GoalState::Saved && (is_ours || goal.needs_mirroring) => {
                goal::continuation(goal, false)
            }
            Some(_) => Prompt { files: order.files, ..Prompt::text(objective) },
        };
        let mode = RunMode::GoalStart { revision: *goal_revision };
        // The objective is not the answer to a question that is open.
        Pauses::of(&mut exchange).withdraw(|pause| !pause.is_approval()).await?;
        Box::pin(self.runs.begin(exchange, Input::Prompt(prompt), mode)).await
    }

    /// Ends a turn that saved no goal.
    pub(super) async fn refuse(self, refusal: GoalRefusal) -> Result<()> {
        self.end_refused(self.worker.exchange().await?, refusal).await
    }

    pub(super) async fn end_refused(self, mut exchange: Exchange, refusal: GoalRefusal) -> Result<()> {
        let lang = exchange.lang();
        exchange.say(match refusal {
            GoalRefusal::NoThread | GoalRefusal::NoContext if exchange.origin.address.is_group => {
                let deaf = self.downloads.channel.and_then(|channel| channel.why_deaf(lang));
                [t!(lang, "goal-group-no-context")].into_iter().chain(deaf).collect::<Vec<_>>().join("\n\n")
            }
            _ => refusal_text(refusal, lang),
        });
        exchange.end(self.worker.journal, Finish::GoalRefused(refusal)).await
    }
}
