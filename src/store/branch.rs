//! What is set in a chat holds in the chats that branch from it, until they set their own.
//!
//! A branch keeps copies, which are renewed with each event and each run, so nothing else need know of its parent.

use super::{Conversation, Preferences, Result, Step, Store, decode};
use crate::chat::{ConversationId, GatewayId, Parent, Time};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Branch {
    pub(super) parent: ConversationId,
    /// What was said in the parent later is not this chat's.
    pub(super) at: Time,
    own: BTreeSet<Inheritable>,
    /// The epoch in which the agent was told what the chat is about.
    pub subject_told_in: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Inheritable {
    Instructions,
    Gateway,
    Model,
    Agent,
    Budget,
    Listening,
    Lang,
}

impl Conversation {
    /// From now on the setting does not follow the parent's.
    pub fn keep_own(&mut self, setting: Inheritable) {
        let gateway = self.gateway();
        let Some(Branch { own, .. }) = &mut self.branch else { return };
        own.insert(setting);
        // Their names mean something on one gateway only.
        if matches!(setting, Inheritable::Model | Inheritable::Agent) && own.insert(Inheritable::Gateway) {
            self.preferences.gateway = gateway;
        }
    }

    pub fn reset_preferences(&mut self) {
        self.preferences = Preferences::default();
        if let Some(Branch { own, .. }) = &mut self.branch {
            own.retain(|setting| matches!(setting, Inheritable::Listening | Inheritable::Lang));
        }
    }

    /// The conversation that it takes the setting from, if it does.
    pub(super) fn source_of(&self, setting: Inheritable) -> Option<&ConversationId> {
        self.branch.as_ref().filter(|branch| !branch.own.contains(&setting)).map(|branch| &branch.parent)
    }

    /// Before it knows its parent, these are all that differ from the defaults.
    fn own_settings(&self) -> BTreeSet<Inheritable> {
        if let Some(branch) = &self.branch {
            return branch.own.clone();
        }
        let Preferences { instructions, gateway, model, agent, budget, .. } = &self.preferences;
        let settings = [
            (Inheritable::Instructions, instructions.is_some()),
            (Inheritable::Gateway, *gateway != GatewayId::default() || model.is_some() || agent.is_some()),
            (Inheritable::Model, model.is_some()),
            (Inheritable::Agent, agent.is_some()),
            (Inheritable::Budget, budget.is_some()),
            (Inheritable::Listening, self.is_listening),
        ];
        settings.into_iter().filter_map(|(setting, is_set)| is_set.then_some(setting)).collect()
    }

    fn copy_from(&mut self, parent: &Self) {
        let (own, theirs) = (self.own_settings(), &parent.preferences);
        let follows = |setting: Inheritable| !own.contains(&setting);
        let author = |preferences: &Preferences| preferences.instructed_by.as_ref().map(|author| author.id.clone());
        // While they are the same, our copy of their author may have the newer roles.
        let are_same =
            self.preferences.instructions == theirs.instructions && author(&self.preferences) == author(theirs);
        if follows(Inheritable::Instructions) && !are_same {
            self.preferences.instructions.clone_from(&theirs.instructions);
            self.preferences.instructed_by.clone_from(&theirs.instructed_by);
        }
        if follows(Inheritable::Gateway) {
            self.preferences.gateway.clone_from(&theirs.gateway);
        }
        let is_same_gateway = self.gateway() == parent.gateway();
        if follows(Inheritable::Model) {
            self.preferences.model = theirs.model.clone().filter(|_| is_same_gateway);
        }
        if follows(Inheritable::Agent) {
            self.preferences.agent = theirs.agent.clone().filter(|_| is_same_gateway);
        }
        if follows(Inheritable::Budget) {
            self.preferences.budget = theirs.budget;
        }
        if follows(Inheritable::Listening) {
            self.is_listening = parent.is_listening;
        }
        if follows(Inheritable::Lang) && parent.is_lang_settled {
            (self.lang, self.is_lang_settled) = (parent.lang, true);
        }
    }
}

impl Store {
    /// Whether a chat's discussion is kept now. It need not have a conversation yet.
    pub async fn is_listening(&self, id: &ConversationId, parent: Option<&Parent>) -> Result<bool> {
        let found = self.conversation(id).await?;
        let deciding = match (found.filter(|found| found.own_settings().contains(&Inheritable::Listening)), parent) {
            (None, Some(parent)) => self.conversation(&parent.address.conversation()).await?,
            (own, _) => own,
        };
        Ok(deciding.is_some_and(|conversation| conversation.is_listening))
    }
}

impl Step {
    /// Notes the parent that an event names, and inherits from it.
    pub async fn branch_from(&mut self, parent: Option<&Parent>) -> Result<()> {
        if let Some(Parent { address, branched_at }) = parent.filter(|_| self.conversation.branch.is_none()) {
            let (parent, own) = (address.conversation(), self.conversation.own_settings());
            self.conversation.branch = Some(Branch { parent, at: *branched_at, own, subject_told_in: None });
        }
        self.inherit().await
    }

    /// Renews the copies of the parent's settings. It does not lock the parent.
    pub async fn inherit(&mut self) -> Result<()> {
        let Some(branch) = &self.conversation.branch else { return Ok(()) };
        let query = sqlx::query_scalar::<_, String>("SELECT state FROM conversations WHERE id = $1");
        let query = query.bind(branch.parent.to_string());
        let state = query.fetch_optional(self.connection().await?).await?;
        // One that cannot be read is reported by its own next step.
        if let Some(parent) = state.and_then(|state| decode::<Conversation>(&state).ok()) {
            self.conversation.copy_from(&parent);
        }
        Ok(())
    }
}
