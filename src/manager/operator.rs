//! What the operator does through the API, and messages that answer nobody.

use super::{
    Manager,
    access::Rank,
    desk::{Desk, Then},
};
use crate::{
    chat::*,
    i18n::Lang,
    store::{Conversation, Origin, Result},
};

/// The origin of a step that no message asked for.
pub(super) fn operator(address: &Address, lang: Lang) -> Origin {
    let id = UserId::of(&ChannelId::new(API_CHANNEL), "operator");
    let sender = Sender { id, name: "operator".to_owned(), handle: None, roles: Vec::new(), lang: None };
    let request = RequestId::new(fresh_id());
    Origin {
        request,
        sender,
        is_admin: true,
        address: address.clone(),
        message_id: None,
        lang,
        admitted_at: Time::now(),
    }
}

impl Manager {
    async fn operators_desk(&self, id: &ConversationId) -> Result<Option<Desk<'_>>> {
        Ok(self.store.step(id).await?.map(|step| {
            let origin = operator(&step.conversation.address, step.conversation.lang);
            self.desk(step, origin)
        }))
    }

    /// Deletes a conversation's data, as `/forget` does.
    pub async fn erase(&self, id: &ConversationId) -> Result<()> {
        let Some(mut desk) = self.operators_desk(id).await? else { return Ok(()) };
        desk.erase(false).await?;
        desk.step.commit().await
    }

    /// Ends a session: its waiting work is dropped, and its run is stopped. `None` if there is no such session.
    pub async fn end_session(&self, id: &ConversationId) -> Result<Option<Conversation>> {
        let Some(mut desk) = self.operators_desk(id).await? else { return Ok(None) };
        let Some(session) = &mut desk.step.conversation.session else { return Ok(None) };
        session.has_ended = true;
        desk.discard(|turn| !turn.job.is_chore());
        if !desk.step.conversation.work.turns.is_empty() || desk.step.conversation.pause().is_some() {
            desk.stop().await?;
        }
        let ended = Conversation::clone(&desk.step.conversation);
        desk.step.commit().await.map(|()| Some(ended))
    }

    /// Acts as an admin in any conversation that exists.
    pub async fn operate(&self, id: &ConversationId, sender: Sender, content: Content) -> Result<Option<Receipt>> {
        let Some(mut desk) = self.operators_desk(id).await? else { return Ok(None) };
        desk.origin.sender = sender;
        desk.can_whisper = true;
        desk.take(content).await.map(Some)
    }

    /// Sends `text` to a known chat, once for each `event_id`. `None` if the chat is unknown.
    pub async fn notify(&self, id: &ConversationId, event_id: &str, text: String) -> Result<Option<Admission>> {
        let Some(mut desk) = self.operators_desk(id).await? else { return Ok(None) };
        let admission = desk.step.admit_keyed(&format!("notify:{id}:{event_id}"), &text).await?;
        if admission != Admission::Taken {
            return desk.step.abandon().await.map(|()| Some(admission));
        }
        desk.say(text);
        desk.step.commit().await.map(|()| Some(admission))
    }

    /// Reaches each admin who has written to the bot in private, once for each value of `once`.
    pub(super) async fn tell_admins(&self, once: &str, tell: impl Fn(&mut Desk) -> Then) -> Result<()> {
        for (id, person) in self.store.people().await? {
            let Some((address, sender)) = &person.admin_chat else { continue };
            if self.rank(address, &[], sender, &person) != Rank::Admin {
                continue;
            }
            let Some(mut desk) = self.operators_desk(&address.conversation()).await? else { continue };
            if desk.step.is_first(&format!("{once}:{id}")).await? {
                tell(&mut desk);
                desk.step.commit().await?;
            }
        }
        Ok(())
    }
}
