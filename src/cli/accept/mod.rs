//! `goalpost accept`: runs plans against throw-away servers. docs/acceptance.md describes it.

mod check;
mod deployment;
mod evidence;
mod markdown;
mod plan;
mod results;
mod run;
mod session;
mod settings;

use super::{exit_code, output, signals::Stops};
use crate::{
    config::{Home, Secret, scrub},
    i18n::{Lang, t},
};
use anyhow::{Context, Result, bail};
use deployment::Cluster;
use futures_util::{StreamExt, stream};
use results::{Results, Status};
use serde::Serialize;
use std::{fs, num::NonZero, path::PathBuf, process::ExitCode, time::Instant};
use tokio_util::sync::CancellationToken;

#[derive(clap::Args)]
pub struct AcceptArgs {
    #[arg(required = true, value_name = "PLAN")]
    plans: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "local")]
    env: Environment,
    #[arg(long, value_name = "URL", env = "GOALPOST_ACCEPT_POSTGRES", hide_env_values = true)]
    postgres: Option<String>,
    #[arg(long, value_name = "URL", env = "GOALPOST_ACCEPT_NATS", hide_env_values = true)]
    nats: Option<String>,
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
    #[arg(long, value_name = "N", default_value = "4")]
    jobs: NonZero<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
enum Environment {
    Local,
    Cluster,
}

pub async fn run(args: AcceptArgs, home: &Home, lang: Lang) -> Result<ExitCode> {
    let cluster = cluster(&args, lang)?;
    let operators = settings::Base::load(home)?;
    // A mistake in the last plan should not show only after the others have run.
    let mut plans = Vec::new();
    for path in plan::files(&args.plans, lang)? {
        let read = plan::load(&path, lang).and_then(|plan| Ok((operators.for_plan(&plan.settings, lang)?, plan)));
        plans.push(read.with_context(|| path.display().to_string())?);
    }
    let cannot_write = || t!(lang, "accept-cannot-write", folder = args.out.display().to_string());
    fs::create_dir_all(&args.out).with_context(cannot_write)?;

    let stop = stop_on_signal()?;
    let began = Instant::now();
    let runner = run::Runner { cluster, stop, lang };
    let runs = stream::iter(&plans).map(|(settings, plan)| runner.plan(plan, settings)).buffered(args.jobs.get());
    let runs = runs.inspect(|plan| output::say(&format!("{}: {}", plan.name, plan.status.label(lang))));
    let results = Results::new(args.env, runs.collect().await, began.elapsed());

    let report = format!("results-{}", args.env);
    for (name, content) in [
        (format!("{report}.md"), markdown::results(&results, lang)),
        (format!("{report}.json"), serde_json::to_string_pretty(&results)? + "\n"),
        ("fixes.md".to_owned(), markdown::fixes(&results, lang)),
    ] {
        fs::write(args.out.join(name), &*scrub(&content)).with_context(cannot_write)?;
    }
    output::say(&results.summary.describe(lang));
    output::say(&t!(lang, "accept-written", report = args.out.join(report + ".md").display().to_string()));
    Ok(exit_code(results.status == Status::Passed))
}

fn cluster(args: &AcceptArgs, lang: Lang) -> Result<Option<Cluster>> {
    let url = |given: &Option<String>, scheme: &str| {
        given.as_deref().map(str::trim).filter(|url| url.starts_with(scheme) && url.contains("://")).map(Secret::new)
    };
    match (args.env, url(&args.postgres, "postgres"), url(&args.nats, "")) {
        (Environment::Local, ..) => Ok(None),
        (Environment::Cluster, Some(postgres), Some(nats)) => Ok(Some(Cluster { postgres, nats })),
        (Environment::Cluster, ..) => bail!(t!(lang, "accept-cluster-needs-urls")),
    }
}

/// An interrupted run still removes what it made, and reports the rest as not run.
fn stop_on_signal() -> Result<CancellationToken> {
    let (mut signals, stop) = (Stops::listen()?, CancellationToken::new());
    let trigger = stop.clone();
    tokio::spawn(async move {
        signals.next().await;
        trigger.cancel();
    });
    Ok(stop)
}
