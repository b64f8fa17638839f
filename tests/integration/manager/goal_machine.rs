//! `goal::advance`, as a table and under random events.

use std::{collections::HashSet, time::Duration};

use fastrand::Rng;
use goalpost::internals::goals::{Effect::*, GoalState::*, *};

const TOOK: Duration = Duration::from_secs(20);

fn budget(continuations: u32) -> Budget {
    Budget { continuations, tokens: None, time: None }
}

fn goal(state: GoalState) -> Goal {
    Goal {
        id: "goal".to_owned(),
        plan: Plan::of("Tidy up"),
        state,
        owner: Sender::operator(None),
        written_by: Vec::new(),
        steered_by: Vec::new(),
        budget: budget(3),
        spent: Spent::default(),
        stalls: 0,
        after: 0,
        created_at: Time::now(),
        updated_at: Time::now(),
    }
}

fn rules() -> Rules {
    Rules { ceiling: budget(4), max_stalls: 2, now: Time::now() }
}

fn began(cause: Cause) -> Event {
    Event::RunBegan(cause, Vec::new())
}

fn ended(outcome: RunOutcome) -> Event {
    Event::RunEnded { outcome, took: TOOK }
}

fn judged(standing: Standing, made_progress: bool, was_continuation: bool) -> Event {
    Event::Judged { verdict: Some(Verdict { criteria: Vec::new(), standing, made_progress }), was_continuation }
}

#[test]
fn each_event_gives_its_state_and_effects() {
    let (approval, answer, reply) = (NeedsYou(Need::Approval), NeedsYou(Need::Answer), NeedsYou(Need::Reply));
    let (paused, message) = (Paused(Halt::Requested), began(Cause::Message { starts_saved: false }));
    let started = || vec![UpdateCard, Record("running")];
    let closed = |name, rest: &[Effect]| [&[VoidWork, UpdateCard, Record(name)][..], rest].concat();
    let halted = |name| closed(name, &[DropRemoteCopy, Announce]);
    let unreadable = Event::Judged { verdict: None, was_continuation: false };
    for (before, event, after, effects) in [
        (Saved, began(Cause::Start), Working, started()),
        (Saved, message.clone(), Saved, vec![]),
        (Saved, began(Cause::Message { starts_saved: true }), Working, started()),
        (Working, Event::NotStarted, Saved, closed("saved", &[])),
        (Working, ended(RunOutcome::Answered), Checking, vec![Check]),
        (Working, ended(RunOutcome::Question), answer, vec![HoldWork]),
        (Working, ended(RunOutcome::Approval { serves_goal: true }), approval, vec![]),
        (Working, ended(RunOutcome::Approval { serves_goal: false }), Working, vec![]),
        (Working, ended(RunOutcome::Failed), Paused(Halt::RunFailed), halted("run_failed")),
        (Working, ended(RunOutcome::Cancelled), paused, halted("paused")),
        (Working, Event::Stranded, paused, halted("paused")),
        (Working, Event::Vanished, paused, closed("paused", &[])),
        (Working, Event::Restored, paused, closed("restored", &[])),
        (Working, judged(Standing::Met, true, true), Working, vec![]),
        (Checking, judged(Standing::Met, true, true), Met, closed("met", &[Announce])),
        (Checking, judged(Standing::NotYet, true, true), Working, vec![UpdateCard, Continue]),
        (Checking, judged(Standing::NeedsUser, true, true), reply, closed("needs_user", &[Announce])),
        (Checking, judged(Standing::Blocked, true, true), Paused(Halt::Blocked), halted("blocked")),
        (Checking, unreadable, Paused(Halt::Unjudged), halted("unjudged")),
        (Checking, Event::Settled(Met, None), Met, closed("met", &[Announce])),
        (approval, message.clone(), approval, vec![]),
        (approval, ended(RunOutcome::Failed), approval, vec![]),
        (approval, began(Cause::Decision { serves_goal: false }), approval, vec![]),
        (approval, began(Cause::Decision { serves_goal: true }), Working, vec![]),
        (answer, message.clone(), Working, vec![]),
        (reply, message.clone(), Working, started()),
        (reply, Event::HaltedQuietly(Halt::Requested), paused, closed("paused", &[DropRemoteCopy])),
        (paused, message, paused, vec![]),
        (paused, began(Cause::Start), Working, started()),
        (paused, Event::Rebudgeted(budget(1)), paused, vec![UpdateCard]),
        (paused, Event::Cleared, Cleared, closed("cleared", &[])),
        (Met, Event::Cleared, Met, vec![VoidWork]),
    ] {
        let (next, found) = advance(goal(before), event.clone(), &rules());
        assert_eq!((next.state, found), (after, effects), "{before:?} on {event:?}");
    }
}

