//! DeerFlow pursues its goals itself. On LangGraph the loop is ours.

use super::{detail, talking};
use crate::support::*;

#[tokio::test]
async fn deerflows_loop_runs_inside_one_run_and_its_outcome_is_reported() {
    let (bot, backend) = Backend::with_bot(Flavour::August, "[goals]\ncontinuations = 20").await;
    backend.script(Script::new().say("Step 1 done.").continuation().say("Step 2 done."));
    bot.chat.ask("/goal Finish both steps", says("goal-met").and(says("goal-met-by-gateway"))).await;
    assert_eq!((bot.chat.count_finals("Step 2 done."), bot.chat.count("goal_continuation")), (1, 0));
    assert_eq!(
        backend.called("PUT /goal").await.body,
        json!({"objective": "Finish both steps", "max_continuations": 8})
    );
    assert_eq!(backend.runs.all().len(), 1);
}

#[tokio::test]
async fn what_deerflow_calls_met_is_verified_with_the_files_that_it_returned_and_sent_back_if_it_is_not() {
    let (bot, backend) = Backend::with_bot(Flavour::August, "").await;
    let verdict = |finding| Reply::json(json!({"criteria": [finding], "status": "met", "progress": true}));
    bot.model.criteria(&["Both rows are listed"]).judge(Reply::tool("read_file", json!({"path": "rows.csv"})));
    bot.model.judge(verdict(json!({"met": false, "reason": "Row b is missing."})));
    bot.model.judge(verdict(json!({"met": true, "action": true, "quote": "b,2"})));
    backend.script(Script::new().present("/mnt/user-data/outputs/rows.csv", "a,1").say("Both are there."));
    backend.script(Script::new().present("/mnt/user-data/outputs/rows.csv", "a,1\nb,2").say("Now they are."));
    bot.chat.ask("/goal List the rows", says("goal-met").and(says("goal-basis-file"))).await;

    let runs = backend.runs.all();
    assert!(runs[0].text.contains("- Both rows are listed") && runs[1].text.contains("Row b is missing."));
    assert_eq!(bot.model.asked(Purpose::Judge)[1].tool_results(), ["a,1"]);
    assert_eq!((backend.calls_to("PUT /goal").len(), bot.telegram.calls_to("sendDocument").len()), (2, 1));
}

#[tokio::test]
async fn deerflows_word_is_not_enough_once_the_verifier_has_found_fault() {
    let (bot, _backend) = Backend::with_bot(Flavour::August, "").await;
    bot.model.judge(Reply::json(json!({"criteria": [{"met": false, "reason": "No rows."}], "status": "not_yet"})));
    bot.chat.ask("/goal List the rows", says("goal-ended-unjudged")).await;
}

#[tokio::test]
async fn each_reason_for_standing_down_is_told_apart() {
    let (bot, backend, _) = talking(Flavour::November, "").await;
    for (reason, reply) in [
        ("max_continuations_reached", "goal-ended-out-of-budget"),
        ("token_capped", "goal-ended-out-of-budget"),
        ("no_progress_detected", "goal-ended-no-progress"),
        ("blocked:external_wait", "goal-ended-blocked"),
        ("blocked:run_failed", "goal-ended-run-failed"),
        ("evaluator_failed", "goal-ended-unjudged"),
        ("blocked:needs_user_input", "goal-ended-needs-user"),
    ] {
        backend.script(Script::new().say("So far.").stand_down(reason));
        bot.chat.ask(format!("/goal Try {reason}"), says(reply)).await;
        bot.chat.echo("ping").await;
    }
    // Only the goal that waited for the user was taken up again, by the last ping.
    bot.chat.expect(says("goal-met")).await;
    assert_eq!(bot.chat.count(says("goal-met")), 1);
}

#[tokio::test]
async fn a_goal_is_not_met_after_a_failed_run_or_a_silent_evaluator() {
    let (bot, backend, thread) = talking(Flavour::August, "").await;
    for (script, reply) in [
        (Script::new().model_error("400"), "goal-ended-run-failed"),
        (Script::new().say("All done.").fail_quietly(), "goal-ended-run-failed"),
        (Script::new().say("All done.").unjudged(), "goal-ended-unjudged"),
    ] {
        backend.script(script).script(Script::new().say("echo: ping").unjudged());
        bot.chat.ask("/goal Finish it", says(reply)).await;
        bot.chat.echo("ping").await;
        assert_eq!(backend.goal(&thread), Value::Null);
    }
    assert_eq!(bot.chat.count(says("goal-met")), 0);
}

