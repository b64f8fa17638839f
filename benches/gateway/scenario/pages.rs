//! Whether reading a little of a session costs more as its thread grows.

use std::{net::TcpListener, time::Instant};

use anyhow::Result;
use reqwest::{Client, RequestBuilder};
use serde_json::json;

use crate::{
    figures::{heading, median, millis, row},
    gateway::{QUESTION, Subject, state_folder},
};

const MESSAGES: [usize; 2] = [10, 2000];
const PROBES: usize = 200;

pub async fn run() -> Result<()> {
    let (state, address) = (state_folder()?, TcpListener::bind("127.0.0.1:0")?.local_addr()?);
    let subject = Subject::goalpost().with("BENCH_LISTEN", address).with("CONTEXT_TOKENS", 16_000);
    let _gateway = subject.start(state.path()).await?;
    let token = std::fs::read_to_string(state.path().join("api-token"))?;
    let client = Client::builder().no_proxy().build()?;
    let url = |messages: usize, route: &str| format!("http://{address}/api/v1/sessions/main:bench:{messages}{route}");
    for messages in MESSAGES {
        for _ in 0..messages / 2 {
            let question = json!({"content": QUESTION});
            time(client.post(url(messages, "/chat")).bearer_auth(token.trim()).json(&question)).await?;
        }
    }
    heading(&["GET, median (ms)", "10 messages", "2,000 messages", "Ratio"]);
    for route in ["/items?limit=1", "/items?limit=1&after=msg_5", "/messages?limit=1", "/tool-calls", "/metrics", ""] {
        let mut samples = [Vec::new(), Vec::new()];
        for _ in 0..PROBES {
            for (messages, times) in MESSAGES.into_iter().zip(&mut samples) {
                times.push(time(client.get(url(messages, route)).bearer_auth(token.trim())).await?);
            }
        }
        let [short, long] = samples.map(|times| median(&times));
        row(&format!("/{{id}}{route}"), &[short, long, long / short]);
    }
    Ok(())
}

pub async fn time(request: RequestBuilder) -> Result<f64> {
    let began = Instant::now();
    request.send().await?.error_for_status()?.bytes().await?;
    Ok(millis(began.elapsed()))
}
