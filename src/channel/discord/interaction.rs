//! Slash commands and buttons. Each is acknowledged first and finished as soon as it is stored, so that no work
//! depends on its short-lived token.

use super::{
    commands, decode,
    directory::is_thread,
    intake::Intake,
    plain,
    rest::{Failure, Rest, with_json},
    send::no_pings,
    wire::Interaction,
};
use crate::{
    chat::{Action, Command, Content, Inbound, Message, Parsed, Sender, Verb, parse},
    i18n::{Lang, t},
};
use serde::de::IgnoredAny;
use serenity::{
    all::{
        ApplicationId, ChannelId, CreateInteractionResponse, CreateInteractionResponseFollowup,
        CreateInteractionResponseMessage, EditInteractionResponse, GuildId, InteractionId, InteractionType,
        Permissions,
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
    /// What the bot lacks to post there.
    lacking: Permissions,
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
        let lacking = lacking(&interaction);
        let Interaction { id, application_id, kind, token, guild_id: guild, member, user, data, .. } = interaction;
        let chat = interaction.channel_id.or(interaction.channel.map(|channel| channel.id))?;
        let mut sender = match member {
            Some(member) => decode::sender(&rest.channel, &member.user, Some(&member.membership)),
            None => decode::sender(&rest.channel, &user?, None),
        };
        sender.lang = Lang::from_tag(&interaction.locale);
        let (content, response) = match kind {
            InteractionType::Command => (
                Some(Content::Message(Message::text(commands::as_typed(&data?)))),
                CreateInteractionResponse::Defer(CreateInteractionResponseMessage::new().ephemeral(true)),
            ),
            InteractionType::Component => {
                (Action::decode(&data?.custom_id).map(Content::Press), CreateInteractionResponse::Acknowledge)
            }
            _ => return None,
        };
        let is_awaited = matches!(response, CreateInteractionResponse::Defer(_));
        let reply = Reply { rest: rest.clone(), application_id, token: token.clone(), is_awaited };
        let rest = rest.clone();
        let acknowledgement = tokio::spawn(async move {
            let route = Route::InteractionResponse { interaction_id: id, token: &token };
            rest.call_within(ACKNOWLEDGE_WITHIN, with_json(route, LightMethod::Post, &response)).await
        });
        Some(Self { chat, guild, id, sender, content, lacking, reply, acknowledgement })
    }
}

/// A command can be used where the bot cannot post. In a direct chat the permissions do not say either way.
fn lacking(interaction: &Interaction) -> Permissions {
    let held = interaction.guild_id.and(interaction.app_permissions);
    let Some(held) = held.filter(|held| !held.contains(Permissions::ADMINISTRATOR)) else {
        return Permissions::empty();
    };
    let in_thread = interaction.channel.as_ref().and_then(|channel| channel.kind).is_some_and(is_thread);
    let sending = if in_thread { Permissions::SEND_MESSAGES_IN_THREADS } else { Permissions::SEND_MESSAGES };
    (Permissions::VIEW_CHANNEL | sending).difference(held)
}

/// Whether it starts nothing, and so is of use even where the bot cannot post.
fn needs_no_channel(content: &Content) -> bool {
    let Content::Message(message) = content else { return false };
    matches!(parse(&message.text), Parsed::Command(Command { verb: Verb::Help | Verb::Status | Verb::Stop, .. }))
}

fn cannot_post(lang: Lang, lacking: Permissions) -> String {
    let names = [
        (Permissions::VIEW_CHANNEL, t!(lang, "discord-permission-view")),
        (Permissions::SEND_MESSAGES, t!(lang, "discord-permission-send")),
        (Permissions::SEND_MESSAGES_IN_THREADS, t!(lang, "discord-permission-send-in-threads")),
    ];
    let names = names.into_iter().filter(|(permission, _)| lacking.contains(*permission)).map(|(_, name)| name);
    t!(lang, "discord-cannot-post", permissions = names.collect::<Vec<_>>().join(", "))
}

impl Intake<'_> {
    pub async fn take_interaction(&self, interaction: Acknowledged) {
        let Acknowledged { chat, guild, id, sender, content, lacking, reply, acknowledgement } = interaction;
        let Some(content) = content else { return };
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
        let notice = if lacking.is_empty() || needs_no_channel(&content) {
            let place = self.discord.directory.place(&self.discord.rest, chat, guild).await;
            let sent_at = matches!(content, Content::Message(_)).then(|| decode::time(id.created_at()));
            let inbound = Inbound { sent_at, can_whisper, ..decode::event(id.to_string(), &place, sender, content) };
            self.admit(inbound).await.notice
        } else {
            tracing::info!(channel = %self.discord.id, %chat, %lacking, "refused a command: the bot cannot post there");
            Some(cannot_post(lang, lacking))
        };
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
