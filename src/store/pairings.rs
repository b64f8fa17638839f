//! Requests to be let in.

use super::{Result, Step, Store, decode_all, encode};
use crate::{chat::*, i18n::Lang};
use serde::{Deserialize, Serialize};
use sqlx::{Any, any::AnyArguments, query::Query};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pairing {
    pub code: String,
    pub expires_at: Time,
    /// `None` for the code that makes its sender the first admin.
    pub applicant: Option<Applicant>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Applicant {
    pub sender: Sender,
    pub address: Address,
    pub lang: Lang,
}

fn insert(pairing: &Pairing) -> Result<Query<'static, Any, AnyArguments>> {
    let query = sqlx::query("INSERT INTO pairings (code, expires_at, body) VALUES ($1, $2, $3)");
    Ok(query.bind(pairing.code.clone()).bind(pairing.expires_at.0).bind(encode(pairing)?))
}

impl Store {
    /// Those that have not expired.
    pub async fn pairings(&self) -> Result<Vec<Pairing>> {
        let query = sqlx::query_scalar("SELECT body FROM pairings WHERE expires_at > $1 ORDER BY expires_at");
        decode_all(query.bind(Time::now().0).fetch_all(self.reader()).await?)
    }

    pub async fn save_pairing(&self, pairing: &Pairing) -> Result<()> {
        self.write(insert(pairing)?).await.map(drop)
    }
}

impl Step {
    pub async fn save_pairing(&mut self, pairing: &Pairing) -> Result<()> {
        insert(pairing)?.execute(self.connection().await?).await?;
        Ok(())
    }

    /// Uses a code up. False if it was used before, or has expired.
    pub async fn spend_pairing(&mut self, code: &str) -> Result<bool> {
        let query =
            sqlx::query("DELETE FROM pairings WHERE code = $1 AND expires_at > $2").bind(code).bind(Time::now().0);
        Ok(query.execute(self.connection().await?).await?.rows_affected() > 0)
    }
}
