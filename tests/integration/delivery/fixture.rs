//! Delivery on a channel of the test's own, for capabilities that neither platform has.

use crate::{
    channels::adapter::Adapter,
    support::{Home, Log},
};
use async_trait::async_trait;
use goalpost::internals::sending::*;
use parking_lot::Mutex;
use std::{collections::VecDeque, sync::Arc, time::Duration};
use tokio_util::sync::CancellationToken;

pub const CAPABILITIES: Capabilities = Capabilities {
    markup: TELEGRAM_HTML,
    text_limit: 200,
    upload_limit: 1 << 20,
    typing_lasts: Duration::ZERO,
    bot_rate: 10_000.0,
    private_rate: 10_000.0,
    group_rate: 10_000.0,
    ..Capabilities::FULL
};

/// Notes each call that succeeds on one line: what it did, to which message, and the text.
pub struct FakeChannel {
    pub calls: Log<String>,
    /// The outcomes of the next sends, edits and uploads.
    pub errors: Mutex<VecDeque<SendError>>,
    pub notes: Notes,
    id: ChannelId,
    capabilities: Capabilities,
    health: Health,
}

impl FakeChannel {
    fn note(&self, call: String) -> Result<(), SendError> {
        self.errors.lock().pop_front().map_or(Ok(()), Err)?;
        self.calls.push(call);
        Ok(())
    }
}

fn shown(post: &Post) -> String {
    let ticket = post.ticket.as_ref().map(|ticket| format!("<{} {}> ", ticket.value, ticket.number));
    post.buttons
        .iter()
        .fold(ticket.unwrap_or_default() + &post.text, |text, button| format!("{text} [{}]", button.label))
}

#[async_trait]
impl Channel for FakeChannel {
    fn id(&self) -> ChannelId {
        self.id.clone()
    }

    fn capabilities(&self) -> Capabilities {
        self.capabilities
    }

    fn health(&self) -> &Health {
        &self.health
    }

    async fn inspect(&self) -> Result<Inspection, ChannelFault> {
        unreachable!("delivery only sends")
    }

    async fn listen(&self, _: Arc<dyn Inlet>, _: CancellationToken) -> Result<(), ChannelFault> {
        unreachable!("delivery only sends")
    }

    async fn send(&self, _: &Address, post: &Post) -> Result<MessageId, SendError> {
        if post.text.is_empty() {
            return Err(SendError::Refused("the text is empty".to_owned()));
        }
        let id = self.calls.matching(|call| call.starts_with("send")).len() + 1;
        self.note(format!("send {id} {}", shown(post))).map(|()| MessageId::new(id.to_string()))
    }

    async fn edit(&self, _: &Address, message: &MessageId, post: &Post) -> Result<(), SendError> {
        self.note(format!("edit {message} {}", shown(post)))
    }

    async fn delete(&self, _: &Address, message: &MessageId) -> Result<(), SendError> {
        self.calls.push(format!("delete {message}"));
        Ok(())
    }

    async fn send_file(&self, _: &Address, file: &Upload) -> Result<(), SendError> {
        self.note(format!("file {} {}", file.name, file.content.size()))
    }

    async fn show_typing(&self, _: &Address) -> Result<(), SendError> {
        self.calls.push("typing".to_owned());
        Ok(())
    }

    async fn acknowledge(&self, _: &Address, message: &MessageId) -> Result<(), SendError> {
        self.note(format!("acknowledge {message}"))
    }

    async fn download(&self, _: &Attachment, _: u64) -> Result<Download, DownloadError> {
        panic!("this channel has a bug in its downloads")
    }

    fn how_to_address(&self, _: Lang) -> String {
        String::new()
    }

    fn caveat(&self, about: Caveat, _: &Address, _: Lang) -> Option<String> {
        (!self.capabilities.can_edit).then(|| format!("Caveat: {about:?}"))
    }

    fn notes(&self) -> Option<&Notes> {
        Some(&self.notes)
    }
}

