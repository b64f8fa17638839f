//! `goalpost reload`

use super::output::{explain, say};
use crate::{
    app,
    config::Home,
    i18n::{Lang, t},
    net,
};
use anyhow::{Context, Result, anyhow, ensure};
use reqwest::StatusCode;
use serde::Deserialize;
use std::{process::ExitCode, time::Duration};

const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
#[serde(untagged)]
enum Reply {
    Reloaded { needs_restart: Vec<String> },
    Refused { detail: Detail },
}

#[derive(Deserialize)]
struct Detail {
    message: String,
}

pub async fn run(home: &Home, lang: Lang) -> Result<ExitCode> {
    let failed = |problem: String| anyhow!(t!(lang, "cli-reload-failed", problem = problem));
    let server = app::find_server(home).with_context(|| t!(lang, "cli-reload-no-server"))?;
    let settings = app::load_settings_for(home, &["server"]).map_err(|error| failed(explain(&error)))?;
    let url = format!("http://{server}/api/reload");
    let request = net::client(&url, None)?.build()?.post(&url).bearer_auth(home.api_token(&settings)?.expose());
    let response = request.timeout(PATIENCE).send().await?;
    ensure!(response.status() != StatusCode::UNAUTHORIZED, failed(t!(lang, "cli-reload-token")));
    match response.json().await? {
        Reply::Reloaded { needs_restart } if needs_restart.is_empty() => say(&t!(lang, "cli-reloaded")),
        Reply::Reloaded { needs_restart } => say(&t!(lang, "cli-reloaded-but", keys = needs_restart.join(", "))),
        Reply::Refused { detail } => return Err(failed(detail.message)),
    }
    Ok(ExitCode::SUCCESS)
}
