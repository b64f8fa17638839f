//! Files, in both directions.

use super::{Slack, send::send_error, text::escape};
use crate::{
    channel::{
        Download, DownloadError, SendError, Upload, common,
        http::{self, CallError},
    },
    chat::{Address, Attachment},
};
use reqwest::{
    StatusCode,
    header::{CONTENT_DISPOSITION, CONTENT_TYPE},
    multipart::Form,
};
use serde_json::json;
use url::Url;

impl Slack {
    pub(super) async fn upload(&self, address: &Address, file: &Upload) -> Result<(), SendError> {
        // Nobody sees the file before the last call.
        let id = self.store_file(file).await.map_err(|error| match SendError::from(error) {
            SendError::Unknown(cause) => SendError::NotSent(cause),
            other => other,
        })?;
        let share = json!({
            "files": [{"id": id, "title": file.name}], "channel_id": address.chat, "thread_ts": address.topic,
            "initial_comment": file.caption.as_deref().map(escape),
        });
        self.call("files.completeUploadExternal", &share).await.map(drop).map_err(|error| send_error(address, error))
    }

    async fn store_file(&self, file: &Upload) -> Result<String, CallError> {
        let wanted = json!({"filename": file.name, "length": file.content.size()});
        let slot = self.call("files.getUploadURLExternal", &wanted).await?;
        // The address is its own permit, and gets no token.
        let request = self.client.post(slot.read::<String>("/upload_url")?);
        let answer = http::upload(request.multipart(Form::new().part("filename", common::form_part(file)))).await?;
        if answer.status.is_success() { slot.read("/file_id") } else { Err(answer.failure("")) }
    }

    pub(super) async fn fetch(&self, attachment: &Attachment, limit: u64) -> Result<Download, DownloadError> {
        if attachment.size.is_some_and(|size| size > limit) {
            return Err(DownloadError::TooLarge);
        }
        let url = Url::parse(&self.locate(&attachment.source).await?).ok().filter(|url| self.is_slacks(url));
        let url = url.ok_or_else(|| DownloadError::Lasting("the file is not kept by Slack".to_owned()))?;
        let response = common::start_download(self.client.get(url).bearer_auth(self.keys.bot_token.expose())).await?;
        // A token that may not read files gets the page for signing in, or is sent there.
        let (status, headers) = (response.status(), response.headers());
        let is_html = headers.get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"));
        let is_page = status.is_success() && is_html && !headers.contains_key(CONTENT_DISPOSITION);
        if is_page || status.is_redirection() || status == StatusCode::FORBIDDEN {
            return Err(DownloadError::Lasting(self.needs_scopes("files:read")));
        }
        common::read_download(response, limit)
    }

    /// A file from another organisation comes with its id alone.
    async fn locate(&self, source: &str) -> Result<String, DownloadError> {
        if source.contains("://") {
            return Ok(source.to_owned());
        }
        match self.call("files.info", &json!({"file": source})).await.map_err(SendError::from) {
            Ok(answer) => Ok(answer.read("/file/url_private_download").unwrap_or_default()),
            Err(SendError::Refused(cause)) => Err(DownloadError::Lasting(cause)),
            Err(error) => Err(DownloadError::Failed(error.to_string())),
        }
    }

    /// Whether it is the API's host or one below that, such as `files.slack.com`.
    fn is_slacks(&self, url: &Url) -> bool {
        let host = |url: &Url| format!(".{}", url.host_str().unwrap_or_default());
        Url::parse(&self.api_url).is_ok_and(|api| {
            url.scheme() == api.scheme() && url.port() == api.port() && host(url).ends_with(&host(&api))
        })
    }
}
