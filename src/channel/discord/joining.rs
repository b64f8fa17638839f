//! Tells the manager that the bot has been added to a server.

use super::{decode, directory::Place, guild::Guild, intake::Intake};
use crate::{
    channel::lenient::lenient,
    chat::{Content, Time},
    i18n::Lang,
};
use serenity::{
    all::{GuildId, UserId},
    http::{LightMethod, Request, Route},
};

const BOT_ADD: &str = "28";

lenient! {
    struct AuditLog {
        audit_log_entries: Vec<AuditEntry>,
    }

    struct AuditEntry {
        user_id: UserId,
        target_id: UserId,
    }
}

pub struct Joining {
    pub lobby: Place,
    guild: GuildId,
    at: Time,
    me: UserId,
    owner: UserId,
    lang: Option<Lang>,
    shows_audit_log: bool,
}

impl Joining {
    /// `None` if the bot can post nowhere.
    pub fn of(guild: &Guild, me: UserId) -> Option<Self> {
        Some(Self {
            lobby: guild.lobby(me)?,
            guild: guild.id,
            at: decode::time(guild.joined_at?),
            me,
            owner: guild.owner_id?,
            // English is also what a server says when nobody has chosen.
            lang: Lang::from_tag(&guild.preferred_locale).filter(|lang| *lang != Lang::En),
            shows_audit_log: guild.shows_audit_log(me),
        })
    }
}

impl Intake<'_> {
    /// Only the audit log says who added a bot. Where that is closed, the server's owner stands for them.
    pub async fn take_joining(&self, joining: Joining) {
        let (channel, Joining { lobby, guild, at, lang, .. }) = (&self.discord.id, &joining);
        let adder = self.adder(&joining).await.unwrap_or(joining.owner);
        let Ok(Some(member)) = self.discord.directory.member(&self.discord.rest, *guild, adder).await else {
            tracing::warn!(%channel, %guild, "cannot look up who added the bot, so the server is not greeted");
            return;
        };
        let mut sender = decode::sender(channel, &member.user, Some(&member.membership));
        sender.lang = *lang;
        let event_id = format!("joined:{guild}:{}", at.0);
        self.admit(decode::event(event_id, lobby, sender, Content::Joined)).await;
    }

    async fn adder(&self, joining: &Joining) -> Option<UserId> {
        if !joining.shows_audit_log {
            return None;
        }
        let request = Request::new(Route::GuildAuditLogs { guild_id: joining.guild }, LightMethod::Get);
        let request = request.params(Some(vec![("action_type", BOT_ADD.to_owned())]));
        let log: AuditLog = self.discord.rest.insist(request).await.ok()?;
        log.audit_log_entries.into_iter().find(|entry| entry.target_id == joining.me).map(|entry| entry.user_id)
    }
}
