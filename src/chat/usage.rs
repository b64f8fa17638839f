//! Counting what model calls cost.

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::{ops::AddAssign, sync::Arc};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    /// In the currency of the configured prices; zero where there are none.
    pub cost: f64,
}

impl Usage {
    pub fn total(&self) -> u64 {
        self.prompt_tokens.saturating_add(self.completion_tokens)
    }

    /// What it has more than `other`, figure by figure.
    pub fn beyond(self, other: Self) -> Self {
        Self {
            prompt_tokens: self.prompt_tokens.saturating_sub(other.prompt_tokens),
            completion_tokens: self.completion_tokens.saturating_sub(other.completion_tokens),
            cost: (self.cost - other.cost).max(0.0),
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.prompt_tokens = self.prompt_tokens.saturating_add(other.prompt_tokens);
        self.completion_tokens = self.completion_tokens.saturating_add(other.completion_tokens);
        self.cost += other.cost;
    }
}

/// All that a turn has used. It is never emptied, since a step that reads it may or may not be stored.
#[derive(Clone, Debug, Default)]
pub struct Meter(Arc<Mutex<Usage>>);

impl Meter {
    pub fn charge(&self, usage: Usage) {
        *self.0.lock() += usage;
    }

    /// Goes on from an earlier reading of the same turn.
    pub fn raise_to(&self, earlier: Usage) {
        let mut used = self.0.lock();
        let missing = earlier.beyond(*used);
        *used += missing;
    }

    pub fn reading(&self) -> Usage {
        *self.0.lock()
    }
}
