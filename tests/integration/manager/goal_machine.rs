//! `goal::advance`, as a table and under random events.

use std::{collections::HashSet, time::Duration};

use fastrand::Rng;
use goalpost::internals::goals::{Effect::*, GoalState::*, *};

const TOOK: Duration = Duration::from_secs(20);

fn budget(continuations: u32) -> Budget {
    Budget { continuations, tokens: None, time: None }
}

fn goal(state: GoalState) -> Goal {
    Goal { state, ..Goal::new(Plan::of("Tidy up"), Sender::operator(None), budget(3)) }
}

fn rules() -> Rules {
    Rules { ceiling: budget(4), max_stalls: 2, now: NOW }
}

fn began(cause: Cause) -> Event {
    Event::RunBegan(cause, Vec::new())
}

fn ended(outcome: RunOutcome) -> Event {
    Event::RunEnded { outcome, took: TOOK }
}

fn judged(standing: Standing, made_progress: bool, was_continuation: bool) -> Event {
    let verdict = Verdict {
        plan: Plan::of("Tidy up"),
        standing,
        made_progress,
        note: None,
        broken_files: Vec::new(),
        doubts: None,
    };
    Event::Judged { verdict: Some(verdict), was_continuation }
}

fn amended(edit: Edit) -> Event {
    Event::Amended(Sender::operator(None), vec![edit])
}

fn added() -> Event {
    amended(Edit::Add(Criterion::new("It is dusted", false)))
}

fn remarked() -> Event {
    Event::Remarked(Sender::operator(None), "Not the desk".to_owned())
}

fn outage(retry_after: Duration) -> RunOutcome {
    RunOutcome::Outage { retry_after, made_steps: false }
}

const NOW: Time = Time(1_000_000);
const LATER: Time = Time(9_000_000);

