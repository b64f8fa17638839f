//! A goal's check commands: run before the verifier, and once when they are set.

use crate::{
    access,
    chat::*,
    i18n::t,
    manager::{exchange::Exchange, worker::Worker},
    store::*,
};

/// Whether whoever set each check may still have it run.
pub(super) async fn are_permitted(exchange: &mut Exchange, plan: &Plan) -> Result<bool> {
    for person in plan.checks.iter().flat_map(|check| &check.set_by) {
        let actor = exchange.identify(person).await?;
        if !exchange.allows(&actor, access::Action::SetCheck) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Notes each one's result. False if they cannot be run.
pub(super) async fn run_all(worker: Worker<'_>, thread: &Thread, plan: &mut Plan) -> Result<bool> {
    for check in plan.checks.iter_mut().filter(|check| check.set_by.is_some()) {
        check.result = run(worker, thread, &check.command).await?;
        if check.result.is_none() {
            return Ok(false);
        }
    }
    Ok(true)
}

async fn run(worker: Worker<'_>, thread: &Thread, command: &str) -> Result<Option<CheckResult>> {
    let settings = worker.services.now().settings.clone();
    // A reload may have given the project another folder, or taken it away.
    let is_in_place = thread.project.as_ref().is_none_or(|entered| {
        settings.projects.get(&entered.name).is_some_and(|project| project.path.real == entered.folder)
    });
    if !is_in_place {
        return Ok(None);
    }
    worker.gateway_of(thread).run_check(worker.journal, thread, command, &settings).await
}

/// One that passes before the work is done may prove nothing.
pub(in crate::manager) async fn try_check(worker: Worker<'_>, mut exchange: Exchange, command: String) -> Result<()> {
    let has_it = |goal: &Goal| goal.plan.checks.iter().any(|check| check.command == command && check.set_by.is_some());
    let thread = exchange.step.conversation.thread.clone().filter(|thread| thread.goal.as_ref().is_some_and(has_it));
    let actor = exchange.identify(&worker.journal.origin.sender).await?;
    let Some(thread) = thread.filter(|_| exchange.allows(&actor, access::Action::SetCheck)) else {
        return exchange.end(worker.journal, Finish::Stop).await;
    };
    exchange.commit().await?;
    let result = run(worker, &thread, &command).await?;
    let mut exchange = worker.exchange().await?;
    if result.is_some_and(|result| result.has_passed) {
        exchange.say(t!(exchange.lang(), "goal-check-passes-already", command = command));
    }
    exchange.end(worker.journal, Finish::Stop).await
}
