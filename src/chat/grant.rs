//! Decisions that outlast one tool call, and the people whose rights a run has.

use super::{Sender, Site, Time, UserId, short_id};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    pub id: String,
    /// `None` where that was not recorded.
    pub giver: Option<Sender>,
    /// Whose runs it is for. `None`: everyone's in the thread.
    pub holder: Option<UserId>,
    pub scope: GrantScope,
    /// False for "always reject".
    pub approves: bool,
    pub given_at: Time,
}

/// What a grant is for, and so how long it lasts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GrantScope {
    /// One tool, for as long as the thread.
    Tool(String),
    /// One tool on one site, for as long as the thread.
    Site { tool: String, site: Site },
    /// Every gated tool in the work on this goal, until it is cleared or replaced.
    Goal(String),
}

impl Grant {
    pub fn new(giver: &Sender, holder: Option<UserId>, scope: GrantScope, approves: bool) -> Self {
        Self { id: short_id(), giver: Some(giver.clone()), holder, scope, approves, given_at: Time::now() }
    }
}

/// On whose behalf a run acts. It names people, never their rights, which are looked up whenever it acts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Authority {
    pub requester: Sender,
    /// Others whose words it follows: standing instructions, an answer, a message in the middle of its goal.
    pub steered_by: Vec<Sender>,
    /// A goal's grant covers the work on it, not what other members ask for meanwhile.
    pub serves_goal: bool,
    /// It began with a person's message, so its answer is sent even while a goal keeps quiet.
    #[serde(default)]
    pub owes_answer: bool,
}

impl Authority {
    pub fn add_steerers<'a>(&mut self, people: impl IntoIterator<Item = &'a Sender>) {
        add_others(&mut self.steered_by, &self.requester, people);
    }

    pub fn people(&self) -> impl Iterator<Item = &Sender> {
        self.steered_by.iter().chain([&self.requester])
    }
}

/// Adds to `others` each of `people` who is neither there nor `first`.
pub fn add_others<'a>(others: &mut Vec<Sender>, first: &Sender, people: impl IntoIterator<Item = &'a Sender>) {
    for person in people {
        if person.id != first.id && others.iter().all(|other| other.id != person.id) {
            others.push(person.clone());
        }
    }
}
