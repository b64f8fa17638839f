//! Looking at a thread and its runs.

use super::{
    Remote,
    read::{RunRecord, State},
};
use crate::{
    gateway::{Refusal, RunId},
    store::GatewayThread,
};
use reqwest::Method;

/// LangGraph lists ten unless it is asked for more.
const RUNS_LISTED: u32 = 100;

impl Remote {
    /// Newest first.
    pub(super) async fn runs(&self, thread: &GatewayThread) -> Result<Vec<RunRecord>, Refusal> {
        let request = self.http.on_thread(Method::GET, thread, ["runs"]).query(&[("limit", RUNS_LISTED)]);
        let listed = self.http.repeatable(request).await.map_err(|error| error.refusal())?;
        // An answer that cannot be read must not pass for "no such run".
        Ok(listed.as_array().ok_or(Refusal::Unreachable)?.iter().filter_map(RunRecord::read).collect())
    }

    /// `None` if the gateway has forgotten the run.
    pub(super) async fn run(&self, thread: &GatewayThread, run: &RunId) -> Result<Option<RunRecord>, Refusal> {
        match self.http.repeatable(self.http.on_thread(Method::GET, thread, ["runs", &run.0])).await {
            Ok(record) => RunRecord::read(&record).map(Some).ok_or(Refusal::Unreachable),
            Err(error) if error.is_not_found() => Ok(None),
            Err(error) => Err(error.refusal()),
        }
    }

    /// Waits for the run to stop. One that has ended already gives 409 on DeerFlow and 404 on LangGraph.
    pub(super) async fn cancel(&self, thread: &GatewayThread, run: &RunId) -> Result<(), Refusal> {
        let request = self.http.on_thread(Method::POST, thread, ["runs", &run.0, "cancel"]).query(&[("wait", true)]);
        match self.http.repeatable(request).await {
            Err(error) if !matches!(error.status(), Some(404 | 409)) => Err(error.refusal()),
            _ => Ok(()),
        }
    }

    pub(super) async fn state(&self, thread: &GatewayThread) -> Result<State, Refusal> {
        let state = self.http.repeatable(self.http.on_thread(Method::GET, thread, ["state"])).await;
        Ok(State::read(&state.map_err(|error| error.refusal())?))
    }
}
