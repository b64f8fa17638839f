//! What events leave out: people's names, and the messages that they quote or forward.

use super::{
    Feishu,
    api::may_pass,
    content,
    wire::{self, Page},
};
use crate::{
    channel::{SendError, http::CallError},
    chat::{MessageId, Quote, Sender, UserId, doubling},
    i18n::t,
};
use backon::Retryable;
use lru::LruCache;
use parking_lot::Mutex;
use std::time::Duration;
use tokio::time::{Instant, timeout};

const MOST_NAMES: usize = 10_000;
const NAME_LASTS: Duration = Duration::from_secs(86_400);
/// A name is not worth a late acknowledgement.
const NAME_WITHIN: Duration = Duration::from_secs(2);
/// A quote is worth one, but the rest of its chat waits too.
const QUOTE_WITHIN: Duration = Duration::from_secs(10);
/// Without the first, a card reads "please upgrade your client".
const IN_FULL: [(&str, &str); 2] = [("card_msg_content_type", "user_card_content"), ("with_sender_name", "true")];

/// By `open_id`, with when each was asked for. A name that Feishu withholds is not asked for again either.
pub struct Names(Mutex<LruCache<String, (Option<String>, Instant)>>);

impl Default for Names {
    fn default() -> Self {
        Self(Mutex::new(LruCache::unbounded()))
    }
}

impl Feishu {
    pub(super) fn person(&self, open_id: &str, name: Option<String>) -> Sender {
        let ending = &open_id[open_id.floor_char_boundary(open_id.len().saturating_sub(6))..];
        let name = name.unwrap_or_else(|| t!(self.lang, "feishu-unnamed", id = ending));
        Sender { id: UserId::of(&self.id, open_id), name, handle: None, roles: Vec::new(), lang: None }
    }

    pub(super) async fn name_of(&self, open_id: &str) -> Option<String> {
        let known = self.names.0.lock().get(open_id).cloned();
        if let Some((name, _)) = known.filter(|(_, asked_at)| asked_at.elapsed() < NAME_LASTS) {
            return name;
        }
        let route = format!("contact/v3/users/{open_id}");
        let name = match timeout(NAME_WITHIN, self.api.get(&route, &[("user_id_type", "open_id")])).await.ok()? {
            Ok(answer) => answer.read::<String>("/data/user/name").ok().filter(|name| !name.is_empty()),
            Err(error) if may_pass(&error) => return None,
            Err(_) => None,
        };
        let mut names = self.names.0.lock();
        if names.len() >= MOST_NAMES {
            names.pop_lru();
        }
        names.put(open_id.to_owned(), (name.clone(), Instant::now()));
        name
    }

    /// Stored messages. A fault that may pass is tried twice more.
    pub(super) async fn page(&self, route: &str, query: &[(&str, &str)]) -> Result<Page, CallError> {
        let query = [query, IN_FULL.as_slice()].concat();
        let waits = doubling(Duration::from_millis(250), Duration::from_secs(1)).with_max_times(2);
        let asked_wait = |error: &CallError, wait: Option<Duration>| match error {
            CallError::Send(SendError::RateLimited(asked)) => wait.map(|_| Duration::from_secs(60).min(*asked)),
            _ => wait,
        };
        (|| self.api.get(route, &query)).retry(waits).when(may_pass).adjust(asked_wait).await?.read("/data")
    }

    /// A merged forward is given as its messages, each after its author's name.
    pub(super) async fn quote(&self, id: &str) -> Option<Quote> {
        let route = format!("im/v1/messages/{id}");
        let found = timeout(QUOTE_WITHIN, self.page(&route, &[])).await;
        let messages = match found.unwrap_or_else(|late| Err(SendError::Unknown(late.to_string()).into())) {
            Ok(page) => page.items,
            Err(error) => {
                tracing::warn!(channel = %self.id, %error, "cannot read a quoted or forwarded message");
                return None;
            }
        };
        let message = messages.iter().find(|message| message.message_id == id && !message.deleted)?;
        let (mut said, _) = content::read(message, &|_| false);
        for part in &messages {
            if !part.upper_message_id.is_empty() {
                let (text, name) = (content::read(part, &|_| false).0.text, self.author(part).name);
                said.text.push_str(&format!("{name}: {text}\n"));
            }
        }
        let is_ours = message.sender.as_ref().is_some_and(|author| self.is_me(author.id.as_str()));
        Some(Quote {
            message_id: MessageId::new(id),
            author: (!is_ours).then(|| self.author(message)),
            text: said.text.trim_end().to_owned(),
            attachments: said.attachments,
        })
    }

    fn author(&self, message: &wire::Message) -> Sender {
        let author = message.sender.as_ref();
        let name = author.map(|author| author.sender_name.clone()).filter(|name| !name.is_empty());
        self.person(author.map_or("", |author| author.id.as_str()), name)
    }
}
