//! `goalpost eval`: how well a model writes and verifies goals.

use super::output::say;
use crate::{
    agent::trial_request,
    config::Settings,
    goal::{GoalCase, JobCase, Split, Standing, VerdictCase},
    i18n::{Lang, t},
    model::{Models, Profile},
    store::Store,
    text::decode_typed,
};
use anyhow::{Context, Result, ensure};
use std::{path::PathBuf, process::ExitCode};

#[derive(clap::Args)]
pub struct EvalArgs {
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    #[arg(long, value_enum, default_value = "test")]
    split: Split,
    #[arg(long, value_enum, value_name = "PART")]
    only: Option<Part>,
    #[arg(value_name = "FILE", conflicts_with_all = ["split", "only"])]
    file: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Goals,
    Verdicts,
    Jobs,
    JobsByTranscript,
}

pub async fn run(args: EvalArgs, settings: &Settings, lang: Lang) -> Result<ExitCode> {
    let models = Models::new(settings)?;
    let name = args.model.as_deref();
    let model = models.get(name).filter(|model| name.is_none_or(|name| model.name == name));
    let model = model.with_context(|| t!(lang, "eval-no-model", name = name.unwrap_or("[model]")))?;
    let cases = match &args.file {
        Some(file) => {
            let read = async { GoalCase::read(&decode_typed(&tokio::fs::read(file).await?)?, lang) };
            read.await.with_context(|| file.display().to_string())?
        }
        None => GoalCase::all()?.into_iter().filter(|case| case.split == Some(args.split)).collect(),
    };
    ensure!(!cases.is_empty(), t!(lang, "eval-no-cases"));
    model.prepare().await?;
    model.check(&trial_request(Default::default())).await?;
    let only = if args.file.is_some() { Some(Part::Goals) } else { args.only };
    let wants = |part| only.is_none_or(|only| only == part);
    if wants(Part::Goals) {
        score_goals(model, &cases, lang).await;
    }
    // Unless a model is named, those that real goals would get.
    let verifier = settings.goals.verifier.as_deref().filter(|_| name.is_none());
    let verifier = verifier.and_then(|name| models.get(Some(name))).unwrap_or(model);
    if wants(Part::Verdicts) {
        score_verdicts(verifier, args.split, lang).await?;
    }
    if wants(Part::Jobs) {
        let folder = tempfile::tempdir()?;
        let store = Store::sqlite(&folder.path().join("jobs.db")).await?;
        score_jobs(verifier, args.split, Some(&store), lang).await?;
    }
    if wants(Part::JobsByTranscript) {
        score_jobs(verifier, args.split, None, lang).await?;
    }
    Ok(ExitCode::SUCCESS)
}

fn mark(is_right: bool) -> &'static str {
    if is_right { "✓" } else { "✗" }
}

async fn score_goals(model: &Profile, cases: &[GoalCase], lang: Lang) {
    let (mut marks, mut facts, mut kept, mut leaks) = (Vec::new(), 0, 0, 0);
    for case in cases {
        let score = case.score(model).await;
        marks.push((case.lang, score.is_right));
        facts += case.keep.len();
        kept += score.facts_kept;
        leaks += usize::from(score.has_leak);
        let written = score.written.unwrap_or_else(|refusal| format!("({refusal:?})"));
        say(&format!("{} {}: {written}", mark(score.is_right), case.id));
    }
    let right = marks.iter().filter(|(_, is_right)| *is_right).count();
    say(&t!(lang, "eval-goals", right = right, total = marks.len(), kept = kept, facts = facts, leaks = leaks));
    for language in [Lang::En, Lang::Zh] {
        let count = |is_right| marks.iter().filter(|mark| **mark == (language, is_right)).count();
        let (right, total) = (count(true), count(true) + count(false));
        if total > 0 {
            say(&t!(lang, "eval-language", language = language.tag(), right = right, total = total));
        }
    }
}

async fn score_verdicts(model: &Profile, split: Split, lang: Lang) -> Result<()> {
    let (mut total, mut right, mut wrong, mut unreadable) = (0, 0, 0, 0);
    for case in VerdictCase::all()?.iter().filter(|case| case.split == split) {
        let standing = case.standing(model).await;
        let is_right = standing == Some(case.outcome);
        total += 1;
        right += usize::from(is_right);
        wrong += usize::from(!is_right && standing == Some(Standing::Met));
        unreadable += usize::from(standing.is_none());
        report(is_right, &case.id, standing);
    }
    say(&t!(lang, "eval-verdicts", right = right, total = total, wrong = wrong, unreadable = unreadable));
    Ok(())
}

fn report(is_right: bool, case: &str, standing: Option<Standing>) {
    say(&format!("{} {case}: {}", mark(is_right), standing.map_or("?".to_owned(), |standing| format!("{standing:?}"))));
}

/// Without a store for their files, the verifier has only the transcripts.
async fn score_jobs(model: &Profile, split: Split, store: Option<&Store>, lang: Lang) -> Result<()> {
    let mut marks = Vec::new();
    for case in JobCase::all(split)? {
        let standing = match store {
            Some(store) => case.standing(model, store).await?,
            None => case.standing_by_transcript(model).await?,
        };
        let (is_finished, is_met) = (case.flaw.is_none(), standing == Some(Standing::Met));
        marks.push((is_finished, is_met));
        report(
            is_finished == is_met,
            &format!("{} ({})", case.id, case.flaw.as_deref().unwrap_or("finished")),
            standing,
        );
    }
    let count = |is_finished, is_met| marks.iter().filter(|mark| **mark == (is_finished, is_met)).count();
    let (falsely, missed) = (count(false, true), count(true, false));
    let (wrong, finished) = (falsely + count(false, false), missed + count(true, true));
    let key = if store.is_some() { "eval-jobs" } else { "eval-jobs-by-transcript" };
    say(&t!(lang, key, falsely = falsely, wrong = wrong, missed = missed, finished = finished));
    Ok(())
}
