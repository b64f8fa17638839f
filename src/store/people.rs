//! What is kept about a person, and requests to be let in.

use super::{Result, Step, Store, decode, decode_all, encode};
use crate::{chat::*, i18n::Lang};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Person {
    pub name: String,
    /// Chosen with `/lang`.
    pub lang: Option<Lang>,
    /// Their latest message was in this language.
    pub writes_in: Option<Lang>,
    pub is_paired: bool,
    /// Made an admin by the one-time code.
    pub is_admin: bool,
    /// `/forget me`: what they say in groups is never kept.
    pub is_unheard: bool,
    /// An admin's private chat, where requests and warnings go.
    pub admin_chat: Option<(Address, Sender)>,
}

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

impl Store {
    pub async fn person(&self, id: &UserId) -> Result<Person> {
        let query = sqlx::query_scalar::<_, String>("SELECT state FROM people WHERE id = $1").bind(&**id);
        query.fetch_optional(self.reader()).await?.as_deref().map_or_else(|| Ok(Person::default()), decode)
    }

    /// Only those who were paired, are admins or chose something have a row.
    pub async fn people(&self) -> Result<Vec<(UserId, Person)>> {
        let rows: Vec<(String, String)> =
            sqlx::query_as("SELECT id, state FROM people ORDER BY id").fetch_all(self.reader()).await?;
        rows.into_iter().map(|(id, state)| Ok((UserId::new(id), decode(&state)?))).collect()
    }

    pub async fn save_person(&self, id: &UserId, person: &Person) -> Result<()> {
        sqlx::query(SAVE_PERSON).bind(&**id).bind(encode(person)?).execute(self.writer()).await?;
        Ok(())
    }

    /// Those that have not expired.
    pub async fn pairings(&self) -> Result<Vec<Pairing>> {
        let query = sqlx::query_scalar("SELECT body FROM pairings WHERE expires_at > $1 ORDER BY expires_at");
        decode_all(query.bind(Time::now().0).fetch_all(self.reader()).await?)
    }

    pub async fn save_pairing(&self, pairing: &Pairing) -> Result<()> {
        let query = sqlx::query(SAVE_PAIRING).bind(&pairing.code).bind(pairing.expires_at.0).bind(encode(pairing)?);
        query.execute(self.writer()).await?;
        Ok(())
    }
}

const SAVE_PERSON: &str =
    "INSERT INTO people (id, state) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET state = excluded.state";
const SAVE_PAIRING: &str = "INSERT INTO pairings (code, expires_at, body) VALUES ($1, $2, $3)";

impl Step {
    pub async fn save_person(&mut self, id: &UserId, person: &Person) -> Result<()> {
        sqlx::query(SAVE_PERSON).bind(&**id).bind(encode(person)?).execute(&mut *self.tx).await?;
        Ok(())
    }

    pub async fn save_pairing(&mut self, pairing: &Pairing) -> Result<()> {
        let query = sqlx::query(SAVE_PAIRING).bind(&pairing.code).bind(pairing.expires_at.0).bind(encode(pairing)?);
        query.execute(&mut *self.tx).await?;
        Ok(())
    }

    /// Uses a code up. False if it was used before, or has expired.
    pub async fn spend_pairing(&mut self, code: &str) -> Result<bool> {
        let query =
            sqlx::query("DELETE FROM pairings WHERE code = $1 AND expires_at > $2").bind(code).bind(Time::now().0);
        Ok(query.execute(&mut *self.tx).await?.rows_affected() > 0)
    }
}
