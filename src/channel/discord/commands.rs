//! Slash commands: made from the table of commands, and read back as the text that a person would type.

use super::{
    common::clip_units,
    rest::{Rest, with_json},
    wire::Invocation,
};
use crate::{
    chat::{Argument, CommandSpec},
    i18n::Lang,
};
use serde::de::IgnoredAny;
use serenity::{
    all::{
        ApplicationId, CommandOptionType, CreateCommand, CreateCommandOption, InstallationContext, InteractionContext,
    },
    http::{LightMethod, Route},
};
use std::sync::Arc;

const CHINESE: &str = "zh-CN";
const DESCRIPTION_LIMIT: usize = 100;

/// Names stay in English for everyone, so that they match `/help` and what can be typed.
pub async fn publish(rest: Arc<Rest>, application_id: ApplicationId, specs: Vec<&'static CommandSpec>) {
    let commands: Vec<_> = specs.chunk_by(|one, next| one.name == next.name).map(command).collect();
    let request = with_json(Route::Commands { application_id }, LightMethod::Put, &commands);
    if let Err(failure) = rest.insist::<IgnoredAny>(request).await {
        let channel = &rest.channel;
        tracing::warn!(%channel, %failure, "the slash commands were not published; typed commands still work");
    }
}

fn command(family: &[&CommandSpec]) -> CreateCommand {
    let head = family[0];
    let options = family.iter().filter_map(|spec| match spec.sub {
        Some(sub) => {
            let subcommand = option(CommandOptionType::SubCommand, sub, spec);
            Some(argument(spec).into_iter().fold(subcommand, CreateCommandOption::add_sub_option))
        }
        None => argument(spec),
    });
    CreateCommand::new(head.name)
        .description(clip_units(&head.describe_family(Lang::En), DESCRIPTION_LIMIT))
        .description_localized(CHINESE, clip_units(&head.describe_family(Lang::Zh), DESCRIPTION_LIMIT))
        .set_options(options.collect())
        // By default they would also show wherever a person has installed the app, where the bot cannot post.
        .integration_types(vec![InstallationContext::Guild])
        .contexts(vec![InteractionContext::Guild, InteractionContext::BotDm])
}

fn argument(spec: &CommandSpec) -> Option<CreateCommandOption> {
    let (Argument::Optional(name) | Argument::Required(name)) = spec.argument else { return None };
    let argument =
        option(CommandOptionType::String, name, spec).name_localized(CHINESE, spec.argument_label(Lang::Zh)?);
    Some(argument.required(matches!(spec.argument, Argument::Required(_))))
}

fn option(kind: CommandOptionType, name: &str, spec: &CommandSpec) -> CreateCommandOption {
    CreateCommandOption::new(kind, name, clip_units(&spec.describe(Lang::En), DESCRIPTION_LIMIT))
        .description_localized(CHINESE, clip_units(&spec.describe(Lang::Zh), DESCRIPTION_LIMIT))
}

/// A subcommand was picked from a menu, so a colon keeps it from being read as the first word of its argument.
pub fn as_typed(command: &Invocation) -> String {
    let name = &command.name;
    let Some(option) = command.options.first() else { return format!("/{name}") };
    match (&option.value, option.options.iter().find_map(|inner| inner.value.as_ref())) {
        (Some(argument), _) => format!("/{name} {argument}"),
        (None, Some(argument)) => format!("/{name} {}: {argument}", option.name),
        (None, None) => format!("/{name} {}", option.name),
    }
}
