use std::process::Stdio;

use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
};

use super::*;

/// The least that a server can be: JSON replies over HTTP, with one tool that takes a word.
fn dictionary(call: &Call) -> Canned {
    let word = &call.body["params"]["arguments"]["word"];
    let result = match call.text("method") {
        _ if call.header("authorization") != Some("Bearer dictionary-token") => return Canned::new(401, ""),
        None => return Canned::new(405, ""),
        Some("initialize") => json!({
            "protocolVersion": "2025-03-26", "capabilities": {"tools": {}}, "serverInfo": {"name": "dictionary", "version": "1"},
        }),
        Some("tools/list") => json!({"tools": [{"name": "look.up", "inputSchema": {"type": "object"}}]}),
        Some("tools/call") if call.body["params"]["name"] == "look.up" => {
            json!({"content": [{"type": "text", "text": format!("{word} is a word")}]})
        }
        Some(_) => return Canned::new(202, ""),
    };
    Canned::new(200, json!({"jsonrpc": "2.0", "id": call.body["id"], "result": result}))
}

#[tokio::test]
async fn a_servers_tool_gets_a_safe_name_and_waits_for_approval() {
    let server = site(dictionary).await;
    let bot = Bot::with(&format!("[mcp.words]\nurl = \"{}/mcp\"\ntoken = \"dictionary-token\"", server.url)).await;
    bot.model.chat(Reply::tool("words__look_up", json!({"word": "maple"}))).chat("Found it");
    bot.chat.ask("Look it up", Matcher::from("words__look_up").and("maple")).await;
    assert!(server.calls.matching(|call| call.mentions("tools/call")).is_empty());
    bot.chat.ask("/approve", "Found it").await;
    assert_eq!(last_result(&bot), "\"maple\" is a word");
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
    let server = site(dictionary).await;
    server.faults.on("POST /mcp").always().answer(503, "starting");
    let settings = format!(
        "{AUTO}[log]\nlevel = \"info\"\n[mcp.words]\nurl = \"{}/mcp\"\ntoken = \"dictionary-token\"",
        server.url
    );
    let bot = Bot::with(&settings).await;
    assert_has(&call(&bot, "words__look_up", json!({"word": "elm"})).await, "no tool named");
    server.faults.clear();
    bot.server().logged("an MCP server is connected").await;
    assert_has(&call(&bot, "words__look_up", json!({"word": "elm"})).await, "is a word");
}

fn reference_server() -> String {
    std::env::var("GOALPOST_TEST_MCP").expect("GOALPOST_TEST_MCP names the mcp-server-everything program")
}

async fn uses_the_reference_tools(bot: &Bot) {
    assert_has(&call(bot, "all__echo", json!({"message": "你好"})).await, "你好");
    assert_has(&call(bot, "all__get-sum", json!({"a": 19, "b": 23})).await, "42");
    assert_has(&call(bot, "all__get-sum", json!({"a": "many"})).await, "Invalid");
    assert_has(&call(bot, "all__get-tiny-image", json!({})).await, "not text");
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

#[tokio::test]
async fn a_listed_tool_that_would_match_nothing_is_reported() {
    let server = site(dictionary).await;
    let asking = |tool| {
        format!("[tools]\nask = [\"{tool}\"]\n[mcp.words]\nurl = \"{}/mcp\"\ntoken = \"dictionary-token\"", server.url)
    };
    assert_has(&refusal_of(&asking("words__look.up")).await, "write \"words__look_up\"");
    Bot::with(&asking("words__lookup"))
        .await
        .server()
        .logged(Matcher::from("does not have").and("words__lookup"))
        .await;
}
