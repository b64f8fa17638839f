use super::*;

const NO_RETRIES: &str = "[model]\nretries = 0\n";

fn overloaded() -> Reply {
    Canned::new(503, "raw words of the provider").header("retry-after", "0").into()
}

fn images_shown(prompt: &Prompt) -> usize {
    prompt.turns.iter().map(|turn| turn.images).sum()
}

#[tokio::test]
async fn a_model_that_goes_silent_is_reported_and_the_next_message_works() {
    let bot = Bot::with(&format!("{NO_RETRIES}timeout = \"2s\"")).await;
    for silence in [Reply::hang(), Reply::text("Half an").stall()] {
        bot.model.chat(silence);
        bot.chat.ask("Hello", says("failure-llm-timeout")).await;
        bot.chat.echo("Again").await;
    }
    assert_has(&bot.api().get("/metrics").await.text, "goalpost_errors_total{code=\"LLM_TIMEOUT\"} 2");
}

#[tokio::test]
async fn a_providers_refusal_is_not_retried_and_its_words_stay_out_of_the_chat() {
    let bot = Bot::start().await;
    for (status, reply) in [(400, "failure-llm-error"), (401, "failure-llm-auth"), (404, "failure-llm-unknown-model")] {
        bot.model.chat(Reply::error(status, "raw words of the provider"));
        bot.chat.ask("Hello", says(reply)).await;
    }
    bot.chat.echo("Again").await;
    assert_eq!((bot.model.asked(Purpose::Chat).len(), bot.chat.count("raw words")), (4, 0));
}

#[tokio::test]
async fn transient_errors_are_retried_and_leave_no_trace_in_the_answer() {
    let bot = Bot::start().await;
    bot.model.chat(overloaded()).chat(Reply::text("A false start").cut()).chat("The whole answer");
    assert_eq!(bot.chat.ask("Hello", "The whole answer").await.text, "The whole answer");
    bot.chat.echo("Again").await;
    assert!(!bot.model.last(Purpose::Chat).mentions("false start"));
}

#[tokio::test]
async fn the_fallback_answers_once_the_retries_are_spent() {
    let spare = Model::start().await;
    let settings = format!(
        "[model]\nretries = 1\nfallback = \"spare\"\n{}",
        spare.settings().replace("[model]", "[models.spare]")
    );
    let bot = Bot::with(&settings).await;
    bot.model.chat(overloaded()).chat(overloaded());
    spare.chat("From the spare");
    bot.chat.ask("Hello", "From the spare").await;
    bot.chat.expect(says("notice-fallback")).await;
    bot.chat.echo("Again").await;
    assert_eq!((bot.model.asked(Purpose::Chat).len(), spare.asked(Purpose::Chat).len()), (3, 1));
}

#[tokio::test]
async fn a_failure_after_a_tool_keeps_the_tools_work() {
    let bot = Bot::with(NO_RETRIES).await;
    bot.model.chat(Reply::tool("write_file", json!({"path": "a.txt", "content": "kept"}))).chat(overloaded());
    bot.chat.ask("Write it", says("failure-llm-error")).await;
    assert_eq!(read(&bot, "a.txt").await, "kept");
}

#[tokio::test]
async fn reasoning_goes_back_to_the_provider_after_a_restart_and_never_to_the_chat() {
    for provider in ["openai", "anthropic"] {
        let mut bot = Bot::with(&format!("[model]\nprovider = \"{provider}\"\n[tools]\nask = [\"calculator\"]")).await;
        bot.model.chat(Reply::reasoning("private musing").then_tool("calculator", json!({"expression": "6*7"})));
        bot.chat.ask("Multiply", "6*7").await;
        bot.restart().await;
        bot.model.chat("It is 42");
        bot.chat.ask("/approve", "It is 42").await;
        assert!(bot.model.last(Purpose::Chat).mentions("private musing"), "{provider}");
        assert!(bot.telegram.calls.matching(|call| call.mentions("private musing")).is_empty());
    }
}

