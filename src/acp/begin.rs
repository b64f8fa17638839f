//! What a run first sends: its prompt, or the decision that an open prompt waits for.

use super::{
    listen::Cancelled,
    prompt::{after_approval, after_rejection},
    session::Session,
    turn::{Problem, Turn},
};
use crate::{
    chat::*,
    store::{Input, StoreError},
};
use serde_json::Value;

impl Turn<'_> {
    /// `None` if the run was stopped first.
    pub(super) async fn begin(&mut self) -> Result<Option<Session>, Problem> {
        let request = self.request;
        let mut kept = self.kept_session(matches!(request.run.input, Input::Resume { .. })).await;
        let told;
        let prompt = match &request.run.input {
            Input::Prompt(prompt) => prompt,
            Input::Resume { interrupt, response, .. } => {
                let Ask::Approval { call, .. } = &interrupt.ask else { Err(StoreError::Missing("the approval"))? };
                let reason = if let Response::Rejected { reason } = response { Some(reason.clone()) } else { None };
                if let Some((permission, transcriber)) = kept.as_mut().and_then(|session| session.waiting.take())
                    && let Some(mut session) = kept
                {
                    self.transcriber = transcriber;
                    self.save().await?;
                    session.connection.decide(permission, reason.is_none()).await?;
                    // Some agents would carry on without having heard it.
                    if matches!(reason, Some(Some(_))) {
                        self.cancel(&mut session, Cancelled::ForReason).await?;
                    }
                    self.rejected = reason.map(|reason| (call.clone(), reason));
                    return Ok(Some(session));
                }
                (self.approved, self.record.is_unfinished) = (reason.is_none().then(|| call.clone()), false);
                told = Prompt::text(
                    reason.map_or_else(|| after_approval(call), |it| after_rejection(call, it.as_deref())),
                );
                &told
            }
        };
        let mode = self.chosen_mode().await?;
        let Some(opened) = request.stop.run_until_cancelled(self.open(kept, mode)).await else { return Ok(None) };
        let mut session = opened?;
        self.note_baseline().await;
        let blocks = self.compose(&session, prompt).await?;
        self.record.prompted_at = Time::now();
        self.send(&mut session, blocks).await?;
        Ok(Some(session))
    }

    pub(super) async fn send(&mut self, session: &mut Session, blocks: Vec<Value>) -> Result<(), Problem> {
        (self.record.prompts, self.record.is_unfinished) = (self.record.prompts + 1, true);
        session.prompts = self.record.prompts;
        self.save().await?;
        Ok(session.prompt(blocks).await?)
    }
}
