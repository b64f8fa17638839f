//! The parts of an upgrade that SQL alone cannot do.

mod files;

use super::Result;
use sqlx::AnyPool;

pub(super) async fn run(writer: &AnyPool) -> Result<()> {
    let (mut connection, mut moved) = (writer.acquire().await?, 0);
    files::move_blobs(&mut connection, &mut |blobs| moved += blobs).await?;
    if moved > 0 {
        tracing::info!(files = moved, "the stored files were moved into chunks");
    }
    Ok(())
}
