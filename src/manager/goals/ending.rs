//! What people are sent when work on a goal stops: the result, and then the one message that rings.

use super::{Goals, card::state_key};
use crate::{
    chat::*,
    goal::has_quote,
    i18n::{Lang, t},
    manager::exchange::{button, paragraphs},
    store::Result,
};

const CRITERION_CHARS: usize = 160;
const QUOTE_CHARS: usize = 120;
const REASON_CHARS: usize = 300;
const LISTED_CHANGES: usize = 15;

impl Goals<'_> {
    /// The last answer, each earlier one that a tick rests on, and the files in their last versions.
    pub(super) async fn release(&mut self, id: &ThreadId, goal: &Goal) -> Result<()> {
        let (spans, mut texts) = (&goal.work.held_answers, Vec::new());
        let outside_files = goal.plan.criteria.iter().filter(|criterion| criterion.basis != Some(Basis::File));
        let mut quotes: Vec<_> = outside_files.flat_map(|criterion| &criterion.evidence).collect();
        for span in spans.iter().rev() {
            let entries = self.exchange.step.history(id, span.head, span.after).await?;
            let text = paragraphs(entries.iter().filter_map(|recorded| match &recorded.entry {
                Entry::Assistant(answer) => Some(&*answer.text),
                _ => None,
            }));
            if quotes.extract_if(.., |quote| has_quote(&text, quote)).count() > 0
                || Some(span) == goal.work.result.as_ref().or(spans.last())
            {
                texts.push(text);
            }
        }
        let text = paragraphs(texts.iter().rev().map(String::as_str));
        let unsent = goal.work.files.iter().filter(|deliverable| !deliverable.is_sent);
        let files: Vec<_> = unsent.map(|deliverable| deliverable.file.clone()).collect();
        if let Some(Goal { work, .. }) = &mut self.exchange.step.thread(id).await?.goal {
            (work.held_answers, work.result) = Default::default();
            work.files.iter_mut().for_each(|deliverable| deliverable.is_sent = true);
        }
        if !text.is_empty() || !files.is_empty() {
            let reply_to = self.exchange.origin.reply_to();
            self.exchange.send(Outbound {
                is_markdown: true,
                is_silent: true,
                files,
                reply_to,
                ..self.exchange.compose(text)
            });
        }
        Ok(())
    }

    pub(super) fn announce(&mut self, goal: &Goal) {
        let (lang, plan) = (self.exchange.lang(), &goal.plan);
        let press = |key: &str, action| button(t!(lang, key), Action::Goal(goal.id.clone(), action));
        let (lines, mut buttons) = match goal.state {
            GoalState::Met => (report(goal, lang), vec![press("button-not-right", GoalAction::NotRight)]),
            GoalState::NeedsYou(Need::Opinion) => {
                let asked = plan.criteria.iter().filter(|criterion| criterion.awaits_person());
                let buttons =
                    vec![press("button-confirm", GoalAction::Confirm), press("button-not-right", GoalAction::NotRight)];
                (asked.map(|criterion| format!("• {}", criterion.text)).chain(goal.note.clone()).collect(), buttons)
            }
            GoalState::NeedsYou(Need::Reply) | GoalState::Paused(Halt::Blocked) if goal.note.is_some() => {
                (goal.note.iter().cloned().collect(), Vec::new())
            }
            GoalState::NeedsYou(Need::Reply)
            | GoalState::Paused(Halt::Blocked | Halt::OutOfBudget | Halt::NoProgress) => {
                (shortfalls(goal, lang), Vec::new())
            }
            _ => Default::default(),
        };
        // No command reaches a scheduled goal, and not every platform has its card.
        if matches!(goal.state, GoalState::Paused(_)) && self.exchange.step.conversation.scheduled.is_some() {
            buttons.push(press("button-resume", GoalAction::Resume));
        }
        let heading = match &goal.closure {
            Some(Closure::Accepted(name)) => t!(lang, "goal-accepted", name = &**name),
            _ if goal.state == GoalState::Met => t!(lang, "goal-met"),
            _ => self.exchange.advise(&format!("goal-ended-{}", state_key(goal)), &[]),
        };
        // Whoever has just paused it, or called it not right, is the one who must read on.
        let is_reply = matches!(goal.state, GoalState::NeedsYou(Need::Reason) | GoalState::Paused(Halt::Requested));
        let person = if is_reply { self.exchange.origin.sender.clone() } else { goal.owner.clone() };
        let changes = changes(&goal.work, lang).filter(|_| !matches!(goal.state, GoalState::NeedsYou(Need::Reason)));
        let text = [heading].into_iter().chain(lines).chain(changes).collect::<Vec<_>>().join("\n");
        self.exchange.call_on(&person, Outbound { buttons, ..self.exchange.compose(text) });
    }
}

