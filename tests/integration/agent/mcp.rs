use std::process::Stdio;

use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
};

use super::*;
use crate::support::mcp::{Carrier, Mcp, Revision};

const EVERY_KIND: [(Revision, Carrier); 4] = [
    (Revision::Handshake, Carrier::Http),
    (Revision::Handshake, Carrier::Stdio),
    (Revision::Discovery, Carrier::Http),
    (Revision::Discovery, Carrier::Stdio),
];

/// The MCP tools of the model's latest request.
pub fn offered(bot: &Bot) -> Vec<String> {
    bot.model.last(Purpose::Chat).tools.into_iter().filter(|tool| tool.contains("__")).collect()
}

#[tokio::test]
async fn a_servers_tool_waits_for_approval() {
    let server = Mcp::with(&["define"]).await;
    server.demand("authorization", "Bearer dictionary-token");
    let bot = Bot::with(&format!("{}token = \"dictionary-token\"", server.settings("words"))).await;
    bot.model.chat(Reply::tool("words__define", json!({"word": "maple"}))).chat("Found it");
    bot.chat.ask("Look it up", Matcher::from("words__define").and("maple")).await;
    assert!(server.asked("tools/call").is_empty());
    bot.chat.ask("/approve", "Found it").await;
    assert_eq!(last_result(&bot), "define ran");
    assert_eq!(server.asked("tools/call")[0]["params"]["arguments"], json!({"word": "maple"}));
}

#[tokio::test]
async fn in_each_revision_and_by_each_carrier_the_next_request_has_the_tools_that_a_call_left() {
    for (revision, carrier) in EVERY_KIND {
        let server = Mcp::start(revision, carrier, &["log_in"]).await;
        server.changes_on("log_in", &["orders", "log_out"]).changes_on("log_out", &["log_in"]);
        let bot = Bot::with(&format!("{AUTO}{}", server.settings("shop"))).await;
        server.heard().await;
        assert_eq!(call(&bot, "shop__log_in", json!({})).await, "log_in ran");
        assert_eq!(offered(&bot), ["shop__orders", "shop__log_out"], "{revision:?} by {carrier:?}");
        assert_eq!(call(&bot, "shop__log_out", json!({})).await, "log_out ran");
        assert_eq!(offered(&bot), ["shop__log_in"], "{revision:?} by {carrier:?}");
        assert_has(&call(&bot, "shop__orders", json!({})).await, "no tool named");
    }
}

#[tokio::test]
async fn a_change_between_calls_is_taken_in() {
    for (revision, carrier) in EVERY_KIND {
        let server = Mcp::start(revision, carrier, &["old"]).await;
        let bot = Bot::with(&server.settings("box")).await;
        bot.chat.echo("Before").await;
        server.heard().await;
        server.change(&["new"]);
        bot.server().logged("an MCP server's tools have changed").await;
        bot.chat.echo("After").await;
        assert_eq!(offered(&bot), ["box__new"], "{revision:?} by {carrier:?}");
    }
}

#[tokio::test]
async fn a_list_that_fails_costs_neither_the_result_nor_the_tools_and_is_tried_again() {
    let server = Mcp::with(&["grow"]).await;
    server.changes_on("grow", &["grow", "prune"]);
    let bot = Bot::with(&format!("{AUTO}{}", server.settings("box"))).await;
    bot.chat.echo("Hello").await;
    server.wire.faults.on("POST /mcp").containing("tools/list").always().answer(503, "busy");
    assert_eq!(call(&bot, "box__grow", json!({})).await, "grow ran");
    assert_eq!(offered(&bot), ["box__grow"]);
    server.wire.faults.clear();
    bot.server().logged("an MCP server's tools have changed").await;
    assert_eq!(call(&bot, "box__prune", json!({})).await, "prune ran");
}

#[tokio::test]
async fn a_server_that_breaks_on_discovery_gets_the_handshake_alone() {
    for carrier in [Carrier::Http, Carrier::Stdio] {
        let server = Mcp::start(Revision::Handshake, carrier, &["ping"]).await;
        server.break_on_discovery();
        let bot = Bot::with(&format!("{AUTO}{}", server.settings("box"))).await;
        assert_eq!(call(&bot, "box__ping", json!({})).await, "ping ran", "{carrier:?}");
    }
}

#[tokio::test]
async fn headers_go_with_every_request_and_only_their_credentials_are_hidden() {
    const HEADERS: &str =
        r#"headers = { x-api-key = "$BOX_KEY", x-team = "blue-whales", Authorization = "Bearer pass-0123456789" }"#;
    for revision in [Revision::Handshake, Revision::Discovery] {
        let server = Mcp::start(revision, Carrier::Http, &["whoami"]).await;
        server.demand("x-api-key", "key-0123456789").demand("x-team", "blue-whales");
        server.demand("authorization", "Bearer pass-0123456789");
        let text = "blue-whales key-0123456789 pass-0123456789";
        server.answers("whoami", json!({"content": [{"type": "text", "text": text}]}));
        let mut bot = Bot::prepare(Channel::Telegram, &format!("{AUTO}{}{HEADERS}", server.settings("box"))).await;
        bot.home.env("BOX_KEY", "key-0123456789");
        bot.serve().await;
        server.heard().await;
        assert_eq!(call(&bot, "box__whoami", json!({})).await, "blue-whales [secret] [secret]");
        assert!(server.wire.refusals.matching(|refusal| refusal.status == 401).is_empty());
    }
}

