//! Files that a client sends with a message: each is stored first, and the message then names it.

use super::{SessionPath, messages::find_file};
use crate::{
    api::{
        Api, Routes,
        error::{ApiError, Result},
        extract::{BODY_DEADLINE, InPath, InQuery, check_text},
    },
    chat::{Attachment, ConversationId, mime_of},
    store::SaveError,
};
use axum::{
    Json,
    body::{BodyDataStream, Bytes},
    extract::{Request, State},
    http::StatusCode,
};
use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

const MOST_FILES: usize = 30;
const LONGEST_FILE_NAME: usize = 200;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(upload_file))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct UploadQuery {
    /// The file's name, whose ending tells its type.
    name: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Upload {
    /// The digest of its content.
    id: String,
    name: String,
}

/// Store a file, for a message to name
///
/// The body is the file, of `[limits] file_bytes` at most. Sending it again stores nothing more.
#[utoipa::path(post, path = "/api/v1/sessions/{id}/files", tag = "Chat", params(SessionPath, UploadQuery),
    request_body(content_type = "application/octet-stream"), responses(
    (status = 201, body = Upload),
    (status = 410, description = "SESSION_NOT_ACTIVE"),
    (status = 507, description = "NO_ROOM"),
))]
async fn upload_file(
    State(api): State<Api>,
    InPath(SessionPath { id }): InPath<SessionPath>,
    InQuery(UploadQuery { name }): InQuery<UploadQuery>,
    request: Request,
) -> Result<(StatusCode, Json<Upload>)> {
    check_text("name", &name, LONGEST_FILE_NAME)?;
    let conversation = super::open_for_writing(&api, &id).await?.id;
    let thread = api.manager.thread_for_upload(&conversation).await?.ok_or_else(super::not_found)?;
    let limit = api.manager.settings().limits.file_bytes;
    let arriving = Arriving { body: request.into_body().into_data_stream(), received: 0, limit };
    let content = stream::try_unfold(arriving, Arriving::next_piece).boxed();
    let mut writer = api.store.file_writer(&conversation, &thread);
    match writer.save_file(&name, None, content).await? {
        Ok(file) => Ok((StatusCode::CREATED, Json(Upload { id: file.blob.to_string(), name: file.name }))),
        Err(SaveError::Source(error)) => Err(error),
        Err(SaveError::OverQuota) => Err(no_room("This thread's files take up its quota. Send /new first.")),
        Err(SaveError::DiskFull) => Err(no_room("The server's disk is nearly full.")),
    }
}

fn no_room(message: &str) -> ApiError {
    ApiError::new(StatusCode::INSUFFICIENT_STORAGE, "NO_ROOM", message)
}

struct Arriving {
    body: BodyDataStream,
    received: u64,
    limit: u64,
}

impl Arriving {
    async fn next_piece(mut self) -> Result<Option<(Bytes, Self)>> {
        let Ok(next) = tokio::time::timeout(BODY_DEADLINE, self.body.next()).await else {
            let message = format!("Nothing of the file arrived for {} seconds.", BODY_DEADLINE.as_secs());
            return Err(ApiError::new(StatusCode::REQUEST_TIMEOUT, "BODY_TOO_SLOW", message));
        };
        let Some(piece) = next else { return Ok(None) };
        let piece =
            piece.map_err(|error| ApiError::new(StatusCode::BAD_REQUEST, "BODY_UNREADABLE", error.to_string()))?;
        self.received += piece.len() as u64;
        if self.received > self.limit {
            let message = format!("The file is larger than `[limits] file_bytes`, which is {}.", self.limit);
            return Err(ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "BODY_TOO_LARGE", message));
        }
        Ok(Some((piece, self)))
    }
}

pub async fn attachments(api: &Api, conversation: &ConversationId, files: Vec<Upload>) -> Result<Vec<Attachment>> {
    if files.len() > MOST_FILES {
        return Err(ApiError::invalid(format!("`files` can name {MOST_FILES} at most.")));
    }
    let mut attachments = Vec::new();
    for Upload { id, name } in files {
        check_text("name", &name, LONGEST_FILE_NAME)?;
        let size = Some(find_file(api, conversation, &id).await?.size);
        let mime = mime_of(&name, None);
        attachments.push(Attachment { source: id, name, mime, size, is_voice: false });
    }
    Ok(attachments)
}