/// What was checked and how, and what was not.
fn report(Goal { plan, work, closure, .. }: &Goal, lang: Lang) -> Vec<String> {
    if *closure == Some(Closure::Reported) {
        return vec![t!(lang, "goal-met-by-gateway")];
    }
    let (mut lines, mut unchecked) = (Vec::new(), Vec::new());
    for check in &plan.checks {
        match check.has_passed() {
            true => lines.push(t!(lang, "goal-check-passed", command = clip(&check.command, CRITERION_CHARS))),
            false => unchecked.push(t!(lang, "goal-check-item", command = clip(&check.command, CRITERION_CHARS))),
        }
    }
    for criterion in &plan.criteria {
        let text = clip(&criterion.text, CRITERION_CHARS);
        let Some(evidence) = &criterion.evidence else {
            unchecked.push(text);
            continue;
        };
        let how = criterion.describe_evidence(&clip(evidence, QUOTE_CHARS), lang);
        lines.push(if criterion.text == plan.objective {
            format!("• {how}")
        } else {
            format!("• {text}\n  {how}")
        });
    }
    if closure.is_none() {
        let names: Vec<_> = work.files.iter().filter(|it| !it.is_diff()).map(|it| &*it.file.name).collect();
        lines.extend((!names.is_empty()).then(|| t!(lang, "goal-files-open", names = names.join(", "))));
        let has_picture = work.files.iter().any(|deliverable| deliverable.file.mime.starts_with("image/"));
        unchecked.extend(has_picture.then(|| t!(lang, "goal-unchecked-pictures")));
        let rests_on_words = plan.criteria.iter().any(|criterion| criterion.basis == Some(Basis::Words));
        unchecked.extend(rests_on_words.then(|| t!(lang, "goal-unchecked-facts")));
    }
    lines.extend((!unchecked.is_empty()).then(|| t!(lang, "goal-unchecked", items = unchecked.join("; "))));
    lines.extend(work.doubts.iter().map(|doubt| t!(lang, "goal-doubt", finding = clip(doubt, REASON_CHARS))));
    lines
}

fn changes(work: &Work, lang: Lang) -> Option<String> {
    let line = |FileChange { path, added, removed, .. }: &FileChange| {
        format!("• {} +{added} −{removed}", clip(&path.replace(char::is_control, " "), QUOTE_CHARS))
    };
    let mut lines: Vec<_> = work.changes.iter().take(LISTED_CHANGES).map(line).collect();
    lines.extend((work.changed_files > LISTED_CHANGES).then(|| "…".to_owned()));
    lines.extend(work.diff().is_none().then(|| t!(lang, "goal-changes-unattached")));
    (work.changed_files > 0).then(|| t!(lang, "goal-changes", count = work.changed_files, files = lines.join("\n")))
}

/// What is still wrong, as far as the last verdict says.
fn shortfalls(Goal { plan, note, work, .. }: &Goal, lang: Lang) -> Vec<String> {
    let failed = plan.checks.iter().filter(|check| check.result.is_some() && !check.has_passed());
    let failed = failed.map(|check| t!(lang, "goal-check-failed", command = clip(&check.command, CRITERION_CHARS)));
    let reasons = plan.criteria.iter().filter(|criterion| !criterion.is_met()).flat_map(|criterion| &criterion.reason);
    let mut lines: Vec<_> = failed
        .chain(reasons.chain(note).chain(&work.doubts).map(|reason| format!("• {}", clip(reason, REASON_CHARS))))
        .collect();
    lines.dedup();
    lines
}
