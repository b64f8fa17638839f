//! The order in which a sweep reads: chats and new topics first, and then the known topics, which may be thousands.

use crate::chat::Address;
use std::collections::{HashSet, VecDeque};

/// After these, a step no longer keeps the known topics waiting.
const EARLY_TRIES: u32 = 3;

#[derive(PartialEq)]
pub enum Step {
    Read(Address),
    ListChats,
}

pub struct Task {
    pub step: Step,
    failures: u32,
}

impl From<Step> for Task {
    fn from(step: Step) -> Self {
        Self { step, failures: 0 }
    }
}

#[derive(Default)]
pub struct Agenda {
    soon: VecDeque<Task>,
    later: VecDeque<Task>,
    seen: HashSet<Address>,
    most: usize,
}

impl Agenda {
    /// `known` has the most recently active first.
    pub fn new<'a>(known: impl Iterator<Item = &'a Address>, most: usize) -> Self {
        let mut agenda = Self { most, ..Self::default() };
        for address in known {
            agenda.add(Address { topic: None, ..address.clone() });
            if agenda.accepts(address) {
                agenda.later.push_back(Step::Read(address.clone()).into());
            }
        }
        if most > 0 {
            agenda.soon.push_back(Step::ListChats.into());
        }
        agenda
    }

    /// False if it was added before, or there is no room.
    pub fn add(&mut self, address: Address) -> bool {
        let is_accepted = self.accepts(&address);
        if is_accepted {
            self.soon.push_back(Step::Read(address).into());
        }
        is_accepted
    }

    /// Someone is writing there, so it goes first, with room or without.
    pub fn hurry(&mut self, address: Address) {
        let step = Step::Read(address);
        self.soon.retain(|task| task.step != step);
        self.later.retain(|task| task.step != step);
        self.soon.push_front(step.into());
    }

    pub fn take(&mut self) -> Option<Task> {
        self.soon.pop_front().or_else(|| self.later.pop_front())
    }

    pub fn put_back(&mut self, Task { step, failures }: Task) {
        let task = Task { step, failures: failures.saturating_add(1) };
        let queue = if task.failures < EARLY_TRIES { &mut self.soon } else { &mut self.later };
        queue.push_back(task);
    }

    pub fn left_out(&self) -> usize {
        self.seen.len().saturating_sub(self.most)
    }

    fn accepts(&mut self, address: &Address) -> bool {
        self.seen.insert(address.clone()) && self.seen.len() <= self.most
    }
}