#[test]
fn each_event_gives_its_state_and_effects() {
    let (approval, answer, reply) = (NeedsYou(Need::Approval), NeedsYou(Need::Answer), NeedsYou(Need::Reply));
    let (paused, message) = (Paused(Halt::Requested), began(Cause::Message { starts_saved: false }));
    let started = || vec![UpdateCard, Record("running")];
    let closed = |name, rest: &[Effect]| [&[VoidWork, UpdateCard, Record(name)][..], rest].concat();
    let halted = |name| closed(name, &[DropRemoteCopy, Release, Announce]);
    let told = |name| closed(name, &[Release, Announce]);
    let (opinion, reason, waiting) = (NeedsYou(Need::Opinion), NeedsYou(Need::Reason), Waiting(LATER, Wait::Asked));
    let (soon, name) = (NOW + Duration::from_secs(2), || "Ada".to_owned());
    let unreadable = Event::Judged { verdict: None, was_continuation: false };
    for (before, event, after, effects) in [
        (Saved, began(Cause::Start), Working, started()),
        (Saved, message.clone(), Saved, vec![]),
        (Saved, began(Cause::Message { starts_saved: true }), Working, started()),
        (Working, Event::NotStarted, Saved, closed("saved", &[Release])),
        (Working, ended(RunOutcome::Answered), Checking, vec![UpdateCard, Check]),
        (Working, ended(RunOutcome::Question), answer, vec![HoldWork, UpdateCard]),
        (Working, ended(RunOutcome::Approval { serves_goal: true }), approval, vec![UpdateCard]),
        (Working, ended(RunOutcome::Approval { serves_goal: false }), Working, vec![]),
        (Working, ended(RunOutcome::Failed), Paused(Halt::RunFailed), halted("run_failed")),
        (Working, ended(RunOutcome::Cancelled), paused, halted("paused")),
        (Working, Event::Stranded, paused, halted("paused")),
        (Working, Event::Vanished, paused, closed("paused", &[Release])),
        (Working, Event::Restored, paused, closed("restored", &[])),
        (Working, judged(Standing::Met, true, true), Working, vec![]),
        (Checking, judged(Standing::Met, true, true), Met, told("met")),
        (Checking, judged(Standing::NotYet, true, true), Working, vec![UpdateCard, Continue]),
        (Checking, judged(Standing::NeedsUser, true, true), reply, told("needs_user")),
        (Checking, judged(Standing::Blocked, true, true), Paused(Halt::Blocked), halted("blocked")),
        (Checking, unreadable, Paused(Halt::Unjudged), halted("unjudged")),
        (Checking, Event::Settled(Met, None), Met, told("met")),
        (approval, message.clone(), approval, vec![]),
        (approval, ended(RunOutcome::Failed), approval, vec![]),
        (approval, began(Cause::Decision { serves_goal: false }), approval, vec![]),
        (answer, began(Cause::Aside), answer, vec![]),
        (approval, began(Cause::Decision { serves_goal: true }), Working, vec![UpdateCard]),
        (answer, message.clone(), Working, vec![UpdateCard]),
        (reply, message.clone(), Working, started()),
        (reply, Event::HaltedQuietly(Halt::Requested), paused, closed("paused", &[DropRemoteCopy, Release])),
        (Working, ended(RunOutcome::Yielded), Working, vec![UpdateCard, Continue]),
        (Working, ended(RunOutcome::Waits(LATER)), waiting, vec![HoldWork, UpdateCard, Record("waiting"), SetTimer]),
        (Working, ended(outage(Duration::ZERO)), Waiting(soon, Wait::Model), vec![HoldWork, UpdateCard, SetTimer]),
        (Working, ended(outage(Duration::from_secs(3601))), Paused(Halt::RunFailed), halted("run_failed")),
        (
            Checking,
            Event::VerifierAway(Duration::ZERO),
            Waiting(soon, Wait::Verifier),
            vec![HoldWork, UpdateCard, SetTimer],
        ),
        (waiting, message.clone(), waiting, vec![]),
        (waiting, ended(RunOutcome::Answered), waiting, vec![]),
        (waiting, Event::Woken, Working, vec![HoldWork, UpdateCard, ContinueAfterWait]),
        (Waiting(soon, Wait::Verifier), Event::Woken, Checking, vec![HoldWork, UpdateCard, QueueCheck]),
        (paused, Event::Woken, paused, vec![]),
        (Working, added(), Working, vec![UpdateCard, Record("amended")]),
        (Met, added(), Checking, vec![UpdateCard, Record("amended"), QueueCheck]),
        (Checking, judged(Standing::NeedsOpinion, true, true), opinion, told("needs_user")),
        (opinion, Event::Confirmed(name()), Met, told("met")),
        (Working, Event::Confirmed(name()), Working, vec![]),
        (paused, Event::Accepted(name()), Met, halted("accepted")),
        (Met, Event::Doubted, reason, told("needs_user")),
        (reason, message.clone(), reason, vec![]),
        (reason, remarked(), Working, started()),
        (paused, message, paused, vec![]),
        (paused, began(Cause::Start), Working, started()),
        (paused, Event::Rebudgeted(budget(1)), paused, vec![UpdateCard]),
        (paused, Event::Cleared, Cleared, closed("cleared", &[Release])),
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

#[test]
fn an_outage_is_waited_out_with_longer_and_longer_waits_for_an_hour() {
    let (mut goal, mut waits) = (goal(Working), Vec::new());
    loop {
        goal = advance(goal, ended(outage(Duration::ZERO)), &rules()).0;
        let Waiting(until, _) = goal.state else { break };
        waits.push(until.since(NOW).as_secs());
        goal = advance(advance(goal, Event::Woken, &rules()).0, began(Cause::AfterWait), &rules()).0;
    }
    assert_eq!((&waits[..4], waits.iter().max(), waits.iter().sum()), (&[2, 4, 8, 16][..], Some(&300), 3600));
    assert_eq!((goal.state, goal.spent.continuations, goal.stalls), (Paused(Halt::RunFailed), 0, 0));
}

#[test]
fn a_wait_uses_no_time_and_no_continuation_but_cannot_repeat_for_ever() {
    let (mut goal, mut waits) = (Goal { budget: budget(0), ..goal(Working) }, 0);
    loop {
        goal = advance(goal, Event::RunEnded { outcome: RunOutcome::Waits(LATER), took: Duration::ZERO }, &rules()).0;
        if !goal.state.is_waiting() {
            break;
        }
        waits += 1;
        for event in [ended(RunOutcome::Answered), Event::Woken, began(Cause::AfterWait)] {
            goal = advance(goal, event, &rules()).0;
        }
    }
    assert_eq!((waits, goal.state, goal.spent.time), (100, Paused(Halt::OutOfBudget), Duration::ZERO));
}

#[test]
fn the_writer_can_change_criteria_but_never_a_check() {
    let checked = advance(goal(Working), amended(Edit::SetCheck("make test".to_owned())), &rules()).0;
    let edits = vec![
        Edit::Drop("make test".to_owned()),
        Edit::DropCheck("make test".to_owned()),
        Edit::SetCheck("true".to_owned()),
    ];
    let writing = Writing { objective: "Tidy up".to_owned(), edits, ..Writing::default() };
    assert_eq!(advance(checked.clone(), Event::Written(writing), &rules()).0.plan.checks, checked.plan.checks);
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
    continuation: Option<Cause>,
    has_timer: bool,
    has_queued_check: bool,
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
                if random.u8(..8) == 0 {
                    return self.apply(Event::VerifierAway(Duration::ZERO));
                }
                let standings = [Standing::Met, Standing::NeedsUser, Standing::Blocked, Standing::NeedsOpinion];
                let standing = standings.get(random.usize(..16)).copied().unwrap_or(Standing::NotYet);
                self.apply(judged(standing, random.bool(), random.bool()));
            }
            None if std::mem::take(&mut self.has_queued_check) => self.turn = Some(Turn::Verdict),
            None if self.has_timer && random.bool() => self.apply(Event::Woken),
            None => self.begin_run(random),
        }
    }

    fn interfere(&mut self, random: &mut Rng) {
        match random.u8(..22) {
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
            11 | 12 => self.apply(added()),
            13 | 14 => self.apply(Event::Doubted),
            15 => self.apply(Event::Accepted("Ada".to_owned())),
            16 => self.apply(Event::Confirmed("Ada".to_owned())),
            17 => self.apply(Event::Halted(Halt::CheckBarred)),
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
            _ if let Some(cause) = self.continuation.take_if(|_| !is_held && random.u8(..4) > 0) => (cause, true),
            _ => (Cause::Message { starts_saved: random.bool() }, !is_held && random.bool()),
        };
        if !matches!(cause, Cause::Decision { .. }) {
            self.requests.retain(|request| *request != RunOutcome::Question);
        }
        self.turn = Some(Turn::Run { serves_goal });
        if serves_goal && matches!(cause, Cause::Message { .. }) {
            self.apply(remarked());
        }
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
        let others = others.into_iter().chain([RunOutcome::Yielded, RunOutcome::Waits(LATER), outage(Duration::ZERO)]);
        let outcome = requests.into_iter().chain(others).nth(random.usize(..16)).unwrap_or(RunOutcome::Answered);
        self.turn = None;
        self.requests.extend(requests.contains(&outcome).then_some(outcome));
        self.apply(ended(outcome));
        // A stop is the one thing that takes a goal's work away without telling it.
        if outcome == RunOutcome::Stopped
            && self.continuation.is_none()
            && !self.has_timer
            && !self.has_queued_check
            && self.requests.is_empty()
        {
            self.apply(Event::Stranded);
        }
    }

    fn apply(&mut self, event: Event) {
        let (next, effects) = advance(self.goal.clone(), event.clone(), &self.rules);
        let before = std::mem::replace(&mut self.goal, next).state;
        let is_reopened = before == Met && matches!(event, Event::Doubted | Event::Amended(..));
        // These renew a budget that is spent.
        if matches!(event, Event::Amended(..) | Event::Remarked(..)) {
            self.continuations_since_start = self.continuations_since_start.min(self.goal.spent.continuations);
        }
        self.events.push(event);
        for effect in &effects {
            match effect {
                VoidWork => {
                    (self.continuation, self.has_timer, self.has_queued_check) = (None, false, false);
                    self.turn.take_if(|turn| *turn == Turn::Verdict);
                }
                HoldWork => (self.continuation, self.has_timer) = (None, false),
                Check => self.turn = Some(Turn::Verdict),
                QueueCheck => self.has_queued_check = true,
                Continue => self.continuation = Some(Cause::Continuation),
                ContinueAfterWait => self.continuation = Some(Cause::AfterWait),
                SetTimer => self.has_timer = true,
                UpdateCard | Record(_) | DropRemoteCopy | Release | Announce => {}
            }
        }
        assert!(
            !before.is_ended() || is_reopened || self.goal.state == before && !effects.contains(&Announce),
            "{self:#?}"
        );
        let (budget, ceiling) = (self.goal.budget, self.rules.ceiling);
        let is_in_time = ceiling.time.is_none_or(|most| budget.time.is_some_and(|time| time <= most));
        assert!(budget.continuations <= ceiling.continuations && is_in_time, "{self:#?}");
    }

    /// Whether the goal has ended, or has a turn, a request or a person that will move it, and no work if it rests.
    fn is_sound(&self) -> bool {
        let is_at_rest = self.continuation.is_none() && !self.has_timer && self.turn != Some(Turn::Verdict);
        let is_moved_by = |cause| advance(self.goal.clone(), began(cause), &self.rules).0.state == Working;
        match self.goal.state {
            Working => self.turn.is_some() || self.continuation.is_some() || !self.requests.is_empty(),
            Checking => self.turn == Some(Turn::Verdict) || self.has_queued_check,
            Waiting(..) => self.has_timer && self.continuation.is_none(),
            NeedsYou(Need::Opinion | Need::Reason) => {
                is_at_rest && advance(self.goal.clone(), remarked(), &self.rules).0.state == Working
            }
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
            continuation: None,
            has_timer: false,
            has_queued_check: false,
            requests: Vec::new(),
            continuations_since_start: 0,
            events: Vec::new(),
        };
        for _ in 0..100 {
            walk.step(&mut random);
            assert!(walk.is_sound(), "seed {seed}: {walk:#?}");
            let state = if let Waiting(_, wait) = walk.goal.state { Waiting(NOW, wait) } else { walk.goal.state };
            seen.insert(format!("{state:?}"));
        }
    }
    assert_eq!(seen.len(), 21, "the walks must reach every state, with each need and each halt: {seen:?}");
}
