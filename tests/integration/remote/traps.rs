//! What the backends send that must not reach a chat, and what they need from a request.

use super::talking;
use crate::support::*;

#[tokio::test]
async fn a_failed_run_never_repeats_the_previous_answer() {
    for flavour in Flavour::ALL {
        let (bot, backend, _) = talking(flavour, "").await;
        backend.script(Script::stillborn()).script(Script::new().fail_quietly());
        bot.chat.ask("We go by train only", says("failure-run-failed")).await;
        bot.chat.ask("third", says("failure-run-failed")).await;
        assert_eq!(bot.chat.count_finals("echo:"), 1);
    }
}

#[tokio::test]
async fn errors_reach_the_chat_in_our_words_only() {
    let (bot, backend, _) = talking(Flavour::August, "").await;
    backend.script(Script::new().model_error("LLM request failed: 400 RAW-WORDS"));
    bot.chat.ask("one", says("failure-llm-error")).await;
    backend.script(Script::new().crash("FileNotFoundError"));
    bot.chat.ask("two", says("failure-run-failed")).await;
    backend.script(Script::new().crash("GraphRecursionError"));
    bot.chat.ask("three", says("failure-max-iterations-exceeded")).await;
    bot.chat.echo("four").await;
    assert!(bot.telegram.calls.matching(|call| call.mentions("RAW-WORDS") || call.mentions("/srv/agent")).is_empty());
}

#[tokio::test]
async fn a_good_answer_of_a_run_that_is_marked_failed_is_delivered() {
    let (bot, backend, _) = talking(Flavour::August, "").await;
    backend.script(Script::new().tool("write_file", json!({}), "OK").say("I wrote it.").fail_quietly());
    bot.chat.ask("write", "I wrote it.").await;
    bot.chat.expect(says("notice-answered-with-error")).await;
}

#[tokio::test]
async fn hidden_messages_tool_output_and_reasoning_are_not_shown() {
    let (bot, backend) = Backend::with_bot(Flavour::August, "").await;
    let barrier = Barrier::new();
    let hidden =
        |kind| json!({"type": kind, "id": kind, "content": "PRIVATE", "additional_kwargs": {"hide_from_ui": true}});
    let blocks = json!([{"type": "thinking", "thinking": "PRIVATE"}, "In ", {"type": "text", "text": "blocks."}]);
    backend.script(
        Script::new()
            .raw(hidden("human"))
            .tool("search", json!({}), "PRIVATE")
            .say("<think>PRIVATE</think>So far so good.")
            .hold(&barrier)
            .raw(json!({"type": "ai", "id": "last", "content": blocks}))
            .raw(hidden("ai")),
    );
    bot.chat.say("work");
    bot.chat.expect_preview("So far so good").await;
    barrier.release();
    bot.chat.expect(exactly("So far so good.\n\nIn blocks.")).await;
    assert!(bot.telegram.calls.matching(|call| call.mentions("PRIVATE")).is_empty());
}

#[tokio::test]
async fn an_empty_answer_is_said_to_be_empty() {
    let (bot, backend, _) = talking(Flavour::August, "").await;
    backend.script("");
    bot.chat.ask("hello", says("answer-empty")).await;
}

#[tokio::test]
async fn an_answer_is_found_after_a_summary_has_replaced_our_message() {
    let (bot, backend, _) = talking(Flavour::August, "").await;
    backend.script(Script::new().summarise("They go by train.").say("After the summary."));
    bot.chat.ask("work", "After the summary.").await;
    bot.model.synthesis(Reply::json(json!({"objective": "Go by train"})));
    bot.chat.ask("/goal from-chat", says("goal-saved")).await;
    assert!(bot.model.last(Purpose::Synthesis).mentions("They go by train."));
}

