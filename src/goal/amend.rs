//! Changing what a goal asks for. The work stays, and so does the tick of each criterion whose words stay.

use crate::chat::*;

const KEPT_REMARKS: usize = 8;
const REMARK_CHARS: usize = 2000;
const QUOTE_CHARS: usize = 400;
const KEPT_AMENDMENTS: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Add(Criterion),
    /// The criterion with these words.
    Drop(String),
    /// A person's new objective, for which criteria are yet to be written.
    Reword(String),
    /// The writer's, which comes with its own changes to the criteria.
    Restate(String),
    /// Also accepts one that was proposed.
    SetCheck(String),
    DropCheck(String),
}

/// What the goal's writer came back with. It may be of a goal that has moved on since.
#[derive(Clone, Debug, Default)]
pub struct Writing {
    /// The objective that it started from.
    pub objective: String,
    /// Empty if writing them failed, and `None` if they were not wanted.
    pub criteria: Option<Vec<Criterion>>,
    pub weighed: Vec<Remark>,
    /// What those remarks change.
    pub edits: Vec<Edit>,
    /// They ask not to wait any longer.
    pub wakes: bool,
}

pub(super) fn apply(goal: &mut Goal, by: &Sender, edits: &[Edit]) {
    add_others(&mut goal.steered_by, &goal.owner, [by]);
    for edit in edits {
        make(goal, &by.name, Some(by), edit);
    }
}

/// Only a person, `by`, can change a check.
fn make(goal: &mut Goal, name: &str, by: Option<&Sender>, edit: &Edit) {
    let plan = &mut goal.plan;
    let (change, text) = match edit {
        Edit::Add(criterion) => {
            if plan.items() >= MAX_PLAN_ITEMS || plan.criteria.iter().any(|known| known.text == criterion.text) {
                return;
            }
            plan.criteria.push(criterion.clone());
            goal.steering
                .amendments
                .retain(|earlier| earlier.change != Change::Dropped || earlier.text != criterion.text);
            (Change::Added, &criterion.text)
        }
        Edit::Drop(text) => {
            plan.criteria.retain(|criterion| criterion.text != *text);
            (Change::Dropped, text)
        }
        Edit::DropCheck(_) if by.is_none() => return,
        Edit::DropCheck(command) => {
            plan.checks.retain(|check| check.command != *command);
            (Change::DroppedCheck, command)
        }
        Edit::Reword(objective) | Edit::Restate(objective) => {
            if *objective == plan.objective {
                return;
            }
            let former = std::mem::replace(&mut plan.objective, objective.clone());
            for criterion in plan.criteria.iter_mut().filter(|criterion| criterion.text == former) {
                *criterion = Criterion::new(objective, false);
            }
            // A person's new wording is all that they want, whatever they said or withdrew before.
            if matches!(edit, Edit::Reword(_)) {
                plan.lacks_criteria = true;
                goal.steering.remarks.clear();
                goal.steering.amendments.retain(|earlier| earlier.change != Change::Dropped);
            }
            goal.needs_mirroring = true;
            (Change::Reworded, objective)
        }
        Edit::SetCheck(command) => {
            let Some(by) = by else { return };
            plan.checks.retain(|check| check.command != *command);
            plan.checks.push(Check { command: command.clone(), set_by: Some(by.clone()), result: None });
            (Change::Added, command)
        }
    };
    if plan.criteria.is_empty() {
        plan.criteria.push(Criterion::new(&plan.objective, false));
    }
    record(goal, name, change, text);
}

fn record(goal: &mut Goal, name: &str, change: Change, text: &str) {
    let amendments = &mut goal.steering.amendments;
    amendments.push(Amendment { by: name.to_owned(), change, text: clip(text, MAX_CRITERION_CHARS) });
    amendments.drain(..amendments.len().saturating_sub(KEPT_AMENDMENTS));
    goal.work.is_outdated = true;
    (goal.stalls, goal.note) = (0, goal.note.take().filter(|_| goal.state.is_waiting()));
}

/// After "Not right", it is the objection, which nothing that was found before can answer.
pub(super) fn note_remark(goal: &mut Goal, by: &Sender, text: &str) {
    let text = &with_short_quotes(text);
    let is_objection = goal.state == GoalState::NeedsYou(Need::Reason);
    if is_objection {
        goal.plan = std::mem::take(&mut goal.plan).afresh();
        record(goal, &by.name, Change::Objected, text);
    }
    let remarks = &mut goal.steering.remarks;
    remarks.push(Remark { by: by.name.clone(), text: clip(text, REMARK_CHARS), is_weighed: false });
    remarks.drain(..remarks.len().saturating_sub(KEPT_REMARKS));
}

pub(super) fn take_writing(goal: &mut Goal, writing: &Writing) {
    if writing.objective != goal.plan.objective {
        return;
    }
    if let Some(written) = writing.criteria.as_ref().filter(|_| goal.plan.lacks_criteria) {
        take_criteria(&mut goal.plan, written);
    }
    for remark in goal.steering.remarks.iter_mut().filter(|remark| writing.weighed.contains(remark)) {
        remark.is_weighed = true;
    }
    let name = writing.weighed.last().map_or("", |remark| &remark.by);
    for edit in &writing.edits {
        make(goal, name, None, edit);
    }
}

fn take_criteria(plan: &mut Plan, written: &[Criterion]) {
    let (given, earlier): (Vec<_>, Vec<_>) = plan.criteria.drain(..).partition(|criterion| criterion.is_given);
    let fallback = [Criterion::new(&plan.objective, false)];
    let written = if written.is_empty() { &fallback[..] } else { written };
    let new = written.iter().filter(|criterion| given.iter().all(|known| known.text != criterion.text));
    let kept = new.map(|criterion| earlier.iter().find(|known| known.text == criterion.text).unwrap_or(criterion));
    let room = MAX_PLAN_ITEMS.saturating_sub(given.len() + plan.checks.len()).max(1);
    plan.criteria = kept.take(room).cloned().collect();
    plan.criteria.extend(given);
    plan.lacks_criteria = false;
}

/// What a message replies to comes first in it, and must leave room for its own words.
fn with_short_quotes(text: &str) -> String {
    let (lines, is_quoted): (Vec<_>, _) = (text.lines().collect(), |line: &str| line.starts_with('>'));
    let parts = lines.chunk_by(|one, next| is_quoted(one) == is_quoted(next)).map(|part| part.join("\n"));
    parts.map(|part| if is_quoted(&part) { clip(&part, QUOTE_CHARS) } else { part }).collect::<Vec<_>>().join("\n")
}
