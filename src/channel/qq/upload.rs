//! Hands a file to QQ in parts, for a message to name.

use super::{api::Api, wire::Number};
use crate::{
    channel::{SendError, Upload, UploadContent, http},
    chat::{Address, Time},
};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream, stream::BoxStream};
use lru::LruCache;
use md5::{Digest, Md5};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use sha1::Sha1;
use std::{io, num::NonZeroUsize, time::Duration};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio_util::io::StreamReader;

const PICTURE: u8 = 1;
const DOCUMENT: u8 = 4;
/// What `md5_10m` covers.
const HEAD_BYTES: usize = 10_002_432;
const MOST_REMEMBERED: NonZeroUsize = NonZeroUsize::new(64).expect("it is not zero");
/// For an upload whose end QQ does not state.
const USUAL_LIFE: Duration = Duration::from_secs(86_400);

#[derive(Deserialize)]
struct Prepared {
    upload_id: String,
    block_size: Number,
    parts: Vec<Part>,
}

#[derive(Deserialize)]
struct Part {
    /// Counted from 0 or from 1.
    index: Number,
    presigned_url: String,
}

/// Recent uploads by their nonce, each with its end. A held file is tried again and again, and uploads have a quota.
pub struct Uploads(Mutex<LruCache<String, (String, Time)>>);

impl Default for Uploads {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(MOST_REMEMBERED)))
    }
}

impl Uploads {
    pub async fn file_info(&self, api: &Api, address: &Address, file: &Upload) -> Result<String, SendError> {
        let known = self.0.lock().get(&file.nonce).cloned();
        if let Some((file_info, _)) = known.filter(|(_, end)| Time::now() < *end) {
            return Ok(file_info);
        }
        let (file_info, lasts) = upload(api, address, file).await.map_err(|error| match error {
            // An upload shows nothing in the chat.
            SendError::Unknown(cause) => SendError::NotSent(cause),
            other => other,
        })?;
        self.0.lock().put(file.nonce.clone(), (file_info.clone(), Time::now() + lasts / 2));
        Ok(file_info)
    }
}

async fn upload(api: &Api, address: &Address, file: &Upload) -> Result<(String, Duration), SendError> {
    let file_type = if matches!(file.mime.as_str(), "image/png" | "image/jpeg") { PICTURE } else { DOCUMENT };
    let description = describe(file, file_type).await.map_err(unreadable)?;
    let prepared = api.post(address, "upload_prepare", &description).await?.read::<Prepared>("")?;
    let Prepared { upload_id, block_size, mut parts } = prepared;
    parts.sort_by_key(|part| part.index.0);
    let mut content = StreamReader::new(chunks(file));
    for part in parts {
        let (block, md5) = read_block((&mut content).take(block_size.0)).await.map_err(unreadable)?;
        let finish = json!({
            "upload_id": upload_id, "part_index": part.index.0, "block_size": block.len().to_string(), "md5": md5,
        });
        // The URL is signed, and gets no token.
        let answer = http::upload(api.client.put(&part.presigned_url).body(block)).await?;
        if !answer.status.is_success() {
            return Err(answer.failure("").into());
        }
        api.post(address, "upload_part_finish", &finish).await?;
    }
    let whole = json!({"file_type": file_type, "upload_id": upload_id, "file_name": file.name, "srv_send_msg": false});
    let answer = api.post(address, "files", &whole).await?;
    let seconds = answer.read::<Number>("/ttl").ok().map(|ttl| ttl.0).filter(|seconds| *seconds > 0);
    Ok((answer.read("/file_info")?, seconds.map_or(USUAL_LIFE, Duration::from_secs)))
}

async fn describe(file: &Upload, file_type: u8) -> io::Result<Value> {
    let (mut md5, mut sha1, mut head, mut head_left) = (Md5::new(), Sha1::new(), Md5::new(), HEAD_BYTES);
    let mut chunks = chunks(file);
    while let Some(chunk) = chunks.try_next().await? {
        let in_head = chunk.len().min(head_left);
        head_left -= in_head;
        head.update(&chunk[..in_head]);
        md5.update(&chunk);
        sha1.update(&chunk);
    }
    let (md5, sha1, head) = (hex::encode(md5.finalize()), hex::encode(sha1.finalize()), hex::encode(head.finalize()));
    Ok(json!({
        "file_type": file_type, "file_name": file.name, "file_size": file.content.size().to_string(),
        "md5": md5, "sha1": sha1, "md5_10m": head,
    }))
}

/// With its MD5, which is worked out while it is read so that no single step is long.
async fn read_block(mut source: impl AsyncRead + Unpin) -> io::Result<(Vec<u8>, String)> {
    let (mut block, mut md5) = (Vec::<u8>::new(), Md5::new());
    loop {
        let length = source.read_buf(&mut block).await?;
        if length == 0 {
            return Ok((block, hex::encode(md5.finalize())));
        }
        md5.update(&block[block.len() - length..]);
    }
}

fn chunks(file: &Upload) -> BoxStream<'static, io::Result<Bytes>> {
    match file.content.clone() {
        UploadContent::Memory(bytes) => stream::iter([Ok(bytes)]).boxed(),
        UploadContent::Stored(stored) => stored.stream().map_err(io::Error::other).boxed(),
    }
}

fn unreadable(error: io::Error) -> SendError {
    SendError::NotSent(error.to_string())
}
