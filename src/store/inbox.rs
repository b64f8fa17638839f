//! The ids of all that has been handled, so that nothing is handled twice.

use super::{Origin, Result, Step, Store, encode, rows::Arriving};
use crate::chat::{Admission, Content, ConversationId, Time};
use serde::Serialize;
use sha2::{Digest, Sha256};

impl Store {
    /// As [`Self::step_at`], with the event noted as [`Step::is_first`] or [`Step::admit_keyed`] would, in no statement
    /// of its own. The step is to be abandoned unless the event is taken.
    pub async fn step_to_admit(
        &self,
        id: &ConversationId,
        origin: &Origin,
        content: &Content,
    ) -> Result<(Step, Admission)> {
        let Origin { request, address, sender, .. } = origin;
        let keyed = address.is_session().then(|| with_digest(request, content)).transpose()?;
        let inbox_ids = [&**request, keyed.as_deref().unwrap_or(request)];
        let mut step = self.open_step(id, address, Some(Arriving { inbox_ids, sender: &sender.id })).await?;
        let is_new = |id: &str| !step.stored.handled.iter().any(|handled| handled == id);
        let [is_new_id, is_new_content] = inbox_ids.map(is_new);
        for id in keyed.as_deref().filter(|_| is_new_content).into_iter().chain([&**request]) {
            // A replica that gets there first makes this step fail, and the event is a duplicate when it comes again.
            step.writes.add("INSERT INTO inbox (id, created_at) VALUES (?, ?)").bind(id).bind(Time::now().0);
        }
        Ok((step, admission(is_new_id, is_new_content)))
    }

    pub async fn has_handled(&self, id: &str) -> Result<bool> {
        Ok(sqlx::query("SELECT 1 FROM inbox WHERE id = $1").bind(id).fetch_optional(self.reader()).await?.is_some())
    }
}

impl Step {
    /// Notes that `id` has been handled. False if it had been before.
    pub async fn is_first(&mut self, id: &str) -> Result<bool> {
        let query = sqlx::query("INSERT INTO inbox (id, created_at) VALUES ($1, $2) ON CONFLICT DO NOTHING");
        Ok(query.bind(id).bind(Time::now().0).execute(&mut *self.tx).await?.rows_affected() > 0)
    }

    /// As [`Self::is_first`], for an id that a client chose and may have used for something else.
    pub async fn admit_keyed(&mut self, id: &str, content: &impl Serialize) -> Result<Admission> {
        let keyed = with_digest(id, content)?;
        Ok(admission(self.is_first(id).await?, self.is_first(&keyed).await?))
    }
}

/// The digest is long enough to catch a mistake, and too short to give the content away.
fn with_digest(id: &str, content: &impl Serialize) -> Result<String> {
    Ok(format!("{id} {:.8x}", Sha256::digest(encode(content)?)))
}

fn admission(is_new_id: bool, is_new_content: bool) -> Admission {
    match (is_new_id, is_new_content) {
        (true, _) => Admission::Taken,
        (false, false) => Admission::Duplicate,
        (false, true) => Admission::Clash,
    }
}
