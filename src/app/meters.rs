//! The process's one metrics recorder.

use anyhow::Result;
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use std::time::Duration;

const SECONDS: &[f64] = &[0.005, 0.025, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 120.0, 300.0, 1800.0];
const UPKEEP: Duration = Duration::from_secs(15);

pub async fn recorder() -> Result<PrometheusHandle> {
    // The recorder calibrates its clock by spinning, for up to 200 ms.
    tokio::task::spawn_blocking(|| Ok(PrometheusBuilder::new().set_buckets(SECONDS)?.install_recorder()?)).await?
}

/// Folds samples into their buckets. Where nobody scrapes, they would pile up.
pub async fn keep_up(recorder: PrometheusHandle) {
    loop {
        tokio::time::sleep(UPKEEP).await;
        recorder.run_upkeep();
    }
}
