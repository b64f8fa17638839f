//! Slash commands and buttons. Each is acknowledged first and finished as soon as it is stored, so that no work
//! depends on its short-lived token.

use super::{
    commands, decode,
    intake::Intake,
    plain,
    rest::{Failure, Rest, with_json},
    send::no_pings,
};
use crate::{
    chat::{self, Action, Content, Inbound, Message, Sender},
    i18n::{Lang, t},
};
use serde::de::IgnoredAny;
use serenity::{
    all::{
        ApplicationId, ChannelId, CreateInteractionResponse, CreateInteractionResponseFollowup,
        CreateInteractionResponseMessage, EditInteractionResponse, GuildId, Interaction, InteractionId, Member, User,
    },
    http::{LightMethod, Route},
};
use std::{sync::Arc, time::Duration};
use tokio::task::JoinHandle;

/// Discord allows three seconds; the rest is for its answer's way back.
const ACKNOWLEDGE_WITHIN: Duration = Duration::from_secs(4);
/// A bot that is not in the server may add no more to its first answer.
const MOST_FOLLOW_UPS: usize = 5;

/// An interaction whose acknowledgement is on its way.
pub struct Acknowledged {
    pub chat: ChannelId,
    guild: Option<GuildId>,
    id: InteractionId,
    sender: Sender,
    /// `None` for a button that no longer means anything.
    content: Option<Content>,
    reply: Reply,
    acknowledgement: JoinHandle<Result<IgnoredAny, Failure>>,
}

struct Reply {
    rest: Arc<Rest>,
    application_id: ApplicationId,
    token: String,
    /// A command shows "thinking…" until it is answered; a button shows nothing.
    is_awaited: bool,
}

impl Acknowledged {
    /// Acknowledges at once, without waiting for what is ahead in its chat.
    pub fn start(rest: &Arc<Rest>, interaction: Interaction) -> Option<Self> {
        let (id, application_id, token) =
            (interaction.id(), interaction.application_id(), interaction.token().to_owned());
        let (chat, guild, sender, content, response) = match interaction {
            Interaction::Command(command) => (
                command.channel_id,
                command.guild_id,
                sender(&rest.channel, &command.user, command.member.as_deref(), &command.locale),
                Some(Content::Message(Message::text(commands::as_typed(&command.data)))),
                CreateInteractionResponse::Defer(CreateInteractionResponseMessage::new().ephemeral(true)),
            ),
            Interaction::Component(press) => (
                press.channel_id,
                press.guild_id,
                sender(&rest.channel, &press.user, press.member.as_ref(), &press.locale),
                Action::decode(&press.data.custom_id).map(Content::Press),
                CreateInteractionResponse::Acknowledge,
            ),
            _ => return None,
        };
        let is_awaited = matches!(response, CreateInteractionResponse::Defer(_));
        let reply = Reply { rest: rest.clone(), application_id, token: token.clone(), is_awaited };
        let rest = rest.clone();
        let acknowledgement = tokio::spawn(async move {
            let route = Route::InteractionResponse { interaction_id: id, token: &token };
            rest.call_within(ACKNOWLEDGE_WITHIN, with_json(route, LightMethod::Post, &response)).await
        });
        Some(Self { chat, guild, id, sender, content, reply, acknowledgement })
    }
}

fn sender(channel: &chat::ChannelId, user: &User, member: Option<&Member>, locale: &str) -> Sender {
    let (nickname, roles) = member.map(|member| (member.nick.as_deref(), member.roles.as_slice())).unwrap_or_default();
    Sender { lang: Lang::from_tag(locale), ..decode::sender(channel, user, nickname, roles) }
}

impl Intake<'_> {
    pub async fn take_interaction(&self, interaction: Acknowledged) {
        let Acknowledged { chat, guild, id, sender, content, reply, acknowledgement } = interaction;
        let Some(content) = content else { return };
        let place = self.directory.place(&self.discord.rest, chat, guild).await;
        // Too late is no reason to drop the command: it runs, and is answered in the channel.
        let (can_whisper, may_be_open) = match acknowledgement.await {
            Ok(Ok(_)) => (true, true),
            Ok(Err(failure)) => {
                tracing::warn!(channel = %self.discord.id, %failure, "an interaction was not acknowledged");
                (false, matches!(failure, Failure::Other(_)))
            }
            Err(_) => (false, false),
        };
        let lang = sender.lang.unwrap_or(self.discord.lang);
        let inbound = Inbound {
            event_id: id.to_string(),
            address: decode::address(&self.discord.id, &place),
            scopes: place.scopes(),
            sender,
            message_id: None,
            sent_at: matches!(content, Content::Message(_)).then(|| decode::time(id.created_at())),
            was_waiting: false,
            addressed: true,
            can_whisper,
            content,
        };
        let notice = self.admit(inbound).await.notice;
        if let Some(notice) = notice.or_else(|| (reply.is_awaited && may_be_open).then(|| t!(lang, "discord-got-it"))) {
            tokio::spawn(async move {
                if let Err(failure) = reply.whisper(&notice).await {
                    tracing::warn!(channel = %reply.rest.channel, %failure, "an interaction was not answered");
                }
            });
        }
    }
}

impl Reply {
    async fn whisper(&self, notice: &str) -> Result<(), Failure> {
        let (application_id, token) = (self.application_id, self.token.as_str());
        let mut parts = plain::parts(notice).into_iter();
        if self.is_awaited
            && let Some(first) = parts.next()
        {
            let answer = EditInteractionResponse::new().content(first).allowed_mentions(no_pings());
            let route = Route::WebhookOriginalInteractionResponse { application_id, token };
            self.rest.insist::<IgnoredAny>(with_json(route, LightMethod::Patch, &answer)).await?;
        }
        for part in parts.take(MOST_FOLLOW_UPS) {
            let more =
                CreateInteractionResponseFollowup::new().content(part).ephemeral(true).allowed_mentions(no_pings());
            let route = Route::WebhookFollowupMessages { application_id, token };
            self.rest.insist::<IgnoredAny>(with_json(route, LightMethod::Post, &more)).await?;
        }
        Ok(())
    }
}
