//! DeerFlow's goal routes.

use super::{Remote, http::HttpError, read};
use crate::{
    chat::GoalRefusal,
    gateway::{Goals, Outcome, Refusal, RemoteGoal},
    store::GatewayThread,
};
use async_trait::async_trait;
use reqwest::Method;
use serde_json::{Value, json};

/// DeerFlow refuses a goal that asks for more.
const MAX_CONTINUATIONS: u32 = 8;

#[async_trait]
impl Goals for Remote {
    async fn get(&self, thread: &GatewayThread) -> Result<Option<RemoteGoal>, Refusal> {
        let answer = self.http.repeatable(self.http.on_thread(Method::GET, thread, ["goal"])).await;
        // A goal that has vanished counts as met, so only a plain null may say that there is none.
        match answer.map_err(|error| error.refusal())?.get("goal") {
            Some(Value::Null) => Ok(None),
            goal => goal.and_then(read::goal).map(Some).ok_or(Refusal::Unreachable),
        }
    }

    async fn put(&self, thread: &GatewayThread, objective: &str, continuations: u32) -> Outcome<RemoteGoal> {
        let body = json!({"objective": objective, "max_continuations": continuations.min(MAX_CONTINUATIONS)});
        self.http
            .once(self.http.on_thread(Method::PUT, thread, ["goal"]).json(&body))
            .await
            .map_or_else(not_saved, saved)
    }

    async fn delete(&self, thread: &GatewayThread) -> Outcome<()> {
        let answer = self.http.repeatable(self.http.on_thread(Method::DELETE, thread, ["goal"])).await;
        match answer.map_or_else(not_saved, |_| Outcome::Done(())) {
            Outcome::Refused(Refusal::Goal(GoalRefusal::ApprovalPending)) => {
                let approval = self.state(thread).await.ok().and_then(|state| state.blocking_approval());
                let withdrawn = match approval {
                    Some(approval) => self.withdraw(thread, &approval).await,
                    None => Ok(()),
                };
                // Either way the caller asks again.
                Outcome::Refused(withdrawn.err().unwrap_or(Refusal::Busy))
            }
            outcome => outcome,
        }
    }

    async fn write_from_chat(&self, thread: &GatewayThread, guidance: Option<&str>) -> Outcome<RemoteGoal> {
        if self.http.has_personal_token {
            return Outcome::Refused(Refusal::Unsupported);
        }
        let request = self.http.on_thread(Method::POST, thread, ["goal", "from-chat"]);
        let request = request.timeout(self.settings.synthesis_timeout.0).json(&json!({"guidance": guidance}));
        match self.http.once(request).await {
            Ok(answer) => saved(answer),
            Err(error) if error.status() == Some(403) => Outcome::Refused(Refusal::Goal(GoalRefusal::ModelDenied)),
            // The route's own 500 means that it could not read the thread. A proxy's says nothing.
            Err(error) if error.status() == Some(500) && error.text().is_some() => {
                Outcome::Refused(Refusal::Goal(GoalRefusal::SynthesisFailed))
            }
            Err(error) => not_saved(error),
        }
    }
}

fn saved(answer: Value) -> Outcome<RemoteGoal> {
    read::goal(&answer["goal"]).map_or(Outcome::Unknown, Outcome::Done)
}

fn not_saved<T>(error: HttpError) -> Outcome<T> {
    Outcome::Refused(Refusal::Goal(match error.code() {
        Some("approval_pending") => GoalRefusal::ApprovalPending,
        Some("goal_changed") => GoalRefusal::GoalChanged,
        Some("no_context") => GoalRefusal::NoContext,
        Some("pending_clarification") => GoalRefusal::PendingClarification,
        Some("unclear") => GoalRefusal::Unclear,
        Some("synthesis_failed") => GoalRefusal::SynthesisFailed,
        _ => return error.outcome(),
    }))
}
