//! `goalpost chat`, through a pipe and in a terminal.

use rustix::process::{Pid, Signal, kill_process};

use super::{home_with_model, sqlite_home, the_error};
use crate::support::*;

#[tokio::test]
async fn a_line_is_a_turn_and_each_answer_is_printed_once() {
    let (home, model) = home_with_model("").await;
    model.chat(Reply::deltas(&["\nOne ", "step ", "at a time.\n"]));
    let output = home.run_with_input(&["chat"], "\u{feff}first\r\n\n  \n第二句").await;
    assert_eq!(output.stderr, "");
    assert_eq!(output.success(), "One step at a time.\necho: 第二句\n");
    assert_eq!(model.last(Purpose::Chat).texts("user"), ["first", "第二句"]);
}

#[tokio::test]
async fn an_answer_is_shown_while_it_is_written() {
    let ((home, model), barrier) = (home_with_model("").await, Barrier::new());
    model.chat(Reply::text("The first line.\nThe second ").hold(&barrier).then("line."));
    let mut chat = home.spawn(&["chat"]);
    chat.input("go\n").await;
    chat.printed("The first line.").await;
    barrier.release();
    assert_eq!(chat.finish().await.success(), "The first line.\nThe second line.\n");
}

#[tokio::test]
async fn a_conversation_goes_on_next_time_and_sessions_are_apart() {
    let (home, model) = home_with_model("").await;
    home.run_with_input(&[], "my code word is maple\n").await.success();
    home.run_with_input(&["chat", "--session", "other"], "what is it?\n").await.success();
    assert!(!model.last(Purpose::Chat).mentions("maple"));
    home.run_with_input(&["chat"], "what is it?\n").await.success();
    assert!(model.last(Purpose::Chat).mentions("maple"));
}

#[tokio::test]
async fn chat_attaches_to_a_running_server() {
    let (home, _model) = home_with_model("").await;
    let server = home.serve().await;
    let output = home.run_with_input(&["chat"], "hello\n").await;
    says("cli-attached").and(server.url.trim_start_matches("http://")).assert(&output.stderr);
    assert_eq!(output.success(), "echo: hello\n");
    assert!(server.api().get("/api/v1/sessions/main:cli:chat/messages").await.text.contains("echo: hello"));
}

#[tokio::test]
async fn alone_chat_leaves_the_platforms_and_the_port_alone() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let bot = Bot::prepare(Channel::Telegram, &format!("[server]\nlisten = \"{}\"", taken.local_addr().unwrap())).await;
    assert_eq!(bot.home.run_with_input(&["chat"], "hello\n").await.success(), "echo: hello\n");
    assert!(bot.telegram.calls_to("*").is_empty());
}

#[tokio::test]
async fn replies_that_a_platform_is_owed_outlast_a_chat() {
    let mut bot = Bot::start().await;
    let held = bot.telegram.faults.on("sendMessage").hold_before();
    bot.chat.say("owed");
    held.reached().await;
    bot.kill().await;
    bot.home.run_with_input(&["chat"], "hello\n").await.success();
    bot.serve().await;
    bot.chat.expect("echo: owed").await;
}

#[tokio::test]
async fn serve_does_not_start_under_a_chat() {
    let (home, _model) = sqlite_home().await;
    let mut chat = home.spawn(&["chat"]);
    chat.input("hello\n").await;
    chat.printed("echo: hello").await;
    says("cli-home-busy").assert(&the_error(home.run(&["serve"]).await));
    chat.finish().await.success();
}

#[tokio::test]
async fn a_failed_turn_is_explained_and_sets_the_exit_code() {
    let (home, model) = home_with_model("").await;
    model.chat(Reply::error(401, json!({"error": {"message": "Incorrect API key"}})));
    let output = home.run_with_input(&["chat"], "first\nsecond\n").await;
    assert_eq!(output.code, Some(1));
    says("cli-key-refused").and("goalpost.toml").assert(&output.stderr);
    assert!(output.stdout.ends_with("second\n"), "{output:?}");
}

#[tokio::test]
async fn an_unreachable_model_is_shown_with_its_cause_and_its_fix() {
    let url = dead_url();
    let (home, _model) = home_with_model(&format!("[model]\nbase_url = \"{url}/v1\"\nretries = 0")).await;
    let errors = home.run_with_input(&["chat"], "hello\n").await.failure();
    says("cli-unreachable")
        .and("refused")
        .and(url.trim_start_matches("http://"))
        .and("[model] base_url")
        .assert(&errors);
    assert_eq!(errors.lines().count(), 1, "{errors}");
}

#[cfg(feature = "starter")]
#[tokio::test]
async fn with_no_model_the_starter_is_announced_and_a_failed_download_explained() {
    let output = Home::empty().run_with_input(&[], "hello\n").await;
    says("cli-starter").assert(output.stderr.lines().next().unwrap());
    assert!(the_error(output).contains("HF_ENDPOINT"));
}

#[tokio::test]
async fn a_number_picks_an_option_only_while_it_is_on_offer() {
    let (home, model) = home_with_model("").await;
    model
        .chat(Reply::tool("ask_user", json!({"question": "Which city?", "options": ["Oslo", "Bergen"]})))
        .chat("Noted.");
    let shown = home.run_with_input(&["chat"], "plan a trip\n/status\n2\n1\n").await.success();
    assert!(shown.contains("[1] Oslo") && shown.contains("[2] Bergen"), "{shown}");
    assert!(shown.ends_with("Noted.\necho: 1\n"), "{shown}");
    assert!(model.last(Purpose::Chat).tool_results()[0].contains("Bergen"));
}

