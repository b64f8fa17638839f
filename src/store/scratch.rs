//! A throw-away PostgreSQL schema, for runs that must never see real data.

use super::Result;
use crate::{chat::short_id, config::Secret};
use sqlx::{AnyPool, AssertSqlSafe, any::AnyPoolOptions};
use std::time::Duration;

pub struct ScratchSchema {
    /// Connections to this address see nothing but the schema.
    pub url: Secret,
    name: String,
    server: AnyPool,
}

impl ScratchSchema {
    pub async fn create(server_url: &Secret) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let options = AnyPoolOptions::new().max_connections(1).acquire_timeout(Duration::from_secs(10));
        let server = options.connect(server_url.expose()).await?;
        let name = format!("goalpost_accept_{}", short_id());
        sqlx::raw_sql(AssertSqlSafe(format!("CREATE SCHEMA {name}"))).execute(&server).await?;
        // It comes last, and so overrides any search path that the address already sets.
        let separator = if server_url.expose().contains('?') { '&' } else { '?' };
        let url = Secret::new(format!("{}{separator}options=-c%20search_path%3D{name}", server_url.expose()));
        Ok(Self { url, name, server })
    }

    pub async fn remove(self) -> Result<()> {
        let sql = format!("SET lock_timeout = '30s'; DROP SCHEMA {} CASCADE", self.name);
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&self.server).await?;
        self.server.close().await;
        Ok(())
    }
}
