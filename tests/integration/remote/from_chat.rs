//! Every way in which `/goal from-chat` can end on DeerFlow.

use sqlx::Executor;

use super::{code, detail, talking, with_button};
use crate::support::*;

const OBJECTIVE: &str = "Plan a train trip to Oslo";
const ROUTE: &str = "POST /goal/from-chat";

async fn ready(settings: &str) -> (Bot, Backend, String) {
    let (bot, backend, thread) = talking(Flavour::November, settings).await;
    backend.synthesis(OBJECTIVE);
    (bot, backend, thread)
}

/// A later message has been answered, and the objective has had no run.
async fn assert_no_run(bot: &Bot, backend: &Backend) {
    bot.chat.echo("ping").await;
    assert_eq!(backend.runs_of(OBJECTIVE), 0);
}

fn position(chat: &Chat, wanted: Matcher) -> usize {
    chat.texts().iter().position(|text| wanted.matches(text)).unwrap()
}

#[tokio::test]
async fn a_saved_goal_is_confirmed_and_then_run_once_on_its_thread() {
    let (bot, backend, thread) = ready("").await;
    backend.script("Here is the itinerary.");
    let confirmation = bot.chat.ask("/goal from-chat keep it cheap", says("goal-saved").and(OBJECTIVE)).await;
    let answer = bot.chat.expect("Here is the itinerary.").await;
    bot.chat.expect(says("goal-met")).await;

    assert!(confirmation.id < answer.id);
    assert!(bot.chat.changed(&confirmation, |_| true).await.edits.is_empty());
    assert_eq!(backend.called(ROUTE).await.body, json!({"guidance": "keep it cheap"}));
    assert_eq!(backend.runs_of(OBJECTIVE), 1);
    assert_eq!((backend.last_run().thread, &*backend.last_run().text), (thread, OBJECTIVE));
    assert!(bot.model.asked(Purpose::Synthesis).is_empty());
}

#[tokio::test]
async fn the_run_starts_while_its_confirmation_is_being_retried() {
    let (bot, backend, _) = ready("").await;
    backend.script("Here is the itinerary.");
    bot.telegram.faults.on("sendMessage").containing(OBJECTIVE).always().answer(502, "Bad Gateway");
    bot.chat.say("/goal from-chat");
    backend.runs.wait_for(|run| run.text == OBJECTIVE).await;
    bot.telegram.calls.wait_for(|call| call.is("sendMessage") && call.mentions(OBJECTIVE)).await;
    bot.telegram.faults.clear();

    bot.chat.expect(says("goal-met")).await;
    assert!(position(&bot.chat, says("goal-saved")) < position(&bot.chat, "Here is the itinerary.".into()));
    assert_eq!(backend.runs_of(OBJECTIVE), 1);
}

#[tokio::test]
async fn a_confirmation_that_can_never_be_sent_does_not_hold_up_the_answer() {
    let (bot, backend, _) = ready("").await;
    backend.script("Here is the itinerary.");
    let refusal = json!({"ok": false, "error_code": 400, "description": "Bad Request: not enough rights"});
    bot.telegram.faults.on("sendMessage").containing(OBJECTIVE).always().answer(400, refusal);
    bot.chat.ask("/goal from-chat", "Here is the itinerary.").await;
    assert_eq!(bot.chat.count(says("goal-saved")), 0);
    assert!(bot.home.run(&["outbox"]).await.success().contains("telegram:424242"));
    assert_eq!(backend.runs_of(OBJECTIVE), 1);
}

#[tokio::test]
async fn without_a_thread_the_gateway_is_not_called() {
    let (bot, backend) = Backend::with_bot(Flavour::November, "").await;
    bot.chat.ask("/goal from-chat", says("goal-no-thread")).await;
    assert!(backend.calls.matching(|call| call.path.contains("threads")).is_empty());
}

