//! Conversations of every channel, and what an admin can do in them.

use super::{
    goal_card::{GoalCard, GoalSummary, goal_buttons},
    requests::{AnyChat, ChatPath, Language, filter, no_such_chat},
    views::{Control, PendingApproval, clean},
};
use crate::{
    api::{
        Api, Routes,
        error::Result,
        extract::{Body, Caller, InQuery, check_length, refuse_clash},
        listing::{self, Page, PageQuery},
        session,
    },
    i18n::Lang,
    store::{Conversation, Input, Job, LONGEST_NAME, Lane, tidy_name},
};
use axum::{Json, extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

const SHOWN_QUEUED: i64 = 20;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_conversations))
        .routes(routes!(show_conversation))
        .routes(routes!(rename_conversation))
        .routes(routes!(press_as_operator))
}

#[derive(Serialize, ToSchema)]
struct ChatSummary {
    id: String,
    channel: String,
    is_group: bool,
    /// The operator's name for it, or its person's, or its group's.
    name: Option<String>,
    /// The start of its current thread.
    title: String,
    /// Its id in the session API, if it can be written to there.
    session: Option<String>,
    updated_at: String,
    running: bool,
    /// For an approval or an answer.
    waiting: bool,
}

impl ChatSummary {
    fn of(conversation: &Conversation) -> Self {
        let is_open = conversation.session.as_ref().is_some_and(|session| !session.has_ended)
            && conversation.address.conversation() == conversation.id;
        Self {
            id: conversation.id.to_string(),
            channel: conversation.address.channel.to_string(),
            is_group: conversation.address.is_group,
            name: conversation.names.shown(),
            title: conversation.thread.as_ref().map(|thread| clean(&thread.title)).unwrap_or_default(),
            session: is_open.then(|| conversation.address.chat.to_string()),
            updated_at: conversation.updated_at.rfc3339(),
            running: conversation.claimed(Lane::Work).is_some(),
            waiting: !conversation.pauses().is_empty(),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct ChatRow {
    #[serde(flatten)]
    summary: ChatSummary,
    goal: Option<GoalSummary>,
}

impl ChatRow {
    fn of(conversation: &Conversation, lang: Lang) -> Self {
        let goal = conversation.goal().map(|goal| GoalSummary::of(goal, lang));
        Self { summary: ChatSummary::of(conversation), goal }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ChatQuery {
    /// Part of a name or an id.
    q: Option<String>,
    channel: Option<String>,
}

/// List the conversations of every channel, the most recently active first
#[utoipa::path(get, path = "/api/v1/console/conversations", tag = "Console", params(ChatQuery, PageQuery), responses(
    (status = 200, body = Page<ChatRow>),
))]
async fn list_conversations(
    State(api): State<Api>,
    Language(lang): Language,
    InQuery(ChatQuery { q, channel }): InQuery<ChatQuery>,
    InQuery(page): InQuery<PageQuery>,
) -> Result<Json<Page<ChatRow>>> {
    let (channel, named) = (filter("channel", channel)?, filter("q", q)?);
    let page = listing::conversations(&api.store, channel.as_deref(), named.as_deref(), page).await?;
    let rows = page.data.iter().map(|conversation| ChatRow::of(conversation, lang)).collect();
    Ok(Json(Page::new(rows, page.next_cursor)))
}

#[derive(Serialize, ToSchema)]
struct ChatDetails {
    #[serde(flatten)]
    summary: ChatSummary,
    thread: Option<String>,
    /// Changes whenever its transcript may have.
    revision: String,
    /// The first messages that have been taken, and are not in the transcript yet.
    queued: Vec<String>,
    goal: Option<GoalCard>,
    goal_buttons: Vec<Control>,
    approvals: Vec<PendingApproval>,
    /// Since it began.
    tokens: u64,
    cost: f64,
    /// Whether an audit record is being kept.
    audited: bool,
}

/// Read how a conversation stands
#[utoipa::path(get, path = "/api/v1/console/conversations/{id}", tag = "Console", params(ChatPath), responses(
    (status = 200, body = ChatDetails),
))]
async fn show_conversation(
    State(api): State<Api>,
    Language(lang): Language,
    AnyChat(conversation): AnyChat,
) -> Result<Json<ChatDetails>> {
    let later = api.store.first_queued(&conversation.id, SHOWN_QUEUED).await?;
    let taken = conversation.turns.iter().flat_map(|turn| unrecorded(&turn.job));
    let queued = taken.chain(later.iter().map(|queued| &*queued.message.text)).map(clean).collect();
    let thread = conversation.thread.as_ref();
    let last_seq = thread.map_or(0, |thread| thread.last_seq);
    Ok(Json(ChatDetails {
        summary: ChatSummary::of(&conversation),
        thread: thread.map(|thread| thread.id.to_string()),
        revision: format!("{}-{}-{last_seq}", conversation.updated_at.0, conversation.last_event()),
        queued,
        goal: conversation.goal().map(|goal| GoalCard::of(&api, goal, thread, lang)),
        goal_buttons: goal_buttons(thread, lang),
        approvals: PendingApproval::all_in(&api, &conversation, lang),
        tokens: conversation.usage.total(),
        cost: conversation.usage.cost,
        audited: api.manager.settings().audit.enabled,
    }))
}

/// What people wrote for a turn whose run has not begun.
fn unrecorded(job: &Job) -> Vec<&str> {
    match job {
        Job::Chat { messages, .. } => messages.iter().map(|message| message.text.as_str()).collect(),
        Job::Ask { input: Input::Prompt(prompt), .. } if !prompt.hidden => vec![prompt.text.as_str()],
        _ => Vec::new(),
    }
}

#[derive(Deserialize, ToSchema)]
struct ChatName {
    /// Blank, to have it go by its own name again.
    #[schema(max_length = 100)]
    name: String,
}

/// Give a conversation a name in the console
#[utoipa::path(put, path = "/api/v1/console/conversations/{id}/name", tag = "Console", params(ChatPath), request_body = ChatName, responses(
    (status = 204, description = "Named"),
))]
async fn rename_conversation(
    State(api): State<Api>,
    AnyChat(conversation): AnyChat,
    Body(ChatName { name }): Body<ChatName>,
) -> Result<StatusCode> {
    check_length("name", &name, LONGEST_NAME)?;
    let is_known = api.manager.rename(&conversation.id, tidy_name(&name)).await?;
    is_known.then_some(StatusCode::NO_CONTENT).ok_or_else(no_such_chat)
}

#[derive(Deserialize, ToSchema)]
struct OperatorPress {
    /// A button's `action`.
    action: String,
}

#[derive(Serialize, ToSchema)]
struct Pressed {
    /// What only the operator is told, such as why nothing happened. A retry gets none.
    notice: Option<String>,
}

/// Press a button in any conversation, as an admin of it
#[utoipa::path(post, path = "/api/v1/console/conversations/{id}/press", tag = "Console", params(ChatPath, Caller), request_body = OperatorPress, responses(
    (status = 200, body = Pressed),
))]
async fn press_as_operator(
    State(api): State<Api>,
    AnyChat(conversation): AnyChat,
    caller: Caller,
    Body(OperatorPress { action }): Body<OperatorPress>,
) -> Result<Json<Pressed>> {
    let (id, action) = (&conversation.id, session::action(&action)?);
    let (admission, notice) = api.manager.press(id, &caller.event_id(id), action).await?.ok_or_else(no_such_chat)?;
    refuse_clash(admission).map(|()| Json(Pressed { notice }))
}
