//! Whether a channel hears anything. Sends never count: a bot can talk and be deaf.

use crate::chat::Time;
use parking_lot::Mutex;
use std::time::Duration;

#[derive(Debug, Default)]
pub struct Health(Mutex<Hearing>);

#[derive(Clone, Debug, Default)]
pub struct Hearing {
    /// The last completed poll or acknowledged heartbeat.
    pub last_heard: Option<Time>,
    /// The cause and the fix of what has gone wrong since.
    pub problem: Option<String>,
    /// Another replica listens.
    pub is_standing_by: bool,
    good_until: Time,
}

impl Hearing {
    pub fn is_ready(&self) -> bool {
        self.problem.is_none() && (self.is_standing_by || Time::now() < self.good_until)
    }
}

impl Health {
    pub fn now(&self) -> Hearing {
        self.0.lock().clone()
    }

    /// The platform answered, and should again within `next_within`.
    pub fn heard(&self, next_within: Duration) {
        let now = Time::now();
        *self.0.lock() = Hearing { last_heard: Some(now), good_until: now + next_within, ..Hearing::default() };
    }

    pub fn report(&self, problem: String) {
        self.0.lock().problem = Some(problem);
    }

    pub fn stand_by(&self, is_standing_by: bool) {
        self.0.lock().is_standing_by = is_standing_by;
    }
}
