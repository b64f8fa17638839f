//! What is kept about a person, and what they are to the bot. Each fact is written by itself.

use super::{Result, Step, Store, Thread, decode, encode, titles::containing};
use crate::{
    access::{Action, Actor, Policy, Rank, RunRights, Standing},
    chat::*,
    config::Settings,
    i18n::Lang,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT id, name, handle, lang, writes_in, is_paired, is_admin, is_unheard, admin_chat, timezone, ",
            "private_chat, sighting FROM users ",
            $rest
        )
    };
}

/// What a step has learned of one person, by column. It is written in one statement.
pub(super) type Columns = BTreeMap<&'static str, Value>;

pub(super) enum Value {
    Text(Option<String>),
    /// A flag, which is set.
    True,
}

type Row = (
    String,
    String,
    Option<String>,
    Option<String>,
    Option<String>,
    i64,
    i64,
    i64,
    Option<String>,
    Option<String>,
    Option<String>,
    Option<String>,
);

/// What a person's latest message showed of their rights. The console tells from it why they are let in; no decision
/// rests on it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sighting {
    pub roles: Vec<String>,
    /// The scopes of the group that it was written in.
    pub group: Option<Vec<String>>,
}

/// Those who have used the bot or were paired have a row, and a stranger who has chosen not to be overheard.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Person {
    pub name: String,
    pub handle: Option<String>,
    /// Chosen with `/lang`.
    pub lang: Option<Lang>,
    /// Their latest message was in this language.
    pub writes_in: Option<Lang>,
    /// Chosen with `/timezone`.
    pub zone: Option<Zone>,
    pub standing: Standing,
    /// `/forget me`: what they say in groups is never kept.
    pub is_unheard: bool,
    /// An admin's private chat, where requests and warnings go.
    pub admin_chat: Option<(Address, Sender)>,
    /// Where they hear that a group refuses their answer.
    pub private_chat: Option<ConversationId>,
    pub sighting: Option<Sighting>,
}

impl Person {
    /// As they were last seen.
    pub fn as_sender(&self, id: &UserId) -> Sender {
        let roles = self.sighting.as_ref().map(|sighting| sighting.roles.clone()).unwrap_or_default();
        Sender { id: id.clone(), name: self.name.clone(), handle: self.handle.clone(), roles, lang: None }
    }
}

