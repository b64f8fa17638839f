//! The step that commits a turn's key. From then on its run counts as started.

use super::{Runs, project};
use crate::{
    access::{self, Actor},
    audit::Record,
    chat::*,
    goal::{self, Cause, Effect, Event},
    i18n::t,
    manager::{background, exchange::Exchange, goals::Goals, pauses::Pauses, people, queue::label},
    store::*,
};

/// How far back the audit record looks for what the agent last said.
const RECENT_ENTRIES: i64 = 20;

impl Runs<'_> {
    /// `exchange` must be at the epoch that the turn was admitted under.
    pub async fn begin(self, mut exchange: Exchange, input: Input, mode: RunMode) -> Result<()> {
        let journal = self.worker.journal;
        exchange.step.inherit().await?;
        let thread = exchange.step.conversation.thread.as_ref();
        if mode.goal_revision().is_some_and(|wanted| thread.is_none_or(|thread| thread.goal_revision != wanted)) {
            return exchange.end(journal, Finish::Cancelled).await;
        }
        // A goal runs as its owner's, whoever sets it going.
        let goal = exchange.step.conversation.goal().filter(|_| mode.goal_revision().is_some());
        let requester = goal.map_or(&journal.origin.sender, |goal| &goal.owner).clone();
        let Some(actor) = people::end_work_if_shut_out(&mut exchange, &requester).await? else {
            return exchange.end(journal, Finish::Cancelled).await;
        };
        // A decision that has been taken is carried out, whatever the budget.
        if let Some(finish) = refusal(&mut exchange, &actor, matches!(input, Input::Prompt(_))).await? {
            return Box::pin(self.end_refused(exchange, input, mode, finish)).await;
        }
        if exchange.step.conversation.project().is_some() {
            if let Some(finish) = Box::pin(project::steerer_refusal(&mut exchange, &requester, &input, mode)).await? {
                return Box::pin(self.end_refused(exchange, input, mode, finish)).await;
            }
            if let Some(holder) = Box::pin(project::claim_folder(&mut exchange)).await? {
                return Box::pin(self.wait_for_folder(exchange, Job::Ask { input, mode }, holder)).await;
            }
        }

        let id = exchange.step.conversation.bind().id.clone();
        let mut input = match input {
            Input::Prompt(_) if matches!(mode, RunMode::Continuation { .. } | RunMode::AfterWait { .. }) => {
                let goal = exchange.step.conversation.goal().ok_or(StoreError::Missing("the goal"))?;
                let prompt = goal::continuation(goal, matches!(mode, RunMode::AfterWait { .. }));
                Pauses::of(&mut exchange).answer_with(&actor, journal, prompt).await?
            }
            Input::Prompt(prompt) => Pauses::of(&mut exchange).answer_with(&actor, journal, prompt).await?,
            resumption => resumption,
        };
        // A worker's origin is fixed when it claims the turn.
        if journal.turn(&mut exchange.step)?.origin.lang != journal.origin.lang {
            return exchange.go_on(journal, Job::Ask { input, mode }).await;
        }
        let View { head, manifest, .. } = exchange.step.thread(&id).await?.view.clone();
        match &mut input {
            Input::Prompt(prompt) => {
                Pauses::of(&mut exchange).make_way(&id).await?;
                if mode == RunMode::Chat && !prompt.hidden && exchange.step.conversation.is_listening {
                    Box::pin(background::add_discussion(&mut exchange, prompt)).await?;
                }
            }
            Input::Resume { span, workspace, interrupt, response, authority } => {
                // Another member's turn could have rewritten the very script that was approved. No manifest shows
                // that of a project.
                let may_differ = *workspace != manifest || exchange.step.conversation.project().is_some();
                let is_stale = span.head != head && may_differ && *response == Response::Approved;
                *span = exchange.step.take_turn_back(&id, *span).await?;
                if is_stale {
                    exchange.say(t!(exchange.lang(), "approval-files-changed"));
                    let (interrupt, authority) = (Interrupt::clone(interrupt), Authority::clone(authority));
                    let finish = Box::pin(Pauses::of(&mut exchange).ask(interrupt, authority, span.after)).await?;
                    return exchange.end(journal, finish).await;
                }
            }
        }
        let after = exchange.step.thread(&id).await?.view.head;
        if let Input::Prompt(prompt) = &input {
            audit_prompt(&mut exchange, &journal.key, prompt).await?;
        }
        let Some(authority) = take_up_goal(&mut exchange, &input, mode, &actor).await? else {
            return exchange.end(journal, Finish::Stop).await;
        };
        if let Input::Prompt(prompt) = &input {
            let authors = authority.people().filter(|_| journal.origin.address.is_group).cloned().collect();
            record_prompt(&mut exchange, &Prompt { authors, ..prompt.clone() }).await?;
        }
        exchange.emit(EventKind::Started);
        let run = Run::new(id, input, mode, authority, after);
        journal.turn(&mut exchange.step)?.job = Job::Run(run.clone().into());
        Box::pin(self.drive(exchange, run, true)).await
    }

    async fn end_refused(self, mut exchange: Exchange, input: Input, mode: RunMode, finish: Finish) -> Result<()> {
        let journal = self.worker.journal;
        // Kept for /retry, except where other people's turns would take it to the model.
        if let (Input::Prompt(prompt), RunMode::Chat, false) = (&input, mode, journal.origin.address.is_group)
            && exchange.step.conversation.pauses().is_empty()
        {
            audit_prompt(&mut exchange, &journal.key, prompt).await?;
            record_prompt(&mut exchange, prompt).await?;
        }
        if mode.goal_revision().is_some() {
            let halt = if finish == Finish::Refused { Halt::RunFailed } else { Halt::OutOfBudget };
            Goals::of(&mut exchange).apply_here(Event::HaltedQuietly(halt)).await?;
        }
        exchange.end(journal, finish).await
    }
}

