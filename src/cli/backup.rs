//! `goalpost backup`

use super::{output, with_store};
use crate::{
    config::{Home, Settings},
    i18n::{Lang, t},
};
use anyhow::{Context, Result, ensure};
use std::{fs::File, path::Path, process::ExitCode};

pub async fn run(file: &Path, (home, settings): (Home, Settings), lang: Lang) -> Result<ExitCode> {
    let file = std::path::absolute(file)?;
    let name = file.display().to_string();
    ensure!(!file.exists(), t!(lang, "cli-backup-exists", file = name));
    let cannot_write = || t!(lang, "cli-backup-failed", file = name.as_str());
    // The copy is private from its first byte, and gets its name only once it is whole.
    let folder = file.parent().with_context(cannot_write)?;
    let copy = tempfile::NamedTempFile::new_in(folder).with_context(cannot_write)?.into_temp_path();
    with_store((home, settings), lang, async |store, _| {
        store.back_up(&copy).await.with_context(cannot_write)?;
        File::options().write(true).open(&copy).and_then(|copy| copy.sync_all()).with_context(cannot_write)?;
        copy.persist_noclobber(&file).with_context(cannot_write)?;
        output::say(&t!(lang, "cli-backup-done", file = name.as_str()));
        Ok(ExitCode::SUCCESS)
    })
    .await
}
