//! `/timezone`.

use super::{Commands, preferences::is_reset};
use crate::{
    chat::{Time, Zone},
    i18n::t,
    manager::exchange::Then,
    store::{Fact, Result},
};

impl Commands<'_> {
    pub(super) async fn timezone(&mut self, argument: &str) -> Result<Then> {
        let lang = self.lang();
        if !argument.is_empty() {
            let chosen = Zone::parse(argument);
            if chosen.is_none() && !is_reset(argument) {
                return Ok(self.exchange.refuse(t!(lang, "timezone-unknown")));
            }
            self.exchange.step.note(&self.actor.sender.id, Fact::Zone(chosen.as_ref())).await?;
            let goal = self.exchange.step.conversation.thread.as_mut().and_then(|thread| thread.goal.as_mut());
            if let Some(goal) = goal.filter(|goal| goal.owner.id == self.actor.sender.id) {
                goal.zone.clone_from(&chosen);
            }
            self.exchange.origin.zone = chosen;
        }
        let zone = self.exchange.zone();
        let (name, time) = (zone.to_string(), zone.show(Time::now()));
        let text = if self.exchange.origin.zone.is_some() {
            t!(lang, "timezone-own", name = name, time = time)
        } else {
            t!(lang, "timezone-default", name = name, time = time)
        };
        Ok(self.exchange.whisper(text))
    }
}
