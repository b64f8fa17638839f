//! `goalpost goals`

mod table;

use super::output::{note, say};
use crate::{
    api::{GoalSummary, goal_state_text},
    chat::{ConversationId, Goal, ThreadId, UserId, Zone, fold},
    config::Settings,
    i18n::{Lang, t},
    manager::state_key,
    store::{GoalGroup, ListedGoal, Person, Store},
};
use anyhow::{Result, bail};
use clap::{ValueEnum, builder::PossibleValue};
use dialoguer::console::Term;
use serde::Serialize;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct GoalsArgs {
    #[arg(long, ignore_case = true)]
    state: Option<GoalGroup>,
    #[arg(long)]
    person: Option<String>,
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..))]
    limit: u16,
    #[arg(long)]
    json: bool,
}

impl ValueEnum for GoalGroup {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Working, Self::NeedsUser, Self::Stopped, Self::Met, Self::Cleared]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Self::Working => PossibleValue::new("working"),
            Self::NeedsUser => PossibleValue::new("needs_user").alias("needs-user"),
            Self::Stopped => PossibleValue::new("stopped"),
            Self::Met => PossibleValue::new("met"),
            Self::Cleared => PossibleValue::new("cleared"),
        })
    }
}

#[derive(Serialize)]
struct JsonGoal<'a> {
    #[serde(flatten)]
    summary: GoalSummary,
    conversation: &'a ConversationId,
    thread: &'a ThreadId,
}

pub async fn run(args: GoalsArgs, store: &Store, settings: &Settings, lang: Lang) -> Result<ExitCode> {
    let owner = match &args.person {
        Some(person) => Some(find(store, person.trim(), lang).await?),
        None => None,
    };
    let (goals, next) = store.goals_after(args.state, owner.as_ref(), None, args.limit).await?;
    if goals.is_empty() {
        let is_filtered = args.state.is_some() || owner.is_some();
        note(&if is_filtered { t!(lang, "cli-goals-no-match") } else { t!(lang, "cli-goals-none") });
    } else if args.json {
        for ListedGoal { conversation, thread, goal } in &goals {
            say(&serde_json::to_string(&JsonGoal { summary: GoalSummary::of(goal, lang), conversation, thread })?);
        }
    } else {
        let (zone, width) = (settings.zone(), Term::stdout().size_checked().map(|(_, columns)| usize::from(columns)));
        let rows = goals.iter().map(|listed| row(&listed.goal, &zone, lang));
        table::lines([headings(lang)].into_iter().chain(rows), width).iter().for_each(|line| say(line));
    }
    if next.is_some() {
        note(&t!(lang, "cli-goals-more"));
    }
    Ok(ExitCode::SUCCESS)
}

/// By the whole id, or by the platform's id, the name or the `@name` if only one person has it.
async fn find(store: &Store, wanted: &str, lang: Lang) -> Result<UserId> {
    let folded = fold(wanted);
    let fits = |(id, person): &(UserId, Person)| {
        let handle = person.handle.as_ref().map(|handle| fold(&format!("@{handle}")));
        id.local() == wanted || !folded.is_empty() && fold(&person.name) == folded || handle.as_ref() == Some(&folded)
    };
    let people = store.people_after("", "", i64::MAX).await?;
    // A name that imitates an id must not stand in for it.
    if people.iter().any(|(id, _)| &**id == wanted) {
        return Ok(UserId::new(wanted));
    }
    let found: Vec<_> = people.into_iter().filter(fits).map(|(id, _)| id.to_string()).collect();
    match found.as_slice() {
        [only] => Ok(UserId::new(only.as_str())),
        // Someone who has not written since an upgrade has goals, and may have no record.
        [] if wanted.contains(':') => Ok(UserId::new(wanted)),
        [] => bail!(t!(lang, "cli-goals-unknown-person", person = wanted)),
        _ => bail!(t!(lang, "cli-goals-several-people", person = wanted, ids = found.join(", "))),
    }
}

fn headings(lang: Lang) -> [String; 8] {
    [
        t!(lang, "cli-goals-set"),
        t!(lang, "cli-goals-state"),
        t!(lang, "cli-goals-met"),
        t!(lang, "cli-goals-tokens"),
        t!(lang, "cli-goals-cost"),
        t!(lang, "cli-goals-channel"),
        t!(lang, "cli-goals-person"),
        t!(lang, "cli-goals-goal"),
    ]
}

fn row(goal: &Goal, zone: &Zone, lang: Lang) -> [String; 8] {
    let cost = goal.cost.usage.cost;
    [
        zone.show(goal.created_at),
        goal_state_text(&state_key(goal), lang),
        format!("{}/{}", goal.plan.items_met(), goal.plan.items()),
        goal.tokens().to_string(),
        if cost > 0.0 { format!("{cost:.4}") } else { "-".to_owned() },
        goal.owner.id.channel().to_string(),
        goal.owner.name.clone(),
        goal.plan.objective.clone(),
    ]
}
