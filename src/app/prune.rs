//! Deletes what has outlived its use.

use crate::{
    chat::{ConversationId, Time},
    config::Settings,
    manager::Manager,
    store::{Perishable, Result, Store},
};
use std::{sync::Arc, time::Duration};
use tokio::time::sleep;

const HOUR: Duration = Duration::from_secs(3600);
/// As far back as the console looks.
const FIGURES_LAST: Duration = Duration::from_secs(366 * 86_400);
/// Not at start, which has better things to do, but soon enough for a process that never lives an hour.
const FIRST_ROUND: Duration = Duration::from_secs(300);
/// Leaves the database to the turns between batches.
const BREATH: Duration = Duration::from_millis(20);
/// The first wait also lets a mention that has waited through a restart find its album.
const PARTS_PERIOD: Duration = Duration::from_secs(10);

pub async fn run(store: Store, manager: Arc<Manager>) {
    sleep(period(&manager.settings()).min(FIRST_ROUND)).await;
    loop {
        let settings = manager.settings();
        if let Err(error) = round(&store, &manager, &settings).await {
            tracing::warn!(%error, "pruning failed, and will be tried again");
        }
        sleep(period(&settings)).await;
    }
}

/// An album's parts cannot wait for the hourly round.
pub async fn run_for_parts(store: Store) {
    loop {
        sleep(PARTS_PERIOD).await;
        if let Err(error) = prune_parts(&store).await {
            tracing::warn!(%error, "pruning albums failed, and will be tried again");
        }
    }
}

/// It looks first, so that an idle bot writes nothing. The round's role may be with a replica that has no albums.
async fn prune_parts(store: &Store) -> Result<()> {
    if store.has_expired_parts().await? && store.hold_role("prune albums").await? {
        prune_all(store, Perishable::MessageParts, Time::now()).await?;
    }
    Ok(())
}

async fn prune_all(store: &Store, rows: Perishable, before: Time) -> Result<()> {
    while store.prune(rows, before).await? > 0 {
        sleep(BREATH).await;
    }
    Ok(())
}

fn period(Settings { storage, goals, .. }: &Settings) -> Duration {
    let lifetimes = [storage.keep_events, goals.listen_for].into_iter().chain(storage.keep_transcripts);
    lifetimes.fold(HOUR, |period, lifetime| period.min(lifetime.0)).max(Duration::from_secs(1))
}

async fn round(store: &Store, manager: &Manager, settings: &Settings) -> Result<()> {
    if !store.hold_role("prune").await? {
        return Ok(());
    }
    let (now, storage) = (Time::now(), &settings.storage);
    for (rows, before) in [
        (Perishable::Inbox, now - storage.keep_events.0),
        (Perishable::Events, now - storage.keep_events.0),
        (Perishable::Overheard, now - settings.goals.listen_for.0),
        // Those of a channel that is no longer set up.
        (Perishable::MessageParts, now),
        (Perishable::Pairings, now),
        (Perishable::Tickets, now),
        (Perishable::Schedules, now - storage.keep_events.0),
        (Perishable::DailyTokens, now),
        (Perishable::DailyFigures, now - FIGURES_LAST),
        (Perishable::FailedTurns, now - FIGURES_LAST),
    ] {
        prune_all(store, rows, before).await?;
    }
    match storage.keep_transcripts {
        Some(lifetime) => expire_transcripts(store, manager, now - lifetime.0).await,
        None => Ok(()),
    }
}

async fn expire_transcripts(store: &Store, manager: &Manager, idle_since: Time) -> Result<()> {
    let mut after = ConversationId::new("");
    loop {
        let page = store.idle_conversations(idle_since, &after).await?;
        for id in &page {
            if store.has_transcript_older_than(id, idle_since).await? {
                manager.expire(id).await?;
                tracing::info!(conversation = %id, "its transcripts have expired");
            }
        }
        let Some(last) = page.into_iter().next_back() else { return Ok(()) };
        after = last;
        sleep(BREATH).await;
    }
}
