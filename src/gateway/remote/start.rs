//! Requesting a run.

use super::{
    Remote,
    catalog::agent_name,
    http::HttpError,
    read::{BACKGROUND, FILES_LOST, INSTRUCTIONS, KEY, Resumption, RunRecord, instructions_suffix, resumption},
};
use crate::{
    chat::{Entry, Interrupt, Prompt, Response, Time, fresh_id},
    gateway::{Outcome, Refusal, RunId, RunRequest},
    store::{GatewayThread, Input, RunMode, StoreError},
};
use reqwest::Method;
use serde_json::{Map, Value, json};

const NOT_RUN: &str = "This call has no result: it was stopped, or it was not approved.";

/// What a run starts from.
enum Opening {
    Messages { messages: Vec<Value>, lost_files: bool },
    Resume(Value),
}

/// Why a run could not be made ready to request.
#[derive(Debug, thiserror::Error)]
pub(super) enum Unready {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl Remote {
    pub(super) async fn request_run(&self, request: &RunRequest) -> Result<Outcome<RunId>, StoreError> {
        let _memory = self.reserve_for_inline(&request.run.input).await;
        let opening = match self.opening(request).await {
            Ok(opening) => opening,
            Err(Unready::Refused(refusal)) => return Ok(Outcome::Refused(refusal)),
            Err(Unready::Store(error)) => return Err(error),
        };
        // A successor asks again `request_timeout` after the stored time, so an upload or a stall must not outlast that.
        if Time::now().since(request.run.asked_at) > self.settings.request_timeout.0 / 4 {
            request.journal.note_asking().await?;
        }
        Ok(self.ask(request, opening).await)
    }

    async fn ask(&self, request: &RunRequest, opening: Opening) -> Outcome<RunId> {
        match self.create_run(&request.thread.on_gateway, self.context(request), &request.journal.key, opening).await {
            Ok(Some(run)) => Outcome::Done(run),
            Ok(None) => Outcome::Unknown,
            // The key has a run, whose input differed: an upload failed only this time, say.
            Err(error) if error.text().is_some_and(|text| text.contains("Idempotency-Key already used")) => {
                Outcome::Unknown
            }
            Err(error)
                if error.code().is_some_and(|code| code != "approval_pending") && error.status() == Some(409) =>
            {
                Outcome::Refused(Refusal::Invalid)
            }
            Err(error) => error.outcome(),
        }
    }

    async fn opening(&self, request: &RunRequest) -> Result<Opening, Unready> {
        let (prompt, mut extras) = match &request.run.input {
            Input::Prompt(prompt) => (prompt.clone(), Map::new()),
            Input::Resume { interrupt, response, .. } => {
                match resumption(interrupt, response).ok_or(Refusal::Invalid)? {
                    Resumption::Command(value) => return Ok(Opening::Resume(value)),
                    Resumption::Message { text, extras } => (Prompt::text(text), extras),
                }
            }
        };
        let mut messages = self.close_open_calls(request).await?;
        let mut text = prompt.text + &prompt.background;
        if !prompt.background.is_empty() {
            extras.insert(BACKGROUND.to_owned(), json!(prompt.background));
        }
        // Neither gateway has a field for them. They go last, since a skill's command must come first.
        if let Some(instructions) = &request.preferences.instructions {
            text += &instructions_suffix(instructions);
            extras.insert(INSTRUCTIONS.to_owned(), json!(instructions));
        }
        if prompt.hidden {
            extras.insert("hide_from_ui".to_owned(), json!(true));
        }
        let attached = self.attach(request, &prompt.files).await?;
        if !attached.uploads.is_empty() {
            extras.insert("files".to_owned(), json!(attached.uploads));
        }
        let mut content = json!(text);
        if !attached.blocks.is_empty() {
            let words = (!text.is_empty()).then(|| json!({"type": "text", "text": text}));
            content = words.into_iter().chain(attached.blocks).collect();
        }
        let mut message = json!({"role": "human", "content": content, "id": request.journal.key});
        if !extras.is_empty() {
            message["additional_kwargs"] = Value::Object(extras);
        }
        messages.push(message);
        Ok(Opening::Messages { messages, lost_files: attached.lost_any })
    }

