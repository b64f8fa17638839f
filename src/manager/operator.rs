//! What the operator does through the API.

use super::{Manager, commands::Commands, erase, exchange::Exchange, goals::Goals, queue::Queue, schedules::Schedules};
use crate::{
    audit::Record,
    chat::*,
    store::{Conversation, ConversationNames, Result},
};

impl Manager {
    async fn as_operator(&self, id: &ConversationId) -> Result<Option<Exchange>> {
        Ok(self.store.step(id).await?.map(|step| Exchange::of_operator(step, self.services())))
    }

    async fn commands<'a>(&'a self, exchange: &'a mut Exchange) -> Result<Commands<'a>> {
        let actor = exchange.identify(&Sender::operator(None)).await?;
        Ok(Commands::new(exchange, actor, &self.channels))
    }

    /// Deletes a conversation's data, as `/forget` does.
    pub async fn erase(&self, id: &ConversationId) -> Result<()> {
        let Some(mut exchange) = self.as_operator(id).await? else { return Ok(()) };
        erase::erase(&mut exchange, false).await?;
        Schedules::of(&mut exchange).forget().await?;
        exchange.commit().await.map(drop)
    }

    /// As [`Self::erase`], but its schedules go on.
    pub async fn expire(&self, id: &ConversationId) -> Result<()> {
        let Some(mut exchange) = self.as_operator(id).await? else { return Ok(()) };
        erase::erase(&mut exchange, false).await?;
        exchange.commit().await.map(drop)
    }

    /// Once for each `event_id`, which a refusal does not use up. Gives the schedule as it is afterwards.
    pub async fn change_schedule(
        &self,
        id: &ScheduleId,
        event_id: &str,
        action: ScheduleAction,
    ) -> Result<Result<(Admission, Schedule), ScheduleRefusal>> {
        let Some(found) = self.store.schedule(id).await? else { return Ok(Err(ScheduleRefusal::Unknown)) };
        let Some(mut exchange) = self.as_operator(&found.conversation).await? else {
            return Ok(Err(ScheduleRefusal::Unknown));
        };
        let Some(mut schedule) = exchange.step.schedule(id).await? else { return Ok(Err(ScheduleRefusal::Unknown)) };
        let admission = exchange.step.admit_keyed(&format!("change:{event_id}"), &action).await?;
        if admission != Admission::Taken {
            return exchange.step.abandon().await.map(|()| Ok((admission, schedule)));
        }
        if let Err(refusal) = Schedules::of(&mut exchange).change(&mut schedule, action).await? {
            return exchange.step.abandon().await.map(|()| Err(refusal));
        }
        exchange.commit().await.map(|_| Ok((admission, schedule)))
    }

    /// Ends a session: its waiting work and its schedules are dropped, and its run is stopped. `None` if there is none.
    pub async fn end_session(&self, id: &ConversationId) -> Result<Option<Conversation>> {
        let Some(mut exchange) = self.as_operator(id).await? else { return Ok(None) };
        let Some(session) = &mut exchange.step.conversation.session else { return Ok(None) };
        session.has_ended = true;
        Schedules::of(&mut exchange).delete_all().await?;
        Queue::of(&mut exchange).discard(i64::MAX, |_| true).await?;
        if exchange.step.conversation.has_work() || !exchange.step.conversation.pauses().is_empty() {
            self.commands(&mut exchange).await?.stop().await?;
        }
        let ended = Conversation::clone(&exchange.step.conversation);
        exchange.commit().await.map(|_| Some(ended))
    }

    /// Presses a button once for each `event_id`, and gives what only the operator is told. `None` if the conversation
    /// is unknown.
    pub async fn press(
        &self,
        id: &ConversationId,
        event_id: &str,
        action: Action,
    ) -> Result<Option<(Admission, Option<String>)>> {
        let Some(mut exchange) = self.as_operator(id).await? else { return Ok(None) };
        let admission = exchange.step.admit_keyed(&format!("press:{event_id}"), &action).await?;
        if admission != Admission::Taken {
            return exchange.step.abandon().await.map(|()| Some((admission, None)));
        }
        exchange.can_whisper = true;
        let then = self.commands(&mut exchange).await?.press(action).await?;
        exchange.settle(then);
        exchange.commit().await.map(|notice| Some((admission, notice)))
    }

    /// False if the conversation has no such grant.
    pub async fn withdraw_grant(&self, id: &ConversationId, grant: &str) -> Result<bool> {
        let Some(mut exchange) = self.as_operator(id).await? else { return Ok(false) };
        let Some(thread) = exchange.step.thread_with_grant(grant).await? else { return Ok(false) };
        let grants = &mut exchange.step.thread(&thread).await?.grants;
        let Some(index) = grants.iter().position(|given| given.id == grant) else { return Ok(false) };
        let Grant { giver, holder, scope, .. } = grants.remove(index);
        if matches!(scope, GrantScope::Goal(_)) && exchange.thread_id().as_ref() == Some(&thread) {
            Goals::of(&mut exchange).refresh_card(&thread).await?;
        }
        let subject = holder.or(giver.map(|giver| giver.id)).unwrap_or_else(|| exchange.origin.sender.id.clone());
        exchange.audit(Some(&thread), None, Record::Access { decision: "grant_withdrawn", subject }).await?;
        exchange.commit().await.map(|_| true)
    }

    /// Without a name, the conversation goes by its own again. False if it is unknown.
    pub async fn rename(&self, id: &ConversationId, given: Option<String>) -> Result<bool> {
        let Some(mut step) = self.store.step(id).await? else { return Ok(false) };
        let names = ConversationNames { given, ..step.conversation.names.clone() };
        step.set_names(names);
        step.commit().await.map(|()| true)
    }

    /// The thread that an upload belongs to, which is made if there is none. `None` if the conversation is unknown.
    pub async fn thread_for_upload(&self, id: &ConversationId) -> Result<Option<ThreadId>> {
        let Some(mut step) = self.store.step(id).await? else { return Ok(None) };
        let thread = step.conversation.bind().id.clone();
        step.commit().await.map(|()| Some(thread))
    }

    /// Sends `text` to a known chat, once for each `event_id`. `None` if the chat is unknown.
    pub async fn notify(&self, id: &ConversationId, event_id: &str, text: String) -> Result<Option<Admission>> {
        let Some(mut exchange) = self.as_operator(id).await? else { return Ok(None) };
        let admission = exchange.step.admit_keyed(&format!("notify:{id}:{event_id}"), &text).await?;
        if admission != Admission::Taken {
            return exchange.step.abandon().await.map(|()| Some(admission));
        }
        exchange.say(text);
        exchange.commit().await.map(|_| Some(admission))
    }
}
