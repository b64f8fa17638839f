//! What every adapter needs, whatever its platform.

use crate::{
    channel::{Download, DownloadError, SendError, Upload, UploadContent},
    chat::{Content, Message, Parsed, parse},
    config::{ChannelSettings, scrub},
    net,
};
use futures_util::{StreamExt, stream};
use reqwest::{Body, Client, RequestBuilder, Response, StatusCode, multipart::Part};
use std::{error::Error, time::Duration};
use tokio::time::{Instant, timeout};

pub const CALL_DEADLINE: Duration = Duration::from_secs(20);
pub const TRANSFER_DEADLINE: Duration = Duration::from_secs(180);

/// The one client of a channel, so that its proxy covers everything.
pub fn client(api_url: &str, settings: &ChannelSettings) -> reqwest::Result<Client> {
    // With HTTP/1, giving up on a stalled call drops its connection, and a connection can become a WebSocket.
    net::client(api_url, settings.proxy.as_ref())?.http1_only().build()
}

/// Only a connection that was never made proves that nothing arrived.
pub fn transport_error(error: &reqwest::Error) -> SendError {
    // The outermost text holds the URL, which may hold a token.
    let innermost = std::iter::successors(error.source(), |&cause| cause.source()).last();
    let cause =
        innermost.map_or_else(|| "the request failed".to_owned(), |cause| scrub(&cause.to_string()).into_owned());
    if error.is_connect() || error.is_builder() { SendError::NotSent(cause) } else { SendError::Unknown(cause) }
}

pub async fn download(client: &Client, url: &str, limit: u64) -> Result<Download, DownloadError> {
    read_download(start_download(client.get(url)).await?, limit)
}

/// For a download that needs a token, or whose answer has to be looked at before [`read_download`].
pub async fn start_download(request: RequestBuilder) -> Result<Response, DownloadError> {
    transfer(TRANSFER_DEADLINE, request.send()).await
}

pub fn read_download(response: Response, limit: u64) -> Result<Download, DownloadError> {
    let status = response.status();
    if status.is_server_error() || matches!(status, StatusCode::REQUEST_TIMEOUT | StatusCode::TOO_MANY_REQUESTS) {
        return Err(DownloadError::Failed(status.to_string()));
    }
    if !status.is_success() {
        return Err(DownloadError::Lasting(status.to_string()));
    }
    if response.content_length().is_some_and(|length| length > limit) {
        return Err(DownloadError::TooLarge);
    }
    // Only the waits for the platform count against the deadline: the reader may have to wait for room.
    let chunks = stream::try_unfold((response, limit, TRANSFER_DEADLINE), |(mut response, room, time)| async move {
        let asked_at = Instant::now();
        let Some(chunk) = transfer(time, response.chunk()).await? else { return Ok::<_, DownloadError>(None) };
        let room = room.checked_sub(chunk.len() as u64).ok_or(DownloadError::TooLarge)?;
        Ok(Some((chunk, (response, room, time.saturating_sub(asked_at.elapsed())))))
    });
    Ok(chunks.boxed())
}

async fn transfer<T>(time: Duration, step: impl Future<Output = reqwest::Result<T>>) -> Result<T, DownloadError> {
    let late = |_| DownloadError::Lasting(format!("not done within {} s", TRANSFER_DEADLINE.as_secs()));
    timeout(time, step).await.map_err(late)?.map_err(|error| DownloadError::Failed(net::describe(error)))
}

/// The file as a part of a form. Each call reads it from its start.
pub fn form_part(file: &Upload) -> Part {
    let body = match file.content.clone() {
        UploadContent::Memory(bytes) => Body::from(bytes),
        UploadContent::Stored(stored) => Body::wrap_stream(stored.stream()),
    };
    Part::stream_with_length(body, file.content.size()).file_name(file.name.clone())
}

pub fn is_our_command(text: &str) -> bool {
    matches!(parse(text), Parsed::Command(_))
}

/// `text` without the mention at `span`, if that opens or closes it. A sentence needs a mention in its middle.
pub fn without_mention(text: &str, span: std::ops::Range<usize>) -> &str {
    let (before, after) = (text[..span.start].trim(), text[span.end..].trim());
    match (before, after) {
        ("", rest) => rest.trim_start_matches([',', '，', ':', '：']).trim_start(),
        (rest, "") => rest,
        _ => text,
    }
}

/// Someone who mentions the bot and says nothing is shown what they can say.
pub fn content_of(message: Message, mentions_bot: bool) -> Content {
    let is_empty = message.text.is_empty() && message.attachments.is_empty();
    match (is_empty, mentions_bot) {
        (true, true) if message.quoted.is_none() => Content::Message(Message::text("/help")),
        (true, false) => Content::Unsupported,
        _ => Content::Message(message),
    }
}

pub fn utf16_length(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}

/// The start of `text`, at most `limit` UTF-16 units long, with an ellipsis where it was cut.
pub fn clip_units(text: &str, limit: usize) -> String {
    if utf16_length(text) <= limit {
        return text.to_owned();
    }
    let mut used = 0;
    let kept = text.chars().take_while(|c| {
        used += c.len_utf16();
        used < limit
    });
    kept.chain(['…']).collect()
}
