//! An approval that only an admin can give goes to the admins' private chats, and their decision comes back.

use super::{
    Pauses,
    approvals::buttons,
    wording::{closed_text, request_text},
};
use crate::{
    chat::*,
    i18n::t,
    manager::{exchange::Exchange, people::Admins, worker::Worker},
    store::*,
};

/// Brings the admins' cards up to date with the approval's record. Safe to repeat.
pub(in crate::manager) async fn relay_approval(
    worker: Worker<'_>,
    exchange: Exchange,
    id: PauseId,
    requester: Sender,
) -> Result<()> {
    let Journal { store, conversation, origin, .. } = worker.journal;
    let admins = Admins::new(store, exchange.services());
    let is_built_in = exchange.gateway().works_here();
    exchange.commit().await?;
    let approval = store.approval(conversation, &id).await?;
    let pending = approval.as_ref().filter(|approval| approval.status == ApprovalStatus::Pending);
    let chats = match pending {
        Some(_) => admins.chats(Some(&origin.address.channel)).await?,
        // Whoever was sent the card, an admin still or not.
        None => store.admin_chats().await?.into_iter().map(|(address, ..)| address.conversation()).collect(),
    };
    let mut cards = Vec::new();
    for chat in chats.iter().filter(|chat| *chat != conversation) {
        let Some(mut exchange) = admins.exchange(chat).await? else { continue };
        let (lang, relayed) = (exchange.lang(), &mut exchange.step.conversation.relayed_approvals);
        let was_sent = relayed.extract_if(.., |(_, sent)| *sent == id).count() > 0;
        let (text, buttons) = match (pending, was_sent) {
            (Some(Approval { call, .. }), false) => {
                relayed.push((conversation.clone(), id.clone()));
                let (name, user) = (&*requester.name, &*requester.id);
                let request = request_text(call, is_built_in, lang);
                let heading = t!(lang, "approval-for-admins", name = name, user = user, id = &*id);
                (format!("{heading}\n{request}"), buttons(&id, lang, false))
            }
            (None, true) => {
                let closed = approval.as_ref().map(|approval| closed_text(approval, is_built_in, lang));
                (closed.unwrap_or_else(|| t!(lang, "approval-closed")), Vec::new())
            }
            _ => continue,
        };
        exchange.send(Outbound { buttons, card: Some(CardId::new(&*id)), ..exchange.compose(text) });
        cards.extend(exchange.step.last_sent());
        exchange.commit().await?;
    }
    let mut exchange = worker.exchange().await?;
    // Nobody in a private chat can decide, so the admins have to see it. In a group, one may be reading along.
    if let Some(pause) = exchange.step.pause(&id).filter(|_| !cards.is_empty()) {
        pause.replies.retain(|own| origin.address.is_group || own.conversation != *conversation);
        pause.replies.extend(cards);
    }
    exchange.end(worker.journal, Finish::Stop).await
}

/// The admin decides there as they would here, with the rights that they have there now.
pub(in crate::manager) async fn relay_decision(
    worker: Worker<'_>,
    exchange: Exchange,
    RelayedDecision { conversation, pause, decision, comment }: RelayedDecision,
) -> Result<()> {
    let (journal, services) = (worker.journal, exchange.services());
    exchange.commit().await?;
    let mut refusal = None;
    if let Some(step) = journal.store.step(&conversation).await? {
        let mut there = Exchange::of_operator(step, services);
        (there.origin.sender, there.can_whisper) = (journal.origin.sender.clone(), true);
        let actor = there.identify(&journal.origin.sender).await?;
        Pauses::of(&mut there).decide(&actor, &pause, decision, comment).await?;
        refusal = there.commit().await?;
    }
    let mut exchange = worker.exchange().await?;
    if let Some(refusal) = refusal {
        exchange.say(refusal);
    }
    exchange.end(journal, Finish::Stop).await
}
