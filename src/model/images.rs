//! Images in a request's body. Its JSON has a placeholder for each, and the image is read and encoded while the body is
//! sent, so that none is in memory while a model thinks or a retry waits.

use crate::{
    chat::{BlobId, fresh_id},
    store::{FileStream, StoredFile, in_upload_slot},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use reqwest::{
    Body, RequestBuilder,
    header::{CONTENT_LENGTH, CONTENT_TYPE, HeaderMap, HeaderValue},
};
use std::{collections::HashMap, sync::LazyLock};

/// Stands on both sides of a placeholder. It never leaves the process, so no message can hold it.
static MARK: LazyLock<String> = LazyLock::new(fresh_id);

/// What a body has in place of an image's Base64.
pub fn placeholder(image: &BlobId) -> String {
    format!("{mark}{image}{mark}", mark = *MARK)
}

/// The text as it is in every process, for a digest.
pub fn unmarked(json: &str) -> String {
    json.replace(MARK.as_str(), "")
}

/// Gives `post` the body `json`, with each placeholder filled in.
pub async fn with_body(post: RequestBuilder, json: String, images: &HashMap<BlobId, StoredFile>) -> RequestBuilder {
    let (body, length) = fill_in(json, images);
    let mut headers = HeaderMap::new();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    // Not every server takes a body of unknown length.
    headers.insert(CONTENT_LENGTH, HeaderValue::from(length));
    let body = in_upload_slot(body).await;
    post.headers(headers).body(Body::wrap_stream(body))
}

fn fill_in(json: String, images: &HashMap<BlobId, StoredFile>) -> (FileStream, u64) {
    let (mut parts, mut length) = (Vec::<FileStream>::new(), 0);
    for (index, text) in json.split(MARK.as_str()).enumerate() {
        if index.is_multiple_of(2) {
            length += text.len() as u64;
            parts.push(stream::iter([Ok(Bytes::copy_from_slice(text.as_bytes()))]).boxed());
        } else if let Some(image) = images.get(&BlobId::new(text)) {
            length += image.size.div_ceil(3) * 4;
            parts.push(image.clone().stream().map_ok(|chunk| Bytes::from(BASE64_STANDARD.encode(chunk))).boxed());
        }
    }
    (stream::iter(parts).flatten().boxed(), length)
}
