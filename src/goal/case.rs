//! What the verifier is told at first, within its model's room.

use super::{Exhibit, Language, Situation, quoted, record::Record, set_off};
use crate::chat::*;
use crate::model::Profile;

/// A goal and the work on it.
pub struct Case<'a> {
    pub goal: &'a Goal,
    pub situation: &'a Situation,
    /// The people's messages from before the goal was set.
    pub earlier: &'a [Prompt],
    /// Since it was set.
    pub entries: &'a [Entry],
}

impl Case<'_> {
    /// Also tells whether it holds the whole record.
    pub(super) fn render(&self, model: &Profile, record: &Record, exhibits: &[Exhibit], room: usize) -> (String, bool) {
        let goal = self.demands();
        let mut room = room.saturating_sub(goal.chars().count()).max(room / 4);
        let mut for_files = room * 2 / 3;
        // The short ones first, so that a long one gets the room that they leave.
        let mut by_length: Vec<_> = exhibits.iter().enumerate().collect();
        by_length.sort_by_key(|(_, exhibit)| exhibit.text.len());
        let mut files = vec![String::new(); exhibits.len()];
        for (served, (index, exhibit)) in by_length.into_iter().enumerate() {
            let text = clip(&exhibit.text, (for_files / (exhibits.len() - served)).max(100));
            let used = text.chars().count();
            (for_files, room) = (for_files.saturating_sub(used), room.saturating_sub(used));
            let cut =
                if text == exhibit.text { "" } else { "\n(Only its start is shown. Use your tools for the rest.)" };
            files[index] = format!("{}:\n{}{cut}", exhibit.label(), set_off(&text));
        }
        let (record, is_whole) = record.render(room);
        let parts = [self.situation.line_for(model, &self.goal.plan.objective), record, files.join("\n"), goal];
        (parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n"), is_whole)
    }

    fn demands(&self) -> String {
        let Goal { plan, steering, created_at, .. } = self.goal;
        let mut lines = vec![format!("objective: {}", quoted(&plan.objective))];
        if self.situation.zone.date(*created_at) != self.situation.today() {
            lines.push(format!("(It was set on {}.)", self.situation.zone.stamp(*created_at)));
        }
        lines.extend((1..).zip(&plan.criteria).map(|(number, criterion)| {
            let kind = if criterion.is_action { " (an action)" } else { "" };
            format!("criterion {number}{kind}: {}", quoted(&criterion.text))
        }));
        let passed = plan.checks.iter().filter(|check| check.has_passed());
        lines.extend(passed.map(|check| format!("a check that has just exited 0: {}", quoted(&check.command))));
        lines.extend(steering.amendments.iter().filter_map(|Amendment { change, text, .. }| match change {
            Change::Dropped => Some(format!("withdrawn by the user: {}", quoted(text))),
            Change::Objected => Some(format!("the user found this wrong, and it must be put right: {}", quoted(text))),
            Change::Added | Change::DroppedCheck | Change::Reworded => None,
        }));
        let remarks = steering.remarks.iter();
        lines.extend(remarks.map(|it| format!("said since by the user {}: {}", quoted(&it.by), quoted(&it.text))));
        let language = Language::of([plan.objective.as_str()]).name();
        lines.push(format!(
            "\nThe goal is written in {language}: write your reasons in it, and never translate a quote."
        ));
        lines.join("\n")
    }
}
