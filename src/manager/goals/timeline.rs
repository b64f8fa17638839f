//! What a goal's timeline keeps of each change, for the operator to read later.

use super::{Goals, card::state_key};
use crate::{
    chat::*,
    goal::Event,
    store::{Milestone, Result, TimelineEntry},
};

const TEXT_CHARS: usize = 500;

impl Goals<'_> {
    pub(super) fn note_set(&mut self, goal: &Goal) -> Result<()> {
        self.exchange.step.figures_of(&goal.owner.id).goals_set += 1;
        self.add_to_timeline(goal, Some(goal.owner.name.clone()), Milestone::Set)
    }

    /// `event` has made `goal` of `earlier`.
    pub(super) fn note_change(&mut self, earlier: &Goal, goal: &Goal, event: Event) -> Result<()> {
        if goal.state == GoalState::Met && earlier.state != GoalState::Met {
            self.exchange.step.figures_of(&goal.owner.id).goals_met += 1;
        }
        let mut amendments = goal.steering.amendments.clone();
        amendments.retain(|amendment| !earlier.steering.amendments.contains(amendment));
        let (by, what) = match event {
            Event::Judged { verdict: Some(_), .. } if earlier.state == GoalState::Checking => (None, verdict_on(goal)),
            Event::Remarked(by, text) if !goal.state.is_ended() => {
                (Some(by.name), Milestone::Remarked(clip(&text, TEXT_CHARS)))
            }
            _ if !amendments.is_empty() => (None, Milestone::Amended(amendments)),
            _ if state_key(earlier) == state_key(goal) => return Ok(()),
            Event::Accepted(name) | Event::Confirmed(name) => (Some(name), Milestone::Moved),
            Event::Halted(Halt::Requested) | Event::Doubted | Event::Cleared | Event::Replaced => {
                (Some(self.exchange.origin.sender.name.clone()), Milestone::Moved)
            }
            _ => (None, Milestone::Moved),
        };
        self.add_to_timeline(goal, by, what)
    }

    fn add_to_timeline(&mut self, goal: &Goal, by: Option<String>, what: Milestone) -> Result<()> {
        let entry = TimelineEntry { at: Time::now(), state: state_key(goal), by, what };
        self.exchange.step.add_to_timeline(&goal.id, &entry)
    }
}

fn verdict_on(Goal { plan, note, .. }: &Goal) -> Milestone {
    let open = plan.criteria.iter().filter(|criterion| !criterion.is_met());
    let failed = plan.checks.iter().flat_map(|check| &check.result).filter(|result| !result.has_passed);
    let reasons = open.filter_map(|criterion| criterion.reason.as_deref());
    let reasons = reasons.chain(failed.filter_map(|result| result.output.lines().last())).chain(note.as_deref());
    let mut reasons: Vec<_> = reasons.map(|reason| clip(reason, TEXT_CHARS)).collect();
    reasons.dedup();
    Milestone::Judged { met: plan.items_met(), total: plan.items(), reasons }
}
