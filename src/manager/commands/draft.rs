//! Amending, starting and cancelling a draft.

use super::Commands;
use crate::{
    chat::*,
    i18n::t,
    manager::exchange::Then,
    store::{Draft, GoalOrder, Result},
};

impl Commands<'_> {
    /// Whether `message` is a reply to the message that showed the draft.
    pub(super) fn amends_draft(&self, message: &Message) -> bool {
        let (Some(draft), Some(Quote { author: None, text, .. })) =
            (&self.exchange.step.conversation.draft, message.quoted.as_deref())
        else {
            return false;
        };
        // Platforms give a quote back with or without its escapes.
        let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
        !message.text.is_empty() && letters(text).contains(&letters(&clip(&draft.plan.objective, 80)))
    }

    pub(super) async fn amend_draft(&mut self, amendment: &str) -> Result<Then> {
        let id = self.conversation().draft.as_ref().map(|draft| draft.id.clone());
        if let Some(id) = id.filter(|_| matches!(&*fold(amendment), "cancel" | "取消")) {
            return self.press_draft(&id, false).await;
        }
        if !self.may_use(Verb::GoalDraft) {
            return self.refuse_non_admin().await;
        }
        self.goal_from_chat(amendment, None, true, true).await
    }

    pub(super) async fn press_draft(&mut self, id: &str, start: bool) -> Result<Then> {
        let (lang, heard) = (self.lang(), self.conversation().messages_heard);
        let Some(draft) = self.conversation().draft.clone().filter(|draft| draft.id == id) else {
            return Ok(self.exchange.refuse(t!(lang, "draft-gone")));
        };
        if !start {
            if !self.may_direct(&draft.author) {
                return Ok(self.not_yours());
            }
            self.exchange.step.conversation.draft = None;
            return Ok(self.exchange.say(t!(lang, "draft-cancelled")));
        }
        if draft.messages_heard.is_some_and(|then| then != heard) {
            self.exchange.step.conversation.draft = Some(Draft { id: short_id(), messages_heard: None, ..draft });
            return Ok(self.goals().offer_draft(t!(lang, "draft-overtaken")));
        }
        let then = self.set_goal(GoalOrder { start: true, ..draft.brief.into_order(draft.plan) }).await?;
        self.exchange.step.conversation.draft.take_if(|_| then == Then::Later);
        Ok(then)
    }
}
