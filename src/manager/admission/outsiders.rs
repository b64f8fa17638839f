//! Messages that start no turn: a stranger's, and what members of a group say to each other.

use super::Admitter;
use crate::{
    access::Rank,
    audit::Record,
    chat::*,
    manager::{
        people::{self, Admins, People},
        schedules::Schedules,
    },
    store::{Origin, Overheard, Result},
};

impl Admitter<'_> {
    pub(super) async fn turn_away(&self, id: &ConversationId, origin: &Origin) -> Result<()> {
        let (sender, address) = (&origin.sender, &origin.address);
        let (user, channel, chat) = (sender.id.local(), &address.channel, &address.chat);
        tracing::info!(user, %chat, "ignored a message: its sender is not allowed; add them to [channels.{channel}] allow");
        // The loss of a role shows only in its holder's next message.
        let found = self.store.conversation(id).await?;
        let had_access = found.is_some_and(|found| people::has_work(&found, &sender.id) || found.schedules_made > 0);
        if had_access || self.services.audit.is_enabled() {
            let mut exchange = self.exchange(id, origin.clone()).await?;
            if exchange.step.is_first(&origin.request).await? {
                exchange.audit(None, None, Record::Access { decision: "refused", subject: sender.id.clone() }).await?;
                people::end_work_of(&mut exchange, sender).await?;
                Schedules::of(&mut exchange).refresh_sender(sender).await?;
                exchange.commit().await?;
            }
        }
        if self.services.settings.access.pairing
            && !address.is_group
            && let Some(code) = People::new(self.store, &self.services.audit).offer_code(id, origin).await?
        {
            Admins::new(self.store, self.services.clone()).ask_to_pair(sender, &code).await?;
        }
        Ok(())
    }

    pub(super) async fn overhear(
        &self,
        id: &ConversationId,
        request: &RequestId,
        inbound: &Inbound,
    ) -> Result<Admission> {
        let Content::Message(message) = &inbound.content else { return Ok(Admission::Ignored) };
        if !self.store.is_listening(id, inbound.parent.as_ref()).await? {
            tracing::debug!(conversation = %id, "ignored a message: it was not addressed to the bot");
            return Ok(Admission::Ignored);
        }
        let mut step = self.store.step_at(id, &inbound.address).await?;
        step.branch_from(inbound.parent.as_ref()).await?;
        // Read under the lock, so that a `/forget me` in this group comes either before or after.
        let person = self.store.person(&inbound.sender.id).await?;
        if !step.conversation.is_listening || person.is_unheard {
            return Ok(Admission::Ignored);
        }
        let is_trusted = self.identify(inbound, &person).await?.rank != Rank::Stranger;
        let heard = Overheard::of(message, inbound.message_id.clone(), &inbound.sender, is_trusted);
        let heard = Overheard { sent_at: inbound.sent_at.unwrap_or(heard.sent_at), ..heard };
        if !step.overhear(request, &inbound.sender.id, &heard, self.services.settings.goals.listen_messages).await? {
            return step.abandon().await.map(|()| Admission::Duplicate);
        }
        step.conversation.last_message = inbound.message_id.clone();
        step.commit().await.map(|()| Admission::Taken)
    }
}