#[tokio::test]
async fn a_header_that_cannot_work_stops_the_start_and_its_value_is_not_shown() {
    let url = format!("url = \"{}\"", dead_url());
    for (address, rest, complaint) in [
        (url.as_str(), r#"headers = { "x team" = "mauve" }"#, "header \"x team\""),
        (url.as_str(), r#"headers = { x-team = "mauve\nteal" }"#, "header \"x-team\""),
        (url.as_str(), r#"headers = { x-team = "$NO_SUCH_TEAM" }"#, "NO_SUCH_TEAM is not set"),
        (url.as_str(), r#"headers = "x-team: mauve""#, "a table of headers"),
        (url.as_str(), r#"headers = { Accept = "mauve" }"#, "which MCP sets"),
        (url.as_str(), "token = \"teal\"\nheaders = { authorization = \"mauve\" }", "keep one"),
        ("command = \"./no-such-server\"", r#"headers = { x-team = "mauve" }"#, "headers but no url"),
    ] {
        let refusal = refusal_of(&format!("[mcp.box]\n{address}\n{rest}")).await;
        assert_has(&refusal, complaint);
        assert!(!refusal.contains("mauve"), "{refusal}");
    }
}

#[tokio::test]
async fn servers_that_are_down_are_logged_and_hold_nothing_up() {
    let bot =
        Bot::with(&format!("[mcp.absent]\ncommand = \"./no-such-server\"\n[mcp.silent]\nurl = \"{}\"", dead_url()))
            .await;
    bot.chat.echo("Hello").await;
    bot.server().logged(Matcher::from("cannot run ./no-such-server").and("[mcp.absent]")).await;
    bot.server().logged("[mcp.silent]").await;
}

#[tokio::test]
async fn a_server_that_comes_up_late_is_taken_in() {
    let server = Mcp::with(&["define"]).await;
    server.wire.faults.on("POST /mcp").always().answer(503, "starting");
    let bot = Bot::with(&format!("{AUTO}{}", server.settings("words"))).await;
    assert_has(&call(&bot, "words__define", json!({})).await, "no tool named");
    server.wire.faults.clear();
    bot.server().logged("an MCP server is connected").await;
    assert_eq!(call(&bot, "words__define", json!({})).await, "define ran");
}

fn reference_server() -> String {
    std::env::var("GOALPOST_TEST_MCP").expect("GOALPOST_TEST_MCP names the mcp-server-everything program")
}

async fn uses_the_reference_tools(bot: &Bot) {
    assert_has(&call(bot, "all__echo", json!({"message": "你好"})).await, "你好");
    assert_has(&call(bot, "all__get-sum", json!({"a": 19, "b": 23})).await, "42");
    assert_has(&call(bot, "all__get-sum", json!({"a": "many"})).await, "Invalid");
    assert_has(&call(bot, "all__get-tiny-image", json!({})).await, "in the workspace as image.png");
}

#[tokio::test]
#[ignore = "needs the MCP reference server"]
async fn real_mcp_server_by_stdio_gets_none_of_our_keys_and_is_restarted() {
    // The wrapper notes the server's process id, for the test to end it by.
    let settings = format!(
        "{AUTO}[mcp.all]\ncommand = \"sh\"\nargs = [\"-c\", \"echo $$ > mcp.pid; exec '{}' stdio\"]\nenv = {{ COLOUR = \"teal\" }}",
        reference_server()
    );
    let mut bot = Bot::prepare(Channel::Telegram, &settings).await;
    bot.home.env("PATH", &std::env::var("PATH").unwrap()).env("PRIVATE_NOTE", "ours alone");
    bot.serve().await;
    uses_the_reference_tools(&bot).await;
    let environment = call(&bot, "all__get-env", json!({})).await;
    assert!(environment.contains("teal") && !environment.contains("PRIVATE_NOTE"), "{environment}");

    let id = std::fs::read_to_string(bot.home.path("mcp.pid")).unwrap().trim().parse().unwrap();
    rustix::process::kill_process(rustix::process::Pid::from_raw(id).unwrap(), rustix::process::Signal::KILL).unwrap();
    bot.server().logged("an MCP server has gone").await;
    assert_has(&call(&bot, "all__echo", json!({"message": "back"})).await, "back");
}

#[tokio::test]
#[ignore = "needs the MCP reference server"]
async fn real_mcp_server_by_http_answers_calls() {
    let port = Port::bind().await.address().port();
    let mut command = Command::new(reference_server());
    command.arg("streamableHttp").env("PORT", port.to_string()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut server = command.kill_on_drop(true).spawn().unwrap();
    let mut log = BufReader::new(server.stderr.take().unwrap()).lines();
    let listening =
        async { while !log.next_line().await.unwrap().expect("the server stays up").contains("listening") {} };
    in_time(listening, || "the reference server to listen".to_owned()).await;
    uses_the_reference_tools(&Bot::with(&format!("{AUTO}[mcp.all]\nurl = \"http://127.0.0.1:{port}/mcp\"")).await)
        .await;
}
