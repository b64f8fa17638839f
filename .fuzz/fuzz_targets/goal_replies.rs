//! The first line is a reply of the verifier or of the goal's writer. The rest is the work that it may quote.
#![no_main]

use goalpost::internals::{
    gateway_events::Entry,
    goals::{Budget, Criterion, Edit, Goal, Plan, Sender, Standing, Time, has_quote},
    replies::*,
    timing::Zone,
};
use std::collections::HashSet;

const NOW: Time = Time(1_804_957_200_000);
const OBJECTIVE: &str = "Name two parks";
const QUOTE_CHARS: usize = 300;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (reply, work) = text.split_once('\n').unwrap_or((text, ""));
    let criteria =
        [(OBJECTIVE, false), ("Both are open", false), ("parks.md is sent", true)].map(|it| Criterion::new(it.0, it.1));
    verdict(reply, work, Plan { criteria: criteria.to_vec(), ..Plan::of(OBJECTIVE) });
    amendment(reply, &criteria);
    plan(reply);
});

fn verdict(reply: &str, work: &str, plan: Plan) {
    let Some(written) = read_json::<WrittenVerdict>(reply) else { return };
    let goal = Goal::new(plan, Sender::operator(None), Budget { continuations: 1, tokens: None, time: None });
    let situation = Situation { now: NOW, zone: Zone::UTC, platform: String::new(), person: String::new() };
    let weigh = |written: &WrittenVerdict, entries: &[Entry], exhibits: &[Exhibit]| {
        let sources = Sources::of(&Case { goal: &goal, situation: &situation, earlier: &[], entries }, exhibits);
        let (verdict, unfounded) = written.weigh(&goal.plan, &sources, entries);
        let criteria = &verdict.plan.criteria;
        assert!(verdict.standing != Standing::Met || criteria.iter().all(Criterion::is_met));
        assert!(unfounded.iter().all(|number| !criteria[number - 1].is_met()));
        assert!(criteria.iter().flat_map(|it| &it.evidence).all(|quote| is_line(quote, QUOTE_CHARS)));
        (verdict.plan, unfounded)
    };
    let file = |role| [Exhibit { role, path: "parks.md".to_owned(), text: work.to_owned() }];
    // What the user sent shows nothing of the work.
    assert_eq!(weigh(&written, &[], &file(Role::Source)).0.items_met(), 0);
    weigh(&written, &[], &file(Role::Delivered));

    let answer = [Entry::Assistant(Answer::text(work))];
    let (found, unfounded) = weigh(&written, &answer, &[]);
    for criterion in &found.criteria {
        let Some(quote) = &criterion.evidence else { continue };
        assert!(!criterion.is_action && criterion.basis == Some(Basis::Words), "{criterion:?}");
        // One that is cut or very short is looked for by other rules than it was at first.
        let letters = quote.replace("\\n", "").bytes().filter(u8::is_ascii_alphanumeric).count();
        assert!(has_quote(work, quote) || letters < 4 || quote.chars().count() == QUOTE_CHARS, "{quote:?}");
    }
    // A second look that says the same changes nothing.
    let second = read_json(reply).expect("it was read before");
    assert_eq!(weigh(&written.corrected(&second, &unfounded, found.criteria.len()), &answer, &[]).0, found);
}

fn amendment(reply: &str, criteria: &[Criterion]) {
    let Some(written) = read_json::<WrittenAmendment>(reply) else { return };
    let edits = written.edits(OBJECTIVE, criteria, Zone::UTC.date(NOW), true);
    for (at, edit) in edits.iter().enumerate() {
        let is_fit = match edit {
            Edit::Restate(objective) => is_line(objective, MAX_OBJECTIVE_CHARS),
            Edit::Add(criterion) => is_line(&criterion.text, MAX_CRITERION_CHARS) && !criterion.is_met(),
            Edit::Drop(text) => text != OBJECTIVE && criteria.iter().any(|criterion| criterion.text == *text),
            // Only a person makes these.
            Edit::Reword(_) | Edit::SetCheck(_) | Edit::DropCheck(_) => false,
        };
        assert!(is_fit && !edits[..at].contains(edit), "{edit:?}");
    }
}

fn plan(reply: &str) {
    let Ok(plan) = read_plan(reply) else { return };
    assert!(is_line(&plan.objective, MAX_OBJECTIVE_CHARS) && plan.items() <= MAX_PLAN_ITEMS && plan.items_met() == 0);
    let texts: HashSet<_> = plan.criteria.iter().map(|criterion| &criterion.text).collect();
    assert!(!texts.is_empty() && texts.len() == plan.criteria.len());
    assert!(texts.into_iter().all(|text| is_line(text, MAX_CRITERION_CHARS) || *text == plan.objective));
    // A model's command is only proposed.
    assert!(plan.checks.iter().all(|check| check.set_by.is_none() && !check.command.trim().is_empty()));
}

fn is_line(text: &str, limit: usize) -> bool {
    !text.trim().is_empty() && !text.contains(['\n', '\r']) && text.chars().count() <= limit
}
