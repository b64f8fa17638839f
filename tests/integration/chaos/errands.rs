//! Goals and reminders, each in a chat of its own, and the check of what those chats show.

use std::sync::LazyLock;

use super::{agent::Agent, job::Job};
use crate::support::{
    crowd::{Crowd, REPEAT_MARK},
    *,
};

/// Each is numbered by its place.
#[derive(Default)]
pub struct Errands {
    goals: Vec<Chat>,
    reminders: Vec<Chat>,
}

impl Errands {
    pub fn set_goal(&mut self, crowd: &mut Crowd) {
        let job = Job(self.goals.len());
        self.goals.push(crowd.visit(&format!("/goal {}", job.objective())));
    }

    /// With less time, it could have passed before a busy machine has saved it.
    pub fn set_reminder(&mut self, crowd: &mut Crowd) {
        let number = self.reminders.len();
        self.reminders.push(crowd.visit(&format!("/schedule in {}s remind me to {}", 2 + number % 2, chore(number))));
    }

    /// Asserts that each was confirmed once and carried out once, and gives the counts.
    pub fn check(&self, agent: &Agent) -> String {
        let (saved, met) = (says("goal-saved"), says("goal-met"));
        let (scheduled, reminder) = (says("schedule-saved"), says("schedule-reminder"));
        let (mut rounds, mut waits, mut repeats) = (0, 0, 0);
        for (number, chat) in self.goals.iter().enumerate() {
            let (job, replies) = (Job(number), chat.texts());
            let expected = [saved.clone().and(job.objective()), Matcher::from(job.answer(job.rounds())), met.clone()];
            let checked = job.check(&agent.requests_for(job)).and_then(|()| check_chat(&expected, &replies));
            repeats += checked.unwrap_or_else(|breach| panic!("goal {number}: {breach}\nreplies: {replies:#?}"));
            rounds += job.rounds();
            waits += usize::from(job.wait().is_some());
        }
        for (number, chat) in self.reminders.iter().enumerate() {
            let (expected, replies) =
                ([&scheduled, &reminder].map(|words| words.clone().and(chore(number))), chat.texts());
            let checked = check_chat(&expected, &replies);
            repeats += checked.unwrap_or_else(|breach| panic!("reminder {number}: {breach}\nreplies: {replies:#?}"));
        }
        let (goals, reminders) = (self.goals.len(), self.reminders.len());
        format!(
            "{goals} goals met in {rounds} rounds with {waits} waits; {reminders} reminders; {repeats} marked repeats"
        )
    }
}

fn chore(number: usize) -> String {
    format!("water plant r{number}")
}

/// Beside a goal's card and previews, the chat shows just what is `expected`, in order. Gives the number of repeats.
pub fn check_chat(expected: &[Matcher], replies: &[String]) -> Result<usize, String> {
    static CARD: LazyLock<Matcher> = LazyLock::new(|| says("goal-card"));
    let (mut order, mut unmarked) = (Vec::new(), Vec::new());
    for reply in replies.iter().filter(|reply| !reply.ends_with('…') && !CARD.matches(reply)) {
        let place = expected.iter().position(|wanted| wanted.matches(reply));
        let place = place.ok_or_else(|| format!("{reply:?} was not expected"))?;
        if !REPEAT_MARK.matches(reply) {
            if unmarked.contains(&place) {
                return Err(format!("{reply:?} came twice, with no mark on either"));
            }
            unmarked.push(place);
        }
        order.push(place);
    }
    let copies = order.len();
    order.dedup();
    if !order.into_iter().eq(0..expected.len()) {
        return Err("a reply is missing or out of order".to_owned());
    }
    Ok(copies - expected.len())
}
