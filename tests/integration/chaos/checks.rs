//! The storm's checks can fail.

use std::time::{Duration, Instant};

use super::{
    errands,
    job::{Job, Request, Step},
};
use crate::support::{
    crowd::{self, Run, THE_END},
    *,
};

#[test]
fn the_check_notices_each_kind_of_breach() {
    let holds = |runs: &[usize], replies: &[&str]| {
        let runs: Vec<_> = runs
            .iter()
            .map(|n| Run { person: 0, messages: vec![*n], may_have_failed: false, has_failed: false })
            .collect();
        let replies: Vec<_> = replies.iter().map(|reply| format!("{reply}{THE_END}")).collect();
        crowd::check_chat(2, &runs.iter().collect::<Vec<_>>(), &replies, &mut Default::default()).is_ok()
    };
    assert!(holds(&[0, 1], &["p0m0.", "(This may be a repeat.) p0m0.", "p0m1."]));
    assert!(!holds(&[0, 0, 1], &["p0m0.", "p0m1."]), "a second run");
    assert!(!holds(&[1], &["p0m1."]), "a lost message");
    assert!(!holds(&[0, 1], &["p0m0."]), "a lost answer");
    assert!(!holds(&[1, 0], &["p0m1.", "p0m0."]), "runs out of order");
    assert!(!holds(&[0, 1], &["p0m1.", "p0m0."]), "answers out of order");
    assert!(!holds(&[0, 1], &["p0m0.", "p0m0.", "p0m1."]), "a repeat without its mark");

    let failure_after_answer_holds = |has_failed| {
        let run = Run { person: 0, messages: vec![0], may_have_failed: true, has_failed };
        let replies = [format!("p0m0.{THE_END}"), "The agent's run failed. Use /retry to try again.".to_owned()];
        crowd::check_chat(1, &[&run], &replies, &mut Default::default()).is_ok()
    };
    assert_eq!([true, false].map(failure_after_answer_holds), [true, false]);
}

#[test]
fn the_check_of_an_errands_chat_notices_each_kind_of_breach() {
    let repeats = |replies: &[&str]| {
        let replies: Vec<_> = replies.iter().map(|reply| (*reply).to_owned()).collect();
        errands::check_chat(&["saved", "met"].map(Matcher::from), &replies).ok()
    };
    assert_eq!(repeats(&["saved", "📌 A job\nStatus: met", "met", "(This may be a repeat.) met"]), Some(1));
    assert_eq!(repeats(&["saved"]), None, "no ending");
    assert_eq!(repeats(&["met", "saved"]), None, "out of order");
    assert_eq!(repeats(&["saved", "met", "met"]), None, "a repeat without its mark");
    assert_eq!(repeats(&["saved", "paused", "met"]), None, "another reply");
}

#[test]
fn the_check_of_a_goals_rounds_notices_each_kind_of_breach() {
    use Step::{Asked, Did, Waited, Woken};
    let (with_two_rounds_and_a_wait, began) = (Job(1), Instant::now());
    let requests = |history: &[Step], gap_ms: u64| {
        let request = |length: usize| {
            let at = began + Duration::from_millis(gap_ms * length as u64);
            Request { at, history: history[..length].to_vec() }
        };
        (1..=history.len()).map(request).collect::<Vec<_>>()
    };
    let holds = |history: &[Step]| with_two_rounds_and_a_wait.check(&requests(history, 1000)).is_ok();
    let sound = [Asked(1), Did(1), Asked(2), Waited, Woken];
    assert!(holds(&sound));
    assert!(holds(&[Asked(1), Woken, Did(1), Asked(2), Waited, Woken, Woken]), "two outages of the model");
    assert!(!holds(&[]), "no run");
    assert!(!holds(&sound[..3]), "a lost wake-up");
    assert!(!holds(&[Asked(1), Asked(1), Did(1), Asked(2), Waited, Woken]), "a round begun twice");
    assert!(!holds(&[Asked(1), Did(1), Asked(2), Waited, Woken, Did(2), Woken]), "a second wake-up");
    assert!(with_two_rounds_and_a_wait.check(&requests(&sound, 500)).is_err(), "a wait that ended early");

    let mut begun_again = requests(&sound[..3], 1000);
    begun_again.extend(requests(&sound, 1000));
    assert!(with_two_rounds_and_a_wait.check(&begun_again).is_err(), "a stored round that was run again");
}
