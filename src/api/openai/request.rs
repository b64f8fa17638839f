//! What is read of a chat completion request. Sampling settings and the client's own tools are ignored.

use crate::{
    api::{
        error::{ApiError, Result},
        extract::{check_length, check_text},
        session::{LONGEST_MESSAGE, Seed},
    },
    chat::{Answer, Entry, Parsed, Prompt, parse},
    config::GatewayKind,
    manager::Reference,
    store::blob_id,
};
use serde::Deserialize;
use serde_json::Value;
use utoipa::ToSchema;

/// They are stored in one transaction.
const MOST_MESSAGES: usize = 2000;

#[derive(Deserialize, ToSchema)]
pub struct CompletionRequest {
    #[schema(example = "agent:main")]
    pub model: Option<String>,
    /// The last one must be the user's.
    #[schema(min_items = 1, max_items = 2000)]
    messages: Vec<CompletionMessage>,
    pub stream: Option<bool>,
    stream_options: Option<StreamOptions>,
    /// A lower-case UUID, or three or more segments joined by colons. The session is made if it is new.
    pub session_id: Option<String>,
    /// Whom the request is for. Without `session_id`, only the same one can decide an approval or answer a question.
    #[schema(value_type = Option<String>)]
    user: Option<Value>,
}

#[derive(Deserialize, ToSchema)]
struct StreamOptions {
    include_usage: Option<bool>,
}

#[derive(Deserialize, ToSchema)]
struct CompletionMessage {
    role: Speaker,
    content: Option<MessageContent>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Speaker {
    System,
    Developer,
    User,
    Assistant,
}

#[derive(Deserialize, ToSchema)]
#[serde(untagged, expecting = "`content` must be a string, or a list of parts whose type is `text`")]
enum MessageContent {
    Text(String),
    Parts(Vec<ContentPart>),
}

#[derive(Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
enum ContentPart {
    Text { text: String },
}

impl CompletionMessage {
    fn text(&self) -> String {
        match &self.content {
            None => String::new(),
            Some(MessageContent::Text(text)) => text.clone(),
            Some(MessageContent::Parts(parts)) => {
                parts.iter().map(|ContentPart::Text { text }| text.as_str()).collect::<Vec<_>>().join("\n")
            }
        }
    }

    fn text_for_model(&self) -> String {
        if self.role == Speaker::Assistant { Reference::strip(&self.text()) } else { self.text() }
    }
}

impl CompletionRequest {
    pub fn wants_usage(&self) -> bool {
        self.stream_options.as_ref().is_some_and(|options| options.include_usage == Some(true))
    }

    /// `None` if the request names its session.
    pub fn stateless_caller(&self) -> Option<String> {
        let user = self.user.as_ref().map(Value::to_string).unwrap_or_default();
        self.session_id.is_none().then(|| blob_id(user.as_bytes()).to_string())
    }

    /// The pause that the history has not moved past, and the reply that holds it.
    pub fn newest_pause(&self) -> Option<(Reference, String)> {
        let moves_on =
            |message: &&CompletionMessage| message.role == Speaker::User && parse(&message.text()) == Parsed::Message;
        let earlier = self.messages.iter().rev().skip(1).take_while(|message| !moves_on(message));
        let replies = earlier.filter(|message| message.role == Speaker::Assistant);
        replies.map(CompletionMessage::text).find_map(|reply| Some((Reference::last_in(&reply)?, reply)))
    }

    /// The last message's text.
    pub fn turn(&self) -> Result<String> {
        let Some(last) = self.messages.last().filter(|last| last.role == Speaker::User) else {
            return Err(ApiError::invalid("`messages` must end with a message whose role is `user`."));
        };
        if self.messages.len() > MOST_MESSAGES {
            return Err(ApiError::invalid(format!("Send {MOST_MESSAGES} messages at most, or use a `session_id`.")));
        }
        let turn = last.text();
        check_text("content", &turn, LONGEST_MESSAGE)?;
        Ok(turn)
    }

    /// The turn's text, and what its session begins with if it is new.
    pub fn turn_and_seed(&self, gateway: GatewayKind) -> Result<(String, Seed)> {
        let mut turn = self.turn()?;
        let earlier = self.messages.iter().take(self.messages.len() - 1);
        let (mut seed, mut instructions, mut retold) = (Seed::default(), Vec::new(), String::new());
        for (role, text) in earlier.map(|message| (message.role, message.text_for_model())) {
            match role {
                _ if text.trim().is_empty() => {}
                Speaker::System | Speaker::Developer => instructions.push(text),
                _ if self.session_id.is_some() => {}
                // A remote gateway reads only its own history, so it is told this one as part of the turn.
                Speaker::User if gateway != GatewayKind::Builtin => retold += &format!("User: {text}\n\n"),
                Speaker::Assistant if gateway != GatewayKind::Builtin => retold += &format!("Assistant: {text}\n\n"),
                Speaker::User => seed.history.push(Entry::User(Prompt::text(text))),
                Speaker::Assistant => seed.history.push(Entry::Assistant(Answer::text(text))),
            }
        }
        if !retold.is_empty() && parse(&turn) == Parsed::Message {
            turn = format!("{retold}User: {turn}");
            check_length("messages", &turn, LONGEST_MESSAGE)?;
        }
        let instructions = instructions.join("\n\n");
        check_length("system", &instructions, LONGEST_MESSAGE)?;
        seed.preferences.instructions = Some(instructions).filter(|text| !text.is_empty());
        seed.stateless_caller = self.stateless_caller();
        Ok((turn, seed))
    }
}