    /// Deals with what a stopped run or a dropped pause left behind, and gives the tool results that are still owed.
    async fn close_open_calls(&self, request: &RunRequest) -> Result<Vec<Value>, Unready> {
        let (thread, after) = (&request.thread, request.run.after);
        let last = self.store.last_entries(&thread.id, after, 1).await?.pop();
        if last.is_none_or(|last| matches!(last.entry, Entry::Assistant(answer) if answer.calls.is_empty())) {
            return Ok(Vec::new());
        }
        let state = self.state(&thread.on_gateway).await?;
        if let Some(interrupt) = state.blocking_approval() {
            self.withdraw(&thread.on_gateway, &interrupt).await?;
            return Ok(Vec::new());
        }
        let open = state.open_calls().into_iter().filter(|_| !self.dialect.closes_open_calls);
        Ok(open
            .map(|call| json!({"role": "tool", "tool_call_id": call.id, "name": call.name, "content": NOT_RUN}))
            .collect())
    }

    /// Rejects an approval that nobody here is waiting on any more, and gives the agent a moment to take that in.
    /// DeerFlow takes no message and no change to its goal until one is decided.
    pub(super) async fn withdraw(&self, thread: &GatewayThread, approval: &Interrupt) -> Result<(), Refusal> {
        let Some(Resumption::Command(rejection)) = resumption(approval, &Response::Rejected { reason: None }) else {
            return Ok(());
        };
        let (context, key) = (self.settings.context.clone(), fresh_id());
        let run = self
            .create_run(thread, context, &key, Opening::Resume(rejection))
            .await
            .map_err(|error| error.refusal())?;
        let run = run.ok_or(Refusal::Unreachable)?;
        // Only the wait matters: the stream ends with the run, or at `request_timeout`.
        drop(self.http.download(self.http.on_thread(Method::GET, thread, ["runs", &run.0, "stream"])).await);
        self.cancel(thread, &run).await
    }

    /// `None` if the gateway accepted it without saying which run it is.
    async fn create_run(
        &self,
        thread: &GatewayThread,
        context: Map<String, Value>,
        key: &str,
        opening: Opening,
    ) -> Result<Option<RunId>, HttpError> {
        let mut body = json!({
            "assistant_id": self.assistant(),
            "metadata": {KEY: key},
            "config": {"recursion_limit": self.settings.recursion_limit},
            "stream_mode": ["messages-tuple", "values"],
            // The defaults would queue a second run on LangGraph, and cancel when a reader hangs up on DeerFlow.
            "multitask_strategy": "reject",
            "on_disconnect": "continue",
        });
        match opening {
            Opening::Resume(value) => body["command"] = json!({"resume": value}),
            Opening::Messages { messages, lost_files } => {
                body["input"] = json!({"messages": messages});
                body["metadata"][FILES_LOST] = json!(lost_files);
            }
        }
        if self.dialect.needs_resumable {
            body["stream_resumable"] = json!(true);
        }
        if !context.is_empty() {
            body["context"] = Value::Object(context);
        }
        let post = self.http.on_thread(Method::POST, thread, ["runs"]);
        let record = self.http.once(post.header("idempotency-key", key).json(&body)).await?;
        Ok(RunRecord::read(&record).map(|record| record.id))
    }

    /// DeerFlow's custom agents are all its default assistant, with a name in the context.
    fn assistant(&self) -> &str {
        let chosen = self.settings.assistant.as_deref().filter(|_| !self.dialect.has_catalog);
        chosen.unwrap_or(self.dialect.default_assistant)
    }

    /// It holds no `user_id`: that would put the agent's files where the thread's owner cannot fetch them.
    fn context(&self, request: &RunRequest) -> Map<String, Value> {
        let mut context = self.settings.context.clone();
        if !self.dialect.has_catalog {
            return context;
        }
        let origin = &request.journal.origin;
        let agent = request.thread.on_gateway.agent.as_deref().or(self.settings.assistant.as_deref());
        let agent = agent.filter(|agent| *agent != self.dialect.default_assistant);
        let chosen = [
            ("channel_name", Some(json!(origin.address.channel))),
            ("channel_user_id", Some(json!(origin.sender.id.local()))),
            ("agent_name", agent.map(|agent| json!(agent_name(agent)))),
            ("model_name", request.preferences.model.as_ref().map(|model| json!(model))),
            ("is_bootstrap", (request.run.mode == RunMode::Bootstrap).then_some(json!(true))),
        ];
        context.extend(chosen.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))));
        context
    }
}
