//! The facts that a chat keeps beyond its threads. They belong to the chat, so no query for one can reach another's.

use super::{Conversation, Result, Step, Store, paging::page_start};
use crate::chat::*;
use sqlx::AssertSqlSafe;

/// Those of a [`Row`]. A macro, so that `concat!` can take them.
macro_rules! memory_columns {
    () => {
        "id, chat, conversation, author, author_name, fact, created_at"
    };
}
pub(super) use memory_columns;

type Row = (String, String, String, String, String, String, i64);

#[derive(Clone, Debug)]
pub struct Remembered {
    pub id: String,
    /// See [`Conversation::memory_chat`].
    pub chat: ConversationId,
    /// Where it was said.
    pub conversation: ConversationId,
    /// Whose run noted it.
    pub author: UserId,
    pub author_name: String,
    pub fact: String,
    pub created_at: Time,
}

/// An empty field fits every fact.
pub struct MemoryFilter<'a> {
    pub chat: &'a str,
    pub author: &'a str,
    pub text: &'a str,
}

impl Remembered {
    pub(super) fn of((id, chat, conversation, author, author_name, fact, created_at): Row) -> Self {
        let (chat, conversation) = (ConversationId::new(chat), ConversationId::new(conversation));
        Self { id, chat, conversation, author: UserId::new(author), author_name, fact, created_at: Time(created_at) }
    }

    /// In a group it begins with a name, as messages do.
    pub fn shown(&self, is_group: bool) -> String {
        if is_group { format!("{}: {}", self.author_name, self.fact) } else { self.fact.clone() }
    }
}

impl Conversation {
    /// Whose memory it uses. A chat's topics share one, except those that are kept from the chat's talk because other
    /// people can read them.
    pub fn memory_chat(&self) -> ConversationId {
        if let Some(chat) = self.scheduled.as_ref().and_then(|run| run.memory_chat.clone()) {
            return chat;
        }
        let is_apart = self.branch.as_ref().is_some_and(|branch| branch.at == Time::default());
        let topic = self.address.topic.as_deref().filter(|_| !is_apart);
        // From the id, which a group keeps when its platform gives it a new one.
        let chat = topic.and_then(|topic| self.id.strip_suffix(topic)?.strip_suffix(':'));
        chat.map_or_else(|| self.id.clone(), ConversationId::new)
    }
}

impl Store {
    /// Oldest first.
    pub async fn memories(&self, chat: &ConversationId) -> Result<Vec<Remembered>> {
        let sql = concat!("SELECT ", memory_columns!(), " FROM memories WHERE chat = $1 ORDER BY created_at, id");
        let rows: Vec<Row> = sqlx::query_as(sql).bind(&**chat).fetch_all(self.reader()).await?;
        Ok(rows.into_iter().map(Remembered::of).collect())
    }

    /// What a model is shown: the newest that fit in `most_chars`, oldest first.
    pub async fn memories_within(&self, chat: &ConversationId, most_chars: usize) -> Result<Vec<Remembered>> {
        Ok(newest_within(self.memories(chat).await?, most_chars))
    }

    /// Those of every chat from before a time and an id, newest first.
    pub async fn memories_before(
        &self,
        filter: &MemoryFilter<'_>,
        before: Option<(Time, String)>,
        limit: i64,
    ) -> Result<Vec<Remembered>> {
        let (time, id) = page_start(before);
        // One condition for both would use neither index.
        let of_chat = if filter.chat.is_empty() { "$1 = ''" } else { "chat = $1" };
        // Unlike LIKE, this gives no character of the text a meaning.
        let sql = format!(
            "SELECT {} FROM memories WHERE {of_chat} AND $2 IN ('', author)
             AND ($3 = '' OR REPLACE(LOWER(fact), LOWER($3), '') <> LOWER(fact))
             AND (created_at, id) < ($4, $5) ORDER BY created_at DESC, id DESC LIMIT $6",
            memory_columns!()
        );
        let query = sqlx::query_as(AssertSqlSafe(sql)).bind(filter.chat).bind(filter.author).bind(filter.text);
        let rows: Vec<Row> = query.bind(time.0).bind(id).bind(limit).fetch_all(self.reader()).await?;
        Ok(rows.into_iter().map(Remembered::of).collect())
    }

    /// False if there was none.
    pub async fn delete_memory(&self, id: &str) -> Result<bool> {
        Ok(self.write(sqlx::query("DELETE FROM memories WHERE id = $1").bind(id)).await? > 0)
    }
}

pub(super) fn newest_within(mut memories: Vec<Remembered>, most_chars: usize) -> Vec<Remembered> {
    let mut used = 0;
    let last_left_out = memories.iter().rposition(|memory| {
        used += memory.fact.chars().count();
        used > most_chars
    });
    memories.split_off(last_left_out.map_or(0, |index| index + 1))
}

impl Step {
    /// `change` names what it drops as that is stored.
    pub fn change_memory(&mut self, change: &MemoryChange, author: &Sender) {
        let chat = self.conversation.memory_chat();
        if let Some(fact) = change.dropped() {
            self.writes.add("DELETE FROM memories WHERE chat = ? AND fact = ?").bind(&*chat).bind(fact);
        }
        if let Some(fact) = change.added() {
            let sql = concat!(
                "INSERT INTO memories (",
                memory_columns!(),
                ") VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
            );
            let row = self.writes.add(sql).bind(short_id()).bind(&*chat).bind(&*self.conversation.id);
            row.bind(&*author.id).bind(author.name.replace(char::is_control, " ")).bind(fact).bind(Time::now().0);
        }
    }

    /// Also what its topics have added.
    pub fn clear_memory(&mut self) {
        let chat = self.conversation.memory_chat();
        self.writes.add("DELETE FROM memories WHERE chat = ?").bind(&*chat);
    }
}
