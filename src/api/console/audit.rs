//! The audit record's chains, and one chain's records, a page at a time.

use crate::{
    api::{
        Api,
        error::{ApiError, Result},
        extract::{InPath, InQuery, conversation_id},
        listing::{Page, PageQuery},
    },
    audit::Reader,
    store::StoreError,
};
use axum::{Json, extract::State};
use serde::Serialize;
use serde_json::Value;

#[derive(Serialize)]
pub struct Chains {
    enabled: bool,
    #[serde(flatten)]
    page: Page<Chain>,
}

#[derive(Serialize)]
struct Chain {
    id: String,
    conversation: String,
}

pub async fn list(State(api): State<Api>, InQuery(query): InQuery<PageQuery>) -> Result<Json<Chains>> {
    let size = query.size()?;
    let after = query.cursor(|cursor| {
        let (chain, conversation) = cursor.split_once('/').filter(|_| !cursor.contains(char::is_control))?;
        Some((conversation.to_owned(), chain.to_owned()))
    })?;
    let (conversation, chain) = after.unwrap_or_default();
    let found = api.store.chains_after(&conversation, &chain, i64::from(size) + 1).await?;
    let has_more = found.len() > usize::from(size);
    let chains: Vec<_> =
        found.into_iter().take(size.into()).map(|(conversation, id)| Chain { id, conversation }).collect();
    let next_cursor = chains.last().filter(|_| has_more).map(|last| format!("{}/{}", last.id, last.conversation));
    Ok(Json(Chains { enabled: api.manager.settings().audit.enabled, page: Page::new(chains, next_cursor) }))
}

pub async fn show(
    State(api): State<Api>,
    InPath(chain): InPath<String>,
    InQuery(query): InQuery<PageQuery>,
) -> Result<Json<Page<Value>>> {
    let chain = conversation_id(&chain).ok_or_else(|| ApiError::not_found("NOT_FOUND", "There is no such chain."))?;
    let size = usize::from(query.size()?);
    let after = query.cursor(|cursor| cursor.parse::<i64>().ok())?.unwrap_or(i64::MIN);
    let (mut reader, mut records) = (Reader::after(&api.store, &chain, after), Vec::new());
    while records.len() < size {
        let Some(line) = reader.line().await? else { break };
        records.push(serde_json::from_str::<Value>(&line).map_err(StoreError::from)?);
    }
    let last = reader.position();
    Ok(Json(Page::new(records, reader.line().await?.map(|_| last.to_string()))))
}
