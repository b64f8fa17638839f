//! Every flow on a platform that only sends text and files.

mod choices;
mod dialects;
mod refusals;
mod tickets;
mod wording;

use crate::{
    delivery::fixture::Fixture,
    manager::panics::{inbound, manager},
    support::{Log, Matcher, Model, Reply, json, says},
};
use goalpost::internals::{managing::*, sending::*};
use std::sync::Arc;
use tokio_util::sync::CancellationToken;

const BARE: Capabilities =
    Capabilities { bot_rate: 10_000.0, private_rate: 10_000.0, group_rate: 10_000.0, ..Capabilities::BASIC };

/// The real manager and delivery, on a channel of the test's own.
struct Scene {
    fixture: Fixture,
    model: Model,
    manager: Arc<Manager>,
    calls: Log<String>,
}

impl Scene {
    async fn new(capabilities: Capabilities) -> Self {
        let (fixture, model) = (Fixture::named("telegram", capabilities).await, Model::start().await);
        let manager = manager(&fixture, &model, "admins = [1]\n[tools]\nask = [\"calculator\"]");
        tokio::spawn(manager.clone().run(CancellationToken::new()));
        fixture.run();
        Self { calls: fixture.channel.calls.clone(), fixture, model, manager }
    }

    fn event(&self, text: &str) -> Inbound {
        Inbound { event_id: uuid::Uuid::new_v4().to_string(), ..inbound(&self.fixture, Message::text(text)) }
    }

    /// Admits the event, and gives the first matching call that had not been made before.
    async fn answer_to(&self, event: Inbound, expected: impl Into<Matcher>) -> String {
        let expected: Matcher = expected.into();
        let earlier = self.calls.matching(|call| expected.matches(call)).len();
        self.manager.admit(event).await.unwrap();
        self.calls.wait_for_count(earlier + 1, |call| expected.matches(call)).await.pop().unwrap()
    }

    async fn ask(&self, text: &str, expected: impl Into<Matcher>) -> String {
        self.answer_to(self.event(text), expected).await
    }

    async fn question(&self) -> String {
        self.model.chat(Reply::tool("ask_user", json!({"question": "Which city?", "options": ["Oslo", "Hangzhou"]})));
        self.ask("plan a trip", says("delivery-send-number")).await
    }

    fn messages(&self) -> Vec<String> {
        self.calls.matching(|call| call.starts_with("send"))
    }
}
