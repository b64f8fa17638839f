//! Gets one message past a platform's refusals: by another ticket, in plainer words, or in halves.

use super::{client::ChannelClient, render};
use crate::{
    channel::{Post, SendError, Upload},
    chat::{Address, MessageId},
    i18n::{Lang, t},
    store::{Store, StoreError, TicketUse},
};
use regex::{Captures, Regex};
use std::sync::LazyLock;

/// A message that is too long even at this size is refused for some other reason.
const SMALLEST_HALF: usize = 40;

/// The caller has waited for the first call's turn.
pub struct Submission<'a> {
    pub store: &'a Store,
    pub client: &'a ChannelClient,
    pub address: &'a Address,
    pub lang: Lang,
}

impl Submission<'_> {
    /// Sends the post, or writes it over `target`. `plain` is its text without markup.
    pub async fn post(&self, post: &Post, plain: &str, target: Option<&MessageId>) -> Result<MessageId, SendError> {
        match self.post_whole(post.clone(), plain, target).await {
            // Boxed, so that other replies do not pay for the size of this future.
            Err(SendError::TooLong) if target.is_none() => Box::pin(self.post_halves(post, plain)).await,
            outcome => outcome,
        }
    }

    pub async fn upload(&self, mut upload: Upload) -> Result<(), SendError> {
        loop {
            upload.ticket = self.ticket(&upload.nonce).await?;
            let outcome = self.client.heed(self.address, self.client.channel.send_file(self.address, &upload).await);
            if !self.spends_ticket(outcome.as_ref().err(), upload.ticket.as_ref()).await? {
                return outcome;
            }
            self.client.wait_turn(self.address).await;
        }
    }

    /// If its markup, its links or its mention are refused, it goes without that.
    async fn post_whole(
        &self,
        mut post: Post,
        plain: &str,
        target: Option<&MessageId>,
    ) -> Result<MessageId, SendError> {
        let (address, channel, mut has_links) = (self.address, &self.client.channel, true);
        loop {
            let outcome = match target {
                Some(target) => channel.edit(address, target, &post).await.map(|()| target.clone()),
                None => {
                    post.ticket = self.ticket(&post.nonce).await?;
                    channel.send(address, &post).await
                }
            };
            let needs_ticket = self.spends_ticket(outcome.as_ref().err(), post.ticket.as_ref()).await?;
            match self.client.heed(address, outcome) {
                _ if needs_ticket => {}
                Err(SendError::BadMarkup) if post.is_marked_up => {
                    (post.text, post.is_marked_up) = (plain.to_owned(), false);
                }
                Err(SendError::LinksRefused) if has_links => {
                    post.text = format!("{}\n{}", defuse_links(plain), t!(self.lang, "delivery-links-defused"));
                    (post.is_marked_up, has_links) = (false, false);
                }
                Err(error @ SendError::LinksRefused) => return Err(SendError::Filtered(error.to_string())),
                Err(SendError::BadMarkup | SendError::Refused(_) | SendError::Filtered(_))
                    if post.mention.is_some() =>
                {
                    post.mention = None;
                }
                outcome => return outcome,
            }
            self.client.wait_turn(address).await;
        }
    }

    /// Gives the last of them, which has the buttons.
    async fn post_halves(&self, whole: &Post, plain: &str) -> Result<MessageId, SendError> {
        let markup = self.client.capabilities.markup;
        let limit = markup.syntax().unit.of(plain).div_ceil(2).max(SMALLEST_HALF);
        let (halves, mut sent) = (render(plain, false, markup, limit), Err(SendError::TooLong));
        for (index, half) in halves.iter().enumerate() {
            let mut post = Post { text: half.text.clone(), is_marked_up: half.is_marked_up, ..whole.clone() };
            post.nonce = format!("{}h{index}", whole.nonce);
            if index > 0 {
                (post.reply_to, post.mention, post.is_silent) = (None, None, true);
            }
            if index + 1 < halves.len() {
                post.buttons.clear();
            }
            self.client.wait_turn(self.address).await;
            sent = match self.post_whole(post, &half.plain, None).await {
                Ok(id) => Ok(id),
                // The next attempt begins with the first half again, and must be marked as a repeat.
                Err(error) if index > 0 => return Err(SendError::Unknown(error.to_string())),
                Err(error) => return Err(error),
            };
        }
        sent
    }

    async fn ticket(&self, nonce: &str) -> Result<Option<TicketUse>, SendError> {
        if !self.client.capabilities.uses_tickets {
            return Ok(None);
        }
        self.store.take_ticket(&self.address.conversation(), nonce).await.map_err(not_sent)
    }

    /// Whether the platform refused the ticket, which is then never offered again.
    async fn spends_ticket(&self, error: Option<&SendError>, ticket: Option<&TicketUse>) -> Result<bool, SendError> {
        let (Some(SendError::TicketSpent | SendError::AwaitsMessage), Some(ticket)) = (error, ticket) else {
            return Ok(false);
        };
        self.store.spend_ticket(&self.address.conversation(), ticket).await.map(|()| true).map_err(not_sent)
    }
}

pub fn not_sent(error: StoreError) -> SendError {
    SendError::NotSent(error.to_string())
}

fn defuse_links(text: &str) -> String {
    static HOST: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"https?://([A-Za-z0-9.-]+)|((?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,})").expect("the pattern is valid")
    });
    let defused = |found: &Captures<'_>| found.get(1).map_or(&found[0], |host| host.as_str()).replace('.', "[.]");
    HOST.replace_all(text, defused).into_owned()
}