#[tokio::test]
async fn each_conversation_has_one_owner_whoever_speaks() {
    let (bot, backend) = Backend::with_bot(Flavour::August, "").await;
    bot.chat.echo("mine").await;
    bot.private(BOB).echo("his").await;
    bot.group().ask(Post::mention("from Ada"), "from Ada").await;
    bot.group().by(BOB).ask(Post::mention("from Bob"), "from Bob").await;
    for session in ["a:b:c:d", "a:b:c_d"] {
        bot.api().post(&format!("/api/v1/sessions/{session}/chat"), json!({"content": "hi"})).await.ok();
    }

    let runs = backend.runs.all();
    let owners: Vec<_> = runs.iter().map(|run| &*run.owner).collect();
    let group = format!("telegram_{}", Telegram::GROUP);
    assert_eq!(owners[..4], ["telegram_424242", "telegram_515151", &group, &group]);
    assert_ne!(owners[4], owners[5]);
    assert!(runs.iter().all(|run| run.body["context"].get("user_id").is_none()));
    assert!(backend.refusals.all().is_empty());
}

#[tokio::test]
async fn a_busy_a_denying_and_a_dead_gateway_each_have_their_reply() {
    let (mut bot, backend, _) = talking(Flavour::August, "").await;
    backend.faults.on("POST /runs").answer(409, super::detail("Thread t already has an active run"));
    bot.chat.ask("one", says("failure-gateway-busy")).await;
    bot.home.configure("[gateway]\ntoken = \"another-token-entirely\"");
    bot.restart().await;
    bot.chat.ask("two", says("failure-gateway-denied")).await;
    bot.home.configure(&format!("[gateway]\nurl = \"{}\"", dead_url()));
    bot.restart().await;
    bot.chat.ask("three", says("failure-gateway-unreachable")).await;
    assert_eq!(backend.runs.all().len(), 1);
}

#[tokio::test]
async fn the_url_may_be_written_as_in_deerflows_settings_and_go_through_a_proxy() {
    let (backend, proxy) = (Backend::start(Flavour::August).await, Proxy::start().await);
    let url = proxy.route("deerflow.test", &backend);
    let settings = backend.settings().replace(&backend.url, &format!("{url}/api/langgraph/"));
    let bot = Bot::with(&format!("{settings}proxy = \"{}\"", proxy.url("socks5"))).await;
    bot.chat.echo("hello").await;
    assert!(proxy.targets.all().iter().any(|target| target.starts_with("deerflow.test")));
}

#[tokio::test]
async fn tool_calls_are_audited_once() {
    let (bot, backend) = Backend::with_bot(Flavour::LangGraph, "[audit]\nenabled = true").await;
    backend.script(Script::new().tool("lookup", json!({"city": "Oslo"}), "4 degrees").say("It is cold."));
    bot.chat.ask("weather?", "It is cold.").await;
    let audit = bot.home.run(&["audit", "show", &backend.last_run().thread, "--json"]).await.success();
    assert_eq!(audit.matches("4 degrees").count(), 1, "{audit}");
}

#[tokio::test]
async fn doctor_names_the_setting_that_is_wrong() {
    let (deerflow, langgraph) = (Backend::start(Flavour::August).await, Backend::start(Flavour::LangGraph).await);
    for (backend, change, advice) in [
        (&deerflow, String::new(), "DeerFlow, assistant lead_agent"),
        (&deerflow, "token = \"not-the-right-token\"".to_owned(), "DEER_FLOW_INTERNAL_AUTH_TOKEN"),
        (&deerflow, format!("url = \"{}\"", dead_url()), "check that it is running"),
        (&langgraph, "kind = \"deerflow\"".to_owned(), "check [gateway] kind"),
        (&langgraph, "assistant = \"nobody\"".to_owned(), "one of: agent"),
    ] {
        let output = Home::new(&[&backend.settings(), &format!("[gateway]\n{change}")]).await.run(&["doctor"]).await;
        assert!(output.stdout.contains(advice), "{output:?}");
    }
}

#[tokio::test]
async fn a_long_run_has_steps_enough_and_a_lower_limit_is_named() {
    let long = || (0..30).fold(Script::new(), |script, _| script.tool("search", json!({}), "found")).say("All read.");
    let (mut bot, backend) = Backend::with_bot(Flavour::August, "").await;
    backend.script(long()).script(long());
    bot.chat.ask("read them", "All read.").await;
    bot.home.configure("[gateway]\nrecursion_limit = 100");
    bot.restart().await;
    bot.chat.ask("read them again", says("recursion-limit").and("100")).await;
}