#[test]
fn what_is_spent_and_what_has_stalled_decide_too() {
    let spent = |state| Goal { spent: Spent { continuations: 3, ..Spent::default() }, ..goal(state) };
    let (stalled, timed) = (Goal { stalls: 1, ..goal(Checking) }, Budget { time: Some(TOOK), ..budget(3) });
    let out_of_budget = Paused(Halt::OutOfBudget);
    for (before, event, after, continuations) in [
        (goal(Working), began(Cause::Continuation), Working, 1),
        (spent(Working), began(Cause::Continuation), out_of_budget, 3),
        (spent(Checking), judged(Standing::NotYet, true, true), out_of_budget, 3),
        (spent(Checking), judged(Standing::Met, true, true), Met, 3),
        (spent(out_of_budget), began(Cause::Start), Working, 0),
        (Goal { budget: budget(4), ..spent(Paused(Halt::Requested)) }, began(Cause::Start), Working, 3),
        (Goal { budget: timed, ..goal(Working) }, ended(RunOutcome::Cancelled), out_of_budget, 0),
        (stalled.clone(), judged(Standing::NotYet, false, true), Paused(Halt::NoProgress), 0),
        (stalled, judged(Standing::NotYet, false, false), Working, 0),
    ] {
        let (next, _) = advance(before.clone(), event.clone(), &rules());
        assert_eq!((next.state, next.spent.continuations), (after, continuations), "{before:?} on {event:?}");
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Turn {
    Run { serves_goal: bool },
    Verdict,
}

const GOALS_APPROVAL: RunOutcome = RunOutcome::Approval { serves_goal: true };

/// A goal, with what the manager keeps beside it. Only the effects queue a verdict or a continuation.
#[derive(Debug)]
struct Walk {
    goal: Goal,
    rules: Rules,
    turn: Option<Turn>,
    has_continuation: bool,
    /// The runs that wait for a person.
    requests: Vec<RunOutcome>,
    continuations_since_start: u32,
    events: Vec<Event>,
}

impl Walk {
    fn step(&mut self, random: &mut Rng) {
        match self.turn {
            _ if random.u8(..8) == 0 => self.interfere(random),
            Some(Turn::Run { serves_goal }) => self.end_run(random, serves_goal),
            Some(Turn::Verdict) => {
                self.turn = None;
                let standings = [Standing::Met, Standing::NeedsUser, Standing::Blocked];
                let standing = standings.get(random.usize(..16)).copied().unwrap_or(Standing::NotYet);
                self.apply(judged(standing, random.bool(), random.bool()));
            }
            None => self.begin_run(random),
        }
    }

    fn interfere(&mut self, random: &mut Rng) {
        match random.u8(..16) {
            0 => self.apply(Event::Cleared),
            1 => self.apply(Event::Vanished),
            2 => self.apply(Event::Halted(Halt::ApprovalExpired)),
            3 => self.apply(Event::HaltedQuietly(Halt::Requested)),
            4 => self.apply(Event::Restored),
            5 if self.turn == Some(Turn::Verdict) => self.apply(Event::Settled(Paused(Halt::Unjudged), None)),
            6..=10 => {
                let time = random.bool().then(|| TOOK * random.u32(1..20));
                self.rules.ceiling = Budget { time, ..budget(random.u32(..4)) };
            }
            _ => self.apply(Event::Rebudgeted(budget(random.u32(..6)))),
        }
    }

    fn begin_run(&mut self, random: &mut Rng) {
        let approval = self.requests.iter().position(|request| *request != RunOutcome::Question);
        // The owner's turns wait behind the owner's approval.
        let is_held = self.requests.contains(&GOALS_APPROVAL);
        let (cause, serves_goal) = match approval {
            Some(index) if random.bool() => {
                let serves_goal = self.requests.remove(index) == GOALS_APPROVAL;
                (Cause::Decision { serves_goal }, serves_goal)
            }
            None if !self.goal.state.is_pursued() && random.bool() => (Cause::Start, true),
            _ if self.has_continuation && !is_held && random.u8(..4) > 0 => (Cause::Continuation, true),
            _ => (Cause::Message { starts_saved: random.bool() }, !is_held && random.bool()),
        };
        if !matches!(cause, Cause::Decision { .. }) {
            self.requests.retain(|request| *request != RunOutcome::Question);
        }
        self.has_continuation &= cause != Cause::Continuation;
        self.turn = Some(Turn::Run { serves_goal });
        self.apply(began(cause));
        match cause {
            Cause::Start => self.continuations_since_start = 0,
            Cause::Continuation if self.goal.state == Working => {
                self.continuations_since_start += 1;
                assert!(self.continuations_since_start <= self.goal.budget.continuations, "{self:#?}");
            }
            _ => {}
        }
    }

    fn end_run(&mut self, random: &mut Rng, serves_goal: bool) {
        let requests = [RunOutcome::Question, RunOutcome::Approval { serves_goal }];
        let others = [RunOutcome::Failed, RunOutcome::Cancelled, RunOutcome::Stopped];
        let outcome = requests.into_iter().chain(others).nth(random.usize(..16)).unwrap_or(RunOutcome::Answered);
        self.turn = None;
        self.requests.extend(requests.contains(&outcome).then_some(outcome));
        self.apply(ended(outcome));
        // A stop is the one thing that takes a goal's work away without telling it.
        if outcome == RunOutcome::Stopped && !self.has_continuation && self.requests.is_empty() {
            self.apply(Event::Stranded);
        }
    }

    fn apply(&mut self, event: Event) {
        let (next, effects) = advance(self.goal.clone(), event.clone(), &self.rules);
        let before = std::mem::replace(&mut self.goal, next).state;
        self.events.push(event);
        for effect in &effects {
            match effect {
                VoidWork => {
                    self.has_continuation = false;
                    self.turn.take_if(|turn| *turn == Turn::Verdict);
                }
                HoldWork => self.has_continuation = false,
                Check => self.turn = Some(Turn::Verdict),
                Continue => self.has_continuation = true,
                UpdateCard | Record(_) | DropRemoteCopy | Announce => {}
            }
        }
        assert!(!before.is_ended() || self.goal.state == before && !effects.contains(&Announce), "{self:#?}");
        let (budget, ceiling) = (self.goal.budget, self.rules.ceiling);
        let is_in_time = ceiling.time.is_none_or(|most| budget.time.is_some_and(|time| time <= most));
        assert!(budget.continuations <= ceiling.continuations && is_in_time, "{self:#?}");
    }

    /// Whether the goal has ended, or has a turn, a request or a person that will move it, and no work if it rests.
    fn is_sound(&self) -> bool {
        let is_at_rest = !self.has_continuation && self.turn != Some(Turn::Verdict);
        let is_moved_by = |cause| advance(self.goal.clone(), began(cause), &self.rules).0.state == Working;
        match self.goal.state {
            Working => self.turn.is_some() || self.has_continuation || !self.requests.is_empty(),
            Checking => self.turn == Some(Turn::Verdict),
            NeedsYou(Need::Approval) => self.requests.contains(&GOALS_APPROVAL),
            NeedsYou(Need::Answer) => self.requests.contains(&RunOutcome::Question),
            NeedsYou(Need::Reply) => is_at_rest && is_moved_by(Cause::Message { starts_saved: false }),
            Saved | Paused(_) => is_at_rest && is_moved_by(Cause::Start),
            Met | Cleared => is_at_rest,
        }
    }
}

#[test]
fn no_order_of_events_strands_a_goal_revives_an_ended_one_or_passes_a_budget() {
    let mut seen = HashSet::new();
    for seed in 0..500 {
        let mut random = Rng::with_seed(seed);
        let mut walk = Walk {
            goal: goal(Saved),
            rules: rules(),
            turn: None,
            has_continuation: false,
            requests: Vec::new(),
            continuations_since_start: 0,
            events: Vec::new(),
        };
        for _ in 0..100 {
            walk.step(&mut random);
            assert!(walk.is_sound(), "seed {seed}: {walk:#?}");
            seen.insert(format!("{:?}", walk.goal.state));
        }
    }
    assert_eq!(seen.len(), 15, "the walks must reach every state, with each need and each halt: {seen:?}");
}
