//! Whether a channel hears anything. A send that works never counts: a bot can talk and be deaf.

use crate::chat::Time;
use parking_lot::Mutex;
use std::time::Duration;

/// With no call to confirm it or to clear it, an obstacle is taken to have passed after this long.
const OBSTACLE_LASTS: Duration = Duration::from_secs(600);

#[derive(Debug, Default)]
pub struct Health {
    hearing: Mutex<Hearing>,
    /// With when it was last met.
    obstacle: Mutex<Option<(String, Time)>>,
    /// It stays after the channel has recovered.
    last_problem: Mutex<Option<(String, Time)>>,
}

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
        let mut hearing = self.hearing.lock().clone();
        let obstacle = self.obstacle.lock().clone().filter(|(_, met)| Time::now().since(*met) < OBSTACLE_LASTS);
        hearing.problem = hearing.problem.or(obstacle.map(|(problem, _)| problem));
        hearing
    }

    /// The platform answered, and should again within `next_within`.
    pub fn heard(&self, next_within: Duration) {
        let now = Time::now();
        *self.hearing.lock() = Hearing { last_heard: Some(now), good_until: now + next_within, ..Hearing::default() };
    }

    pub fn last_problem(&self) -> Option<(String, Time)> {
        self.last_problem.lock().clone()
    }

    pub fn report(&self, problem: String) {
        *self.last_problem.lock() = Some((problem.clone(), Time::now()));
        self.hearing.lock().problem = Some(problem);
    }

    /// Something keeps calls from reaching the platform. Hearing from it does not clear this.
    pub fn report_obstacle(&self, problem: String) {
        *self.last_problem.lock() = Some((problem.clone(), Time::now()));
        *self.obstacle.lock() = Some((problem, Time::now()));
    }

    pub fn clear_obstacle(&self) {
        *self.obstacle.lock() = None;
    }

    pub fn stand_by(&self, is_standing_by: bool) {
        self.hearing.lock().is_standing_by = is_standing_by;
    }
}