#[tokio::test]
async fn each_refusal_has_its_own_reply_and_starts_nothing() {
    let (bot, backend, _) = ready("").await;
    let unclear = detail(json!({"code": "unclear", "message": "the model's private reason"}));
    for (status, body, reply) in [
        (409, detail("Thread has a run in flight. Set the goal after the run finishes."), "goal-busy"),
        (409, code("approval_pending"), "goal-pending-approval"),
        (409, code("goal_changed"), "goal-changed"),
        (422, code("no_context"), "goal-no-context"),
        (422, code("pending_clarification"), "goal-pending-question"),
        (422, unclear, "goal-unclear"),
        (422, detail(json!([{"loc": ["body", "guidance"], "msg": "too long"}])), "goal-rejected"),
        (502, code("synthesis_failed"), "goal-synthesis-failed"),
        (500, detail("Failed to read thread state"), "goal-synthesis-failed"),
        (403, detail("Model is not allowed"), "goal-model-denied"),
        (404, detail("Thread t not found"), "goal-no-context"),
    ] {
        backend.faults.on(ROUTE).answer(status, body);
        bot.chat.ask("/goal from-chat", says(reply)).await;
    }
    assert_no_run(&bot, &backend).await;
    assert_eq!(backend.runs.all().len(), 2);
    assert_eq!(bot.chat.count("private reason"), 0);
    assert!(!bot.server().log().contains("private reason"));
}

#[tokio::test]
async fn a_run_a_question_or_an_approval_is_noticed_before_the_gateway_is_asked() {
    let (bot, backend, _) = ready("").await;
    let barrier = Barrier::new();
    backend.script(Script::new().hold(&barrier).clarify("Which day?", &[]));
    bot.chat.say("Look for tickets");
    barrier.reached().await;
    bot.chat.ask("/goal from-chat", says("goal-busy")).await;
    barrier.release();
    bot.chat.expect("Which day?").await;
    bot.chat.ask("/goal from-chat", says("goal-pending-question")).await;

    backend.script(Script::new().approval(&[("buy", json!({}))]));
    bot.chat.ask("Monday", says("approval-request")).await;
    bot.chat.ask("/goal from-chat", says("goal-pending-approval")).await;
    assert!(backend.calls_to(ROUTE).is_empty());
}

#[tokio::test]
async fn synthesis_may_take_longer_than_other_calls() {
    let (bot, backend, _) = ready("[gateway]\nrequest_timeout = \"2s\"").await;
    let barrier = backend.faults.on(ROUTE).hold_before();
    bot.chat.say("/goal from-chat");
    barrier.reached().await;
    // Another chat's call shows that the short timeout has passed.
    backend.faults.on("GET /models").hang();
    bot.private(BOB).ask("/models", says("gateway-no-answer")).await;
    barrier.release();
    bot.chat.expect(says("goal-saved")).await;
    assert_eq!(bot.chat.count(says("goal-timeout")), 0);
}

#[tokio::test]
async fn a_goal_that_is_saved_after_the_timeout_is_offered_with_a_button() {
    let (bot, backend, _) = ready("[gateway]\nsynthesis_timeout = \"1s\"\nfollow_up = \"20s\"").await;
    let barrier = backend.faults.on(ROUTE).hold_before();
    bot.chat.ask("/goal from-chat", says("goal-timeout")).await;
    barrier.release();
    let offer = with_button(&bot.chat, "Start").await;
    says("goal-late").and(OBJECTIVE).assert(&offer.text);
    bot.chat.ask("/goal", OBJECTIVE).await;
    assert_eq!(backend.runs_of(OBJECTIVE), 0);

    bot.chat.press(&offer, "Start");
    bot.chat.expect(says("goal-met")).await;
    assert_eq!(backend.runs_of(OBJECTIVE), 1);
}

#[tokio::test]
async fn a_timeout_that_saved_nothing_is_not_mistaken_for_an_earlier_goal() {
    let (bot, backend, _) = ready("[gateway]\nsynthesis_timeout = \"1s\"\nfollow_up = \"1s\"").await;
    backend.script(Script::new().say("Which seat?").stand_down("blocked:needs_user_input"));
    bot.chat.ask("/goal Book a seat", says("goal-ended-needs-user")).await;
    backend.faults.on(ROUTE).hang();
    bot.chat.ask("/goal from-chat", says("goal-timeout")).await;
    bot.chat.expect(says("goal-late-nothing")).await;
    assert_no_run(&bot, &backend).await;
}

#[tokio::test]
async fn a_proxys_error_page_is_not_taken_for_a_refusal() {
    let (bot, backend, _) = ready("").await;
    backend.faults.on(ROUTE).inject(Fault::AnswerAfter(Canned::new(504, "<h1>Gateway Time-out</h1>")));
    bot.chat.ask("/goal from-chat", says("goal-timeout")).await;
    bot.chat.expect(says("goal-late").and(OBJECTIVE)).await;
}

