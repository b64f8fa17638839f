//! Finds the session that a history is waiting in, for a client that names none.

use super::request::CompletionRequest;
use crate::{
    api::{Api, error::Result, extract::Caller, session},
    chat::{Ask, Command, Content, Message, Parsed, Verb, parse},
    config::scrub,
    i18n::Lang,
    manager::{read_decision, request_text},
    store::Conversation,
};

/// That session and what it is to be sent, if the request's last message is meant for it.
pub async fn find(api: &Api, caller: &Caller, request: &CompletionRequest) -> Result<Option<(Conversation, Content)>> {
    let (Some(asker), Some((reference, reply))) = (request.stateless_caller(), request.newest_pause()) else {
        return Ok(None);
    };
    if !session::is_id(&reference.session) {
        return Ok(None);
    }
    let is_askers = |found: &Conversation| {
        found.session.as_ref().is_some_and(|session| session.stateless_caller.as_ref() == Some(&asker))
    };
    let Some(conversation) = session::find(api, &reference.session).await?.filter(is_askers) else { return Ok(None) };
    let open = conversation.pauses().iter().find(|pause| pause.id == reference.pause);
    let is_built_in = api.manager.services().gateways.get(&conversation.gateway()).works_here();
    if open.is_some_and(|pause| !shows(&reply, &pause.interrupt.ask, is_built_in)) {
        return Ok(None);
    }

    let text = request.turn()?;
    let is_meant = match parse(&text) {
        // It names its approval, so a history that is sent twice cannot decide the session's next one.
        Parsed::Command(Command { verb: verb @ (Verb::Approve | Verb::Reject), argument }) => {
            let (decision, comment) = read_decision(verb == Verb::Approve, argument);
            return Ok(Some((conversation, Content::Decide(reference.pause, decision, comment))));
        }
        // Behind an approval it would be held, and its answer would reach nobody.
        Parsed::Message => open.is_some_and(|pause| !pause.is_approval()),
        _ => open.is_some(),
    };
    // A retry finds the pause closed by its own first attempt.
    let event = caller.event_id(&conversation.address.chat);
    let belongs = is_meant || api.manager.has_admitted(&conversation.address, &event).await?;
    Ok(belongs.then(|| (conversation, Content::Message(Message::text(text)))))
}

/// Whether the reply still says what is being asked. Clients differ in the white space that they keep.
fn shows(reply: &str, ask: &Ask, is_built_in: bool) -> bool {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>();
    let has = |part: &str| squeeze(reply).contains(&squeeze(&scrub(part)));
    match ask {
        Ask::Approval { call, .. } => {
            [Lang::En, Lang::Zh].into_iter().any(|lang| has(&request_text(call, is_built_in, lang)))
        }
        Ask::Question { text, .. } => has(text),
    }
}
