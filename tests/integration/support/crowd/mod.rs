//! Many people who each send numbered messages, and the check that what they were promised was kept.

mod promise;

use std::{
    sync::{Arc, LazyLock},
    time::{Duration, Instant},
};

use fastrand::Rng;
use regex::Regex;
use tokio::time::sleep;

pub use self::promise::{Run, Tally, check_chat};
use super::{Backend, Barrier, Chat, Home, Said, Script, StandIn, User};

/// Ends every answer, so that a part of one is never taken for the whole.
pub const THE_END: &str = " That is all.";

pub struct Crowd {
    /// Each chat, with what has been said in it.
    chats: Vec<(Chat, Vec<Said>)>,
    platform: Arc<dyn StandIn>,
    random: Rng,
}

impl Crowd {
    pub const SETTINGS: &str = "[channels.telegram]\nallow = [\"*\"]\n[limits]\nmessages_per_minute = 1000000";

    pub fn new(platform: &Arc<dyn StandIn>, people: usize, seed: u64) -> Self {
        let chats = (0..people).map(|number| (platform.private(User::numbered(number)), Vec::new())).collect();
        Self { chats, platform: platform.clone(), random: Rng::with_seed(seed) }
    }

    /// Sends messages in random chats, at random gaps of up to `gap_ms`. One in twenty brings an old one back too.
    pub async fn talk(&mut self, messages: usize, gap_ms: u64) {
        for _ in 0..messages {
            let person = self.random.usize(..self.chats.len());
            let (chat, said) = &mut self.chats[person];
            said.push(chat.say(format!("p{person}m{}.", said.len())));
            if self.random.u8(..20) == 0 {
                chat.redeliver(&said[self.random.usize(..said.len())]);
            }
            sleep(Duration::from_millis(self.random.u64(..=gap_ms))).await;
        }
    }

    /// Waits until the bot has confirmed every event.
    pub async fn wait_until_heard(&self) {
        let confirmed = async {
            while self.platform.unconfirmed_events() > Some(0) {
                sleep(Duration::from_millis(10)).await;
            }
        };
        super::in_time(confirmed, || "every event to be confirmed".to_owned()).await;
    }

    /// Waits until no more than `most` updates, turns and replies are outstanding. Fails if that stops changing.
    pub async fn wait_for_backlog(&self, home: &Home, most: usize) {
        let mut least = (usize::MAX, Instant::now());
        loop {
            // In the order that a message moves in, so that none slips between two counts.
            let unconfirmed = self.platform.unconfirmed_events().unwrap_or_default();
            let turns_and_replies =
                "(SELECT id FROM conversations WHERE queued > 0 UNION ALL SELECT conversation FROM outbox) AS owed";
            let backlog = unconfirmed + home.count(turns_and_replies).await as usize;
            if backlog <= most {
                return;
            }
            least = least.min((backlog, Instant::now()));
            if least.1.elapsed() > super::log::DEADLINE {
                let turns = home.sql("SELECT body FROM turns LIMIT 3").await;
                let replies = home.sql("SELECT * FROM outbox LIMIT 3").await;
                panic!("work has stalled: {unconfirmed} updates are unconfirmed, with {turns:?} and {replies:?}");
            }
            sleep(Duration::from_millis(100)).await;
        }
    }

    /// Asserts the promise in every chat. `runs` are all that the agent saw, oldest first.
    pub fn check(&self, runs: &[Run]) -> Tally {
        let mut tally = Tally::default();
        for (person, (chat, said)) in self.chats.iter().enumerate() {
            let runs: Vec<_> = runs.iter().filter(|run| run.person == person).collect();
            let replies = chat.texts();
            if let Err(breach) = check_chat(said.len(), &runs, &replies, &mut tally) {
                panic!("person {person}: {breach}\nruns: {runs:?}\nreplies: {replies:#?}");
            }
        }
        tally
    }
}

/// Whose messages a text holds, and their numbers.
pub fn messages_in(text: &str) -> Option<(usize, Vec<usize>)> {
    static MESSAGE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"p([0-9]+)m([0-9]+)\.").unwrap());
    let found = MESSAGE.captures_iter(text).map(|found| [1, 2].map(|at| found[at].parse::<usize>().unwrap()));
    let (people, numbers): (Vec<_>, Vec<_>) = found.map(<(usize, usize)>::from).unzip();
    assert!(people.windows(2).all(|pair| pair[0] == pair[1]), "two chats are mixed in {text:?}");
    Some((*people.first()?, numbers))
}

/// A barrier that opens by itself, so that runs take long enough for a fault to fall inside them.
pub fn pause(random: &mut Rng) -> Barrier {
    let (barrier, wait) = (Barrier::new(), Duration::from_millis(random.u64(..200)));
    let opened = barrier.clone();
    tokio::spawn(async move {
        sleep(wait).await;
        opened.release();
    });
    barrier
}

/// An answer that repeats its message, with a pause in the middle.
pub fn slow_echo(text: &str, random: &mut Rng) -> Script {
    Script::new().say_around(text, &pause(random), THE_END)
}

/// The runs that a backend accepted for the crowd. Those that succeeded there must be answered.
pub fn runs_on(backend: &Backend) -> Vec<Run> {
    let mut statuses = std::collections::HashMap::new();
    let run = |started: super::backend::Started| {
        let of_thread = statuses.entry(started.thread).or_insert_with_key(|id| backend.statuses(id).into_iter());
        let status = of_thread.next();
        let (person, messages) = messages_in(&started.text)?;
        Some(Run { person, messages, may_have_failed: status != Some("success"), has_failed: status == Some("error") })
    };
    backend.runs.all().into_iter().filter_map(run).collect()
}
