//! The audit record's chains, and one chain's records, a page at a time.

use crate::{
    api::{
        Api, Routes,
        error::{ApiError, Result},
        extract::{InPath, InQuery, conversation_id},
        listing::{Page, PageQuery},
    },
    audit::Reader,
    store::StoreError,
};
use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(list_chains)).routes(routes!(read_chain))
}

#[derive(Serialize, ToSchema)]
struct Chains {
    enabled: bool,
    data: Vec<Chain>,
    has_more: bool,
    next_cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Chain {
    /// A thread's id, or `access`.
    id: String,
    conversation: String,
}

/// List the audit record's chains, by conversation
#[utoipa::path(get, path = "/api/v1/console/audit", tag = "Console", params(PageQuery), responses(
    (status = 200, body = Chains),
))]
async fn list_chains(State(api): State<Api>, InQuery(query): InQuery<PageQuery>) -> Result<Json<Chains>> {
    let size = query.size()?;
    let after = query.cursor(|cursor| {
        let (chain, conversation) = cursor.split_once('/').filter(|_| !cursor.contains(char::is_control))?;
        Some((conversation.to_owned(), chain.to_owned()))
    })?;
    let (conversation, chain) = after.unwrap_or_default();
    let found = api.store.chains_after(&conversation, &chain, i64::from(size) + 1).await?;
    let has_more = found.len() > usize::from(size);
    let data: Vec<_> =
        found.into_iter().take(size.into()).map(|(conversation, id)| Chain { id, conversation }).collect();
    let next_cursor = data.last().filter(|_| has_more).map(|last| format!("{}/{}", last.id, last.conversation));
    Ok(Json(Chains { enabled: api.manager.settings().audit.enabled, data, has_more, next_cursor }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct ChainPath {
    chain: String,
}

/// A record's own fields, and as `text` all of them as indented JSON, in which no number is rounded on its way.
#[derive(Serialize, ToSchema)]
struct AuditRecord(Value);

/// Read a chain's records, oldest first
#[utoipa::path(get, path = "/api/v1/console/audit/{chain}", tag = "Console", params(ChainPath, PageQuery), responses(
    (status = 200, body = Page<AuditRecord>),
))]
async fn read_chain(
    State(api): State<Api>,
    InPath(ChainPath { chain }): InPath<ChainPath>,
    InQuery(query): InQuery<PageQuery>,
) -> Result<Json<Page<AuditRecord>>> {
    let chain = conversation_id(&chain).ok_or_else(|| ApiError::not_found("NOT_FOUND", "There is no such chain."))?;
    let size = usize::from(query.size()?);
    let after = query.cursor(|cursor| cursor.parse::<i64>().ok())?.unwrap_or(i64::MIN);
    let (mut reader, mut records) = (Reader::after(&api.store, &chain, after), Vec::new());
    while records.len() < size {
        let Some(line) = reader.line().await? else { break };
        let mut record = Value::Object(serde_json::from_str::<Map<String, Value>>(&line).map_err(StoreError::from)?);
        record["text"] = format!("{record:#}").into();
        records.push(AuditRecord(record));
    }
    let last = reader.position();
    Ok(Json(Page::new(records, reader.line().await?.map(|_| last.to_string()))))
}
