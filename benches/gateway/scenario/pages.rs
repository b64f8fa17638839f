//! Whether reading a little of a session costs more as its thread grows.

use anyhow::Result;
use serde_json::json;

use crate::{
    figures::{heading, median, row},
    gateway::{QUESTION, Subject},
    rig::{Rig, time},
};

const MESSAGES: [usize; 2] = [10, 2000];
const PROBES: usize = 200;

pub async fn run() -> Result<()> {
    let rig = Rig::start(Subject::goalpost().with("CONTEXT_TOKENS", 16_000)).await?;
    let path = |messages: usize, route: &str| format!("/api/v1/sessions/main:bench:{messages}{route}");
    for messages in MESSAGES {
        for _ in 0..messages / 2 {
            time(rig.post(&path(messages, "/chat"), &json!({"content": QUESTION})), "").await?;
        }
    }
    heading(&["GET, median (ms)", "10 messages", "2,000 messages", "Ratio"]);
    for route in ["/items?limit=1", "/items?limit=1&after=msg_5", "/messages?limit=1", "/tool-calls", "/metrics", ""] {
        let mut samples = [Vec::new(), Vec::new()];
        for _ in 0..PROBES {
            for (messages, times) in MESSAGES.into_iter().zip(&mut samples) {
                times.push(time(rig.get(&path(messages, route)), "").await?);
            }
        }
        let [short, long] = samples.map(|times| median(&times));
        row(&format!("/{{id}}{route}"), &[short, long, long / short]);
    }
    Ok(())
}
