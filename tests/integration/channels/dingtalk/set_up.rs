//! `init`, `doctor` and `import deerflow`.

use super::*;

fn written(home: &Home) -> Value {
    let settings: Value = toml::from_str(&std::fs::read_to_string(home.path("goalpost.toml")).unwrap()).unwrap();
    settings["channels"]["dingtalk"].clone()
}

async fn findings(bot: &Bot, start: &str) -> String {
    let report = bot.home.run(&["doctor"]).await.stdout;
    report.lines().filter(|line| line.starts_with(start)).collect()
}

#[tokio::test]
async fn init_checks_both_credentials_and_opens_no_socket() {
    let (home, dingtalk, model) = (Home::empty(), DingTalk::start().await, Model::start().await);
    let url = model.base_url();
    let channel = ["init", "--channel", "dingtalk", "--api-url", &dingtalk.wire.url, "--token", DingTalk::CLIENT_ID];
    let provider = ["--provider", "deepseek", "--base-url", &url, "--api-key", Model::KEY];
    let wrong = [&channel[..], &["--token", "not-the-right-token"], &provider].concat();
    says("dingtalk-rejected").assert(&home.run(&wrong).await.failure());
    let right = [&channel[..], &["--token", DingTalk::SECRET], &provider].concat();
    says("cli-init-bot-found").and(DingTalk::CLIENT_ID).assert(&home.run(&right).await.success());
    assert_eq!(written(&home)["client_secret"], DingTalk::SECRET);
    assert_eq!(dingtalk.connections(), 0);
}

#[tokio::test]
async fn doctor_names_what_is_missing() {
    let (bot, dingtalk) = prepare("previews = true").await;
    assert_eq!(findings(&bot, "note  dingtalk").await, "");
    for (route, refusal, fix) in [
        ("connections/open", DingTalk::error(400, "systemError"), "dingtalk-no-stream"),
        (SEND, DingTalk::error(400, "invalidParameter.robotCode.notExsit"), "dingtalk-no-robot"),
        (SEND, DingTalk::error(403, "Forbidden.AccessDenied.IpNotInWhiteList"), "dingtalk-address-unlisted"),
    ] {
        dingtalk.wire.faults.on(route).inject(Fault::Answer(refusal));
        says(fix).assert(&findings(&bot, "FAIL  dingtalk").await);
    }
    dingtalk.withhold("Card.Instance.Write");
    dingtalk.withhold("Card.Streaming.Write");
    Matcher::from("Card.Instance.Write").and("Card.Streaming.Write").assert(&findings(&bot, "note  dingtalk").await);
    dingtalk.withhold("qyapi_robot_sendmsg");
    Matcher::from("qyapi_robot_sendmsg").assert(&findings(&bot, "FAIL  dingtalk").await);
}

#[tokio::test]
async fn the_import_brings_credentials_people_and_chats() {
    let (home, group) = (Home::empty(), DingTalk::conversation_id(DingTalk::GROUP));
    let channel = "{enabled: true, client_id: dingabc, client_secret: $DINGTALK_SECRET, allowed_users: []}";
    home.write("df/config.yaml", format!("channels:\n  gateway_url: {}\n  dingtalk: {channel}\n", dead_url()));
    home.write("df/.env", "DINGTALK_SECRET=from-the-env-file\n");
    let bindings = json!({
        "dingtalk:manager75": {"thread_id": "private-thread", "user_id": "manager75"},
        format!("dingtalk:{group}:msg/1=="): {"thread_id": "group-thread", "user_id": "0147"},
    });
    home.write("df/backend/.deer-flow/channels/store.json", bindings.to_string());
    let report = home.run(&["import", "deerflow", "df"]).await.success();
    Matcher::from("dingtalk:manager75").and(format!("dingtalk:{group}")).and("group-thread").assert(&report);
    assert!(!report.contains("msg/1"), "{report}");
    let expected = json!({
        "client_id": "dingabc",
        "client_secret": "from-the-env-file",
        "allow": ["0147", "manager75"],
        "groups": [group],
    });
    assert_eq!(written(&home), expected);
}