#[tokio::test]
async fn a_call_with_cut_arguments_is_neither_run_nor_kept() {
    let bot = Bot::with("[model]\nretries = 1").await;
    let broken = || Reply::tool("write_file", json!(r#"{"path":"a.txt","content":"Lis"#));
    bot.model.chat(broken().truncated()).chat(broken());
    bot.chat.ask("Write it", says("failure-broken-tool-call")).await;
    bot.model.chat(broken());
    assert_has(&call(&bot, "list_files", json!({})).await, "no files");
    assert!(!bot.model.last(Purpose::Chat).mentions("a.txt"));
}

#[tokio::test]
async fn calls_that_were_stopped_have_results_in_the_next_request() {
    let site = site(|_| "late").await;
    let barrier = site.faults.on("*").hold_before();
    let bot = Bot::with(&format!("{AUTO}{}", reaching(&site))).await;
    bot.model.chat(Reply::tool("fetch_url", json!({"url": site.url})).then_tool("list_files", json!({})));
    bot.chat.say("Fetch it");
    barrier.reached().await;
    bot.chat.ask("/stop", says("stopped")).await;
    bot.chat.echo("Hello").await;
    let prompt = bot.model.last(Purpose::Chat);
    assert_has(prompt.tool_results()[0], "outcome is unknown");
    assert_has(prompt.tool_results()[1], "did not run");
}

#[tokio::test]
async fn a_run_goes_on_from_its_last_step_after_a_crash() {
    let (site, barrier) = (site(|_| "the page").await, Barrier::new());
    let mut bot = Bot::with(&format!("{AUTO}{}", reaching(&site))).await;
    bot.model
        .chat(Reply::tool("fetch_url", json!({"url": site.url})))
        .chat(Reply::empty().after(&barrier))
        .chat("All done");
    bot.chat.say("Fetch it");
    barrier.reached().await;
    bot.restart().await;
    bot.chat.expect("All done").await;
    let prompt = bot.model.last(Purpose::Chat);
    assert_eq!((prompt.texts("user"), prompt.tool_results()), (vec!["Fetch it"], vec!["the page"]));
    assert_eq!(site.calls.all().len(), 1);
}

#[tokio::test]
async fn a_model_that_cannot_see_gets_a_placeholder_and_later_messages_work() {
    for complaint in ["This model does not support image input", "Bad request"] {
        let bot = Bot::start().await;
        bot.model.otherwise(Purpose::Chat, move |prompt| match images_shown(prompt) {
            0 => Reply::text(&format!("echo: {}", prompt.last_user_text())),
            _ => Reply::error(400, complaint),
        });
        bot.chat.ask(Post::text("What is this?").photo(b"\xff\xd8\xff\xe0 a cat"), "you cannot see this image").await;
        bot.chat.expect(says("notice-no-images")).await;
        bot.chat.echo("never mind").await;
        assert_eq!(bot.model.asked(Purpose::Chat).iter().map(images_shown).collect::<Vec<_>>(), [1, 0, 0]);
    }
}

#[tokio::test]
async fn an_image_stays_in_sight_for_a_follow_up() {
    let bot = Bot::start().await;
    bot.chat.ask(Post::text("What is this?").photo(b"\xff\xd8\xff\xe0 a cat"), "echo:").await;
    bot.chat.echo("And its colour?").await;
    assert_eq!(images_shown(&bot.model.last(Purpose::Chat)), 1);
}

#[tokio::test]
async fn a_model_that_never_stops_calling_tools_is_stopped() {
    let bot = Bot::with("[agent]\nmax_steps = 3").await;
    for _ in 0..3 {
        bot.model.chat(Reply::tool("list_files", json!({})));
    }
    bot.chat.ask("Go", says("failure-max-iterations-exceeded")).await;
    bot.chat.echo("Again").await;
}

#[tokio::test]
async fn a_daily_limit_ends_a_run_between_its_steps() {
    let bot = Bot::with("[limits]\ndaily_tokens_per_user = 100").await;
    bot.model.otherwise(Purpose::Chat, |_| Reply::tool("list_files", json!({})).usage(50, 10));
    bot.private(BOB).ask("Go", says("failure-budget-exceeded")).await;
    assert_eq!(bot.model.asked(Purpose::Chat).len(), 2);
}

#[tokio::test]
async fn an_empty_answer_is_not_sent_back_and_a_cut_one_is_marked() {
    let bot = Bot::start().await;
    bot.model
        .chat(Reply::empty())
        .chat(Reply::empty())
        .chat(Reply::empty())
        .chat(Reply::text("As far as it").truncated());
    bot.chat.ask("One", says("answer-empty")).await;
    bot.chat.ask("Two", says("notice-truncated")).await;
    assert!(bot.model.last(Purpose::Chat).texts("assistant").is_empty());
}

#[tokio::test]
async fn usage_counts_every_call_and_prices_it() {
    let bot = Bot::with("[model]\ninput_price = 1000\noutput_price = 2000").await;
    bot.model.chat(Reply::tool("list_files", json!({})).usage(300, 20)).chat(Reply::text("All done").usage(400, 30));
    bot.chat.ask("Go", "All done").await;
    bot.chat.ask("/usage", says("usage").and("700").and("50").and("0.8000")).await;
}

#[tokio::test]
async fn usage_counts_a_call_whose_step_failed() {
    // An answer's step is repeated. After a tool call's, the turn is claimed anew and asks the model again.
    for (first, failure, used) in [
        (Reply::text("All done"), "could not be stored", "300 in, 20 out"),
        (Reply::tool("list_files", json!({})), "a step failed", "700 in, 50 out"),
    ] {
        let (bot, barrier) = (Bot::start().await, Barrier::new());
        bot.model.chat(first.usage(300, 20).after(&barrier)).chat(Reply::text("All done").usage(400, 30));
        bot.chat.say("Go");
        barrier.reached().await;
        bot.home.break_table("messages", "seq > 0").await;
        barrier.release();
        bot.server().logged(failure).await;
        bot.home.mend_table("messages").await;
        bot.chat.expect("All done").await;
        bot.chat.ask("/usage", says("usage").and(used)).await;
    }
}

#[tokio::test]
async fn the_chat_shows_which_tool_is_at_work() {
    let site = site(|_| "the page").await;
    let barrier = site.faults.on("*").hold_before();
    let bot = Bot::with(&format!("{AUTO}{}", reaching(&site))).await;
    bot.model.chat(Reply::tool("fetch_url", json!({"url": site.url}))).chat("All done");
    bot.chat.say("Fetch it");
    bot.telegram
        .calls
        .wait_for(|call| call.text("text").is_some_and(|text| says("delivery-using-tool").matches(text)))
        .await;
    barrier.release();
    bot.chat.until(|all| matches!(all, [only] if only.text == "All done")).await;
}

#[tokio::test]
async fn a_server_that_wants_roles_to_alternate_gets_them_so_after_a_failed_turn() {
    let bot = Bot::with(NO_RETRIES).await;
    bot.model.otherwise(Purpose::Chat, |prompt| {
        match prompt.turns.windows(2).any(|pair| pair[1].role == "user" && pair[0].role != "assistant") {
            true => Reply::error(500, "Conversation roles must alternate user/assistant/user/assistant/..."),
            false => Reply::text(&format!("echo: {}", prompt.last_user_text())),
        }
    });
    bot.model.chat(overloaded());
    bot.chat.ask("The word is maple", says("failure-llm-error")).await;
    bot.chat.echo("Again").await;
    assert!(bot.model.last(Purpose::Chat).mentions("maple"));
}

#[tokio::test]
async fn a_message_that_the_provider_refuses_does_not_fail_later_ones() {
    let bot = Bot::start().await;
    bot.model.otherwise(Purpose::Chat, |prompt| match prompt.mentions("risky") {
        true => Reply::error(400, "Content Exists Risk"),
        false => Reply::text(&format!("echo: {}", prompt.last_user_text())),
    });
    bot.chat.echo("The word is maple").await;
    bot.chat.ask("Something risky", says("failure-llm-error")).await;
    bot.chat.echo("Again").await;
    bot.chat.echo("Once more").await;
    assert!(bot.model.last(Purpose::Chat).mentions("maple"));
}

#[tokio::test]
async fn an_invented_tool_name_goes_back_in_a_form_that_providers_take() {
    let bot = Bot::start().await;
    assert_has(&call(&bot, "multi_tool_use.parallel", json!({})).await, "no tool named");
    assert!(!bot.model.last(Purpose::Chat).mentions("multi_tool_use.parallel"));
}

#[tokio::test]
async fn retry_after_a_failure_keeps_what_the_tools_did_in_sight() {
    let bot = Bot::with(NO_RETRIES).await;
    bot.model.chat(Reply::tool("calculator", json!({"expression": "1234 + 1"}))).chat(overloaded());
    bot.chat.ask("Add it up", says("failure-llm-error")).await;
    bot.chat.ask("/retry", "echo: Add it up").await;
    assert_has(&last_result(&bot), "1235");
}

#[tokio::test]
async fn a_damaged_image_does_not_hide_the_next_one() {
    let bot = Bot::start().await;
    let refusal = || Reply::error(400, "Invalid image");
    bot.model.chat(refusal()).chat("No idea").chat("A cat");
    bot.chat.ask(Post::text("What is this?").photo(b"\xff\xd8\xff\xe0 damaged"), "No idea").await;
    bot.chat.ask(Post::text("And this?").photo(b"\xff\xd8\xff\xe0 a cat"), "A cat").await;
    assert_eq!(bot.model.asked(Purpose::Chat).iter().map(images_shown).collect::<Vec<_>>(), [1, 0, 1]);
}
