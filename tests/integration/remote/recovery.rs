//! Lost responses, crashes and restarts: one run for each message, and its answer.

use super::{detail, talking};
use crate::support::*;

#[tokio::test]
async fn a_run_whose_response_was_lost_is_found_by_its_key() {
    for flavour in Flavour::ALL {
        let (bot, backend, _) = talking(flavour, "[gateway]\nrequest_timeout = \"2s\"").await;
        let faults =
            [Fault::Lose, Fault::AnswerAfter(Canned::new(502, "Bad Gateway")), Fault::HoldAfter(Barrier::new())];
        for (index, fault) in faults.into_iter().enumerate() {
            backend.faults.on("POST /runs").inject(fault);
            bot.chat.echo(&format!("message {index}")).await;
        }
        assert_eq!(backend.calls_to("POST /runs").len(), 4);
        assert_eq!(bot.chat.count(says("run-unknown")), 0);
    }
}

#[tokio::test]
async fn a_request_that_never_arrived_is_sent_again_under_the_same_key() {
    let (bot, backend, _) = talking(Flavour::August, "[gateway]\nrequest_timeout = \"2s\"").await;
    backend.faults.on("POST /runs").inject(Fault::Disconnect);
    bot.chat.echo("book it").await;
    let requests = backend.calls.matching(|call| call.is("POST /runs") && call.mentions("book it"));
    assert_eq!(requests.len(), 2);
    assert_eq!(requests[0].header("idempotency-key"), requests[1].header("idempotency-key"));
    assert_eq!(backend.runs_of("book it"), 1);
}

#[tokio::test]
async fn too_many_requests_and_passing_errors_are_waited_out() {
    let (bot, backend, _) = talking(Flavour::August, "").await;
    backend
        .faults
        .on("POST /runs")
        .inject(Fault::Answer(Canned::new(429, detail("Slow down")).header("retry-after", "0")));
    backend.faults.on("GET /runs/*/stream").answer(502, "Bad Gateway");
    backend.faults.on("GET /runs/*").times(2).answer(503, "Unavailable");
    backend.faults.on("GET /state").lose();
    bot.chat.echo("book it").await;
    assert_eq!((backend.runs_of("book it"), bot.chat.count(says("run-unknown"))), (1, 0));
}

#[tokio::test]
async fn a_run_that_is_followed_again_after_a_failed_step_counts_once() {
    let ((bot, backend, _), barrier) = (talking(Flavour::August, "").await, Barrier::new());
    let usage = json!({"input_tokens": 300, "output_tokens": 20});
    let answer = json!({"type": "ai", "id": "counted", "content": "Booked", "usage_metadata": usage});
    backend.script(Script::new().tool("search", json!({}), "a train").hold(&barrier).raw(answer));
    bot.chat.say("book it");
    barrier.reached().await;
    bot.home.break_table("messages", "body LIKE '%a train%'").await;
    barrier.release();
    bot.server().logged("a step failed").await;
    bot.home.mend_table("messages").await;
    bot.chat.expect("Booked").await;
    bot.chat.ask("/usage", says("usage").and("300 in, 20 out")).await;
}

#[tokio::test]
async fn a_run_is_rejoined_after_a_kill() {
    for flavour in Flavour::ALL {
        let (mut bot, backend, _) = talking(flavour, "").await;
        let barrier = Barrier::new();
        backend.script(Script::new().say_around("First half, ", &barrier, "second half."));
        bot.chat.say("work");
        backend.calls.wait_for_count(2, |call| call.is("GET /stream")).await;
        bot.restart().await;
        backend.calls.wait_for_count(3, |call| call.is("GET /stream")).await;
        barrier.release();
        bot.chat.expect("First half, second half.").await;
        assert_eq!(backend.runs_of("work"), 1);
    }
}

