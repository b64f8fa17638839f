//! The channels of DeerFlow that are taken over.

use super::installation::Installation;
use crate::channel::{Credential, DeerFlow, KINDS};

#[derive(Clone, Copy)]
pub struct Platform {
    pub name: &'static str,
    pub deerflow: &'static DeerFlow,
    credentials: &'static [Credential],
}

impl Platform {
    pub fn all() -> impl Iterator<Item = Self> {
        let kinds = KINDS.iter().copied();
        kinds.filter_map(|kind| {
            Some(Self { name: kind.name, deerflow: kind.deerflow.as_ref()?, credentials: kind.credentials })
        })
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|platform| platform.name == name)
    }

    /// DeerFlow's key for a credential that `source` lacks.
    pub fn missing_key(&self, source: &Installation) -> Option<&'static str> {
        let settings = &source.config["channels"][self.name];
        let needed = self.deerflow.keys.iter().filter(|(_, ours)| self.credentials.iter().any(|it| it.key == *ours));
        needed.map(|(theirs, _)| *theirs).find(|theirs| source.resolve(&settings[*theirs]).is_none())
    }
}
