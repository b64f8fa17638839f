//! What is read of a chat completion request. Sampling settings and the client's own tools are ignored.

use crate::{
    api::{
        error::{ApiError, Result},
        extract::{check_length, check_text},
        session::{LONGEST_MESSAGE, Seed},
    },
    chat::{Answer, Entry, Parsed, Prompt, parse},
    config::GatewayKind,
};
use serde::Deserialize;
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
}

impl CompletionRequest {
    pub fn wants_usage(&self) -> bool {
        self.stream_options.as_ref().is_some_and(|options| options.include_usage == Some(true))
    }

    /// The turn's text, and what its session begins with if it is new.
    pub fn turn_and_seed(&self, backend: GatewayKind) -> Result<(String, Seed)> {
        let Some((last, earlier)) = self.messages.split_last().filter(|(last, _)| last.role == Speaker::User) else {
            return Err(ApiError::invalid("`messages` must end with a message whose role is `user`."));
        };
        if self.messages.len() > MOST_MESSAGES {
            return Err(ApiError::invalid(format!("Send {MOST_MESSAGES} messages at most, or use a `session_id`.")));
        }
        let mut turn = last.text();
        check_text("content", &turn, LONGEST_MESSAGE)?;

        let (mut seed, mut instructions, mut retold) = (Seed::default(), Vec::new(), String::new());
        for (role, text) in earlier.iter().map(|message| (message.role, message.text())) {
            match role {
                _ if text.trim().is_empty() => {}
                Speaker::System | Speaker::Developer => instructions.push(text),
                _ if self.session_id.is_some() => {}
                // A remote backend reads only its own history, so it is told this one as part of the turn.
                Speaker::User if backend != GatewayKind::Builtin => retold += &format!("User: {text}\n\n"),
                Speaker::Assistant if backend != GatewayKind::Builtin => retold += &format!("Assistant: {text}\n\n"),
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
        Ok((turn, seed))
    }
}
