//! From QQ's events to our own, each with its ticket.

use super::wire::{self, Envelope, Moment, Prompt, User};
use crate::{
    channel::{
        common::{content_of, is_our_command, without_mention},
        formatting::paragraphs,
    },
    chat::{
        Action, Address, Attachment, ChannelId, ChatId, Content, Inbound, Message, MessageId, Quote, Sender, Time,
        UserId, mime_of,
    },
    i18n::{Lang, t},
    store::Ticket,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::json;
use std::{sync::LazyLock, time::Duration};

pub const PRESS: &str = "INTERACTION_CREATE";
const FORWARD: u32 = 102;
const QUOTE: u32 = 103;
/// How long an event may be replied to, and how often.
const PRIVATE_REPLIES: (Duration, u32) = (Duration::from_secs(3600), 4);
const GROUP_REPLIES: (Duration, u32) = (Duration::from_secs(300), 5);

static TAG: LazyLock<Regex> = LazyLock::new(|| {
    let tags = r#"<@!?(?<user>[^<> ]+)>|<faceType=[^<>]*?(?:ext="(?<face>[^"]*)")?>"#;
    Regex::new(tags).expect("the pattern is valid")
});

pub struct Decoder<'a> {
    pub channel: &'a ChannelId,
    pub lang: Lang,
}

type Heard = (Inbound, Ticket);

impl Decoder<'_> {
    /// `None` for what does not concern the bot.
    pub fn read(&self, Envelope { t: name, id, d: data, .. }: &Envelope) -> serde_json::Result<Option<Heard>> {
        Ok(match name.as_str() {
            "C2C_MESSAGE_CREATE" | "GROUP_MESSAGE_CREATE" => self.message(&Deserialize::deserialize(data)?, false),
            "GROUP_AT_MESSAGE_CREATE" => self.message(&Deserialize::deserialize(data)?, true),
            "GROUP_ADD_ROBOT" => self.joining(&Deserialize::deserialize(data)?, id),
            PRESS => self.press(Deserialize::deserialize(data)?, id),
            _ => None,
        })
    }

    fn message(&self, message: &wire::Message, is_mention: bool) -> Option<Heard> {
        let wire::Message { id, author, group_openid: group, mentions, msg_elements: elements, .. } = message;
        if author.bot {
            return None;
        }
        let mentions_bot = is_mention || mentions.iter().any(|user| user.is_you);
        let (is_forward, is_quote) = (message.message_type == Some(FORWARD), message.message_type == Some(QUOTE));
        let (text, attachments) = body(own_words(message, mentions_bot), &message.attachments, mentions);
        let quoted = elements.first().filter(|_| is_quote).map(|quoted| Box::new(self.quote(quoted, group.is_empty())));
        let mut said = Message { text, attachments, quoted, ..Message::default() };
        if is_forward {
            said.forwarded_from = Some(t!(self.lang, "qq-unknown-author"));
            if said.text.is_empty() {
                said.text = paragraphs(elements.iter().map(|element| readable(&element.content, &[])));
            }
        }
        let addressed = group.is_empty() || mentions_bot || !is_forward && is_our_command(&said.text);
        let index = message.message_scene.as_ref().and_then(wire::Scene::index);
        let sender = self.sender(author.openid(), &author.username);
        let inbound = Inbound {
            message_id: Some(MessageId::new(index.unwrap_or(id.as_str()))),
            sent_at: message.timestamp.as_ref().and_then(Moment::time),
            addressed,
            ..self.event(id, group, sender, content_of(said, mentions_bot))?
        };
        Some(with_ticket(inbound, &Prompt::Message(id.clone()), message.timestamp.as_ref()))
    }

    fn press(&self, press: wire::Interaction, frame: &str) -> Option<Heard> {
        let action = Action::decode(&press.data?.resolved.button_data)?;
        let user = if press.group_openid.is_empty() { &press.user_openid } else { &press.group_member_openid };
        let inbound = self.event(&press.id, &press.group_openid, self.sender(user, ""), Content::Press(action))?;
        Some(with_ticket(inbound, &Prompt::Event(frame.to_owned()), press.timestamp.as_ref()))
    }

    fn joining(&self, joining: &wire::Joining, frame: &str) -> Option<Heard> {
        let sender = self.sender(&joining.op_member_openid, "");
        let inbound = self.event(frame, &joining.group_openid, sender, Content::Joined)?;
        Some(with_ticket(inbound, &Prompt::Event(frame.to_owned()), joining.timestamp.as_ref()))
    }

    /// In the sender's private chat if `group` is empty. `None` without the ids that keep events and people apart.
    fn event(&self, id: &str, group: &str, sender: Sender, content: Content) -> Option<Inbound> {
        if id.is_empty() || sender.id.local().is_empty() {
            tracing::warn!(channel = %self.channel, "skipped an event without an id or a sender");
            return None;
        }
        let is_group = !group.is_empty();
        let chat = ChatId::new(if is_group { group } else { sender.id.local() });
        let address = Address { channel: self.channel.clone(), chat, topic: None, is_group };
        let scopes = Vec::from_iter(is_group.then(|| group.to_owned()));
        Some(Inbound { scopes, ..Inbound::new(id.to_owned(), address, sender, content) })
    }

    /// Anyone can take any nickname, so it is no handle. Where QQ gives none, the id's start tells people apart.
    fn sender(&self, openid: &str, nickname: &str) -> Sender {
        let name = if nickname.is_empty() { openid.chars().take(8).collect() } else { nickname.to_owned() };
        Sender { id: UserId::of(self.channel, openid), name, handle: None, roles: Vec::new(), lang: None }
    }

    fn quote(&self, quoted: &wire::Element, is_private: bool) -> Quote {
        let author = match &quoted.author {
            Some(user) if user.is_you || user.bot && is_private => None,
            Some(user) => Some(self.sender(user.openid(), &user.username)),
            None => Some(self.sender("", &t!(self.lang, "qq-unknown-author"))),
        };
        let (text, attachments) = body(&quoted.content, &quoted.attachments, &[]);
        Quote { message_id: MessageId::new(quoted.msg_idx.as_str()), author, text, attachments }
    }
}

