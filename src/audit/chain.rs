//! Reading a chain, and checking it.

use super::format::TOMBSTONE;
use crate::{
    chat::ConversationId,
    store::{AuditChain, AuditRow, ChainLink, Result, Store},
};
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

/// The first thing that is wrong with a chain, and the number of the record.
#[derive(Clone, Copy, Debug)]
pub enum Flaw {
    Altered(i64),
    Removed(i64),
    /// The chain's head does not reach this far.
    Unaccounted(i64),
}

/// The fields that tie a record into its chain.
#[derive(Deserialize)]
struct Ties {
    event: String,
    chain: String,
    seq: i64,
    #[serde(default)]
    prev_hash: String,
}

/// A record's text names the hash of the one before it, so this covers the whole chain up to it.
pub(super) fn hash(body: &str) -> String {
    format!("{:x}", Sha256::digest(body))
}

pub(super) fn is_tombstone(body: &str) -> bool {
    serde_json::from_str::<Ties>(body).is_ok_and(|ties| ties.event == TOMBSTONE)
}

/// Goes through a chain a page at a time, since a chain may be larger than memory.
pub struct Reader<'a> {
    store: &'a Store,
    chain: &'a str,
    after: i64,
    page: std::vec::IntoIter<AuditRow>,
}

impl<'a> Reader<'a> {
    pub fn new(store: &'a Store, chain: &'a str) -> Self {
        Self::after(store, chain, i64::MIN)
    }

    /// Goes on from an earlier reader's [`Self::position`].
    pub fn after(store: &'a Store, chain: &'a str, after: i64) -> Self {
        Self { store, chain, after, page: Default::default() }
    }

    /// The number of the record that was read last.
    pub fn position(&self) -> i64 {
        self.after
    }

    /// The next record as one line of JSON: its stored text, with its hash as a last field.
    pub async fn line(&mut self) -> Result<Option<String>> {
        let row = self.row().await?;
        Ok(row.map(|AuditRow { link, body }| {
            format!("{},\"hash\":{}}}", body.strip_suffix('}').unwrap_or(&body), Value::from(link.hash))
        }))
    }

    async fn row(&mut self) -> Result<Option<AuditRow>> {
        if self.page.len() == 0 {
            self.page = self.store.audit_rows(self.chain, self.after).await?.into_iter();
        }
        Ok(self.page.next().inspect(|row| self.after = row.link.seq))
    }
}

pub async fn records(store: &Store, chain: &str) -> Result<Vec<Value>> {
    let (mut reader, mut records) = (Reader::new(store, chain), Vec::new());
    while let Some(line) = reader.line().await? {
        records.push(serde_json::from_str(&line)?);
    }
    Ok(records)
}

pub async fn chains(store: &Store) -> Result<Vec<(String, ConversationId)>> {
    Ok(store.audit_chains().await?.into_iter().map(|chain| (chain.name, chain.conversation)).collect())
}

/// Counts the records up to the chain's head. Those that a running server adds meanwhile are not looked at.
pub async fn verify(store: &Store, chain: &AuditChain) -> Result<Result<u64, Flaw>> {
    let (mut reader, mut last, mut count) = (Reader::new(store, &chain.name), ChainLink::default(), 0);
    while let Some(AuditRow { link, body }) = reader.row().await?.filter(|row| row.link.seq <= chain.head.seq) {
        let is_intact = |ties: &Ties| hash(&body) == link.hash && ties.chain == chain.name && ties.seq == link.seq;
        let Some(ties) = serde_json::from_str(&body).ok().filter(is_intact) else {
            return Ok(Err(Flaw::Altered(link.seq)));
        };
        // Only a tombstone may stand for the records before it.
        if count > 0 || ties.event != TOMBSTONE {
            if link.seq != last.seq + 1 {
                return Ok(Err(Flaw::Removed(last.seq + 1)));
            } else if ties.prev_hash != last.hash {
                return Ok(Err(Flaw::Altered(last.seq.max(1))));
            }
        }
        (last, count) = (link, count + 1);
    }
    Ok(if last.seq < chain.head.seq {
        Err(Flaw::Removed(last.seq + 1))
    } else if last.hash != chain.head.hash {
        Err(Flaw::Altered(last.seq))
    } else if chain.highest > chain.head.seq {
        Err(Flaw::Unaccounted(chain.head.seq + 1))
    } else {
        Ok(count)
    })
}
