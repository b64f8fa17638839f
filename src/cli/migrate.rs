//! `goalpost migrate`

use super::{output, require_database};
use crate::{
    app,
    config::{Home, Secret},
    i18n::{Lang, t},
    store::{CopyError, Store},
};
use anyhow::{Result, bail, ensure};
use std::process::ExitCode;

pub async fn run(url: &str, home: &Home, lang: Lang) -> Result<ExitCode> {
    let url = Secret::new(url.trim());
    ensure!(url.expose().starts_with("postgres"), t!(lang, "cli-migrate-not-postgres"));
    require_database(home, lang)?;
    let _lock = app::lock_home(home)?;
    let source = Store::sqlite(&home.database_file()).await?;
    let target = Store::postgres(&url).await?;
    let copied = source.copy_into(&target).await;
    tokio::join!(source.close(), target.close());
    let counts = match copied {
        Err(CopyError::NotEmpty(table)) => bail!(t!(lang, "cli-migrate-not-empty", table = table)),
        copied => copied?,
    };
    for (table, rows) in &counts {
        output::say(&format!("{rows:>10}  {table}"));
    }
    let (rows, file) = (counts.iter().map(|(_, rows)| rows).sum::<i64>(), home.settings_file().display().to_string());
    output::say(&t!(lang, "cli-migrate-done", rows = rows, file = file));
    Ok(ExitCode::SUCCESS)
}