#[tokio::test]
async fn a_dead_gateway_is_reported_without_waiting_for_synthesis() {
    let (mut bot, _backend, _) = ready("").await;
    bot.home.configure(&format!("[gateway]\nurl = \"{}\"\nsynthesis_timeout = \"1h\"", dead_url()));
    bot.restart().await;
    bot.chat.ask("/goal from-chat", says("goal-unreachable")).await;
}

#[tokio::test]
async fn a_new_conversation_during_synthesis_leaves_the_goal_in_the_old_one() {
    let (bot, backend, thread) = ready("").await;
    let barrier = backend.faults.on(ROUTE).hold_after();
    bot.chat.say("/goal from-chat");
    barrier.reached().await;
    bot.chat.ask("/new", anything()).await;
    barrier.release();
    bot.chat.expect(says("goal-moved").and(OBJECTIVE)).await;
    assert_no_run(&bot, &backend).await;
    assert_eq!(backend.goal(&thread)["objective"], OBJECTIVE);
    assert_ne!(backend.last_run().thread, thread);
}

#[tokio::test]
async fn a_binding_that_cannot_be_read_again_starts_no_run() {
    let (bot, backend, _) = ready("").await;
    let barrier = backend.faults.on(ROUTE).hold_after();
    bot.chat.say("/goal from-chat");
    barrier.reached().await;
    let mut database = bot.home.connect().await;
    database.execute("ALTER TABLE conversations RENAME TO elsewhere").await.unwrap();
    barrier.release();
    bot.server().logged("binding could not be read").await;
    database.execute("ALTER TABLE elsewhere RENAME TO conversations").await.unwrap();
    bot.chat.expect(says("goal-moved").and(OBJECTIVE)).await;
    assert_no_run(&bot, &backend).await;
}

#[tokio::test]
async fn a_refused_run_leaves_the_goal_saved_for_resume() {
    for status in [403, 409] {
        let (bot, backend, _) = ready("").await;
        backend.faults.on("POST /runs").answer(status, detail("No"));
        bot.chat.ask("/goal from-chat", says("goal-not-started")).await;
        assert_eq!((bot.chat.count(says("goal-saved")), backend.runs_of(OBJECTIVE)), (1, 0));
        bot.chat.ask("/goal resume", says("goal-met")).await;
        assert_eq!(backend.runs_of(OBJECTIVE), 1);
    }
}

#[tokio::test]
async fn a_lost_response_is_never_called_not_started() {
    let (bot, backend, _) = ready("").await;
    backend.script("Here is the itinerary.");
    backend.faults.on("POST /runs").lose();
    backend.faults.on("GET /runs").always().answer(503, "Unavailable");
    bot.chat.ask("/goal from-chat", says("run-unknown")).await;
    backend.faults.clear();
    bot.chat.expect("Here is the itinerary.").await;
    bot.chat.expect(says("goal-met")).await;
    assert_eq!((bot.chat.count(says("goal-not-started")), backend.runs_of(OBJECTIVE)), (0, 1));
}

#[tokio::test]
async fn where_the_route_is_missing_our_model_writes_the_goal_from_what_people_saw() {
    let (bot, backend, thread) = talking(Flavour::August, "").await;
    backend.script(Script::new().tool("search", json!({}), "TOOL-OUTPUT").clarify("Which day?", &[]));
    bot.chat.ask("Find tickets", "Which day?").await;
    bot.chat.echo("On Monday").await;
    bot.model.synthesis(Reply::json(json!({"objective": OBJECTIVE})));
    backend.script(Script::new().say("Started.").stand_down("blocked:needs_user_input"));
    bot.chat.ask("/goal from-chat", says("goal-saved").and(OBJECTIVE)).await;
    bot.chat.expect("Started.").await;

    let prompt = bot.model.last(Purpose::Synthesis);
    assert!(["by train only", "Which day?", "On Monday"].iter().all(|seen| prompt.mentions(seen)));
    assert!(!prompt.mentions("TOOL-OUTPUT") && !prompt.mentions("system-reminder"));
    assert_eq!(backend.goal(&thread)["objective"], OBJECTIVE);
    assert_eq!(backend.runs_of(OBJECTIVE), 1);
}

#[tokio::test]
async fn where_the_route_is_missing_and_no_model_is_set_the_user_is_told_to_set_one() {
    let (backend, telegram) = (Backend::start(Flavour::August).await, Telegram::start().await);
    let home = Home::new(&[&telegram.settings(), &backend.settings()]).await;
    let _server = home.serve().await;
    let chat = telegram.private(ADA);
    chat.echo("We go by train only").await;
    chat.ask("/goal from-chat", says("goal-no-model")).await;
}