pub fn private_chat(channel: &str, chat: &str) -> Address {
    Address { channel: ChannelId::new(channel), chat: ChatId::new(chat), topic: None, is_group: false }
}

pub struct Fixture {
    pub channel: Arc<FakeChannel>,
    pub delivery: Arc<Delivery>,
    pub store: Store,
    pub home: Home,
    pub address: Address,
}

impl Fixture {
    /// Nothing is delivered before [`Fixture::run`] or [`Fixture::flush`].
    pub async fn new(capabilities: Capabilities) -> Self {
        Self::named("fake", capabilities).await
    }

    pub async fn named(channel: &str, capabilities: Capabilities) -> Self {
        Self::in_home(Home::new(&[]).await, channel, capabilities).await
    }

    /// Delivers through a real adapter to its stand-in. The fake channel gets no calls.
    pub async fn through(adapter: &Adapter, address: Address) -> Self {
        let fixture = Self::new(CAPABILITIES).await;
        let delivery = Delivery::new(fixture.store.clone(), [(adapter.channel.id(), adapter.channel.clone())].into());
        Self { delivery, address, ..fixture }
    }

    pub async fn in_home(home: Home, channel: &str, capabilities: Capabilities) -> Self {
        let address = private_chat(channel, "1");
        let store = if home.is_postgres() {
            Store::postgres(&Secret::new(home.database_url())).await.unwrap()
        } else {
            Store::sqlite(&home.path("goalpost.db")).await.unwrap()
        };
        let channel = Arc::new(FakeChannel {
            calls: Log::default(),
            errors: Mutex::default(),
            notes: Notes::default(),
            id: address.channel.clone(),
            capabilities,
            health: Health::default(),
        });
        let delivery = Delivery::new(store.clone(), [(channel.id(), channel.clone() as Arc<dyn Channel>)].into());
        Self { channel, delivery, store, home, address }
    }

    pub fn plain(&self, text: &str) -> Outbound {
        Outbound::plain(self.address.clone(), Lang::En, text.to_owned())
    }

    /// A plain message with files of these names and sizes.
    pub async fn with_files(&self, text: &str, files: &[(&str, usize)]) -> Outbound {
        let (mut message, conversation) = (self.plain(text), self.address.conversation());
        let mut step = self.store.step_at(&conversation, &self.address).await.unwrap();
        let thread = step.conversation.bind().id.clone();
        step.commit().await.unwrap();
        let mut writer = self.store.file_writer(&conversation, &thread);
        for &(name, size) in files {
            let content = futures_util::stream::iter([Ok::<_, ()>(bytes::Bytes::from(vec![b'x'; size]))]);
            message.files.push(writer.save_file(name, None, content).await.unwrap().unwrap());
        }
        message
    }

    pub fn card(&self, text: &str) -> Outbound {
        Outbound { card: Some(CardId::new("goal")), ..self.plain(text) }
    }

    /// Owes the message and delivers it, at the first attempt.
    pub async fn deliver(&self, message: Outbound) {
        self.owe(message).await;
        self.flush().await;
        assert_eq!(self.home.count("outbox").await, 0, "a reply is still owed, or parked");
    }

    pub async fn owe(&self, message: Outbound) {
        let mut step = self.store.step_at(&self.address.conversation(), &self.address).await.unwrap();
        step.send(&RequestId::new("fake:1"), message);
        step.commit().await.unwrap();
    }

    pub fn run(&self) {
        tokio::spawn(self.delivery.clone().run(CancellationToken::new()));
    }

    /// Delivers as at shutdown: what is due is tried. Gives every call so far but typing.
    pub async fn flush(&self) -> Vec<String> {
        let stop = CancellationToken::new();
        stop.cancel();
        self.delivery.clone().run(stop).await;
        self.channel.calls.matching(|call| call != "typing")
    }

    pub async fn saw(&self, call: &str) {
        self.channel.calls.wait_for(|seen| seen == call).await;
    }
}
