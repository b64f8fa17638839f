//! Stores what one connection hears.

use super::{
    PREFIX, Slack,
    api::Me,
    decode::{is_command, people_in},
    people::LOOK_UP_WITHIN,
    wire::{self, Command, Event, Joining, Place},
};
use crate::{
    channel::{SendError, downtime::Downtime, intake::Intake},
    chat::{Action, Content, Inbound, Message},
    i18n::t,
};
use serde_json::json;
use tokio::{sync::oneshot, time::timeout};

pub struct Connection<'a> {
    pub(super) slack: &'a Slack,
    pub me: &'a Me,
    pub intake: Intake<'a>,
    pub downtime: Downtime<'a>,
}

impl Connection<'_> {
    /// Tells `stored` once the event may be acknowledged, with any notice that the acknowledgement can carry.
    pub async fn take(&self, event: Event, stored: oneshot::Sender<Option<String>>) {
        let slack = self.slack;
        match event {
            Event::Message(message) => {
                let place = message.place(&message.channel);
                self.read_missed(&place).await;
                self.take_message(&message, place).await;
                stored.send(None).ok();
            }
            Event::Joining(Joining { channel, inviter, event_ts, .. }) => {
                self.interact(
                    format!("{channel}:joined:{event_ts}"),
                    &Place::chat(&channel),
                    &inviter,
                    Content::Joined,
                )
                .await;
                stored.send(None).ok();
            }
            Event::Press(press) => {
                let (place, mut notice) = (press.message.place(&press.channel.id), None);
                if let Some(action) = press.actions.first().and_then(|button| Action::decode(&button.value)) {
                    notice =
                        self.interact(press.trigger_id.clone(), &place, &press.user.id, Content::Press(action)).await;
                }
                stored.send(None).ok();
                slack.whisper(&place, &press.user.id, notice).await;
            }
            Event::Command(command) => {
                let place = Place::chat(&command.channel_id);
                if let Err(too_late) = stored.send(self.take_command(&command, &place).await) {
                    slack.whisper(&place, &command.user_id, too_late).await;
                }
            }
        }
    }

    pub async fn take_message(&self, message: &wire::Message, mut place: Place) {
        let (slack, intake, inlet) = (self.slack, &self.intake, self.intake.inlet);
        let draft = slack.decode(message, &place, self.me);
        let mut addressed = draft.addressed;
        // A command is about the channel, and is answered there.
        let wants_thread =
            slack.keys.open_threads && addressed && draft.address.is_group && !is_command(&draft.content);
        if place.thread.is_some() {
            addressed = addressed || intake.until_stored(|| inlet.knows_topic(&draft.address)).await;
        } else if wants_thread && intake.until_stored(|| inlet.welcomes(&draft)).await {
            place.thread = Some(message.ts);
            let thread = slack.address(&place);
            intake.until_stored(|| inlet.note_topic(&thread)).await;
        }
        if addressed || intake.until_stored(|| inlet.text_limit(&draft)).await.is_some() {
            slack.look_up(&people_in(message)).await;
        }
        let was_waiting = message.ts.time() < self.downtime.ended;
        intake.store(Inbound { addressed, was_waiting, ..slack.decode(message, &place, self.me) }, None).await;
    }

    /// `/goalpost status` is `/status`.
    async fn take_command(&self, command: &Command, place: &Place) -> Option<String> {
        let slack = self.slack;
        if timeout(LOOK_UP_WITHIN, self.is_outside(&place.chat)).await.unwrap_or(false) {
            let lang = slack.sender(&command.user_id).lang.unwrap_or(slack.lang);
            return Some(t!(lang, "slack-not-invited", bot = self.me.name.as_str()));
        }
        let words = slack.readable(command.text.trim().trim_start_matches(['/', PREFIX]));
        let typed = Message::text(if words.is_empty() { "/help".to_owned() } else { format!("/{words}") });
        self.interact(command.trigger_id.clone(), place, &command.user_id, Content::Message(typed)).await
    }

    /// A slash command can be used in any chat, also where the bot could not answer it.
    async fn is_outside(&self, chat: &str) -> bool {
        match self.slack.call("conversations.info", &json!({"channel": chat})).await.map_err(SendError::from) {
            Ok(answer) => answer.body["channel"]["is_member"] == false,
            Err(error) => matches!(error, SendError::Refused(code) if code == "channel_not_found"),
        }
    }

    /// Gives what its sender alone is to be told.
    async fn interact(&self, id: String, place: &Place, user: &str, content: Content) -> Option<String> {
        self.slack.look_up(&[user]).await;
        let can_whisper = !matches!(content, Content::Joined);
        self.intake.store(Inbound { can_whisper, ..self.slack.event(id, place, user, content) }, None).await.notice
    }
}