fn with_ticket(inbound: Inbound, prompt: &Prompt, at: Option<&Moment>) -> Heard {
    let (lasts, uses) = if inbound.address.is_group { GROUP_REPLIES } else { PRIVATE_REPLIES };
    let expires_at = at.and_then(Moment::time).unwrap_or_else(Time::now) + lasts;
    (inbound, Ticket { value: json!(prompt).to_string(), expires_at, uses })
}

/// The text without the bot's mention. QQ lists everyone else who is mentioned, but not always the bot.
fn own_words(message: &wire::Message, mentions_bot: bool) -> &str {
    let is_anothers = |id: &str| message.mentions.iter().any(|user| !user.is_you && user.has_id(id));
    let is_ours = |tag: &Captures<'_>| mentions_bot && tag.name("user").is_some_and(|id| !is_anothers(id.as_str()));
    let text = message.content.as_str();
    let span = TAG.captures_iter(text).find(is_ours).and_then(|tag| tag.get(0)).map(|tag| tag.range());
    span.map_or(text, |span| without_mention(text, span))
}

/// A voice note that QQ has transcribed counts as its words.
fn body(text: &str, files: &[wire::File], mentions: &[User]) -> (String, Vec<Attachment>) {
    let words = readable(text, mentions);
    let transcripts = files.iter().map(|file| file.asr_refer_text.trim());
    let unread = files.iter().filter(|file| file.asr_refer_text.trim().is_empty() && !file.url.is_empty());
    (paragraphs([words.trim()].into_iter().chain(transcripts)), unread.map(attachment).collect())
}

/// With names in place of the tags for people and faces.
fn readable(text: &str, mentions: &[User]) -> String {
    let shown = |tag: &Captures<'_>| match tag.name("user") {
        Some(id) => {
            let user = mentions.iter().find(|user| user.has_id(id.as_str()) && !user.username.is_empty());
            user.map_or_else(|| tag[0].to_owned(), |user| format!("@{}", user.username))
        }
        None => tag.name("face").and_then(|face| face_name(face.as_str())).unwrap_or_default(),
    };
    TAG.replace_all(text, shown).into_owned()
}

fn face_name(encoded: &str) -> Option<String> {
    let face: wire::Face = serde_json::from_slice(&BASE64_STANDARD.decode(encoded).ok()?).ok()?;
    let name = face.text.trim_matches(['[', ']', '/']);
    (!name.is_empty()).then(|| format!("[{name}]"))
}

fn attachment(file: &wire::File) -> Attachment {
    // The note itself is in SILK, which no transcriber reads.
    let (url, name, size) = if file.voice_wav_url.is_empty() {
        (&file.url, file.filename.as_str(), file.size.map(|size| size.0))
    } else {
        (&file.voice_wav_url, "voice.wav", None)
    };
    let has_scheme = url.starts_with("https://") || url.starts_with("http://");
    Attachment {
        source: if has_scheme { url.clone() } else { format!("https://{}", url.trim_start_matches('/')) },
        name: if name.is_empty() { file.content_type.replace('/', ".") } else { name.to_owned() },
        mime: mime_of(name, Some(file.content_type.clone()).filter(|mime| mime.contains('/'))),
        size,
        is_voice: file.content_type == "voice",
    }
}
