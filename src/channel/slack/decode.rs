//! From Slack's messages to our own.

use super::{
    PREFIX, Slack,
    api::Me,
    text,
    wire::{self, Page, Place, is_group},
};
use crate::{
    channel::{
        Subject,
        common::{content_of, is_our_command, without_mention},
        http::CallError,
        prefix,
    },
    chat::{Address, Attachment, ChatId, Content, Inbound, Message, Parent, Quote, Sender, clip, mime_of},
};
use serde_json::json;

const TITLE_CHARS: usize = 80;

pub fn is_command(content: &Content) -> bool {
    let Content::Message(Message { text, forwarded_from: None, .. }) = content else { return false };
    is_our_command(text) || prefix::read(text, PREFIX).is_some()
}

/// Its author, and those whom it mentions.
pub fn people_in(message: &wire::Message) -> Vec<&str> {
    let shared = message.attachments.iter().flat_map(|attachment| text::mentions(&attachment.text));
    let mentioned = text::mentions(&message.text).into_iter().chain(shared).map(|(user, _)| user);
    std::iter::once(message.user.as_str()).chain(mentioned).collect()
}

impl Slack {
    pub(super) fn address(&self, place: &Place) -> Address {
        let (chat, topic) = (ChatId::new(place.chat.as_str()), place.thread.map(|root| root.to_string()));
        Address { channel: self.id.clone(), is_group: is_group(&chat), chat, topic }
    }

    /// An event that is addressed to the bot, and is no message in the chat.
    pub(super) fn event(&self, event_id: String, place: &Place, user: &str, content: Content) -> Inbound {
        let chat = self.address(&Place::chat(&place.chat));
        Inbound {
            scopes: vec![place.chat.clone()],
            parent: place.thread.map(|root| Parent { address: chat, branched_at: root.time() }),
            ..Inbound::new(event_id, self.address(place), self.sender(user), content)
        }
    }

    /// Slack has no quoting but sharing: a shared message is a quote where it has a comment, and otherwise a forward.
    pub fn decode(&self, message: &wire::Message, place: &Place, me: &Me) -> Inbound {
        let mention = text::mentions(&message.text).into_iter().find(|(user, _)| *user == me.user);
        let mentions_bot = mention.is_some();
        let typed = mention.map_or(message.text.trim(), |(_, span)| without_mention(&message.text, span));
        let mut said = Message { attachments: attachments(&message.files), ..Message::text(self.readable(typed)) };
        let shared: Vec<_> = message.attachments.iter().filter(|attachment| attachment.is_msg_unfurl).collect();
        if let Some(first) = shared.first() {
            let (user, name, words) = as_one(&shared);
            let files: Vec<_> = shared.iter().flat_map(|one| attachments(&one.files)).collect();
            let text = self.readable(&words);
            if message.text.trim().is_empty() {
                (said.text, said.forwarded_from) = (text, Some(name));
                said.attachments.extend(files);
            } else {
                let (message_id, author) = (first.ts.unwrap_or(message.ts).id(), self.author(user, &name, me));
                said.quoted = Some(Box::new(Quote { message_id, author, text, attachments: files }));
            }
        }
        let content = content_of(said, mentions_bot);
        Inbound {
            message_id: Some(message.ts.id()),
            sent_at: Some(message.ts.time()),
            addressed: !is_group(&place.chat)
                || mentions_bot
                || message.parent_user_id == me.user
                || is_command(&content),
            // A mention comes as two events, each with an id of its own.
            ..self.event(format!("{}:{}", place.chat, message.ts), place, &message.user, content)
        }
    }

    pub(super) fn readable(&self, text: &str) -> String {
        text::readable(text, |user| self.sender(user).name)
    }

    /// A thread has no title, so its first line stands for one.
    pub(super) async fn read_subject(&self, chat: &str, thread: &str) -> Result<Option<Subject>, CallError> {
        let me = self.me().await?;
        let answer = self.call("conversations.replies", &json!({"channel": chat, "ts": thread, "limit": 1})).await?;
        let Some(root) = answer.read::<Page>("")?.messages.into_iter().next() else { return Ok(None) };
        self.look_up(&people_in(&root)).await;
        let in_blocks =
            Some(text::of_blocks(&root.blocks)).filter(|words| !root.bot_id.is_empty() && !words.is_empty());
        let own = in_blocks.unwrap_or_else(|| root.text.clone());
        let text = self.readable(&text::lines(std::iter::once(own).chain(root.attachments.iter().map(words_of))));
        let title = clip(text.lines().next().unwrap_or_default(), TITLE_CHARS);
        let author = self.author(if root.user.is_empty() { &root.bot_id } else { &root.user }, &root.username, me);
        let opening = Quote { message_id: root.ts.id(), author, text, attachments: attachments(&root.files) };
        Ok(Some(Subject { title, opening: Some(opening) }))
    }

    fn author(&self, user: &str, name: &str, me: &Me) -> Option<Sender> {
        let known = self.sender(user);
        (user != me.user).then(|| if name.is_empty() { known } else { Sender { name: name.to_owned(), ..known } })
    }
}

/// The author's id, their name and the words. Several have no id, or one person's rights would vouch for the others.
fn as_one<'a>(shared: &[&'a wire::Attachment]) -> (&'a str, String, String) {
    if let [only] = *shared {
        return (only.author_id.as_str(), only.author_name.clone(), words_of(only));
    }
    let names: Vec<_> = shared.iter().map(|one| one.author_name.as_str()).collect();
    let lines = shared.iter().map(|one| format!("{}: {}", text::escape(&one.author_name), words_of(one)));
    ("", names.join(", "), text::lines(lines))
}

fn words_of(attachment: &wire::Attachment) -> String {
    let body = if attachment.text.is_empty() { text::of_blocks(&attachment.blocks) } else { attachment.text.clone() };
    text::lines([attachment.title.clone(), body])
}

fn attachments(files: &[wire::File]) -> Vec<Attachment> {
    let attachment = |file: &wire::File| {
        let name = file.name.clone().unwrap_or_else(|| file.id.clone());
        Attachment {
            source: file.url_private_download.clone().unwrap_or_else(|| file.id.clone()),
            mime: mime_of(&name, file.mimetype.clone().filter(|mime| !mime.is_empty())),
            name,
            size: file.size,
            is_voice: file.subtype == "slack_audio",
        }
    };
    files.iter().map(attachment).collect()
}
