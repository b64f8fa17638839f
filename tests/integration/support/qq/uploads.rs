//! Uploads in parts, each checked against its size and its digests.

use std::collections::BTreeMap;

use axum::{
    body::Bytes,
    extract::Path,
    http::{HeaderMap, StatusCode},
    routing::{MethodRouter, put},
};
use md5::{Digest, Md5};
use serde_json::{Value, json};
use sha1::Sha1;

use super::{
    Qq, State,
    rest::{BAD_REQUEST, Outcome, require},
};
use crate::support::File;

const HEAD_BYTES: usize = 10_002_432;

pub(super) struct Upload {
    chat: i64,
    description: Value,
    parts: BTreeMap<u64, Vec<u8>>,
    finished_parts: usize,
    file: Option<File>,
}

fn md5_of(bytes: &[u8]) -> String {
    hex::encode(Md5::digest(bytes))
}

fn number(text: &Value) -> Result<usize, u32> {
    text.as_str().and_then(|text| text.parse().ok()).ok_or(BAD_REQUEST)
}

impl Qq {
    /// A signed address at another company's store, which must never see the token.
    pub(super) fn part_route(&self) -> MethodRouter {
        let state = self.state.clone();
        put(move |Path((upload, index)): Path<(usize, u64)>, headers: HeaderMap, bytes: Bytes| {
            if headers.contains_key("authorization") {
                return std::future::ready(StatusCode::FORBIDDEN);
            }
            state.update(|state| state.uploads[upload].parts.insert(index, bytes.to_vec()));
            std::future::ready(StatusCode::OK)
        })
    }
}

impl State {
    /// Even a small file gets several parts. They are counted from 0 and from 1 in turn, and listed backwards.
    pub(super) fn prepare_upload(&mut self, chat: i64, body: &Value, url: &str) -> Outcome {
        let size = number(&body["file_size"])?;
        require(size > 0 && matches!(body["file_type"].as_u64(), Some(1 | 4)), BAD_REQUEST)?;
        let (id, block_size) = (self.uploads.len(), size.div_ceil(3));
        let indexes = (0..size.div_ceil(block_size)).rev().map(|place| place + id % 2);
        let parts = indexes.map(|index| json!({"index": index, "presigned_url": format!("{url}/parts/{id}/{index}")}));
        let parts: Vec<Value> = parts.collect();
        let description = body.clone();
        self.uploads.push(Upload { chat, description, parts: BTreeMap::new(), finished_parts: 0, file: None });
        Ok(json!({"upload_id": id.to_string(), "block_size": block_size.to_string(), "parts": parts}))
    }

    pub(super) fn finish_part(&mut self, chat: i64, body: &Value) -> Outcome {
        let upload = self.upload(chat, &body["upload_id"])?;
        let part = body["part_index"].as_u64().and_then(|index| upload.parts.get(&index)).ok_or(BAD_REQUEST)?;
        require(number(&body["block_size"])? == part.len() && body["md5"] == md5_of(part), BAD_REQUEST)?;
        upload.finished_parts += 1;
        Ok(json!({}))
    }

    pub(super) fn finish_upload(&mut self, chat: i64, body: &Value) -> Outcome {
        let Upload { description, parts, finished_parts, file, .. } = self.upload(chat, &body["upload_id"])?;
        let bytes: Vec<u8> = parts.values().flatten().copied().collect();
        let is_whole = *finished_parts == parts.len()
            && number(&description["file_size"])? == bytes.len()
            && description["md5"] == md5_of(&bytes)
            && description["md5_10m"] == md5_of(&bytes[..bytes.len().min(HEAD_BYTES)])
            && description["sha1"] == hex::encode(Sha1::digest(&bytes));
        require(is_whole && body["file_type"] == description["file_type"], BAD_REQUEST)?;
        *file = Some(File::new(description["file_name"].as_str().ok_or(BAD_REQUEST)?, bytes));
        Ok(json!({"file_uuid": "0", "file_info": body["upload_id"], "ttl": 86_400}))
    }

    pub(super) fn uploaded(&mut self, chat: i64, file_info: &Value) -> Result<File, u32> {
        self.upload(chat, file_info)?.file.clone().ok_or(304_080)
    }

    fn upload(&mut self, chat: i64, id: &Value) -> Result<&mut Upload, u32> {
        self.uploads.get_mut(number(id)?).filter(|upload| upload.chat == chat).ok_or(BAD_REQUEST)
    }
}
