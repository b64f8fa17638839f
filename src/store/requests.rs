//! Whether an approval or a question has been shown, and when an approval expires. Its reply may be held for days.

use super::{OwedReply, Result, Step, Store, lanes::CLOCK_SLACK};
use crate::chat::{Action, Approval, Ask, Outbound, Pause, PauseId, ReplyKey, Time};

/// How far a request has got to those who can respond.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Showing {
    NotYet,
    /// A send is under way, or had no answer.
    Unconfirmed,
    /// Or it never will be, and there is nothing to wait for.
    Shown,
}

impl Store {
    /// That of the reply that has got furthest.
    pub async fn showing(&self, replies: &[ReplyKey]) -> Result<Showing> {
        let mut furthest = None;
        for reply in replies {
            let query = sqlx::query_scalar::<_, i64>(
                "SELECT unconfirmed FROM outbox WHERE conversation = $1 AND position = $2 AND parked IS NULL",
            );
            let query = query.bind(&*reply.conversation).bind(reply.position);
            let showing = match query.fetch_optional(self.reader()).await? {
                Some(0) => Showing::NotYet,
                Some(_) => Showing::Unconfirmed,
                None => Showing::Shown,
            };
            furthest = furthest.max(Some(showing));
        }
        Ok(furthest.unwrap_or(Showing::Shown))
    }

    /// Starts an approval's time anew, if `message` is its card and has arrived late. Any other reply costs nothing.
    pub async fn note_shown(&self, reply: &OwedReply, message: &Outbound) -> Result<()> {
        let Some(Action::Decide(id, _)) = message.buttons.first().map(|button| &button.action) else { return Ok(()) };
        if Time::now().since(reply.created_at) <= CLOCK_SLACK {
            return Ok(());
        }
        let Some(here) = self.conversation(&reply.conversation).await? else { return Ok(()) };
        let relayed_from = here.relayed_approvals.iter().find(|(_, relayed)| relayed == id).map(|(asker, _)| asker);
        let Some(mut step) = self.step(relayed_from.unwrap_or(&here.id)).await? else { return Ok(()) };
        step.restart_approval(id).await?;
        step.commit().await
    }
}

impl Step {
    pub fn pause(&mut self, id: &PauseId) -> Option<&mut Pause> {
        self.conversation.thread.as_mut()?.pauses.iter_mut().find(|pause| pause.id == *id)
    }

    /// Has an open approval expire as long from now as it lasts, and gives that time.
    pub async fn restart_approval(&mut self, id: &PauseId) -> Result<Option<Time>> {
        let Some(pause) = self.pause(id).filter(|pause| !pause.lasts.is_zero()) else { return Ok(None) };
        let Ask::Approval { call, .. } = pause.interrupt.ask.clone() else { return Ok(None) };
        let expires_at = Time::now() + pause.lasts;
        pause.expires_at = Some(expires_at);
        let approval = Approval::pending(pause, &call);
        for turn in self.conversation.turns.iter_mut().filter(|turn| turn.job.is_expiry_of(id)) {
            turn.due = expires_at;
        }
        self.save_approval(&approval).await.map(|()| Some(expires_at))
    }
}
