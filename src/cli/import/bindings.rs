//! Binds our conversations to the threads that DeerFlow's chats have.

use super::{
    installation::{Binding, Installation},
    platforms::Platform,
};
use crate::{
    chat::{Address, ChannelId},
    i18n::{Lang, t},
    store::{GatewayThread, Store},
};
use anyhow::Result;
use std::collections::BTreeMap;

/// DeerFlow's key of a chat.
pub struct Key<'a> {
    pub platform: Platform,
    pub chat: &'a str,
    topic: Option<&'a str>,
}

impl<'a> Key<'a> {
    pub fn read(key: &'a str) -> Option<Self> {
        let mut parts = key.splitn(3, ':');
        let platform = Platform::named(parts.next()?)?;
        Some(Self { platform, chat: parts.next()?, topic: parts.next() })
    }

    /// What `groups` would list the chat as, if it may be shared. Such a key may look like that of a private chat.
    pub fn group(&self) -> Option<String> {
        let (topic, address) = (self.topic?, self.address());
        // Some keys name the type of the chat first, and then its id.
        if topic.starts_with(&format!("{}:", address.chat)) {
            return address.is_group.then(|| address.chat.to_string());
        }
        Some(self.chat.to_owned())
    }

    fn address(&self) -> Address {
        (self.platform.deerflow.address)(ChannelId::new(self.platform.name), self.chat, self.topic)
    }
}

/// Gives the lines of the report. A dry run has no store unless one exists already.
pub async fn take_over(source: &Installation, store: Option<&Store>, dry_run: bool, lang: Lang) -> Result<Vec<String>> {
    let mut chats = BTreeMap::<_, (Address, Vec<&Binding>)>::new();
    for (key, binding) in &source.bindings {
        if let Some(address) = Key::read(key).map(|key| key.address()) {
            chats.entry(address.conversation()).or_insert((address, Vec::new())).1.push(binding);
        }
    }
    let mut report = Vec::new();
    for (id, (address, bindings)) in &chats {
        let Some(newest) = bindings.iter().max_by(|a, b| a.updated_at.total_cmp(&b.updated_at)) else { continue };
        let (chat, thread) = (&**id, &*newest.thread_id);
        let bound = match store {
            Some(store) if !dry_run => Some(bind(store, address, thread).await?),
            Some(store) => {
                store.conversation(id).await?.and_then(|known| known.thread).map(|known| known.on_gateway.id)
            }
            None => None,
        };
        report.push(match bound {
            Some(own) if own != thread => t!(lang, "import-chat-kept", chat = chat),
            _ if bindings.len() > 1 => t!(lang, "import-group", chat = chat, thread = thread, count = bindings.len()),
            _ => t!(lang, "import-chat", chat = chat, thread = thread),
        });
    }
    report.extend((!chats.is_empty()).then(|| t!(lang, "import-own-user")));
    Ok(report)
}

/// Gives the thread that the chat has afterwards: one that it had already stays.
async fn bind(store: &Store, address: &Address, thread: &str) -> Result<String> {
    let mut step = store.step_at(&address.conversation(), address).await?;
    if step.conversation.thread.is_none() {
        // Its first run moves it to the chat's own user. Until then DeerFlow's channels can still serve it.
        step.conversation.bind().on_gateway = GatewayThread {
            gateway: Default::default(),
            id: thread.to_owned(),
            owner: None,
            agent: None,
            exists: true,
            session: None,
        };
    }
    let bound = step.conversation.bind().on_gateway.id.clone();
    step.commit().await?;
    Ok(bound)
}
