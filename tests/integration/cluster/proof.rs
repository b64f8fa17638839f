//! Three replicas and 2,000 messages, through every mishap that a deployment is meant to outlast.

use std::time::{Duration, Instant};

use fastrand::Rng;
use parking_lot::Mutex;

use super::bot_on;
use crate::support::{
    crowd::{self, Crowd},
    *,
};

const PEOPLE: usize = 100;
/// Ten of these make the 2,000 messages.
const BATCH: usize = 200;
const GAP_MS: u64 = 60;
const TAKEOVER: Duration = Duration::from_secs(15);

struct Cluster {
    /// By their ids in the database.
    replicas: Vec<(Value, Server)>,
    ids_seen: Vec<Value>,
    bot: Bot,
    backend: Backend,
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL and NATS, and takes minutes"]
async fn every_message_gets_one_run_and_its_answer_in_order() {
    let (mut postgres, mut nats, began) = (Postgres::start().await, Nats::start().await, Instant::now());
    // With no idempotency keys to help, a second request for a run would be a second run.
    let backend = Backend::start(Flavour::August).await;
    let bot = bot_on(&postgres, &[&nats.settings(), &backend.settings(), Crowd::SETTINGS]).await;
    let (home, mut crowd) = (bot.home.clone(), Crowd::new(&bot.platform, PEOPLE, 1));
    let mut cluster = Cluster { replicas: Vec::new(), ids_seen: Vec::new(), bot, backend };
    for _ in 0..3 {
        cluster.add_replica().await;
    }
    cluster.hold_probes(&Barrier::new());
    crowd.talk(BATCH, GAP_MS).await;
    crowd.wait_for_backlog(&home, PEOPLE / 4).await;

    let (_, after_kill) = tokio::join!(crowd.talk(2 * BATCH, GAP_MS), cluster.kill_the_poller());
    println!("A killed replica's polling and runs were taken over and answered in {after_kill:.1?}.");
    crowd.wait_for_backlog(&home, PEOPLE / 4).await;

    let (_, after_freeze) = tokio::join!(crowd.talk(2 * BATCH, GAP_MS), cluster.freeze_the_poller());
    println!("A frozen replica's were in {after_freeze:.1?}.");
    crowd.wait_for_backlog(&home, PEOPLE / 4).await;
    crowd.talk(BATCH / 2, GAP_MS).await;

    postgres.stop();
    crowd.talk(BATCH / 2, GAP_MS).await;
    postgres.resume().await;
    let resumed_at = Instant::now();
    cluster.bot.chat.ask("Is the database back?", crowd::THE_END).await;
    println!("The first new message was answered {:.1?} after PostgreSQL's restart.", resumed_at.elapsed());
    crowd.talk(BATCH, GAP_MS).await;

    nats.stop();
    crowd.talk(BATCH, GAP_MS).await;
    tokio::join!(crowd.talk(2 * BATCH, GAP_MS), cluster.roll());

    crowd.wait_for_backlog(&home, 0).await;
    let tally = crowd.check(&crowd::runs_on(&cluster.backend));
    println!("In {:.0?}: {tally}.", began.elapsed());
    assert_eq!((tally.messages, tally.answered), (2000, 2000));
    assert!(after_kill.max(after_freeze) < TAKEOVER);
}

impl Cluster {
    async fn add_replica(&mut self) {
        let server = self.bot.home.serve().await;
        let alive = self.bot.home.sql("SELECT id FROM replicas").await.concat();
        let id =
            alive.into_iter().find(|id| !self.ids_seen.contains(id)).expect("a replica that listens has its lease");
        self.ids_seen.push(id.clone());
        self.replicas.push((id, server));
    }

    async fn kill_the_poller(&mut self) -> Duration {
        let (poller, barrier, probes) = self.give_the_poller_runs().await;
        self.replicas.remove(poller).1.kill().await;
        let took = self.time_the_takeover(&barrier, &probes).await;
        self.add_replica().await;
        took
    }

    async fn freeze_the_poller(&mut self) -> Duration {
        let (poller, barrier, probes) = self.give_the_poller_runs().await;
        let (_, server) = &self.replicas[poller];
        server.freeze();
        let took = self.time_the_takeover(&barrier, &probes).await;
        server.thaw();
        server.logged("no longer this process's").await;
        took
    }

    /// As a deploy does: each replica is told to stop, and a new one takes its place.
    async fn roll(&mut self) {
        for _ in 0..self.replicas.len() {
            let (_, mut old) = self.replicas.remove(0);
            old.terminate();
            old.finish().await.success();
            self.add_replica().await;
        }
    }

    /// From now on, runs for a probe wait at `barrier`.
    fn hold_probes(&self, barrier: &Barrier) {
        let (barrier, random) = (barrier.clone(), Mutex::new(Rng::with_seed(1)));
        self.backend.otherwise(move |run| match run.text.as_str() {
            "probe" => Script::new().hold(&barrier).say("probed"),
            text => crowd::slow_echo(text, &mut random.lock()),
        });
    }

    /// Finds the replica that polls, and has it hold runs of ours, so that its end is sure to interrupt some.
    async fn give_the_poller_runs(&self) -> (usize, Barrier, Vec<Chat>) {
        let (barrier, first) = (Barrier::new(), PEOPLE + self.backend.runs_of("probe"));
        self.hold_probes(&barrier);
        let probes: Vec<_> = (first..first + 10).map(|number| self.bot.private(User::numbered(number))).collect();
        probes.iter().for_each(|chat| drop(chat.say("probe")));
        barrier.reached_by(probes.len()).await;

        let owners = "SELECT owner FROM roles JOIN conversations c ON work_owner = owner
            JOIN turns ON conversation = c.id WHERE name = 'listen telegram'";
        let owners = self.bot.home.sql(&format!("{owners} AND body LIKE '%\"text\":\"probe\"%'")).await.concat();
        let poller = self.replicas.iter().position(|(id, _)| owners.contains(id));
        (poller.expect("the replica that polls has taken up a probe"), barrier, probes)
    }

    /// Until the runs that were interrupted are answered, and a new message is too.
    async fn time_the_takeover(&self, barrier: &Barrier, probes: &[Chat]) -> Duration {
        let began = Instant::now();
        barrier.release();
        self.bot.chat.ask("Is anyone there?", crowd::THE_END).await;
        for chat in probes {
            chat.expect("probed").await;
        }
        began.elapsed()
    }
}
