//! When a home's only approval expires.

use std::time::{Duration, Instant};

use serde_json::Value;

use super::{Home, log::in_time};

/// A card that arrives within this time of being stored does not start its approval's time anew.
const ON_TIME: Duration = Duration::from_secs(2);

async fn record(home: &Home) -> Value {
    serde_json::from_str(home.sql("SELECT body FROM approvals").await[0][0].as_str().unwrap()).unwrap()
}

/// In milliseconds since the epoch.
pub async fn expiry_of_approval(home: &Home) -> i64 {
    record(home).await["expires_at"].as_i64().unwrap()
}

/// Waits until its present time is up and its held card is late, and checks that it is still open then. The database
/// has no barrier to wait at.
pub async fn outlast_expiry(home: &Home) {
    let (first, held_since) = (record(home).await, Instant::now());
    let changed = async {
        while record(home).await == first || held_since.elapsed() <= ON_TIME {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    in_time(changed, || "the approval's time to be up".to_owned()).await;
    assert_eq!(record(home).await["status"], "pending");
}
