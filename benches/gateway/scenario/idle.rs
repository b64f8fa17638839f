//! A gateway that is never spoken to.

use anyhow::Result;

use crate::{
    figures::{heading, row},
    gateway::{Subject, state_folder},
};

pub async fn run() -> Result<()> {
    let state = state_folder()?;
    heading(&["Idle", "Start to first poll (ms)", "Resident memory (MB)"]);
    for name in ["A new home", "The next start"] {
        let gateway = Subject::goalpost().start(state.path()).await?;
        row(name, &[gateway.start_ms, gateway.idle_mb().await]);
        gateway.stop().await;
    }
    Ok(())
}
