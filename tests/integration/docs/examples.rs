//! The docs' examples, run as they are written. Only their addresses and placeholders are filled in.

use futures_util::{StreamExt, stream};

use super::{calls, captures, page, pages};
use crate::{
    accept::shipped::{PLANS, scripted_home},
    remote::import::install,
    support::*,
};

/// These build goalpost or change the machine, so no test runs them.
const SET_UP: [&str; 5] = ["cargo ", "python3 -m venv", "GOALPOST_TEST_", "sudo ", "kubectl "];
const POSTGRES: &str = "postgres://goalpost@db/goalpost";
const SERVER: &str = "http://127.0.0.1:8710";

/// Each script once: a line, or a whole block if its lines build on each other.
fn scripts() -> Vec<String> {
    let blocks = pages().into_iter().flat_map(|(_, text)| captures(r"(?s)```sh\n(.*?)```", &text));
    let scripts = blocks.flat_map(|block| {
        let is_whole = ["TOKEN=", "mkdir "].iter().any(|start| block.starts_with(start));
        let line = |line: &str| line.split("  #").next().unwrap().trim().to_owned();
        if is_whole { vec![block] } else { block.lines().map(line).filter(|line| !line.is_empty()).collect() }
    });
    let ours = scripts.filter(|script| !SET_UP.iter().any(|start| script.starts_with(start)));
    ours.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

async fn run(home: &Home, script: &str, input: &str) -> String {
    let mut shell = home.shell(script);
    shell.input(input).await;
    shell.finish().await.success()
}

async fn check(script: String) {
    let call = script.lines().flat_map(calls).next().unwrap_or_else(|| panic!("no test runs {script}"));
    match call[0].as_str() {
        "accept" => accept(&script).await,
        "audit" => audit(&script).await,
        "backup" | "completions" => writes_a_file(&script).await,
        "chat" | "send" => talk(&script).await,
        "doctor" | "eval" => report(&script).await,
        "goals" => goals(&script).await,
        "import" => import(&script).await,
        // The tests of `init` answer its questions in a terminal.
        "init" if call.len() == 1 => {}
        "init" => init(&script).await,
        "outbox" => outbox(&script).await,
        "pair" => pair(&script).await,
        "serve" => serve(&script).await,
        _ => panic!("no test runs {script}"),
    }
}

#[tokio::test]
async fn those_that_need_only_goalpost_work() {
    let mut scripts = scripts();
    scripts.retain(|script| !script.contains(POSTGRES) && !script.contains(SERVER));
    assert!(scripts.len() >= 30, "{scripts:#?}");
    stream::iter(scripts).for_each_concurrent(2, check).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn cluster_examples_work() {
    let (postgres, nats) = (Postgres::start().await, Nats::start().await);
    let scripts = scripts().into_iter().filter(|script| script.contains(POSTGRES));
    let scripts = scripts.map(|script| script.replace(POSTGRES, &postgres.url).replace("nats://nats:4222", &nats.url));
    let [accepting, migrating] = &scripts.collect::<Vec<_>>()[..] else { panic!("an example has no test") };
    accept(accepting).await;

    let model = Model::start().await;
    let home = Home::on_sqlite(&[&model.settings()]).await;
    home.run_with_input(&["chat"], "hello\n").await.success();
    says("cli-migrate-done").assert(&run(&home, migrating, "").await);
}

#[tokio::test]
#[ignore = "needs curl and Python"]
async fn clients_examples_work() {
    let (home, model) = (Home::empty(), Model::start().await);
    home.configure(&format!("[server]\nlisten = 0\n{}", model.settings()));
    let server = home.serve().await;
    let curl: Vec<_> = scripts().into_iter().filter(|script| script.contains(SERVER)).collect();
    let python = captures(r"(?s)```python\n(.*?)```", &page("docs/api.md")).concat();
    home.write("example.py", python.replace(SERVER, &server.url));
    let interpreter = std::env::var("GOALPOST_TEST_PYTHON").expect("GOALPOST_TEST_PYTHON names a Python interpreter");
    home.env("PYTHON", std::path::absolute(interpreter).unwrap().to_str().unwrap());

    let script = curl.concat().replace(SERVER, &server.url) + "TOKEN=$TOKEN \"$PYTHON\" example.py";
    let printed = run(&home, &script, "").await;
    Matcher::from("echo: What is 6 times 7?").and("echo: What did we decide?").assert(&printed);
}

async fn accept(script: &str) {
    let home = scripted_home().await;
    home.write("tools.toml", captures(r"(?s)```toml\n(.*?)```", &page("docs/acceptance.md")).concat());
    let printed = run(&home, &script.replace("tests/acceptance", &format!("'{PLANS}'")), "").await;
    says("accept-summary").and(" 0 failed, 0 not run").assert(&printed);
}

async fn audit(script: &str) {
    let bot = Bot::with("[audit]\nenabled = true").await;
    bot.chat.echo("on the record").await;
    let listed = bot.home.run(&["audit", "list"]).await.success();
    let thread = listed.lines().find(|line| line.contains("telegram:")).unwrap().split(' ').next().unwrap();
    let expected = match script.split(' ').nth(2).unwrap() {
        "list" => thread.into(),
        "show" => "on the record".into(),
        "delegations" => says("audit-delegations"),
        "export" => says("audit-exported"),
        _ => says("audit-intact"),
    };
    expected.assert(&run(&bot.home, &script.replace("THREAD", thread), "").await);
}

async fn writes_a_file(script: &str) {
    let bot = Bot::start().await;
    run(&bot.home, script, "").await;
    let file = script.split_whitespace().last().unwrap().trim_start_matches("~/");
    assert!(bot.home.path(file).metadata().unwrap().len() > 1000, "{script}");
}

async fn talk(script: &str) {
    let bot = Bot::start().await;
    bot.model.synthesis(Reply::json(json!({"objective": "Pack for Oslo"})));
    bot.model.judge(Reply::json(json!({"status": "needs_user", "progress": true, "criteria": []})));
    let expected = match script {
        _ if script.contains("/goal from-chat") => says("goal-saved").and("Pack for Oslo"),
        _ if script.contains("/goal status") => says("goal-none"),
        _ if script.contains("git diff") => Matcher::from("echo: Review this:").and("a changed line"),
        _ => "echo: ".into(),
    };
    let script = script.replace("git diff", "echo a changed line");
    expected.assert(&run(&bot.home, &script, "hello\n").await);
}

async fn report(script: &str) {
    let bot = Bot::prepare(Channel::Telegram, "").await;
    bot.home.configure(&bot.model.settings().replace("[model]", "[models.local]"));
    bot.model.otherwise(Purpose::Synthesis, |_| Reply::json(json!({"objective": null, "unclear": true})));
    bot.model.otherwise(Purpose::Judge, |_| Reply::json(json!({"status": "blocked", "criteria": []})));
    let expected = if script.contains("eval") { says("eval-jobs") } else { Telegram::USERNAME.into() };
    expected.assert(&run(&bot.home, script, "").await);
}

async fn goals(script: &str) {
    let bot = Bot::start().await;
    bot.model.judge(Reply::json(json!({"criteria": [{"met": false}], "status": "needs_user", "needs": "The dates."})));
    bot.chat.ask("/goal Pack for Oslo", says("goal-ended-needs-user")).await;
    Matcher::from("Pack for Oslo").assert(&run(&bot.home, script, "").await);
}

async fn import(script: &str) {
    let home = Home::empty();
    install(&home, &dead_url(), "[424242]");
    std::fs::rename(home.path("df"), home.path("deer-flow")).unwrap();
    let expected = says(if script.contains("--dry-run") { "import-dry-run" } else { "import-done" });
    expected.assert(&run(&home, &script.replace("DIR", "deer-flow"), "").await);
}

async fn init(script: &str) {
    let (home, telegram, model) = (Home::empty(), Telegram::start().await, Model::start().await);
    home.env("TELEGRAM_BOT_TOKEN", Telegram::TOKEN);
    // The live checks must go to the stand-ins, whichever platform and provider the example names.
    let script = regex::Regex::new(r" --base-url \S+").unwrap().replace(script, "");
    let platform = if script.contains("--channel") { format!("--api-url {}", telegram.url) } else { String::new() };
    let script = format!("{script} {platform} --base-url {} --api-key {}", model.base_url(), Model::KEY);
    says("cli-init-done").assert(&run(&home, &script, "").await);
}

async fn outbox(script: &str) {
    let bot = Bot::start().await;
    bot.telegram.set_blocked(&bot.chat, true);
    bot.chat.say("while blocked");
    bot.server().logged("is parked").await;
    bot.telegram.set_blocked(&bot.chat, false);
    let printed = run(&bot.home, &script.replace("/7", "/1"), "").await;
    if script.contains("retry") {
        bot.chat.expect("echo: while blocked").await;
    } else {
        Matcher::from("echo: while blocked").assert(&printed);
    }
}

async fn pair(script: &str) {
    let bot = Bot::with("[channels.telegram]\nallow = []\nadmins = [1]").await;
    bot.chat.ask("let me in", anything()).await;
    let code = captures(r"code ([\w-]+),", &bot.home.run(&["pair", "list"]).await.success()).remove(0);
    let expected = match script.split(' ').nth(2).unwrap() {
        "list" => "cli-pair-waiting",
        "approve" => "cli-pair-approved",
        "deny" => "cli-pair-denied",
        _ => {
            bot.home.run(&["pair", "approve", &code]).await.success();
            "cli-pair-revoked"
        }
    };
    says(expected).assert(&run(&bot.home, &script.replace("CODE", &code), "").await);
}

async fn serve(script: &str) {
    let is_discord = script.contains("DISCORD");
    let bot = Bot::prepare(if is_discord { Channel::Discord } else { Channel::Telegram }, "").await;
    let token = if is_discord { Discord::TOKEN } else { Telegram::TOKEN };
    if script.contains("_TOKEN=") {
        let settings = std::fs::read_to_string(bot.home.path("goalpost.toml")).unwrap();
        bot.home.write("goalpost.toml", settings.replace(&format!("token = \"{token}\""), ""));
    }
    let script = regex::Regex::new(r"=\S*…").unwrap().replace(script, format!("={token}"));
    // With `exec`, it is goalpost that is killed at the end, and not only its shell.
    let _server = bot.home.shell(&script.replace("goalpost", "exec goalpost"));
    if is_discord {
        bot.discord.connected().await;
    }
    bot.chat.echo("hello").await;
}
