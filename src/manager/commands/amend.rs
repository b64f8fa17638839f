//! Changing a goal while keeping its work, and a person's own verdict on it.

use super::Commands;
use crate::{
    access,
    chat::*,
    goal::{Edit, Event},
    i18n::t,
    manager::{
        exchange::{DONE, Then},
        goals::refusal_text,
        pauses::Pauses,
    },
    store::*,
};

impl Commands<'_> {
    /// The goal, if the sender may direct it; otherwise the refusal.
    fn own_goal(&mut self, if_none: &str) -> Result<Goal, Then> {
        match self.conversation().goal().cloned() {
            None => Err(self.exchange.refuse(t!(self.lang(), if_none))),
            Some(goal) if !self.may_direct(&goal.owner) => Err(self.not_yours()),
            Some(goal) => Ok(goal),
        }
    }

    fn is_goal_coming(&self) -> bool {
        self.conversation().has_turn(Job::brings_goal)
    }

    fn amendable_goal(&mut self) -> Result<Goal, Then> {
        let refusal = match self.exchange.model() {
            _ if self.is_goal_coming() => GoalRefusal::Busy,
            // Nothing would check the change.
            None => GoalRefusal::NoModel,
            Some(_) => return self.own_goal("goal-nothing-to-amend"),
        };
        Err(self.exchange.refuse(refusal_text(refusal, self.lang())))
    }

    fn refuse_item(&mut self, text: &str, items: usize, usage: &str) -> Option<Then> {
        let lang = self.lang();
        let refusal = match text.chars().count() {
            0 => t!(lang, usage),
            length if length > MAX_CRITERION_CHARS => t!(lang, "goal-item-too-long", limit = MAX_CRITERION_CHARS),
            _ if items >= MAX_PLAN_ITEMS => t!(lang, "goal-too-many-items", limit = MAX_PLAN_ITEMS),
            _ => return None,
        };
        Some(self.exchange.refuse(refusal))
    }

    async fn amend(&mut self, edits: Vec<Edit>) -> Result<()> {
        let event = Event::Amended(self.actor.sender.clone(), edits);
        self.goals().apply_here(event).await.map(drop)
    }

    pub(super) async fn add_criterion(&mut self, text: &str, message: Message) -> Result<Then> {
        // With no goal to add to, "/goal add a footer" is an objective.
        let is_live = self.conversation().goal().is_some_and(|goal| !goal.state.is_ended()) || self.is_goal_coming();
        let typed = first_word(message.text.trim()).1.to_owned();
        if !is_live && continues_sentence(text) && typed.starts_with("add ") {
            return match self.may_use(Verb::GoalSet) {
                true => self.set_typed_goal(&typed, message).await,
                false => self.refuse_non_admin().await,
            };
        }
        let goal = match self.amendable_goal() {
            Ok(goal) => goal,
            Err(refusal) => return Ok(refusal),
        };
        if let Some(refusal) = self.refuse_item(text, goal.plan.items(), "goal-add-usage") {
            return Ok(refusal);
        }
        let criterion = Criterion { is_given: true, ..Criterion::new(&self.dated(text), false) };
        let known = goal.plan.criteria.iter().position(|known| known.text == criterion.text);
        self.exchange.whisper(t!(self.lang(), "goal-added", number = known.unwrap_or(goal.plan.criteria.len()) + 1));
        self.amend(vec![Edit::Add(criterion)]).await.map(|()| DONE)
    }

    pub(super) async fn drop_items(&mut self, numbers: &str) -> Result<Then> {
        let (lang, plan) = match self.amendable_goal() {
            Ok(goal) => (self.lang(), goal.plan),
            Err(refusal) => return Ok(refusal),
        };
        let criteria = plan.criteria.iter().map(|criterion| (&criterion.text, None));
        let items: Vec<_> = criteria.chain(plan.checks.iter().map(|check| (&check.command, Some(check)))).collect();
        let pick = |numbers: Vec<usize>| numbers.into_iter().map(|number| items.get(number.checked_sub(1)?)).collect();
        let Some(picked): Option<Vec<_>> = read_numbers(numbers).and_then(pick) else {
            return Ok(self.exchange.refuse(t!(lang, "goal-drop-usage", count = items.len())));
        };
        if picked.iter().any(|(text, _)| **text == plan.objective) {
            return Ok(self.exchange.refuse(t!(lang, "goal-drop-objective")));
        }
        if picked.iter().any(|(_, check)| check.is_some_and(|check| check.set_by.is_some()))
            && !self.may(access::Action::SetCheck)
        {
            return Ok(self.exchange.refuse(t!(lang, "goal-check-admins-only")));
        }
        let texts: Vec<_> = picked.iter().map(|(text, _)| text.as_str()).collect();
        self.exchange.whisper(t!(lang, "goal-dropped", items = texts.join("; ")));
        let edit = |(text, check): &(&String, Option<_>)| match check {
            Some(_) => Edit::DropCheck((*text).clone()),
            None => Edit::Drop((*text).clone()),
        };
        self.amend(picked.into_iter().map(edit).collect()).await.map(|()| DONE)
    }

    pub(super) async fn edit_objective(&mut self, objective: &str) -> Result<Then> {
        if !self.may_use(Verb::GoalSet) {
            return self.refuse_non_admin().await;
        }
        if let Err(refusal) = self.amendable_goal() {
            return Ok(refusal);
        }
        let lang = self.lang();
        match objective.chars().count() {
            0 => return Ok(self.exchange.refuse(t!(lang, "goal-edit-usage"))),
            1..=MAX_OBJECTIVE_CHARS => {}
            _ => return Ok(self.exchange.refuse(t!(lang, "goal-too-long", limit = MAX_OBJECTIVE_CHARS))),
        }
        self.exchange.whisper(t!(lang, "goal-edited"));
        self.amend(vec![Edit::Reword(self.dated(objective))]).await?;
        // A verdict that is due has them written first.
        if !self.conversation().has_turn(|job| matches!(job, Job::Judge { .. })) {
            self.exchange.enqueue(Lane::Background, Job::WriteCriteria);
        }
        Ok(DONE)
    }

    fn refuse_check(&mut self) -> Option<Then> {
        let refusal = if !self.may(access::Action::SetCheck) {
            "goal-check-admins-only"
        } else if !self.exchange.can_run_checks() {
            "goal-check-needs-shell"
        } else {
            return None;
        };
        Some(self.exchange.refuse(t!(self.lang(), refusal)))
    }

    pub(super) async fn add_check(&mut self, typed: &str) -> Result<Then> {
        let coming = self.conversation().turns.iter().rposition(|turn| turn.job.brings_goal());
        let items = match coming {
            Some(index) => Some(self.conversation().turns[index].checks.len()),
            None => self.conversation().goal().map(|goal| goal.plan.items()),
        };
        let Some(items) = items else { return Ok(self.exchange.refuse(t!(self.lang(), "goal-nothing-to-amend"))) };
        let command = unfenced(typed).to_owned();
        if let Some(refusal) = self.refuse_check().or_else(|| self.refuse_item(&command, items, "goal-check-usage")) {
            return Ok(refusal);
        }
        let Some(index) = coming else { return self.set_check(command).await };
        let check = Check { command: command.clone(), set_by: Some(self.actor.sender.clone()), result: None };
        self.exchange.step.conversation.turns[index].checks.push(check);
        Ok(self.exchange.say(t!(self.lang(), "goal-check-set", command = command)))
    }

    pub(super) async fn accept_check(&mut self) -> Result<Then> {
        let mut checks = self.conversation().goal().into_iter().flat_map(|goal| &goal.plan.checks);
        let Some(proposed) = checks.find(|check| check.set_by.is_none()).cloned() else {
            return Ok(self.exchange.refuse(t!(self.lang(), "question-closed")));
        };
        match self.refuse_check() {
            Some(refusal) => Ok(refusal),
            None => self.set_check(proposed.command).await,
        }
    }

    async fn set_check(&mut self, command: String) -> Result<Then> {
        self.exchange.say(t!(self.lang(), "goal-check-set", command = &*command));
        let by = self.actor.sender.clone();
        self.goals().set_check(by, command).await.map(|()| DONE)
    }

    pub(super) async fn accept_goal(&mut self) -> Result<Then> {
        match self.own_goal("goal-none") {
            Ok(goal) if goal.state.is_ended() => {
                return Ok(self.exchange.refuse(t!(self.lang(), "goal-already-ended")));
            }
            Ok(_) => {}
            Err(refusal) => return Ok(refusal),
        }
        let is_its_work = |turn: &Turn| match &turn.job {
            Job::Run(run) => run.authority.serves_goal,
            job => matches!(job, Job::Judge { .. }),
        };
        if self.conversation().running().is_some_and(is_its_work) {
            self.queue().stop_work();
        }
        Pauses::of(self.exchange).withdraw(|pause| pause.authority.serves_goal).await?;
        let event = Event::Accepted(self.actor.sender.name.clone());
        self.goals().apply_here(event).await.map(|_| DONE)
    }

    /// Whether `message` is a plain yes to what only a person can tell.
    pub(super) fn confirms_goal(&self, message: &Message) -> bool {
        let is_asked = |goal: &Goal| goal.state == GoalState::NeedsYou(Need::Opinion) && self.may_direct(&goal.owner);
        self.conversation().goal().is_some_and(is_asked)
            && self.may_use(Verb::GoalDone)
            && message.forwarded_from.is_none()
            && matches!(
                &*fold(message.text.trim()),
                "yes" | "y" | "yep" | "ok" | "okay" | "是" | "是的" | "对" | "好" | "好的" | "可以"
            )
    }

    pub(super) async fn confirm_goal(&mut self) -> Result<Then> {
        self.give_opinion(Event::Confirmed(self.actor.sender.name.clone())).await
    }

    pub(super) async fn doubt_goal(&mut self) -> Result<Then> {
        self.give_opinion(Event::Doubted).await
    }

    async fn give_opinion(&mut self, event: Event) -> Result<Then> {
        if let Err(refusal) = self.own_goal("goal-none") {
            return Ok(refusal);
        }
        if self.goals().apply_here(event).await?.is_empty() {
            return Ok(self.exchange.refuse(t!(self.lang(), "question-closed")));
        }
        Ok(DONE)
    }
}

/// A command without the backticks that people put around one.
fn unfenced(typed: &str) -> &str {
    let fenced = typed.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    let fenced =
        fenced.map(|code| ["sh\n", "bash\n", "shell\n"].iter().find_map(|tag| code.strip_prefix(tag)).unwrap_or(code));
    let quoted = || typed.strip_prefix('`')?.strip_suffix('`').filter(|code| !code.contains('`'));
    fenced.or_else(quoted).unwrap_or(typed).trim()
}
