//! The parts that several of the console's answers share.

use crate::{
    api::{Api, error::Result},
    chat::*,
    config::scrub,
    i18n::{Lang, t},
    manager::call_text,
    store::Conversation,
};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use utoipa::ToSchema;

/// Without the secrets that a person, a tool or a model may have put in it.
pub fn clean(text: &str) -> String {
    scrub(text).into_owned()
}

#[derive(Serialize, ToSchema)]
pub struct ChatRef {
    id: String,
    /// Its name, or else its thread's title.
    name: Option<String>,
}

impl ChatRef {
    pub fn of(conversation: &Conversation) -> Self {
        let title = conversation.thread.as_ref().map(|thread| clean(&thread.title)).filter(|title| !title.is_empty());
        Self { id: conversation.id.to_string(), name: conversation.names.shown().or(title) }
    }

    pub async fn look_up(api: &Api, id: &ConversationId) -> Result<Self> {
        let found = api.store.conversation(id).await?;
        Ok(found.as_ref().map_or_else(|| Self { id: id.to_string(), name: None }, Self::of))
    }
}

#[derive(Serialize, ToSchema)]
pub struct PersonRef {
    id: String,
    name: String,
}

impl PersonRef {
    pub fn of(person: &Sender) -> Self {
        Self { id: person.id.to_string(), name: person.name.clone() }
    }
}

#[derive(Serialize, ToSchema)]
pub struct FileLink {
    name: String,
    size: u64,
    /// A path on this server, which needs the token too.
    url: String,
}

impl FileLink {
    pub fn new(conversation: &ConversationId, name: &str, blob: &BlobId, size: u64) -> Self {
        let conversation = utf8_percent_encode(conversation, NON_ALPHANUMERIC);
        Self { name: name.to_owned(), size, url: format!("/api/v1/console/conversations/{conversation}/files/{blob}") }
    }

    pub fn of(conversation: &ConversationId, file: &File) -> Self {
        Self::new(conversation, &file.name, &file.blob, file.size)
    }
}

/// A button.
#[derive(Serialize, ToSchema)]
pub struct Control {
    /// What it does, such as `approve` or `clear`, where it is one of a card's own.
    name: Option<String>,
    label: String,
    /// Opaque. `POST …/press` takes it.
    action: String,
    /// What to ask before a press: `clear`, `unattended`, `delete-schedule` or `delete-memory`.
    question: Option<&'static str>,
}

impl Control {
    /// `key` is that of its label in the locales.
    pub fn named(key: &str, action: &Action, lang: Lang) -> Self {
        Self { name: key.strip_prefix("button-").map(str::to_owned), ..Self::new(t!(lang, key), action) }
    }

    pub fn of(button: &Button) -> Self {
        Self::new(button.label.clone(), &button.action)
    }

    fn new(label: String, action: &Action) -> Self {
        let question = match action {
            Action::Goal(_, GoalAction::Clear) => Some("clear"),
            Action::Goal(_, GoalAction::Unattended) => Some("unattended"),
            Action::Schedule(_, ScheduleAction::Delete) => Some("delete-schedule"),
            Action::DropMemory(_) => Some("delete-memory"),
            _ => None,
        };
        Self { name: None, label, action: action.encode(), question }
    }
}

#[derive(Serialize, ToSchema)]
pub struct PendingApproval {
    id: String,
    conversation: ChatRef,
    requester: PersonRef,
    tool_name: String,
    /// The whole call, in the words of its card in the chat. As text, no number in it is rounded on its way.
    text: String,
    expires_at: Option<String>,
    buttons: Vec<Control>,
}

impl PendingApproval {
    /// Oldest first.
    pub fn all_in(api: &Api, conversation: &Conversation, lang: Lang) -> Vec<Self> {
        let gateway = api.manager.services().gateways.get(&conversation.gateway());
        let view = |pause: &Pause| {
            let Ask::Approval { call, .. } = &pause.interrupt.ask else { return None };
            let steerers: Vec<_> = pause.authority.steered_by.iter().map(|person| &*person.name).collect();
            let mut lines = vec![call_text(call, gateway.works_here(), lang)];
            lines.extend((call.name == REMEMBER_TOOL && gateway.is_local()).then(|| t!(lang, "memory-approval-why")));
            lines.extend((!steerers.is_empty()).then(|| t!(lang, "approval-steered", names = steerers.join(", "))));
            let buttons = [("button-approve", Decision::Approve), ("button-reject", Decision::Reject)]
                .map(|(key, decision)| Control::named(key, &Action::Decide(pause.id.clone(), decision), lang));
            Some(Self {
                id: pause.id.to_string(),
                conversation: ChatRef::of(conversation),
                requester: PersonRef::of(&pause.authority.requester),
                tool_name: call.name.clone(),
                text: clean(&lines.join("\n")),
                expires_at: pause.expires_at.map(Time::rfc3339),
                buttons: buttons.into(),
            })
        };
        conversation.pauses().iter().filter_map(view).collect()
    }
}
