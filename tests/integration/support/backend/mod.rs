//! A strict stand-in for a remote gateway.
//!
//! ```ignore
//! let (bot, backend) = Backend::with_bot(Flavour::August, "").await;
//! bot.chat.echo("hello").await; // unless a script is queued, a run answers `echo: ` and its message
//! backend.script(Script::new().say("half").hold(&barrier).say("done"));
//! backend.faults.on("POST /runs").lose();
//! backend.restart();
//! assert_eq!(backend.runs_of("hello"), 1);
//! ```

mod catalog;
mod goals;
mod routes;
mod runs;
mod script;
mod stream;
mod world;

use std::{ops::Deref, sync::Arc};

use parking_lot::Mutex;
use serde_json::Value;

pub use self::script::Script;
use self::world::{Thread, World};
use super::{
    Bot, Channel, Log,
    wire::{Port, Wire},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flavour {
    /// DeerFlow of August 2026.
    August,
    /// DeerFlow of November 2026: `from-chat`, idempotency keys and approvals.
    November,
    LangGraph,
}

impl Flavour {
    pub const ALL: [Self; 3] = [Self::August, Self::November, Self::LangGraph];
}

/// A run that the backend has accepted.
#[derive(Clone, Debug)]
pub struct Started {
    pub thread: String,
    pub owner: String,
    /// Its message; empty for a resume.
    pub text: String,
    pub body: Value,
}

/// Dereferences to its [`Wire`], for `url`, `calls`, `refusals` and `faults`.
#[derive(Clone)]
pub struct Backend {
    pub flavour: Flavour,
    pub runs: Log<Started>,
    wire: Wire,
    world: Arc<Mutex<World>>,
}

impl Backend {
    pub const TOKEN: &str = "internal-token-0123456789abcdef";

    pub async fn start(flavour: Flavour) -> Self {
        let port = Port::bind().await;
        let backend = Self { flavour, runs: Log::default(), wire: Wire::new("backend", &port), world: Arc::default() };
        let served = backend.clone();
        port.serve(backend.wire.router(move |call| served.clone().handle(call)));
        backend
    }

    /// A backend, and a Telegram bot that is served from it. `settings` is merged over the defaults.
    pub async fn with_bot(flavour: Flavour, settings: &str) -> (Bot, Self) {
        let backend = Self::start(flavour).await;
        let mut bot = Bot::prepare(Channel::Telegram, &backend.settings()).await;
        bot.home.configure(settings);
        bot.serve().await;
        (bot, backend)
    }

    /// The `[gateway]` table that points here.
    pub fn settings(&self) -> String {
        let kind = if self.is_deerflow() { "deerflow" } else { "langgraph" };
        format!("[gateway]\nkind = \"{kind}\"\nurl = \"{}\"\ntoken = \"{}\"\n", self.url, Self::TOKEN)
    }

    /// Queues what the next run does.
    pub fn script(&self, script: impl Into<Script>) -> &Self {
        self.world.lock().scripts.push_back(script.into());
        self
    }

    /// Replaces what a run does when no script is queued.
    pub fn otherwise(&self, script: impl Fn(&Started) -> Script + Send + 'static) {
        self.world.lock().otherwise = Some(Box::new(script));
    }

    /// Queues the objective that `from-chat` writes next. With none queued, its model fails.
    pub fn synthesis(&self, objective: &str) {
        self.world.lock().objectives.push_back(objective.to_owned());
    }

    /// Threads and run records survive. Active runs fail, streams close, and their events are gone.
    pub fn restart(&self) {
        self.world.lock().threads.values_mut().for_each(Thread::orphan_runs);
    }

    /// A restart that loses every thread.
    pub fn forget(&self) {
        self.restart();
        self.world.lock().threads.clear();
    }

    /// A thread that some other client has made and talked in.
    pub fn seed_thread(&self, id: &str, owner: &str, question: &str, answer: &str) {
        self.world.lock().threads.insert(id.to_owned(), Thread::seeded(owner, question, answer));
    }

    /// How many runs have had `text` in their message.
    pub fn runs_of(&self, text: &str) -> usize {
        self.runs.matching(|run| run.text.contains(text)).len()
    }

    #[track_caller]
    pub fn last_run(&self) -> Started {
        self.runs.all().pop().expect("a run has been started")
    }

    /// The statuses of a thread's runs, oldest first.
    pub fn statuses(&self, thread: &str) -> Vec<&'static str> {
        self.world.lock().threads[thread].runs.iter().map(|run| run.status()).collect()
    }

    /// Waits until a thread's latest run has ended.
    pub async fn finished(&self, thread: &str) {
        let run = self.world.lock().threads[thread].runs.last().cloned().unwrap();
        super::in_time(run.ended(), || format!("the end of the run on {thread}")).await;
    }

    /// Null if the thread has none.
    pub fn goal(&self, thread: &str) -> Value {
        self.world.lock().threads[thread].goal.clone()
    }

    /// As when someone clears or replaces the goal in the web interface.
    pub fn change_goal(&self, thread: &str, goal: Value) {
        self.world.lock().threads.get_mut(thread).unwrap().goal = goal;
    }

    /// From now on, a caller without the right token is the default user, whomever it names.
    pub fn turn_authentication_off(&self) {
        self.world.lock().is_open = true;
    }

    pub fn has_thread(&self, thread: &str) -> bool {
        self.world.lock().threads.contains_key(thread)
    }

    fn is_deerflow(&self) -> bool {
        self.flavour != Flavour::LangGraph
    }
}

impl Deref for Backend {
    type Target = Wire;

    fn deref(&self) -> &Wire {
        &self.wire
    }
}
