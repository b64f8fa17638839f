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
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.prompt_tokens = self.prompt_tokens.saturating_add(other.prompt_tokens);
        self.completion_tokens = self.completion_tokens.saturating_add(other.completion_tokens);
        self.cost += other.cost;
    }
}

/// Collects usage until the turn's next stored step books it.
#[derive(Clone, Debug, Default)]
pub struct Meter(Arc<Mutex<Usage>>);

impl Meter {
    pub fn charge(&self, usage: Usage) {
        *self.0.lock() += usage;
    }

    pub fn take(&self) -> Usage {
        std::mem::take(&mut self.0.lock())
    }
}
