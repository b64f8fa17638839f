//! `goalpost eval`: how well a model writes and judges goals.

use super::output::say;
use crate::{
    config::Settings,
    goal::{GoalCase, Split, Standing, VerdictCase},
    i18n::{Lang, t},
    model::Models,
};
use anyhow::{Context, Result};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct EvalArgs {
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    #[arg(long, value_enum, default_value = "test")]
    split: Split,
}

pub async fn run(args: EvalArgs, settings: &Settings, lang: Lang) -> Result<ExitCode> {
    let models = Models::new(settings)?;
    let name = args.model.as_deref();
    let model = models.get(name).filter(|model| name.is_none_or(|name| model.name == name));
    let model = model.with_context(|| t!(lang, "eval-no-model", name = name.unwrap_or("[model]")))?;
    model.prepare().await?;
    model.check().await?;
    let mark = |is_right| if is_right { "✓" } else { "✗" };

    let (mut total, mut right, mut facts, mut kept, mut leaks) = (0, 0, 0, 0, 0);
    for case in GoalCase::all()?.iter().filter(|case| case.split == args.split) {
        let score = case.score(model).await;
        total += 1;
        right += usize::from(score.is_right);
        facts += case.keep.len();
        kept += score.facts_kept;
        leaks += usize::from(score.has_leak);
        say(&format!(
            "{} {}: {}",
            mark(score.is_right),
            case.id,
            score.written.unwrap_or_else(|refusal| format!("({refusal:?})"))
        ));
    }
    say(&t!(lang, "eval-goals", right = right, total = total, kept = kept, facts = facts, leaks = leaks));

    let (mut total, mut right, mut wrong, mut unreadable) = (0, 0, 0, 0);
    for case in VerdictCase::all()?.iter().filter(|case| case.split == args.split) {
        let standing = case.standing(model).await;
        let is_right = standing == Some(case.outcome);
        total += 1;
        right += usize::from(is_right);
        wrong += usize::from(!is_right && standing == Some(Standing::Met));
        unreadable += usize::from(standing.is_none());
        say(&format!(
            "{} {}: {}",
            mark(is_right),
            case.id,
            standing.map_or("?".to_owned(), |standing| format!("{standing:?}"))
        ));
    }
    say(&t!(lang, "eval-verdicts", right = right, total = total, wrong = wrong, unreadable = unreadable));
    Ok(ExitCode::SUCCESS)
}
