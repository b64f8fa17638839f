//! A gateway's own models, agents, skills and memory. An old choice stays unless the gateway has the new one.

use super::{
    commands::{Commands, suggest},
    exchange::{DONE, Exchange},
    worker::Worker,
};
use crate::{
    channel::Channels,
    chat::*,
    gateway::{NamedGateway, Refusal},
    i18n::t,
    store::*,
};

/// The agent that the gateway runs when none is named. It is not among its custom ones.
const LEAD_AGENT: &str = "lead_agent";

/// What the gateway's list says of a name.
pub enum Listing {
    /// The name, as the gateway spells it.
    Has(String),
    /// The names that it has instead.
    Lacks(Vec<String>),
    /// It has no such list, or none for our kind of token.
    Closed,
    NoAnswer,
}

pub async fn look_for(gateway: &NamedGateway, topic: Topic, name: &str, owner: &str) -> Listing {
    if topic == Topic::Agents && fold(name) == fold(LEAD_AGENT) {
        return Listing::Has(LEAD_AGENT.to_owned());
    }
    match gateway.list(topic, Some(owner)).await {
        Ok(names) => {
            let exact = names.iter().find(|listed| listed.as_str() == name);
            let found = exact.or_else(|| names.iter().find(|listed| fold(listed) == fold(name))).cloned();
            found.map_or(Listing::Lacks(names), Listing::Has)
        }
        Err(Refusal::Unsupported) => Listing::Closed,
        Err(_) => Listing::NoAnswer,
    }
}

#[derive(Clone, Copy)]
pub(super) struct Catalog<'a> {
    pub worker: Worker<'a>,
}

impl Catalog<'_> {
    async fn list(self, exchange: Exchange, topic: Topic) -> Result<Result<Vec<String>, Refusal>> {
        let (owner, gateway) = (exchange.step.conversation.owner(), exchange.gateway());
        exchange.commit().await?;
        Ok(gateway.list(topic, Some(owner.as_str())).await)
    }

    pub async fn inquire(self, exchange: Exchange, topic: Topic) -> Result<()> {
        let (gateway, journal) = (exchange.gateway(), self.worker.journal);
        let names = self.list(exchange, topic).await?;
        let modes = match topic {
            Topic::Models if names.is_ok() => gateway.list(Topic::Modes, None).await.unwrap_or_default(),
            _ => Vec::new(),
        };
        let mut exchange = self.worker.exchange().await?;
        let lang = exchange.lang();
        let Ok(names) = names else {
            exchange.say(t!(lang, "gateway-no-answer"));
            return exchange.end(journal, Finish::Refused).await;
        };
        let slash = if topic == Topic::Skills { "/" } else { "" };
        let listed =
            |names: &[String]| names.iter().map(|name| format!("• {slash}{name}")).collect::<Vec<_>>().join("\n");
        let list = listed(&names);
        let text = match topic {
            Topic::Memory => t!(lang, "gateway-memory", count = names.len()),
            _ if names.is_empty() => t!(lang, "gateway-list-empty"),
            Topic::Models | Topic::Modes => t!(lang, "gateway-models", list = list),
            Topic::Skills => t!(lang, "skill-list", list = list),
            Topic::Agents => t!(lang, "gateway-agents", list = list),
        };
        let modes = (!modes.is_empty()).then(|| t!(lang, "gateway-modes", list = listed(&modes)));
        exchange.say([text].into_iter().chain(modes).collect::<Vec<_>>().join("\n\n"));
        exchange.end(journal, Finish::Stop).await
    }

    pub async fn skill(self, exchange: Exchange, name: String, text: String, suggestion: Option<String>) -> Result<()> {
        let skills = self.list(exchange, Topic::Skills).await?;
        let mut exchange = self.worker.exchange().await?;
        if skills.is_ok_and(|skills| skills.contains(&name)) {
            // The gateway knows a skill only by a slash at the very start, so no speaker's name goes before it.
            let input = Input::Prompt(Prompt::text(text.trim()));
            exchange.enqueue(Lane::Work, Job::Ask { input, mode: RunMode::Chat });
        } else {
            suggest(&mut exchange, &name, suggestion);
        }
        exchange.end(self.worker.journal, Finish::Refused).await
    }

    pub async fn choose(
        self,
        exchange: Exchange,
        channels: &Channels,
        mut topic: Topic,
        name: Option<String>,
        is_new: bool,
    ) -> Result<()> {
        let (owner, gateway, journal) = (exchange.step.conversation.owner(), exchange.gateway(), self.worker.journal);
        exchange.commit().await?;
        let mut listing = match &name {
            Some(name) if is_new => Some(Listing::Has(name.clone())),
            Some(name) => Some(look_for(&gateway, topic, name, &owner).await),
            None => None,
        };
        if let (Topic::Models, Some(Listing::Lacks(_)), Some(name)) = (topic, &listing, &name)
            && let mode @ Listing::Has(_) = look_for(&gateway, Topic::Modes, name, &owner).await
        {
            (topic, listing) = (Topic::Modes, Some(mode));
        }
        let mut exchange = self.worker.exchange().await?;
        let (lang, position) = (exchange.lang(), journal.turn(&mut exchange.step)?.position);
        let is_unchecked = matches!(listing, Some(Listing::Closed));
        let choice = match listing {
            _ if exchange.gateway().id != gateway.id => Err(t!(lang, "gateway-no-answer")),
            None | Some(Listing::Closed) => Ok(name),
            Some(Listing::Has(listed)) => Ok(Some(listed)),
            Some(Listing::Lacks(_)) if topic == Topic::Agents => Err(t!(lang, "agent-unknown")),
            Some(Listing::Lacks(_)) => Err(t!(lang, "model-unknown")),
            Some(Listing::NoAnswer) => Err(t!(lang, "gateway-no-answer")),
        };
        let actor = exchange.identify(&journal.origin.sender).await?;
        let then = match choice {
            Ok(name) if topic == Topic::Agents => {
                Commands::new(&mut exchange, actor, channels).set_agent(name, position).await?
            }
            Ok(Some(name)) if topic == Topic::Modes => Commands::new(&mut exchange, actor, channels).set_mode(name),
            Ok(name) => Commands::new(&mut exchange, actor, channels).set_model(name),
            Err(refusal) => exchange.refuse(refusal),
        };
        if is_unchecked && then == DONE {
            exchange.say(t!(lang, "choice-unchecked"));
        }
        // Work has waited for this.
        exchange.step.wake(Wake::Turn(journal.conversation.clone(), Lane::Work));
        exchange.end(journal, if then == DONE { Finish::Stop } else { Finish::Refused }).await
    }
}
