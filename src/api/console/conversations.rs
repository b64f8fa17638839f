//! Conversations of every channel, with their transcripts and the buttons that an admin has in them.

use crate::{
    api::{
        Api,
        error::{ApiError, Result},
        extract::{Body, InPath, InQuery, conversation_id},
        goals::GoalView,
        listing::{self, Page, PageQuery},
        session::{self, ApprovalView, MessageQuery, MessageView},
    },
    chat::*,
    store::{Conversation, Lane},
};
use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};

#[derive(Serialize)]
pub struct Summary {
    id: String,
    channel: String,
    /// Its id in the session API, if it can be written to there.
    session: Option<String>,
    title: String,
    updated_at: String,
    running: bool,
    waiting: bool,
    goal: Option<GoalView>,
}

#[derive(Serialize)]
pub struct Details {
    #[serde(flatten)]
    summary: Summary,
    thread: Option<String>,
    messages: Page<MessageView>,
    approvals: Vec<Pending>,
    goal_buttons: Vec<Control>,
}

/// An approval that waits, with its buttons.
#[derive(Serialize)]
pub struct Pending {
    conversation: String,
    #[serde(flatten)]
    approval: ApprovalView,
    buttons: [Control; 2],
}

/// A button whose label the page has, under `name`.
#[derive(Serialize)]
struct Control {
    name: &'static str,
    action: String,
}

impl Pending {
    pub fn of(conversation: &ConversationId, approval: &Approval) -> Self {
        let buttons = [("approve", Decision::Approve), ("reject", Decision::Reject)]
            .map(|(name, decision)| Control { name, action: Action::Decide(approval.id.clone(), decision).encode() });
        Self { conversation: conversation.to_string(), approval: ApprovalView::of(approval), buttons }
    }
}

impl Summary {
    fn of(api: &Api, conversation: &Conversation) -> Self {
        let is_open = conversation.session.as_ref().is_some_and(|session| !session.has_ended);
        Self {
            id: conversation.id.to_string(),
            channel: conversation.address.channel.to_string(),
            session: is_open.then(|| conversation.address.chat.to_string()),
            title: conversation.thread.as_ref().map(|thread| thread.title.clone()).unwrap_or_default(),
            updated_at: conversation.updated_at.rfc3339(),
            running: conversation.claimed(Lane::Work).is_some(),
            waiting: !conversation.pauses().is_empty(),
            goal: conversation.goal().map(|goal| GoalView::of(api, goal)),
        }
    }
}

pub async fn list(State(api): State<Api>, InQuery(query): InQuery<PageQuery>) -> Result<Json<Page<Summary>>> {
    let page = listing::conversations(&api.store, None, query).await?;
    Ok(Json(Page::new(
        page.data.iter().map(|conversation| Summary::of(&api, conversation)).collect(),
        page.next_cursor,
    )))
}

pub async fn show(
    State(api): State<Api>,
    InPath(id): InPath<String>,
    InQuery(query): InQuery<MessageQuery>,
) -> Result<Json<Details>> {
    let id = conversation_id(&id).ok_or_else(missing)?;
    let conversation = api.store.conversation(&id).await?.ok_or_else(missing)?;
    let pending = api.store.pending_approvals_in(&id).await?;
    Ok(Json(Details {
        approvals: pending.iter().map(|approval| Pending::of(&id, approval)).collect(),
        summary: Summary::of(&api, &conversation),
        thread: conversation.thread.as_ref().map(|thread| thread.id.to_string()),
        messages: session::newest_messages(&api, &conversation, query).await?,
        goal_buttons: conversation.goal().map(goal_buttons).unwrap_or_default(),
    }))
}

fn goal_buttons(goal: &Goal) -> Vec<Control> {
    let toggle = match goal.state {
        state if state.is_ended() => None,
        state if state.is_pursued() => Some(("pause", GoalAction::Pause)),
        _ => Some(("resume", GoalAction::Resume)),
    };
    let actions = toggle.into_iter().chain([("clear", GoalAction::Clear)]);
    actions.map(|(name, action)| Control { name, action: Action::Goal(goal.id.clone(), action).encode() }).collect()
}

#[derive(Deserialize)]
pub struct Press {
    action: String,
}

#[derive(Serialize)]
pub struct Pressed {
    /// What only the operator is told, such as why nothing happened.
    notice: Option<String>,
}

pub async fn press(
    State(api): State<Api>,
    InPath(id): InPath<String>,
    Body(Press { action }): Body<Press>,
) -> Result<Json<Pressed>> {
    let id = conversation_id(&id).ok_or_else(missing)?;
    let notice = api.manager.press(&id, session::action(&action)?).await?.ok_or_else(missing)?;
    Ok(Json(Pressed { notice }))
}

fn missing() -> ApiError {
    ApiError::not_found("CHAT_NOT_FOUND", "There is no such conversation.")
}
