//! What is done once at start, beside the listening: the check of privacy mode, and the command menu.

use super::{Telegram, api::Failure};
use crate::{
    channel::Channel,
    chat::{CommandSpec, Verb, clip, doubling},
    i18n::Lang,
};
use backon::Retryable;
use std::time::Duration;
use teloxide::{payloads::SetMyCommands, types::BotCommand};

const RETRIES: usize = 7;

impl Telegram {
    pub(super) async fn introduce(&self, commands: &[&CommandSpec]) {
        let publish = || self.publish_menus(commands);
        let waits = doubling(Duration::from_secs(2), Duration::from_secs(300)).with_max_times(RETRIES);
        let report = |failure: &Failure, _: Duration| {
            tracing::warn!(channel = %self.id, %failure, "the command menu was not published");
        };
        // Commands can be typed without it.
        publish.retry(waits).notify(report).await.ok();
        if let Some(advice) = self.why_deaf(self.lang) {
            tracing::warn!(channel = %self.id, "{advice}");
        }
    }

    async fn publish_menus(&self, commands: &[&CommandSpec]) -> Result<(), Failure> {
        let bot = self.me().await?.username.as_str();
        tracing::info!(channel = %self.id, bot, "signed in");
        // The menu without a language is for everyone whose own has none.
        for (code, lang) in [(None, self.lang), (Some("en"), Lang::En), (Some("zh"), Lang::Zh)] {
            let language_code = code.map(str::to_owned);
            self.api.call::<bool>(SetMyCommands { commands: menu(commands, lang), scope: None, language_code }).await?;
        }
        Ok(())
    }
}

/// A tap sends the entry as it is, and a name has no spaces: `/goal` is listed once, and its main use beside it.
fn menu(commands: &[&CommandSpec], lang: Lang) -> Vec<BotCommand> {
    let mut entries: Vec<BotCommand> = Vec::new();
    for spec in commands {
        if spec.verb == Verb::GoalFromChat {
            entries.push(BotCommand::new(spec.words().replace([' ', '-'], "_"), clip(&spec.describe(lang), 256)));
        }
        if entries.iter().all(|entry| entry.command != spec.name) {
            entries.push(BotCommand::new(spec.name, clip(&spec.describe_family(lang), 256)));
        }
    }
    entries
}
