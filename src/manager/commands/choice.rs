//! Choosing one of the backend's models or agents. The old choice stays unless the backend has the new one.

use crate::{
    chat::*,
    gateway::Refusal,
    i18n::t,
    manager::{
        Manager,
        desk::{DONE, Desk, Then},
    },
    store::*,
};

/// The agent that the backend runs when none is named. It is not among its custom ones.
const LEAD_AGENT: &str = "lead_agent";

/// What the backend's list says of a name.
pub enum Listing {
    /// The name, as the backend spells it.
    Has(String),
    /// The names that it has instead.
    Lacks(Vec<String>),
    /// It has no such list, or none for our kind of token.
    Closed,
    NoAnswer,
}

impl Manager {
    pub async fn look_for(&self, topic: Topic, name: &str, owner: &str) -> Listing {
        if topic == Topic::Agents && fold(name) == fold(LEAD_AGENT) {
            return Listing::Has(LEAD_AGENT.to_owned());
        }
        match self.gateway.list(topic, Some(owner)).await {
            Ok(names) => {
                let exact = names.iter().find(|listed| listed.as_str() == name);
                let found = exact.or_else(|| names.iter().find(|listed| fold(listed) == fold(name))).cloned();
                found.map_or(Listing::Lacks(names), Listing::Has)
            }
            Err(Refusal::Unsupported) => Listing::Closed,
            Err(_) => Listing::NoAnswer,
        }
    }

    pub(in crate::manager) async fn settle_choice(
        &self,
        desk: Desk<'_>,
        journal: &Journal,
        topic: Topic,
        name: Option<String>,
        is_new: bool,
    ) -> Result<()> {
        let owner = desk.step.conversation.owner();
        desk.step.commit().await?;
        let listing = match &name {
            Some(name) if is_new => Some(Listing::Has(name.clone())),
            Some(name) => Some(self.look_for(topic, name, &owner).await),
            None => None,
        };
        let mut desk = self.desk_for(journal).await?;
        let lang = desk.lang();
        let then = match listing {
            None => desk.adopt_choice(topic, None).await?,
            Some(Listing::Has(listed)) => desk.adopt_choice(topic, Some(listed)).await?,
            Some(Listing::Closed) => {
                let then = desk.adopt_choice(topic, name).await?;
                if then == DONE { desk.say(t!(lang, "choice-unchecked")) } else { then }
            }
            Some(Listing::Lacks(_)) if topic == Topic::Agents => desk.refuse(t!(lang, "agent-unknown")),
            Some(Listing::Lacks(_)) => desk.refuse(t!(lang, "model-unknown")),
            Some(Listing::NoAnswer) => desk.refuse(t!(lang, "backend-no-answer")),
        };
        // Work has waited for this.
        desk.wake(Lane::Work);
        desk.end(journal, if then == DONE { Finish::Stop } else { Finish::Refused }).await
    }
}

impl Desk<'_> {
    async fn adopt_choice(&mut self, topic: Topic, name: Option<String>) -> Result<Then> {
        if topic != Topic::Agents {
            return Ok(self.set_model(name));
        }
        let later = self.take_later_work();
        let then = self.new_thread().await?;
        let epoch = self.step.conversation.epoch;
        self.step.conversation.work.turns.extend(later.into_iter().map(|turn| Turn { epoch, ..turn }));
        if then == DONE {
            self.say(t!(self.lang(), "agent-chosen", name = name.as_deref().unwrap_or("default")));
            self.step.conversation.preferences.agent = name;
        }
        Ok(then)
    }

    /// Takes out the messages and goals that came after the command, and so belong to the thread that it starts.
    fn take_later_work(&mut self) -> Vec<Turn> {
        let (asked_at, running) = (self.origin.admitted_at, self.running().map(|turn| turn.key.clone()));
        let is_later = |turn: &mut Turn| {
            matches!(turn.job, Job::Chat { .. } | Job::SaveGoal(GoalOrder { is_resumed: false, .. }))
                && turn.origin.admitted_at >= asked_at
                && Some(&turn.key) != running.as_ref()
        };
        self.step.conversation.work.turns.extract_if(.., is_later).collect()
    }
}
