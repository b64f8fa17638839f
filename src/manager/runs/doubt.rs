//! A run that may or may not exist, and one that certainly does not.

use super::Runs;
use crate::{chat::*, gateway::*, goal::Event, i18n::t, manager::goals::Goals, store::*};
use std::time::Duration;

impl Runs<'_> {
    /// Lets go of the turn, to look again later, and less often as time goes by.
    pub(super) async fn doubt(self, request: &RunRequest, tell: bool, preview: Option<MessageId>) -> Result<()> {
        let (journal, lang) = (&request.journal, request.journal.origin.lang);
        let mut exchange = self.worker.exchange().await?;
        exchange.take_over_preview(journal, preview)?;
        exchange.step.thread(&request.run.thread).await?.on_gateway.update(&request.thread.on_gateway);
        let gateway = self.worker.gateway_of(&request.thread);
        let is_hopeless = !gateway.is_configured || request.run.took() > gateway.settings.run_timeout.0;
        // Someone who has stopped the run must not be kept waiting for a gateway that is down.
        if is_hopeless || tell && request.stop.is_cancelled() {
            exchange.say(t!(lang, "run-abandoned"));
            Goals::of(&mut exchange).apply(&request.run.thread, Event::HaltedQuietly(Halt::RunFailed)).await?;
            return exchange.end(journal, Finish::Unknown).await;
        }
        let run = journal.run(&mut exchange.step)?;
        run.asked_at = request.run.asked_at;
        if tell && !std::mem::replace(&mut run.is_doubted, true) {
            exchange.say(t!(lang, "run-unknown"));
        }
        let wait =
            (Time::now().since(request.run.asked_at) / 4).clamp(Duration::from_millis(250), Duration::from_secs(15));
        exchange.put_off(journal, Time::now() + wait).await
    }

    pub(super) async fn not_started(self, request: &RunRequest, refusal: Refusal) -> Result<()> {
        let (journal, run) = (&request.journal, &request.run);
        tracing::warn!(%refusal, "a run did not start");
        let mut exchange = self.worker.exchange().await?;
        exchange.step.thread(&run.thread).await?.on_gateway.update(&request.thread.on_gateway);
        if matches!(run.mode, RunMode::GoalStart { .. }) {
            Goals::of(&mut exchange).apply(&run.thread, Event::NotStarted).await?;
            exchange.say(exchange.advise("goal-not-started", &[]));
            return exchange.end(journal, Finish::Refused).await;
        }
        let finish = exchange.fail(match refusal {
            Refusal::Unreachable => Failure::GatewayUnreachable,
            Refusal::Denied => Failure::GatewayDenied,
            Refusal::Busy => Failure::GatewayBusy,
            _ => Failure::GatewayRefused,
        });
        Goals::of(&mut exchange).apply(&run.thread, Event::Halted(Halt::RunFailed)).await?;
        exchange.end(journal, finish).await
    }
}
