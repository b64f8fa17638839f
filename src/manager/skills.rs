//! The built-in agent's skills in a chat: `/skills` and `/<skill>`. They are on the disk, so they are read between steps.

use super::{Services, exchange::Exchange, worker::Worker};
use crate::{
    access::{self, Actor, RunRights, Tool},
    chat::*,
    i18n::t,
    store::{Result, Store},
};

const DESCRIPTION_CHARS: usize = 120;
/// Where a skill's body wants the rest of the message.
const ARGUMENTS: &str = "$ARGUMENTS";
/// The message itself has all of it.
const ARGUMENT_CHARS: usize = 2000;

/// Whether `name`, which is none of our commands, is a skill in that conversation.
pub(super) async fn exists(store: &Store, services: &Services, id: &ConversationId, name: &str) -> Result<bool> {
    let Some(agent) = services.gateways.all().find(|gateway| gateway.is_local()) else { return Ok(false) };
    let project = store.conversation(id).await?.and_then(|conversation| conversation.project().cloned());
    Ok(!name.contains(' ') && agent.load_skill(name, project.as_ref()).await.is_some())
}

/// The name after the slash, and the rest, of the first message that may call on a skill.
pub(super) fn named_in(messages: &[Message]) -> Option<(String, String)> {
    let mut own = messages.iter().filter(|message| message.forwarded_from.is_none());
    own.find_map(|message| skill_command(&message.text)).map(|(name, rest)| (name, clip(rest, ARGUMENT_CHARS)))
}

/// Commits `exchange`. `None` if there is no such skill, and the message is an ordinary one.
pub(super) async fn load(exchange: Exchange, (name, rest): (String, String)) -> Result<Option<LoadedSkill>> {
    let (gateway, project) = (exchange.gateway(), exchange.step.conversation.project().cloned());
    exchange.commit().await?;
    let skill = gateway.load_skill(&name, project.as_ref()).await;
    Ok(skill.map(|skill| LoadedSkill { instructions: skill.instructions.replace(ARGUMENTS, &rest), ..skill }))
}

/// The slash is no way round `access.admin_tools`.
pub(super) fn may_load(exchange: &Exchange, actor: &Actor) -> bool {
    let is_reserved = exchange.settings().access.admin_tools.iter().any(|kept| kept == "*" || kept == SKILL_TOOL);
    let tool = Tool { name: SKILL_TOOL, alias: None, site: None, is_gated: false, needs_admin: false, is_reserved };
    exchange.allows(actor, access::Action::Call(tool, &RunRights::default()))
}

/// A project's are shown only to those who may work in it.
pub(super) async fn list(worker: Worker<'_>, mut exchange: Exchange) -> Result<()> {
    let (actor, gateway) = (exchange.identify(&worker.journal.origin.sender).await?, exchange.gateway());
    let project = exchange.step.conversation.project().cloned().filter(|entered| {
        let project = exchange.settings().projects.get(&entered.name);
        project.is_some_and(|project| exchange.allows(&actor, access::Action::Use(project.audience())))
    });
    exchange.commit().await?;
    let lines: Vec<_> = gateway.skills(project.as_ref()).await.iter().map(line).collect();
    let mut exchange = worker.exchange().await?;
    let lang = exchange.lang();
    exchange.say(if lines.is_empty() {
        t!(lang, "skill-none")
    } else {
        t!(lang, "skill-list", list = lines.join("\n"))
    });
    exchange.end(worker.journal, Finish::Stop).await
}

/// A skill that is named like a command has no slash of its own.
fn line(SkillSummary { name, description }: &SkillSummary) -> String {
    let slash = if skill_command(&format!("/{name}")).is_some() { "/" } else { "" };
    format!("• {slash}{name} — {}", clip(description, DESCRIPTION_CHARS))
}
