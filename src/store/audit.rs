//! The rows of the audit chains. What a record says, and how it is hashed, is audit's business.

use super::{Result, Step, Store};
use crate::chat::ConversationId;

/// A record's number in its chain, and a hash.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ChainLink {
    pub seq: i64,
    pub hash: String,
}

pub struct AuditRow {
    pub link: ChainLink,
    pub body: String,
}

pub struct AuditChain {
    pub name: String,
    /// Empty for a chain that belongs to no conversation.
    pub conversation: ConversationId,
    /// The newest record as the chain's own row gives it; the default if that row is gone.
    pub head: ChainLink,
    /// The highest number among the records, read at the same moment.
    pub highest: i64,
}

impl Step {
    /// Locks a chain, which is made if it is new, and gives its newest link.
    pub async fn lock_chain(&mut self, chain: &str, is_own: bool) -> Result<ChainLink> {
        let query = sqlx::query_as(
            "INSERT INTO audit_chains (chain, conversation, seq, hash) VALUES ($1, $2, 0, '')
             ON CONFLICT (chain) DO UPDATE SET seq = audit_chains.seq RETURNING seq, hash",
        );
        let conversation = if is_own { self.conversation.id.to_string() } else { String::new() };
        let (seq, hash) = query.bind(chain).bind(conversation).fetch_one(self.connection().await?).await?;
        Ok(ChainLink { seq, hash })
    }

    pub async fn extend_chain(&mut self, chain: &str, row: AuditRow) -> Result<()> {
        let ChainLink { seq, hash } = &row.link;
        let insert = sqlx::query("INSERT INTO audit (chain, seq, hash, body) VALUES ($1, $2, $3, $4)");
        insert.bind(chain).bind(seq).bind(hash).bind(row.body).execute(self.connection().await?).await?;
        let update = sqlx::query("UPDATE audit_chains SET seq = $2, hash = $3 WHERE chain = $1");
        update.bind(chain).bind(seq).bind(hash).execute(self.connection().await?).await?;
        Ok(())
    }

    /// This conversation's chains, each with its newest record.
    pub async fn own_chains(&mut self) -> Result<Vec<(String, Option<String>)>> {
        let query = sqlx::query_as(
            "SELECT c.chain, a.body FROM audit_chains c LEFT JOIN audit a ON a.chain = c.chain AND a.seq = c.seq
             WHERE c.conversation = $1",
        );
        Ok(query.bind(self.conversation.id.to_string()).fetch_all(self.connection().await?).await?)
    }
}

impl Store {
    /// Every chain that has a head or a record.
    pub async fn audit_chains(&self) -> Result<Vec<AuditChain>> {
        let query = sqlx::query_as::<_, (String, String, i64, String, i64)>(
            "SELECT names.chain, COALESCE(c.conversation, ''), COALESCE(c.seq, 0), COALESCE(c.hash, ''),
                    COALESCE((SELECT MAX(a.seq) FROM audit a WHERE a.chain = names.chain), 0)
             FROM (SELECT chain FROM audit_chains UNION SELECT chain FROM audit) names
             LEFT JOIN audit_chains c ON c.chain = names.chain ORDER BY 2, 1",
        );
        let chains =
            query.fetch_all(self.reader()).await?.into_iter().map(|(name, conversation, seq, hash, highest)| {
                AuditChain {
                    name,
                    conversation: ConversationId::new(conversation),
                    head: ChainLink { seq, hash },
                    highest,
                }
            });
        Ok(chains.collect())
    }

    /// The records after number `after`, oldest first; a page of them at most.
    pub async fn audit_rows(&self, chain: &str, after: i64) -> Result<Vec<AuditRow>> {
        let query = sqlx::query_as(
            "SELECT seq, hash, body FROM audit WHERE chain = $1 AND seq > $2
             AND NOT EXISTS (SELECT 1 FROM erasures WHERE kind = 'audit' AND owner = $1 AND up_to >= audit.seq)
             ORDER BY seq LIMIT 100",
        );
        let rows = query.bind(chain).bind(after).fetch_all(self.reader()).await?;
        Ok(rows.into_iter().map(|(seq, hash, body)| AuditRow { link: ChainLink { seq, hash }, body }).collect())
    }
}
