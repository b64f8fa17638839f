//! When, where and for whom a goal is written or checked. It goes in the message, so that the system prompt stays cached.

use super::quoted;
use crate::{
    chat::{Time, Zone},
    model::Profile,
};
use std::fmt;

#[derive(Clone, Debug)]
pub struct Situation {
    pub now: Time,
    pub zone: Zone,
    pub platform: String,
    /// The name of whoever the goal is for.
    pub person: String,
}

impl Situation {
    pub fn today(&self) -> jiff::civil::Date {
        self.zone.date(self.now)
    }

    /// Empty where `model` does better without it.
    pub(super) fn line_for(&self, model: &Profile, text: &str) -> String {
        if model.needs_time_for(text) { self.to_string() } else { String::new() }
    }
}

impl fmt::Display for Situation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "(It is {}. The user is {}, on {}.)", self.zone.stamp(self.now), quoted(&self.person), self.platform)
    }
}
