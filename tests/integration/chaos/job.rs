//! The work on one goal: what the agent and the verifier say, and the check that each round ran once.

use std::{
    fmt::Debug,
    time::{Duration, Instant},
};

use crate::support::{crowd::THE_END, *};

/// All about it follows from its number, so a request that is made again gets the same reply.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Job(pub usize);

/// An entry of a goal's thread.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// For this round: by the objective, and then by each verdict.
    Asked(usize),
    Did(usize),
    Waited,
    Woken,
    Other(String),
}

/// A call to the agent's model.
#[derive(Clone)]
pub struct Request {
    pub at: Instant,
    pub history: Vec<Step>,
}

impl Job {
    pub fn named_in(text: &str) -> Option<Self> {
        let (_, rest) = text.split_once("job number ")?;
        rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok().map(Self)
    }

    pub fn objective(self) -> String {
        format!("Finish job number {}", self.0)
    }

    pub fn rounds(self) -> usize {
        1 + self.0 % 3
    }

    /// How long the agent waits before the last round.
    pub fn wait(self) -> Option<Duration> {
        [None, Some(1), None, Some(2)][self.0 % 4].map(Duration::from_secs)
    }

    pub fn answer(self, round: usize) -> String {
        format!("{}.{THE_END}", self.report(round))
    }

    pub fn history(self, prompt: &Prompt) -> Vec<Step> {
        // The call of `wait` has no words, and its result stands for it.
        let spoken = prompt.turns.iter().filter(|turn| !turn.text.is_empty());
        spoken.map(|turn| self.step(&turn.role, &turn.text).unwrap_or_else(|| Step::Other(turn.text.clone()))).collect()
    }

    /// The agent's next reply.
    pub fn work(self, history: &[Step]) -> Reply {
        let round = 1 + history.iter().filter(|step| matches!(step, Step::Did(_))).count();
        match self.wait().filter(|_| round == self.rounds() && !history.contains(&Step::Waited)) {
            Some(wait) => Reply::tool("wait", json!({"until": format!("{}s", wait.as_secs())})),
            None => Reply::text(&self.answer(round)),
        }
    }

    pub fn verdict(self, record: &str) -> Reply {
        let (finding, status) = match (1..=self.rounds()).find(|round| !record.contains(&self.report(*round))) {
            Some(round) => (json!({"met": false, "reason": self.shortfall(round)}), "not_yet"),
            None => (json!({"met": true, "quote": self.report(self.rounds())}), "met"),
        };
        Reply::json(json!({"criteria": [finding], "status": status, "progress": true}))
    }

    /// The last answer is in no request, unless something ran after it.
    pub fn check(self, requests: &[Request]) -> Result<(), String> {
        let mut history = last_history(requests.iter().map(|request| request.history.as_slice()))?.to_vec();
        // An outage of the model ends a run without an answer, and is waited out.
        history.dedup_by(|next, last| *next == Step::Woken && matches!(last, Step::Asked(_) | Step::Woken));
        let mut expected = vec![Step::Asked(1)];
        expected.extend((1..self.rounds()).flat_map(|round| [Step::Did(round), Step::Asked(round + 1)]));
        if self.wait().is_some() {
            expected.extend([Step::Waited, Step::Woken]);
        }
        if history != expected {
            return Err(format!("the thread holds {history:?}, and not {expected:?}"));
        }
        let around_wait = requests.windows(2).find(|pair| pair[1].history.contains(&Step::Waited));
        match around_wait.map(|pair| pair[1].at - pair[0].at).zip(self.wait()) {
            // The bot goes by another clock.
            Some((took, wait)) if took < wait * 9 / 10 => Err(format!("a wait of {wait:?} was over after {took:?}")),
            _ => Ok(()),
        }
    }

    fn step(self, role: &str, text: &str) -> Option<Step> {
        let mut rounds = 1..=self.rounds();
        match role {
            "user" if text.starts_with(&self.objective()) => Some(Step::Asked(1)),
            "user" if text.starts_with("The wait is over") => Some(Step::Woken),
            "user" => rounds.find(|round| text.contains(&self.shortfall(*round))).map(Step::Asked),
            "tool" => text.starts_with("The goal waits until").then_some(Step::Waited),
            _ => rounds.find(|round| text == self.answer(*round)).map(Step::Did),
        }
    }

    fn report(self, round: usize) -> String {
        format!("Round {round} of job number {} is done", self.0)
    }

    fn shortfall(self, round: usize) -> String {
        format!("Round {round} of job number {} is missing.", self.0)
    }
}

/// What is stored is never run again, so each of a thread's histories must begin with the one before it.
pub fn last_history<'a, T: Debug + PartialEq>(histories: impl Iterator<Item = &'a [T]>) -> Result<&'a [T], String> {
    let mut known: &[T] = &[];
    for history in histories {
        if !history.starts_with(known) {
            return Err(format!("the history {known:?} became {history:?}"));
        }
        known = history;
    }
    Ok(known)
}