#[tokio::test]
async fn a_message_that_waited_for_an_approval_is_answered_after_it() {
    let (home, model) = home_with_model("[tools]\nask = [\"calculator\"]").await;
    model.chat(Reply::tool("calculator", json!({"expression": "6*7"}))).chat("It is 42.");
    let shown = home.run_with_input(&["chat"], "six times seven\nmeanwhile\n/approve\n").await.success();
    assert!(shown.contains("calculator:\nexpression: 6*7\n") && shown.contains("[1] "), "{shown}");
    assert!(shown.ends_with("It is 42.\necho: meanwhile\n"), "{shown}");
}

#[tokio::test]
async fn a_file_from_the_agent_is_saved() {
    let (home, model) = home_with_model("").await;
    model.chat(Reply::tool("write_file", json!({"path": "list.txt", "content": "socks"})));
    model.chat(Reply::tool("send_file", json!({"path": "list.txt"}))).chat("Here it is.");
    says("cli-file-saved").assert(&home.run_with_input(&["chat"], "make a list\n").await.success());
    assert_eq!(std::fs::read_to_string(home.path("downloads/list.txt")).unwrap(), "socks");
}

#[tokio::test]
async fn escape_codes_in_an_answer_do_not_reach_the_terminal() {
    let (home, model) = home_with_model("").await;
    model.chat("plain \u{1b}[31mred\u{7}");
    assert_eq!(home.run_with_input(&["chat"], "hello\n").await.success(), "plain [31mred\n");
}

#[tokio::test]
async fn ctrl_c_stops_the_run_on_the_server() {
    let ((home, model), barrier) = (home_with_model("").await, Barrier::new());
    let _server = home.serve().await;
    model.chat(Reply::text("never sent").after(&barrier));
    let mut chat = home.spawn(&["chat"]);
    chat.input("a long job\nnever asked\n").await;
    barrier.reached().await;
    kill_process(Pid::from_raw(chat.id() as i32).unwrap(), Signal::INT).unwrap();
    assert_eq!(chat.finish().await.code, Some(130));
    assert!(home.run_with_input(&["chat"], "next\n").await.success().ends_with("next\n"));
    assert!(!model.last(Purpose::Chat).mentions("never asked"));
}

/// Needs the starter model, from its cache or from `HF_ENDPOINT`.
#[cfg(feature = "starter")]
#[tokio::test]
#[ignore = "runs the real starter model"]
async fn starter_model_takes_three_lines_to_a_goal_that_is_met_with_its_file() {
    for (lines, met, allergen) in [
        (
            "One of my guests is allergic to peanuts.\nPut three dessert ideas for the party in menu.md.",
            "✅ Goal met",
            "peanut",
        ),
        ("我有一位客人对花生过敏。\n请想三道聚会甜点，存到 menu.md。", "✅ 目标已达成", "花生"),
    ] {
        let home = Home::empty();
        home.configure("[model]\nprovider = \"starter\"");
        let input = std::fs::File::open(home.write("lines", format!("{lines}\n/goal from-chat\n"))).unwrap();
        // The harness would hide the model's cache, and not wait for a download.
        let mut chat = tokio::process::Command::new(env!("CARGO_BIN_EXE_goalpost"));
        chat.env("GOALPOST_HOME", home.path("")).env("LANGUAGE", "en").env("LC_ALL", "en");
        chat.env_remove("TELEGRAM_BOT_TOKEN").env_remove("DISCORD_BOT_TOKEN");
        let output = chat.stdin(input).kill_on_drop(true).output().await.unwrap();
        let shown = String::from_utf8_lossy(&output.stdout);
        println!("{}{shown}", String::from_utf8_lossy(&output.stderr));
        assert!(output.status.success());
        assert!(shown.split_once(met).expect("a goal that is met").1.to_lowercase().contains(allergen));
        assert!(std::fs::read_to_string(home.path("downloads/menu.md")).unwrap().lines().count() >= 3);
    }
}

#[tokio::test]
async fn the_keys_of_a_terminal_do_what_the_manual_says() {
    let (home, model) = home_with_model("").await;
    model.chat("First answer.").chat(Reply::text("This never ends ").stall());
    let mut terminal = home.in_terminal(&["chat"]);
    terminal.answer("> ", "thrown away").await;
    terminal.answer("y", Terminal::CTRL_C).await;
    terminal.shows("\n").await;
    terminal.answer("> ", "hello\r").await;
    terminal.shows("First answer.").await;

    terminal.answer("> ", &format!("{}\r", Terminal::UP)).await;
    terminal.shows("This never ends").await;
    terminal.press(Terminal::CTRL_C).await;
    terminal.shows("Stopped.").await;

    terminal.answer("> ", "/goal from\t").await;
    terminal.answer("-chat", Terminal::CTRL_C).await;
    terminal.shows("\n").await;
    terminal.answer("> ", Terminal::CTRL_D).await;
    assert_eq!(terminal.exit_code().await, Some(0));
    assert_eq!(model.last(Purpose::Chat).texts("user"), ["hello", "hello"]);
}

#[tokio::test]
async fn a_terminal_shows_the_answer_that_was_cut_off_and_none_that_was_seen() {
    let ((home, model), barrier) = (home_with_model("").await, Barrier::new());
    model.chat("First answer.").chat(Reply::text("This is cut off.\nHere ").stall());
    model.chat(Reply::text("The whole answer.").after(&barrier));
    let mut chat = home.spawn(&["chat"]);
    chat.input("one\ntwo\n").await;
    chat.printed("This is cut off.").await;
    chat.kill().await;

    let mut terminal = home.in_terminal(&["chat"]);
    terminal.answer("> ", "").await;
    barrier.release();
    terminal.shows("The whole answer.").await;
    terminal.press(Terminal::CTRL_D).await;
    assert_eq!(terminal.exit_code().await, Some(0));
    assert!(!terminal.text().contains("First answer."));
}
