//! `goalpost doctor`

use crate::support::*;

#[track_caller]
fn line<'a>(report: &'a str, start: &str) -> &'a str {
    report.lines().find(|line| line.starts_with(start)).unwrap_or_else(|| panic!("no {start:?} in\n{report}"))
}

#[tokio::test]
async fn a_sound_set_up_passes_beside_its_server() {
    let bot = Bot::start().await;
    bot.home.configure(&bot.discord.settings());
    bot.telegram.set_privacy_mode(true);
    let report = bot.home.run(&["doctor"]).await.success();
    for start in ["ok    settings", "ok    database", "ok    discord", "ok    model scripted"] {
        line(&report, start);
    }
    assert!(line(&report, "ok    server").contains(&bot.server().url));
    assert!(line(&report, "ok    telegram").contains(Telegram::USERNAME));
    assert!(line(&report, "note  telegram").contains("BotFather"));
    bot.chat.echo("undisturbed").await;
}

#[tokio::test]
async fn every_fault_is_reported_with_its_fix() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, dead) = (taken.local_addr().unwrap().port(), dead_url());
    let settings = format!(
        "[server]\nlisten = {port}\n[storage]\nnats_url = \"{}\"\n[channels.telegram]\ntoken = \"1:wrong-token\"\n\
         [models.spare]\nbase_url = \"{dead}\"\nproxy = \"{dead}\"\n[gateway]\nkind = \"deerflow\"\nurl = \"{dead}\"",
        dead.replace("http", "nats"),
    );
    let bot = Bot::prepare(Channel::Telegram, &settings).await;
    bot.home.configure(&bot.discord.settings());
    bot.discord.refuse_identify(Some(4014));
    bot.model.chat(Reply::error(404, json!({"error": {"code": "model_not_found", "message": "No such model"}})));
    std::fs::set_permissions(bot.home.path("goalpost.toml"), std::os::unix::fs::PermissionsExt::from_mode(0o644))
        .unwrap();

    let output = bot.home.run(&["doctor"]).await;
    assert_eq!(output.code, Some(1));
    for (start, fix) in [
        ("note  settings", "chmod 600"),
        ("FAIL  NATS", "[storage] nats_url"),
        ("FAIL  server", "[server] listen"),
        ("FAIL  telegram", "BotFather"),
        ("FAIL  discord", "Message Content"),
        ("FAIL  model scripted", "check its name"),
        ("FAIL  proxy (spare)", "cannot reach"),
        ("FAIL  model spare", "proxy"),
        ("FAIL  gateway", "url"),
    ] {
        assert!(line(&output.stdout, start).contains(fix), "{start}: {fix}\n{}", output.stdout);
    }
    line(&output.stdout, "8 checks failed");
}

#[tokio::test]
async fn broken_settings_are_the_one_finding() {
    let home = Home::empty();
    home.write("goalpost.toml", "[modle]");
    let output = home.run(&["doctor"]).await;
    assert_eq!((output.code, output.stdout.lines().count()), (Some(1), 2));
    assert!(line(&output.stdout, "FAIL  settings").contains("did you mean \"model\""));
}

#[tokio::test]
async fn what_would_stop_a_start_is_found_and_no_database_is_made() {
    let (home, _model) = super::sqlite_home().await;
    home.configure("[tools]\nask = [\"shel\"]");
    assert!(line(&home.run(&["doctor"]).await.stdout, "FAIL  settings").contains("\"shel\""));
    says("cli-no-database").assert(&home.run(&["audit", "verify"]).await.failure());
}
