//! Who the bot is, and what its app lacks.

use super::{
    Feishu,
    wire::{Bot, Callbacks, Scope},
};
use crate::{
    channel::{ChannelFault, Inspection, http::CallError},
    i18n::t,
};
use std::sync::atomic::Ordering;

const RELEASED: i64 = 2;
const GRANTED: i64 = 1;

/// What it is for, as the locales name it, and the permissions of which any one will do. The first is the narrowest.
type Need = (&'static str, &'static [&'static str]);

const REQUIRED: [Need; 2] = [
    ("send", &["im:message:send_as_bot", "im:message"]),
    ("private", &["im:message.p2p_msg:readonly", "im:message.p2p_msg"]),
];
const OPTIONAL: [Need; 7] = [
    ("groups", &["im:message.group_at_msg:readonly", "im:message.group_at_msg", DISCUSSION[0], DISCUSSION[1]]),
    ("read", &["im:message:readonly", "im:message"]),
    ("list", &["im:chat:readonly", "im:chat:read", "im:chat"]),
    ("upload", &["im:resource", "im:resource:upload"]),
    ("react", &["im:message.reactions:write_only", "im:message"]),
    ("names", &["contact:contact.base:readonly", CONTACTS[0], CONTACTS[1], CONTACTS[2]]),
    ("names", &["contact:user.base:readonly", CONTACTS[0], CONTACTS[1], CONTACTS[2]]),
];
const DISCUSSION: [&str; 2] = ["im:message.group_msg", "im:message.group_msg:readonly"];
const CONTACTS: [&str; 3] =
    ["contact:contact:readonly_as_app", "contact:contact:access_as_app", "contact:contact:readonly"];

struct Granted(Vec<Scope>);

impl Granted {
    fn any_of(&self, names: &[&str]) -> bool {
        let is_the_bots = |scope: &&Scope| scope.grant_status == Some(GRANTED) && scope.scope_type != "user";
        self.0.iter().filter(is_the_bots).any(|scope| names.contains(&scope.scope_name.as_str()))
    }
}

impl Feishu {
    /// Asks once in a process, since each call counts against the quota.
    pub(super) async fn introduce(&self) -> Result<(), CallError> {
        if self.open_id.get().is_none() {
            let bot = self.bot().await?;
            self.open_id.get_or_init(|| bot.open_id);
            let is_deaf = self.granted().await.is_ok_and(|granted| !granted.any_of(&DISCUSSION));
            self.is_deaf.store(is_deaf, Ordering::Relaxed);
        }
        Ok(())
    }

    pub(super) async fn check_set_up(&self) -> Result<Inspection, CallError> {
        let (lang, bot) = (self.lang, self.bot().await?);
        // Lark's apps get a token from Feishu's host too, but no socket.
        self.api.endpoint().await?;
        let (granted, buttons) = (self.granted().await?, self.check_callbacks().await);
        let lacking = |needs: &[Need]| -> Vec<String> {
            let unmet = needs.iter().filter(|(_, scopes)| !granted.any_of(scopes));
            unmet
                .map(|&(purpose, scopes)| t!(lang, "feishu-lacks-scope", scope = scopes[0], purpose = purpose))
                .collect()
        };
        let faults = lacking(&REQUIRED);
        if !faults.is_empty() {
            return Err(ChannelFault::SetUp(faults.join(" ")).into());
        }
        let mut warnings = lacking(&OPTIONAL);
        warnings.extend((!granted.any_of(&DISCUSSION)).then(|| t!(lang, "feishu-deaf")));
        warnings.extend((bot.activate_status != Some(RELEASED)).then(|| t!(lang, "feishu-not-released")));
        warnings.extend(buttons);
        Ok(Inspection { bot_name: bot.app_name, warnings })
    }

    async fn check_callbacks(&self) -> Option<String> {
        let app = self.api.get("application/v6/applications/me", &[("lang", "en_us")]).await;
        let Ok(callbacks) = app.and_then(|app| app.read::<Callbacks>("/data/app/callback_info")) else {
            return Some(t!(self.lang, "feishu-callbacks-unknown"));
        };
        let has_presses = callbacks.subscribed_callbacks.iter().any(|name| name == "card.action.trigger");
        (!has_presses || callbacks.callback_type != "websocket").then(|| t!(self.lang, "feishu-no-callback"))
    }

    async fn bot(&self) -> Result<Bot, CallError> {
        let bot: Bot = self.api.get("bot/v3/info", &[]).await?.read("/bot")?;
        if bot.open_id.is_empty() { Err(ChannelFault::SetUp(t!(self.lang, "feishu-no-bot")).into()) } else { Ok(bot) }
    }

    async fn granted(&self) -> Result<Granted, CallError> {
        self.api.get("application/v6/scopes", &[]).await?.read("/data/scopes").map(Granted)
    }
}
