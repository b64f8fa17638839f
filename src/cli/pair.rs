//! `goalpost pair`

use super::output::{one_line, say};
use crate::{
    audit::Audit,
    chat::{Time, UserId},
    config::Settings,
    i18n::{Lang, t},
    manager::People,
    store::{Person, Store},
};
use anyhow::{Context, Result, bail};
use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum PairCommand {
    List,
    Approve { code: String },
    Deny { code: String },
    Revoke { user: String },
}

pub async fn run(command: Option<PairCommand>, store: &Store, settings: &Settings, lang: Lang) -> Result<ExitCode> {
    let audit = Audit::new(settings);
    let people = People::new(store, &audit);
    let decide = async |code: &str, approve| {
        let applicant = people.decide(code, approve, None).await?;
        let sender = applicant.with_context(|| t!(lang, "cli-pair-unknown-code", code = code))?.sender;
        anyhow::Ok(describe(&sender.id, &sender.name))
    };
    match command.unwrap_or(PairCommand::List) {
        PairCommand::List => list(store, lang).await?,
        PairCommand::Approve { code } => {
            let who = decide(&code, true).await?;
            say(&t!(lang, "cli-pair-approved", who = who));
        }
        PairCommand::Deny { code } => {
            let who = decide(&code, false).await?;
            say(&t!(lang, "cli-pair-denied", who = who));
        }
        PairCommand::Revoke { user } => {
            let (id, person) = find(store, user.trim(), lang).await?;
            people.revoke(&id, None).await?;
            say(&t!(lang, "cli-pair-revoked", who = describe(&id, &person.name)));
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn list(store: &Store, lang: Lang) -> Result<()> {
    let mut lines = Vec::new();
    for pairing in store.pairings().await? {
        let Some(applicant) = pairing.applicant else { continue };
        let who = describe(&applicant.sender.id, &applicant.sender.name);
        let minutes = pairing.expires_at.since(Time::now()).as_secs().div_ceil(60);
        lines.push(t!(lang, "cli-pair-waiting", who = who, code = pairing.code, minutes = minutes));
    }
    for (id, person) in store.paired_people().await? {
        let who = describe(&id, &person.name);
        lines.push(if person.standing.is_admin {
            t!(lang, "cli-pair-admin", who = who)
        } else {
            t!(lang, "cli-pair-paired", who = who)
        });
    }
    say(&if lines.is_empty() { t!(lang, "cli-pair-nobody") } else { lines.join("\n") });
    Ok(())
}

/// By the whole id, or by the platform's alone if only one channel has it.
async fn find(store: &Store, user: &str, lang: Lang) -> Result<(UserId, Person)> {
    let mut found = store.paired_people().await?.into_iter().filter(|(id, _)| &**id == user || id.local() == user);
    match (found.next(), found.next()) {
        (Some(only), None) => Ok(only),
        _ => bail!(t!(lang, "cli-pair-unknown-user", user = user)),
    }
}

fn describe(id: &UserId, name: &str) -> String {
    format!("{id} ({})", one_line(name))
}