/// Says why no run can be made here for `actor`, if none can.
pub(in crate::manager) async fn refusal(
    exchange: &mut Exchange,
    actor: &Actor,
    spends: bool,
) -> Result<Option<Finish>> {
    if let Some(finish) = gateway_refusal(exchange, actor).or_else(|| project::project_refusal(exchange, actor)) {
        return Ok(Some(finish));
    }
    let model = exchange.model().filter(|_| exchange.gateway().is_local());
    if model.is_some_and(|model| !exchange.allows(actor, access::Action::Use(model.settings.audience()))) {
        exchange.say(exchange.advise("model-denied", &[]));
        return Ok(Some(Finish::Refused));
    }
    Ok((spends && exchange.is_over_budget().await?).then(|| exchange.fail(Failure::BudgetExceeded)))
}

/// Says why `actor` cannot use the conversation's gateway, if they cannot.
pub(in crate::manager) fn gateway_refusal(exchange: &mut Exchange, actor: &Actor) -> Option<Finish> {
    let gateway = exchange.gateway();
    if !gateway.is_configured {
        exchange.say(exchange.advise("gateway-gone", &[("name", &*gateway.id)]));
    } else if !exchange.allows(actor, access::Action::Use(gateway.settings.audience())) {
        exchange.say(exchange.advise("gateway-denied", &[]));
    } else {
        return None;
    }
    Some(Finish::Refused)
}

