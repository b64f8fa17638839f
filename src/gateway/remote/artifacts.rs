//! The files that a run presents, on their way from the gateway into the store.

use super::{Remote, files::TRANSFER_TIME, http::HttpError};
use crate::{
    chat::{File, backoff},
    gateway::RunRequest,
    net::{self, ReadError},
    store::{FileWriter, SaveError, StoreError, download_slot},
};
use bytes::Bytes;
use futures_util::{StreamExt, stream::BoxStream};
use reqwest::{Method, Response};
use std::time::Duration;

/// The route serves the whole sandbox, but only this folder is meant for the user.
const OUTPUTS: &str = "/mnt/user-data/outputs/";
const MAX_ARTIFACTS: usize = 20;
const ATTEMPTS: u32 = 4;
const FIRST_WAIT: Duration = Duration::from_millis(100);
const LONGEST_WAIT: Duration = Duration::from_secs(5);

#[derive(Debug, thiserror::Error)]
enum Unfetched {
    #[error(transparent)]
    Request(HttpError),
    #[error(transparent)]
    Save(SaveError<ReadError>),
}

impl Remote {
    /// Stores those of the presented files that can be fetched.
    pub(super) async fn fetch_artifacts(
        &self,
        request: &RunRequest,
        paths: &[String],
    ) -> Result<Vec<File>, StoreError> {
        let wanted: Vec<_> = paths.iter().filter(|path| self.dialect.has_files && is_output(path)).collect();
        let mut writer = self.store.file_writer(&request.journal.conversation, &request.thread.id);
        let mut files = Vec::new();
        for path in wanted.into_iter().take(MAX_ARTIFACTS) {
            for attempt in 1..=ATTEMPTS {
                let error = match self.fetch_artifact(request, path, &mut writer).await? {
                    Ok(file) => {
                        files.push(file);
                        break;
                    }
                    Err(error) => error,
                };
                let Some(wait) = error.wait(attempt).filter(|_| attempt < ATTEMPTS) else {
                    tracing::warn!(%error, "a file of the gateway's was not stored");
                    break;
                };
                tokio::time::sleep(wait).await;
            }
        }
        Ok(files)
    }

    async fn fetch_artifact(
        &self,
        request: &RunRequest,
        path: &str,
        writer: &mut FileWriter<'_>,
    ) -> Result<Result<File, Unfetched>, StoreError> {
        let _slot = download_slot().await;
        let segments = ["artifacts"].into_iter().chain(path.split('/').skip(1));
        let get = self.http.on_thread(Method::GET, &request.thread.on_gateway, segments).query(&[("download", true)]);
        Ok(match self.http.open(get, TRANSFER_TIME).await {
            Ok(response) => writer.save_file(path, None, content_of(response)).await?.map_err(Unfetched::Save),
            Err(error) => Err(Unfetched::Request(error)),
        })
    }
}

impl Unfetched {
    /// `None` if another attempt would end the same way.
    fn wait(&self, failures: u32) -> Option<Duration> {
        let own = backoff(FIRST_WAIT, failures, LONGEST_WAIT);
        match self {
            Self::Request(HttpError::Status { status: 429 | 500.., retry_after, .. }) => {
                Some(retry_after.unwrap_or(own).min(LONGEST_WAIT))
            }
            Self::Request(HttpError::Lost(_)) | Self::Save(SaveError::Source(ReadError::Cut(_))) => Some(own),
            _ => None,
        }
    }
}

fn content_of(response: Response) -> BoxStream<'static, Result<Bytes, ReadError>> {
    let mut size = 0;
    let within_limit = move |piece: reqwest::Result<Bytes>| {
        let piece = piece.map_err(|error| ReadError::Cut(net::describe(error)))?;
        size += piece.len();
        if size > net::MAX_REPLY_BYTES { Err(ReadError::TooLarge(net::MAX_REPLY_BYTES)) } else { Ok(piece) }
    };
    response.bytes_stream().map(within_limit).boxed()
}

fn is_output(path: &str) -> bool {
    // URLs drop tabs and line breaks, which could hide a "..".
    let is_plain = |part: &str| !matches!(part, "" | "." | "..") && !part.contains(char::is_control);
    path.strip_prefix(OUTPUTS).is_some_and(|rest| rest.split(['/', '\\']).all(is_plain))
}
