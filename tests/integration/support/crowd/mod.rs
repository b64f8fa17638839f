//! Many people who each send numbered messages, and the check that what they were promised was kept.

mod promise;

use std::{
    ops::Range,
    sync::{Arc, LazyLock},
    time::{Duration, Instant},
};

use fastrand::Rng;
use regex::Regex;
use tokio::time::sleep;

pub use self::promise::{REPEAT_MARK, Run, Tally, check_chat};
use super::{Backend, Barrier, Chat, Feature, Home, Said, Script, StandIn, User};

/// Ends every answer, so that a part of one is never taken for the whole.
pub const THE_END: &str = " That is all.";

/// One statement, so that work which moves from one table to another is counted.
const OWED: &str = "(SELECT id FROM conversations WHERE queued > 0
    UNION ALL SELECT id FROM conversations WHERE background_due IS NOT NULL
    UNION ALL SELECT conversation FROM schedules WHERE due IS NOT NULL
    UNION ALL SELECT conversation FROM outbox) AS owed";

/// Visitors are numbered from here, clear of those who talk.
const FIRST_VISITOR: usize = 10_000_000;

pub struct Crowd {
    /// Each chat, with what has been said in it.
    chats: Vec<(Chat, Vec<Said>)>,
    /// How many of the newest people talk. The others have left.
    present: usize,
    visitors: usize,
    platform: Arc<dyn StandIn>,
    random: Rng,
}

impl Crowd {
    pub const SETTINGS: &str = "[channels.telegram]\nallow = [\"*\"]\n[limits]\nmessages_per_minute = 1000000";

    pub fn new(platform: &Arc<dyn StandIn>, people: usize, seed: u64) -> Self {
        let (platform, random) = (platform.clone(), Rng::with_seed(seed));
        let mut crowd = Self { chats: Vec::new(), present: people, visitors: 0, platform, random };
        crowd.turn_over(people);
        crowd
    }

    /// New people take the places of those who have been here longest, so that no history grows long.
    pub fn turn_over(&mut self, people: usize) {
        for _ in 0..people {
            let chat = self.platform.private(User::numbered(self.chats.len()));
            self.chats.push((chat, Vec::new()));
        }
    }

    /// Sends messages in random chats, at random gaps of up to `gap_ms`.
    pub async fn talk(&mut self, messages: usize, gap_ms: u64) {
        for _ in 0..messages {
            let present = self.people_present();
            let person = self.random.usize(present);
            self.speak(person);
            sleep(Duration::from_millis(self.random.u64(..=gap_ms))).await;
        }
    }

    /// For while the bot is down. Only those speak who have before, since Discord lists no direct chats.
    pub fn talk_again(&mut self, messages: usize) {
        let known: Vec<_> = self.people_present().filter(|person| !self.chats[*person].1.is_empty()).collect();
        for _ in 0..messages {
            let person = known[self.random.usize(..known.len())];
            self.speak(person);
        }
    }

    /// Someone new says one thing, in a chat that [`Crowd::check`] leaves to the caller.
    pub fn visit(&mut self, text: &str) -> Chat {
        let chat = self.platform.private(User::numbered(FIRST_VISITOR + self.visitors));
        self.visitors += 1;
        chat.say(text);
        chat
    }

    /// How many messages have been sent, the visitors' too.
    pub fn messages(&self) -> usize {
        self.visitors + self.chats.iter().map(|(_, said)| said.len()).sum::<usize>()
    }

    /// Waits until the promise covers all that has been said, should the bot be killed now.
    pub async fn wait_until_promised(&self, home: &Home) {
        let promised = async {
            while !self.is_all_promised(home).await {
                sleep(Duration::from_millis(10)).await;
            }
        };
        super::in_time(promised, || "the bot to take what its platform will not bring again".to_owned()).await;
    }

    /// Waits until no more than `most` updates, turns, timers and replies are outstanding. Fails if that stops changing.
    pub async fn wait_for_backlog(&self, home: &Home, most: usize) {
        let mut least = (usize::MAX, Instant::now());
        loop {
            // In the order that a message moves in, so that none slips between two counts.
            let (unheard, may_stay_unheard) = match self.platform.unconfirmed_events() {
                Some(events) => (events, most),
                // The most recently active chats are read first, so one that is left unread falls ever further back.
                None => (self.unstored(home).await, 0),
            };
            let backlog = unheard + home.count(OWED).await as usize;
            if backlog <= most && unheard <= may_stay_unheard {
                return;
            }
            least = least.min((backlog, Instant::now()));
            if least.1.elapsed() > super::log::DEADLINE {
                let turns = home.sql("SELECT body FROM turns LIMIT 3").await;
                let replies = home.sql("SELECT * FROM outbox LIMIT 3").await;
                panic!("work has stalled: {unheard} updates are unheard, with {turns:?} and {replies:?}");
            }
            sleep(Duration::from_millis(100)).await;
        }
    }

    /// Asserts the promise in every chat. `runs` are all that the agent saw, oldest first.
    pub fn check(&self, runs: &[Run]) -> Tally {
        let (mut tally, mut by_person) = (Tally::default(), vec![Vec::new(); self.chats.len()]);
        runs.iter().for_each(|run| by_person[run.person].push(run));
        for (person, ((chat, said), runs)) in self.chats.iter().zip(by_person).enumerate() {
            let replies = chat.texts();
            if let Err(breach) = check_chat(said.len(), &runs, &replies, &mut tally) {
                panic!("person {person}: {breach}\nruns: {runs:?}\nreplies: {replies:#?}");
            }
        }
        tally
    }

    fn people_present(&self) -> Range<usize> {
        self.chats.len() - self.present..self.chats.len()
    }

    /// One message in twenty brings an old one back too.
    fn speak(&mut self, person: usize) {
        let (chat, said) = &mut self.chats[person];
        said.push(chat.say(format!("p{person}m{}.", said.len())));
        if self.random.u8(..20) == 0 {
            chat.redeliver(&said[self.random.usize(..said.len())]);
        }
    }

    async fn is_all_promised(&self, home: &Home) -> bool {
        match self.platform.unconfirmed_events() {
            Some(events) => events == 0 || !self.platform.lacks(Feature::Backlog),
            // The history is read only of the chats that the bot knows.
            None => {
                let speakers = self.visitors + self.chats.iter().filter(|(_, said)| !said.is_empty()).count();
                home.count("conversations").await as usize >= speakers
            }
        }
    }

    /// Where nothing is confirmed, only the database tells what the bot has heard.
    async fn unstored(&self, home: &Home) -> usize {
        let stored = home.count(&format!("inbox WHERE id LIKE '{}:%'", self.platform.facts().name)).await;
        self.messages().saturating_sub(stored as usize)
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