/// Tells the goal of the run, and gives the people whose rights the run has. `None` if the goal calls it off.
async fn take_up_goal(
    exchange: &mut Exchange,
    input: &Input,
    mode: RunMode,
    requester: &Actor,
) -> Result<Option<Authority>> {
    let mut effects = note_remark(exchange, input, mode, requester).await?;
    let requester = requester.sender.clone();
    let mut authority = match input {
        Input::Resume { authority, .. } => Authority::clone(authority),
        Input::Prompt(prompt) => {
            let serves_goal = exchange.step.conversation.goal().is_some_and(|goal| goal.owner.id == requester.id);
            let mut authority = Authority {
                requester,
                steered_by: Vec::new(),
                serves_goal,
                owes_answer: mode.goal_revision().is_none(),
            };
            authority.add_steerers(&prompt.authors);
            authority
        }
    };
    // There, as in DeerFlow's own API, any message sets a saved goal going.
    let starts_saved = exchange.origin.address.is_session() || exchange.gateway().goals().is_some();
    let is_other_turn = |question: &Pause| {
        matches!(input, Input::Prompt(_)) || question.authority.serves_goal && !authority.serves_goal
    };
    let is_aside = exchange.step.conversation.pauses().iter().any(|pause| !pause.is_approval() && is_other_turn(pause));
    let cause = match (mode, input) {
        (RunMode::GoalStart { .. }, _) => Cause::Start,
        (RunMode::Continuation { .. }, _) => Cause::Continuation,
        (RunMode::AfterWait { .. }, _) => Cause::AfterWait,
        (_, Input::Resume { response: Response::Approved | Response::Rejected { .. }, .. }) => {
            Cause::Decision { serves_goal: authority.serves_goal }
        }
        _ if is_aside => Cause::Aside,
        _ => Cause::Message { starts_saved: starts_saved && mode == RunMode::Chat },
    };
    effects
        .extend(Goals::of(exchange).apply_here(Event::RunBegan(cause, authority.people().cloned().collect())).await?);
    match exchange.step.conversation.thread.as_ref().and_then(Thread::pursued_goal) {
        Some(goal) if authority.serves_goal => authority.add_steerers(&goal.steered_by),
        // Someone else's message that takes a goal up, or runs a gateway's own loop, carries that goal's words out.
        Some(goal) if effects.contains(&Effect::Record("running")) || exchange.gateway().goals().is_some() => {
            authority.add_steerers(goal.steered_by.iter().chain([&goal.owner]).chain(&goal.written_by));
        }
        _ => authority.serves_goal = false,
    }
    Ok((!effects.contains(&Effect::VoidWork)).then_some(authority))
}

/// What the goal's owner or an admin writes may change what is wanted.
async fn note_remark(exchange: &mut Exchange, input: &Input, mode: RunMode, actor: &Actor) -> Result<Vec<Effect>> {
    let (Input::Prompt(Prompt { text, hidden: false, .. })
    | Input::Resume { response: Response::Answered { text, option: None }, .. }) = input
    else {
        return Ok(Vec::new());
    };
    let directs = |goal: &Goal| {
        *text != goal.plan.objective && exchange.allows(actor, access::Action::Direct { owner: &goal.owner.id })
    };
    if mode != RunMode::Chat || !exchange.step.conversation.goal().is_some_and(directs) {
        return Ok(Vec::new());
    }
    Goals::of(exchange).apply_here(Event::Remarked(actor.sender.clone(), text.clone())).await
}

async fn audit_prompt(exchange: &mut Exchange, key: &RunKey, prompt: &Prompt) -> Result<()> {
    if !exchange.services().audit.is_enabled() || prompt.hidden {
        return Ok(());
    }
    let thread = exchange.step.conversation.bind();
    let (id, head) = (thread.id.clone(), thread.view.head);
    let earlier = exchange.step.last_entries(&id, head, RECENT_ENTRIES).await?;
    let last_said = earlier.into_iter().rev().find_map(|recorded| match recorded.entry {
        Entry::Assistant(answer) if !answer.text.is_empty() => Some(answer.text),
        _ => None,
    });
    exchange.audit(Some(&id), Some(key), Record::Turn { prompt: last_said, message: prompt.text.clone() }).await
}

async fn record_prompt(exchange: &mut Exchange, prompt: &Prompt) -> Result<()> {
    let thread = exchange.step.conversation.bind();
    if thread.title.is_empty() {
        thread.title = label(&prompt.text);
    }
    let (id, local_time) = (thread.id.clone(), Some(exchange.zone().stamp(Time::now())));
    exchange.step.append(&id, &Entry::User(Prompt { local_time, ..prompt.clone() })).await.map(drop)
}
