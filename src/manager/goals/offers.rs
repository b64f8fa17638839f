//! How a draft, a goal that has just been saved, and a refusal to write one are shown.

use super::{Goals, card::items};
use crate::{
    chat::*,
    i18n::{Lang, t},
    manager::exchange::{Then, button},
};

impl Goals<'_> {
    /// A check that the talk named is shown whole, with the button that accepts it.
    pub fn confirm_saved(&mut self) {
        let (lang, Some(goal)) = (self.exchange.lang(), self.exchange.step.conversation.goal()) else { return };
        let (mut text, mut buttons) = (t!(lang, "goal-saved", objective = &*goal.plan.objective), Vec::new());
        if let Some(check) = goal.plan.checks.iter().find(|check| check.set_by.is_none()) {
            text = format!("{text}\n\n{}", t!(lang, "goal-check-proposed", command = &*check.command));
            buttons
                .push(button(t!(lang, "button-accept-check"), Action::Goal(goal.id.clone(), GoalAction::AcceptCheck)));
        }
        self.exchange.send(Outbound { buttons, announces_work: true, ..self.exchange.compose(text) });
    }

    /// Offers the conversation's draft, under `heading`.
    pub fn offer_draft(&mut self, heading: String) -> Then {
        let lang = self.exchange.lang();
        let Some(draft) = &self.exchange.step.conversation.draft else {
            return self.exchange.refuse(t!(lang, "draft-gone"));
        };
        let lines = [heading, draft.plan.objective.clone()]
            .into_iter()
            .chain(items(&draft.plan, usize::MAX, lang))
            .chain([t!(lang, "draft-help")]);
        let buttons = vec![
            button(t!(lang, "button-start"), Action::Draft(draft.id.clone(), true)),
            button(t!(lang, "button-cancel"), Action::Draft(draft.id.clone(), false)),
        ];
        self.exchange.offer(lines.collect::<Vec<_>>().join("\n"), buttons)
    }
}

pub(in crate::manager) fn refusal_text(refusal: GoalRefusal, lang: Lang) -> String {
    match refusal {
        GoalRefusal::NoThread => t!(lang, "goal-no-thread"),
        GoalRefusal::NoContext => t!(lang, "goal-no-context"),
        GoalRefusal::Busy => t!(lang, "goal-busy"),
        GoalRefusal::PendingClarification => t!(lang, "goal-pending-question"),
        GoalRefusal::ApprovalPending => t!(lang, "goal-pending-approval"),
        GoalRefusal::Unclear => t!(lang, "goal-unclear"),
        GoalRefusal::GoalChanged => t!(lang, "goal-changed"),
        GoalRefusal::ModelDenied => t!(lang, "goal-model-denied"),
        GoalRefusal::SynthesisFailed => t!(lang, "goal-synthesis-failed"),
        GoalRefusal::NoModel => t!(lang, "goal-no-model"),
        GoalRefusal::Unreachable => t!(lang, "goal-unreachable"),
        GoalRefusal::Rejected => t!(lang, "goal-rejected"),
        GoalRefusal::OverBudget => t!(lang, "failure-budget-exceeded"),
    }
}
