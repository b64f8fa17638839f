//! The one rewrite of a SQLite database that an earlier version made. It lets the file shrink from then on, and takes
//! out the scraps that were left in it. A mark of the kind `rewrite` in the table `erasures` asks for the latter.

use super::{Result, Store, disk, upgrade};
use crate::i18n::{Lang, t};

impl Store {
    /// It takes as long as it takes, so no other process may be serving.
    pub(super) async fn rewrite_at_start(&self) -> Result<()> {
        let Some(disk) = &self.0.disk else { return Ok(()) };
        let mut pooled = self.writer().acquire().await?;
        let connection: &mut sqlx::AnyConnection = &mut pooled;
        let owed = sqlx::query("SELECT 1 FROM erasures WHERE kind = 'rewrite'");
        if !disk::can_shrink(connection).await? {
            upgrade::report(&t!(Lang::of_system(), "upgrade-rewrite"));
        } else if owed.fetch_optional(&mut *connection).await?.is_some() {
            upgrade::report(&t!(Lang::of_system(), "erasure-rewrite"));
        } else {
            return Ok(());
        }
        match disk.rewrite(connection).await {
            Ok(()) => _ = sqlx::query("DELETE FROM erasures WHERE kind = 'rewrite'").execute(connection).await?,
            Err(error) => tracing::warn!(%error, "the database was not rewritten; the next start tries again"),
        }
        Ok(())
    }
}