#[tokio::test]
async fn a_goal_that_was_lost_with_its_thread_is_not_met() {
    let (bot, backend, _) = talking(Flavour::August, "").await;
    backend.script(Script::new().say("Which seat?").stand_down("blocked:needs_user_input"));
    bot.chat.ask("/goal Book a seat", says("goal-ended-needs-user")).await;
    backend.forget();
    backend.otherwise(|run| Script::new().say(&format!("echo: {}", run.text)).unjudged());
    bot.chat.echo("by the window").await;
    bot.chat.echo("ping").await;
    assert_eq!(bot.chat.count(says("goal-met")), 0);
}

#[tokio::test]
async fn pausing_cancels_the_run_and_removes_the_goal_and_resuming_puts_it_back() {
    let (bot, backend, thread) = talking(Flavour::August, "").await;
    let (first, second) = (Barrier::new(), Barrier::new());
    backend.script(Script::new().hold(&first)).script(Script::new().say("Hello.").unjudged());
    bot.chat.say("/goal Finish it");
    first.reached().await;
    bot.chat.say("/goal pause");
    bot.chat.ask("hello", "Hello.").await;
    assert_eq!((backend.statuses(&thread)[1], backend.goal(&thread)), ("interrupted", Value::Null));

    backend.script(Script::new().hold(&second).say("Finished."));
    bot.chat.say("/goal resume");
    second.reached().await;
    assert_eq!(backend.goal(&thread)["objective"], "Finish it");
    second.release();
    bot.chat.expect(says("goal-met")).await;
}

#[tokio::test]
async fn a_goal_that_the_backend_refuses_starts_no_run() {
    let (bot, backend, _) = talking(Flavour::August, "").await;
    backend.faults.on("PUT /goal").answer(409, detail("Thread has a run in flight."));
    bot.chat.ask("/goal Finish it", says("goal-busy")).await;
    backend.faults.on("PUT /goal").lose();
    bot.chat.ask("/goal Finish it", says("goal-met")).await;
    assert_eq!(backend.runs_of("Finish it"), 1);
}

#[tokio::test]
async fn on_langgraph_we_write_the_goal_judge_it_and_continue() {
    let (bot, backend, _) = talking(Flavour::LangGraph, "").await;
    let criteria = json!([{"text": "A ticket is booked", "action": true}]);
    let verdict = |quote| json!({"criteria": [{"number": 1, "action": true, "met": true, "quote": quote}], "status": "met", "progress": true});
    bot.model.synthesis(Reply::json(json!({"objective": "Book the train", "criteria": criteria})));
    bot.model.judge(Reply::json(verdict("I have booked it."))).judge(Reply::json(verdict("ticket 7741 issued")));
    backend
        .script("I have booked it.")
        .script(Script::new().tool("book", json!({}), "ticket 7741 issued").say("Now I have."));
    bot.chat.ask("/goal from-chat", says("goal-met").and("ticket 7741 issued")).await;

    assert!(bot.model.last(Purpose::Synthesis).mentions("by train only"));
    assert_eq!(backend.runs.all().len(), 3);
    assert_eq!(backend.last_run().body["input"]["messages"][0]["additional_kwargs"]["hide_from_ui"], true);
    assert!(backend.refusals.all().is_empty());
}

#[tokio::test]
async fn a_goal_that_someone_cleared_or_replaced_on_the_backend_is_not_met() {
    for theirs in [Value::Null, json!({"objective": "Book a table"})] {
        let (bot, backend, thread) = talking(Flavour::August, "").await;
        backend.script(Script::new().say("Which seat?").stand_down("blocked:needs_user_input"));
        bot.chat.ask("/goal Book a seat", says("goal-ended-needs-user")).await;
        backend.change_goal(&thread, theirs);
        bot.chat.echo("hello").await;
        bot.chat.echo("ping").await;
        assert_eq!((bot.chat.count(says("goal-cleared-elsewhere")), bot.chat.count(says("goal-met"))), (1, 0));
        assert!(backend.calls_to("DELETE /goal").is_empty());
        bot.chat.ask("/goal resume", says("goal-met")).await;
    }
}

#[tokio::test]
async fn a_goal_that_was_cleared_while_a_question_was_open_is_not_met() {
    let (bot, backend, thread) = talking(Flavour::August, "").await;
    backend.script(Script::new().clarify("Which seat?", &["window"]));
    bot.chat.ask("/goal Book a seat", "Which seat?").await;
    backend.change_goal(&thread, Value::Null);
    bot.chat.echo("the aisle").await;
    bot.chat.echo("ping").await;
    assert_eq!((bot.chat.count(says("goal-cleared-elsewhere")), bot.chat.count(says("goal-met"))), (1, 0));
}