/// A fact about a person that can change.
pub enum Fact<'a> {
    Lang(Option<Lang>),
    WritesIn(Option<Lang>),
    Zone(Option<&'a Zone>),
    Unheard,
    AdminChat(&'a Address, &'a Sender),
    PrivateChat(&'a ConversationId),
    Paired(&'a Sender),
    Admin(&'a Sender),
    Standing(Standing),
    Seen(&'a Sender, &'a Sighting),
    /// Erases their name and handle, and the admin's chat, which has a copy of both.
    Nameless,
}

/// A value that cannot be read counts as not set, and is replaced when the person next writes.
fn read(row: Row) -> (UserId, Person) {
    let (id, name, handle, lang, writes_in, is_paired, is_admin, is_unheard, admin_chat, zone, private_chat, seen) =
        row;
    let zone = zone.as_deref().and_then(Zone::parse);
    let [lang, writes_in] = [lang, writes_in].map(|tag| Lang::from_tag(&tag?));
    let standing = Standing { is_paired: is_paired != 0, is_admin: is_admin != 0 };
    let admin_chat = admin_chat.and_then(|json| serde_json::from_str(&json).ok());
    let (is_unheard, private_chat) = (is_unheard != 0, private_chat.map(ConversationId::new));
    let sighting = seen.and_then(|json| serde_json::from_str(&json).ok());
    let person =
        Person { name, handle, lang, writes_in, zone, standing, is_unheard, admin_chat, private_chat, sighting };
    (UserId::new(id), person)
}

impl Store {
    pub async fn person(&self, id: &UserId) -> Result<Person> {
        Ok(self.find_person(id).await?.unwrap_or_default())
    }

    pub async fn find_person(&self, id: &UserId) -> Result<Option<Person>> {
        let row = sqlx::query_as(select!("WHERE id = $1")).bind(&**id).fetch_optional(self.reader()).await?;
        Ok(row.map(|row| read(row).1))
    }

    /// Those after the person `after`, by name. With `named`, only those who have it in their name, handle or id.
    pub async fn people_after(&self, named: &str, after: &str, limit: i64) -> Result<Vec<(UserId, Person)>> {
        let query = sqlx::query_as(select!(
            "WHERE (folded_name, id) > (COALESCE((SELECT folded_name FROM users WHERE id = $1), ''), $1)
             AND (folded_name LIKE $2 ESCAPE '!' OR LOWER(handle) LIKE $2 ESCAPE '!' OR LOWER(id) LIKE $2 ESCAPE '!')
             ORDER BY folded_name, id LIMIT $3"
        ));
        let query = query.bind(after).bind(containing(named)).bind(limit);
        Ok(query.fetch_all(self.reader()).await?.into_iter().map(read).collect())
    }

    /// The grants that a person has given or holds, each with its conversation.
    pub async fn grants_of(&self, id: &UserId, limit: i64) -> Result<Vec<(ConversationId, Grant)>> {
        let sql =
            "SELECT conversation, body FROM grants WHERE holder = $1 OR giver = $1 ORDER BY conversation, id LIMIT $2";
        let rows: Vec<(String, String)> = sqlx::query_as(sql).bind(&**id).bind(limit).fetch_all(self.reader()).await?;
        Ok(rows.into_iter().filter_map(|(id, body)| Some((ConversationId::new(id), decode(&body).ok()?))).collect())
    }

    /// Those who were let in by a code or by the operator.
    pub async fn paired_people(&self) -> Result<Vec<(UserId, Person)>> {
        let query = sqlx::query_as(select!("WHERE is_paired = 1 OR is_admin = 1 ORDER BY id"));
        Ok(query.fetch_all(self.reader()).await?.into_iter().map(read).collect())
    }

    /// The private chats of those who were admins when they last wrote there.
    pub async fn admin_chats(&self) -> Result<Vec<(Address, Sender, Standing)>> {
        let rows = sqlx::query_as(select!("WHERE admin_chat IS NOT NULL ORDER BY id")).fetch_all(self.reader()).await?;
        let chats = rows.into_iter().map(read).filter_map(|(_, Person { admin_chat, standing, .. })| {
            admin_chat.map(|(address, sender)| (address, sender, standing))
        });
        Ok(chats.collect())
    }

    /// What `sender` is now.
    pub async fn identify(&self, policy: Policy<'_>, sender: &Sender) -> Result<Actor> {
        let bindings = self.bindings(policy.settings, sender).await?;
        let listed = policy.identify(sender, Standing::default(), bindings.clone());
        if listed.rank >= Rank::Admin {
            return Ok(listed);
        }
        Ok(policy.identify(sender, self.person(&sender.id).await?.standing, bindings))
    }

    /// The same, for someone whose row has just been read.
    pub async fn identify_with(&self, policy: Policy<'_>, sender: &Sender, standing: Standing) -> Result<Actor> {
        Ok(policy.identify(sender, standing, self.bindings(policy.settings, sender).await?))
    }

    /// A run's requester, its other people and the grants that may cover it, as they are now.
    pub async fn run_rights(
        &self,
        policy: Policy<'_>,
        authority: &Authority,
        thread: &Thread,
    ) -> Result<(Actor, RunRights)> {
        let (mut rights, serves_goal) = (RunRights::default(), authority.serves_goal);
        let writers = thread.goal.iter().filter(|_| serves_goal).flat_map(|goal| &goal.written_by);
        for sender in authority.steered_by.iter().chain(writers).collect::<Vec<_>>() {
            rights.steered_by.push(self.identify(policy, sender).await?);
        }
        for grant in &thread.grants {
            if !serves_goal && matches!(grant.scope, GrantScope::Goal(_)) {
                continue;
            }
            let giver = match &grant.giver {
                Some(giver) => Some(self.identify(policy, giver).await?),
                None => None,
            };
            rights.grants.push((grant.clone(), giver));
        }
        Ok((self.identify(policy, &authority.requester).await?, rights))
    }

    /// The conversations in which a person, or anyone, has work going on or waiting.
    pub async fn conversations_at_work(&self, person: Option<&UserId>) -> Result<Vec<ConversationId>> {
        let query = sqlx::query_scalar::<_, String>(
            "SELECT conversation FROM turns WHERE $1 IN ('', sender)
             UNION SELECT conversation FROM queued_messages WHERE $1 IN ('', sender)
             UNION SELECT conversation FROM goals WHERE state IN ('running', 'waiting', 'needs_user') AND $1 IN ('', owner)",
        );
        let ids = query.bind(person.map_or("", |id| id)).fetch_all(self.reader()).await?;
        Ok(ids.into_iter().map(ConversationId::new).collect())
    }
}

impl Step {
    /// The conversation's thread that has this grant, current or not.
    pub async fn thread_with_grant(&mut self, grant: &str) -> Result<Option<ThreadId>> {
        let query = sqlx::query_scalar::<_, String>("SELECT thread FROM grants WHERE conversation = $1 AND id = $2");
        let query = query.bind(self.conversation.id.to_string()).bind(grant);
        Ok(query.fetch_optional(self.connection().await?).await?.map(ThreadId::new))
    }

    /// Whether a message is waiting from someone who may direct the goal, and so may be a correction.
    pub async fn has_steering_message(&mut self, settings: &Settings) -> Result<bool> {
        let Some(owner) = self.conversation.goal().map(|goal| goal.owner.id.clone()) else { return Ok(false) };
        let mut senders: Vec<_> =
            self.queued_messages().await?.into_iter().map(|queued| queued.origin.sender).collect();
        senders.sort_by(|one, other| one.id.cmp(&other.id));
        senders.dedup_by(|one, other| one.id == other.id);
        let policy = Policy { settings, place: &self.conversation.place() };
        for sender in senders.iter().filter(|sender| !self.conversation.holds(&sender.id)) {
            if policy.allows(&self.store.identify(policy, sender).await?, Action::Direct { owner: &owner }) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// What `sender` is now.
    pub async fn identify(&mut self, policy: Policy<'_>, sender: &Sender) -> Result<Actor> {
        match self.stored.standing.as_ref().filter(|(id, _)| *id == sender.id) {
            Some((_, standing)) => self.store.identify_with(policy, sender, *standing).await,
            None => self.store.identify(policy, sender).await,
        }
    }

    pub async fn note(&mut self, id: &UserId, fact: Fact<'_>) -> Result<()> {
        let text = |text: String| Value::Text(Some(text.replace('\0', "")));
        let tag = |lang: Option<Lang>| Value::Text(lang.map(|lang| lang.tag().to_owned()));
        let named = |Sender { name, handle, .. }: &Sender, other| {
            let handle = handle.clone().map_or(Value::Text(None), text);
            vec![("folded_name", text(fold(name))), ("name", text(name.clone())), ("handle", handle), other]
        };
        let columns = match fact {
            Fact::Lang(lang) => vec![("lang", tag(lang))],
            Fact::WritesIn(lang) => vec![("writes_in", tag(lang))],
            Fact::Zone(zone) => vec![("timezone", Value::Text(zone.map(Zone::to_string)))],
            Fact::Unheard => vec![("is_unheard", Value::True)],
            Fact::AdminChat(address, sender) => vec![("admin_chat", text(encode(&(address, sender))?))],
            Fact::PrivateChat(chat) => vec![("private_chat", text(chat.to_string()))],
            Fact::Paired(sender) => named(sender, ("is_paired", Value::True)),
            Fact::Admin(sender) => named(sender, ("is_admin", Value::True)),
            Fact::Seen(sender, sighting) => named(sender, ("sighting", text(encode(sighting)?))),
            // These two make no row for someone who has none.
            Fact::Standing(Standing { is_paired, is_admin }) => {
                let query = sqlx::query("UPDATE users SET is_paired = $2, is_admin = $3 WHERE id = $1").bind(&**id);
                query.bind(i64::from(is_paired)).bind(i64::from(is_admin)).execute(self.connection().await?).await?;
                return Ok(());
            }
            Fact::Nameless => {
                let sql =
                    "UPDATE users SET folded_name = '', name = '', handle = NULL, admin_chat = NULL WHERE id = $1";
                sqlx::query(sql).bind(&**id).execute(self.connection().await?).await?;
                return Ok(());
            }
        };
        self.facts.entry(id.clone()).or_default().extend(columns);
        Ok(())
    }

    pub(super) fn write_facts(&mut self) {
        for (id, columns) in std::mem::take(&mut self.facts) {
            let names: Vec<_> = columns.keys().copied().collect();
            let updates: Vec<_> = names.iter().map(|name| format!("{name} = excluded.{name}")).collect();
            let (names, marks, updates) = (names.join(", "), ", ?".repeat(names.len()), updates.join(", "));
            let sql =
                format!("INSERT INTO users (id, {names}) VALUES (?{marks}) ON CONFLICT (id) DO UPDATE SET {updates}");
            let row = self.writes.add(&sql).bind(&*id);
            for value in columns.into_values() {
                match value {
                    Value::Text(text) => row.bind(text),
                    Value::True => row.bind(1_i64),
                };
            }
        }
    }
}
