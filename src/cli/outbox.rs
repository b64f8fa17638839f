//! `goalpost outbox`

use super::output::{one_line, say};
use crate::{
    chat::{ConversationId, clip},
    i18n::{Lang, t},
    store::Store,
};
use anyhow::{Context, Result, ensure};
use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum OutboxCommand {
    List,
    Retry { id: Option<String> },
}

pub async fn run(command: Option<OutboxCommand>, store: &Store, lang: Lang) -> Result<ExitCode> {
    match command.unwrap_or(OutboxCommand::List) {
        OutboxCommand::List => list(store, lang).await?,
        OutboxCommand::Retry { id: None } => {
            say(&t!(lang, "cli-outbox-retried", count = store.retry_parked(None).await?))
        }
        OutboxCommand::Retry { id: Some(id) } => {
            let unknown = || t!(lang, "cli-outbox-unknown", id = id.as_str());
            let (conversation, position) = id.trim().rsplit_once('/').with_context(unknown)?;
            let position = position.parse().ok().with_context(unknown)?;
            let count = store.retry_parked(Some((&ConversationId::new(conversation), position))).await?;
            ensure!(count > 0, unknown());
            say(&t!(lang, "cli-outbox-retried", count = count));
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn list(store: &Store, lang: Lang) -> Result<()> {
    let (counts, parked) = store.survey_outbox().await?;
    for reply in parked {
        say(&format!(
            "{}/{}  {}  {}",
            reply.conversation,
            reply.position,
            reply.created_at.rfc3339(),
            one_line(&reply.reason)
        ));
        say(&format!("    {}", clip(&one_line(&reply.text), 100)));
    }
    say(&t!(lang, "cli-outbox-counts", owed = counts.owed, parked = counts.parked));
    Ok(())
}