#[tokio::test]
async fn an_answer_that_came_while_we_were_down_is_fetched() {
    for flavour in Flavour::ALL {
        let (mut bot, backend, thread) = talking(flavour, "").await;
        backend.script(Script::new().tool("search", json!({}), "found").say("Done meanwhile."));
        let barrier = backend.faults.on("POST /runs").hold_after();
        bot.chat.say("work");
        barrier.reached().await;
        bot.kill().await;
        backend.finished(&thread).await;
        backend.restart();
        bot.serve().await;
        bot.chat.expect("Done meanwhile.").await;
        assert_eq!(backend.runs_of("work"), 1);
    }
}

#[tokio::test]
async fn a_run_that_died_with_the_gateway_is_reported_and_the_thread_goes_on() {
    let (bot, backend, thread) = talking(Flavour::August, "").await;
    let barrier = Barrier::new();
    backend.script(Script::new().say("Step one.").hold(&barrier));
    bot.chat.say("work");
    barrier.reached().await;
    backend.restart();
    bot.chat.expect(says("failure-run-failed")).await;
    bot.chat.echo("again").await;
    assert_eq!((backend.last_run().thread, backend.runs_of("work")), (thread, 1));
}

#[tokio::test]
async fn a_forgotten_thread_is_replaced_and_the_user_is_told() {
    for flavour in Flavour::ALL {
        let (bot, backend, thread) = talking(flavour, "").await;
        backend.forget();
        bot.chat.echo("still there?").await;
        let replacement = backend.last_run().thread;
        assert_ne!(replacement, thread);
        bot.chat.echo("and now?").await;
        assert_eq!((backend.last_run().thread, bot.chat.count(says("thread-lost"))), (replacement, 1));
    }
}

#[tokio::test]
async fn a_proxys_404_does_not_cost_the_chat_its_thread() {
    let (bot, backend, thread) = talking(Flavour::August, "").await;
    backend.faults.on("POST /runs").answer(404, "<h1>No such upstream</h1>");
    bot.chat.ask("hello", says("failure-gateway-refused")).await;
    bot.chat.echo("again").await;
    assert_eq!(backend.last_run().thread, thread);
}

#[tokio::test]
async fn a_cut_stream_is_rejoined_where_it_stopped() {
    for flavour in [Flavour::August, Flavour::LangGraph] {
        let (bot, backend) = Backend::with_bot(flavour, "").await;
        let (seen, rejoined) = (Barrier::new(), Barrier::new());
        backend.script(Script::new().say("Looking around.").hold(&seen).cut().hold(&rejoined).say("Found it."));
        bot.chat.say("work");
        bot.chat.expect_preview("Looking around").await;
        seen.release();
        let joins = backend.calls.wait_for_count(2, |call| call.is("GET /stream")).await;
        rejoined.release();
        bot.chat.expect("Found it.").await;
        assert_eq!(joins[0].header("last-event-id"), Some("-1"));
        assert!(joins[1].header("last-event-id").unwrap().starts_with("1700000000000-"));
    }
}

#[tokio::test]
async fn a_gap_in_the_replay_costs_nothing_of_the_answer() {
    let (bot, backend) = Backend::with_bot(Flavour::August, "").await;
    let (seen, rejoined) = (Barrier::new(), Barrier::new());
    backend
        .script(Script::new().say("Looking around.").hold(&seen).say("The whole answer.").overflow().hold(&rejoined));
    bot.chat.say("work");
    bot.chat.expect_preview("Looking around").await;
    seen.release();
    backend.calls.wait_for_count(3, |call| call.is("GET /stream")).await;
    rejoined.release();
    bot.chat.expect(exactly("Looking around.\n\nThe whole answer.")).await;
}

#[tokio::test]
async fn stop_cancels_the_run_on_the_backend() {
    for flavour in Flavour::ALL {
        let (bot, backend, thread) = talking(flavour, "").await;
        backend.script(Script::new().hold(&Barrier::new()).say("Too late."));
        bot.chat.say("work");
        backend.calls.wait_for_count(2, |call| call.is("GET /stream")).await;
        bot.chat.ask("/stop", anything()).await;
        bot.chat.echo("next").await;
        assert_eq!(backend.statuses(&thread), ["success", "interrupted", "success"]);
    }
}
