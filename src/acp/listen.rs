//! Follows an open prompt until it ends, or a person must be asked.

use super::{
    connection::{Incoming, read},
    fault::Fault,
    prompt::{after_rejection, text_block},
    session::Session,
    transcript::Style,
    turn::{Problem, Turn},
    wire::{Stop, StopReason},
};
use crate::{
    chat::*,
    gateway::{Ending, Notice},
};
use serde_json::Value;
use std::time::Duration;
use tokio::time::{Instant, sleep_until};

/// How long an agent may take to end a prompt that has been cancelled.
const CANCEL_WAIT: Duration = Duration::from_secs(5);
/// Further prompts in one run, each after a rejection.
const MAX_FOLLOW_UPS: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Cancelled {
    Stopped,
    ForCorrection,
    ForReason,
}

impl Turn<'_> {
    pub(super) async fn cancel(&mut self, session: &mut Session, why: Cancelled) -> Result<(), Fault> {
        self.cancelled = Some((why, Instant::now() + CANCEL_WAIT));
        session.cancel().await
    }

    pub(super) async fn listen(&mut self, session: &mut Session) -> Result<Ending, Problem> {
        let (request, mut follow_ups) = (self.request, 0);
        let output_chars = request.settings.now().tools.output_chars;
        loop {
            let (why, deadline) = self.cancelled.unzip();
            let incoming = tokio::select! {
                biased;
                () = request.stop.cancelled(), if why != Some(Cancelled::Stopped) => {
                    self.cancel(session, Cancelled::Stopped).await?;
                    continue;
                }
                () = sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => {
                    Err(Fault::Garbled("it did not end a prompt that was cancelled".to_owned()))
                }
                incoming = session.connection.next() => incoming,
            };
            match incoming {
                Err(_) | Ok(Incoming::Reply(Err(_))) if why == Some(Cancelled::Stopped) => {
                    return Ok(Ending::Cancelled);
                }
                Err(fault) => return Err(fault.into()),
                Ok(Incoming::Update(id, _)) if id != session.id => {}
                Ok(Incoming::Update(_, update)) => {
                    self.transcriber.take(update, Style { folders: &self.folders, output_chars }, &*request.progress);
                    let has_result = matches!(self.transcriber.entries.last(), Some(Entry::Tool(_)));
                    if has_result && self.save().await? && why.is_none() && self.transcriber.is_between_calls() {
                        self.cancel(session, Cancelled::ForCorrection).await?;
                    }
                }
                Ok(Incoming::Permission(permission)) if why.is_some() => {
                    session.connection.answer(permission.id, None).await?;
                }
                Ok(Incoming::Permission(permission)) => {
                    if let Some(ask) = self.weigh(session, permission).await? {
                        return Ok(Ending::Paused(Interrupt { ask, token: Value::Null }));
                    }
                }
                Ok(Incoming::Reply(reply)) => {
                    let ending = self.conclude(read(reply?)?)?;
                    let is_speechless = matches!(&ending, Ending::Answered(answer) if answer.text.is_empty());
                    let owed = self.rejected.take().filter(|(_, reason)| is_speechless || reason.is_some());
                    let (Ending::Answered(last), Some((call, reason)), ..MAX_FOLLOW_UPS) = (&ending, owed, follow_ups)
                    else {
                        return Ok(ending);
                    };
                    self.transcriber.entries.extend((!is_speechless).then(|| Entry::Assistant(last.clone())));
                    (follow_ups, self.cancelled) = (follow_ups + 1, None);
                    self.send(session, vec![text_block(&after_rejection(&call, reason.as_deref()))]).await?;
                }
            }
        }
    }

    fn conclude(&mut self, stop: Stop) -> Result<Ending, Fault> {
        self.request.journal.meter.charge(stop.usage());
        let why = self.cancelled.map(|(why, _)| why);
        let ending = match (stop.stop_reason, why) {
            _ if self.transcriber.has_failed() => return Err(Fault::of_words(self.transcriber.answer())),
            (StopReason::Cancelled, Some(Cancelled::ForCorrection)) => Ending::Yielded,
            (_, Some(Cancelled::Stopped)) => Ending::Cancelled,
            // Codex takes a rejection for a cancellation.
            (StopReason::Cancelled, _) if self.rejected.is_none() => Ending::Cancelled,
            (StopReason::MaxTurnRequests, _) => Ending::Failed(Failure::MaxIterationsExceeded),
            (StopReason::Refusal, _) => Ending::Failed(Failure::AgentRefused),
            (reason, _) => {
                self.notices.extend((reason == StopReason::MaxTokens).then_some(Notice::Truncated));
                return Ok(Ending::Answered(Answer::text(self.transcriber.answer())));
            }
        };
        self.transcriber.end_remark();
        Ok(ending)
    }
}
