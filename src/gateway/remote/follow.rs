//! Seeing a run through. Its stream gives previews only; how it ended is read from its record and the thread's state.

use super::{
    Remote,
    read::{Anchor, Conclusion, Flow, RunRecord, State, StreamReader, conclude},
};
use crate::{
    chat::{Entry, EventKind, backoff},
    gateway::{FollowError, Notice, Refusal, RunEnd, RunId, RunRequest},
    net,
    store::StoreError,
};
use futures_util::StreamExt;
use reqwest::Method;
use serde_json::json;
use std::time::Duration;

const FIRST_WAIT: Duration = Duration::from_millis(25);
const LONGEST_WAIT: Duration = Duration::from_secs(2);

impl From<Refusal> for FollowError {
    fn from(_: Refusal) -> Self {
        Self::Unreachable
    }
}

impl Remote {
    pub(super) async fn see_through(&self, request: &RunRequest, run: &RunId) -> Result<RunEnd, FollowError> {
        let thread = &request.thread.on_gateway;
        let mut reader = StreamReader::new(Anchor::of(&request.journal.key, &request.run.input));
        let record = tokio::select! {
            biased;
            () = request.stop.cancelled() => {
                self.cancel(thread, run).await?;
                // It may have finished first, and then its answer is still owed.
                self.run(thread, run).await?
            }
            record = self.watch(request, run, &mut reader) => record?,
        };
        let forgotten = || (RunRecord::forgotten(run.clone(), request.stop.is_cancelled()), State::default());
        let (record, state) = match record {
            None => forgotten(),
            Some(record) => match self.state(thread).await {
                Err(Refusal::ThreadMissing) => forgotten(),
                state => (record, state?),
            },
        };
        let conclusion = conclude(&record, &state, reader);
        let files = self.fetch_artifacts(request, &conclusion.artifacts).await?;
        self.record(request, &conclusion).await?;
        let lost_a_file = record.lost_files || files.len() < conclusion.artifacts.len();
        let notices = [(lost_a_file, Notice::FileLost), (conclusion.answered_with_error, Notice::AnsweredWithError)];
        let notices = notices.into_iter().filter_map(|(applies, notice)| applies.then_some(notice)).collect();
        Ok(RunEnd {
            ending: conclusion.ending,
            earlier: conclusion.earlier,
            files,
            notices,
            unmetered: conclusion.usage,
        })
    }

    /// Gives the run's record once it has ended. Where the stream cannot be joined, this comes down to polling.
    async fn watch(
        &self,
        request: &RunRequest,
        run: &RunId,
        reader: &mut StreamReader,
    ) -> Result<Option<RunRecord>, Refusal> {
        let mut idle_rounds = 0;
        loop {
            let position = reader.position().to_owned();
            self.listen(request, run, reader).await;
            let record = self.run(&request.thread.on_gateway, run).await?;
            if record.as_ref().is_none_or(RunRecord::has_ended) {
                return Ok(record);
            }
            idle_rounds = if reader.position() == position { idle_rounds + 1 } else { 1 };
            tokio::time::sleep(backoff(FIRST_WAIT, idle_rounds, LONGEST_WAIT)).await;
        }
    }

    /// Reads the stream from where `reader` stands, until it ends for whatever reason.
    async fn listen(&self, request: &RunRequest, run: &RunId, reader: &mut StreamReader) {
        let join = self.http.on_thread(Method::GET, &request.thread.on_gateway, ["runs", &run.0, "stream"]);
        let join = join.header("last-event-id", reader.position()).header("accept", "text/event-stream");
        let response = match self.http.open(join, self.settings.run_timeout.0).await {
            Ok(response) => response,
            Err(error) => return tracing::debug!(%error, "the run's stream cannot be joined"),
        };
        // By default this is longer than the 15 seconds between DeerFlow's heartbeats.
        let mut events = net::events(response, self.settings.request_timeout.0 * 2);
        while let Some(Ok(event)) = events.next().await {
            let (name, data) = (event.event.unwrap_or_default(), event.data.unwrap_or_default());
            if reader.read(&name, &data, event.id.as_deref(), &mut |progress| (request.progress)(progress))
                == Flow::Ended
            {
                return;
            }
        }
    }

    /// Stores what the run did before its answer. A run that is followed a second time, after a crash, adds nothing.
    async fn record(&self, request: &RunRequest, conclusion: &Conclusion) -> Result<(), StoreError> {
        let journal = &request.journal;
        if !request.run.notes.is_null() || conclusion.entries.is_empty() {
            return Ok(());
        }
        let mut step = journal.step().await?;
        journal.run(&mut step)?.notes = json!("recorded");
        for entry in &conclusion.entries {
            step.append(&request.run.thread, entry).await?;
            match entry {
                Entry::Assistant(answer) => {
                    for call in &answer.calls {
                        let requires_approval = conclusion.held_calls.contains(&call.id);
                        step.emit(
                            &journal.origin.request,
                            EventKind::ToolCall { call: call.clone(), requires_approval },
                        );
                    }
                }
                Entry::Tool(result) => step.emit(&journal.origin.request, EventKind::ToolResult(result.clone())),
                Entry::User(_) => {}
            }
        }
        step.commit().await
    }
}
