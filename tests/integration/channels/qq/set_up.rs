//! `init`, `doctor` and `import deerflow`.

use super::*;

fn written(home: &Home) -> Value {
    let settings: Value = toml::from_str(&std::fs::read_to_string(home.path("goalpost.toml")).unwrap()).unwrap();
    settings["channels"]["qq"].clone()
}

#[tokio::test]
async fn init_checks_both_credentials_and_writes_them() {
    let (home, qq, model) = (Home::empty(), Qq::start().await, Model::start().await);
    let url = model.base_url();
    let channel = ["init", "--channel", "qq", "--api-url", &qq.url, "--token", Qq::APP_ID, "--token", Qq::SECRET];
    let provider = ["--provider", "deepseek", "--base-url", &url, "--api-key", Model::KEY];
    let shown = home.run(&[&channel[..], &provider].concat()).await.success();
    says("cli-init-bot-found").and(Qq::USERNAME).assert(&shown);
    let table = written(&home);
    assert!(table["app_id"] == Qq::APP_ID && table["app_secret"] == Qq::SECRET, "{table}");
}

#[tokio::test]
async fn doctor_names_the_switches_and_the_allowlist_and_opens_no_socket() {
    let (bot, qq) = prepare("").await;
    says("qq-group-switches").and(Qq::USERNAME).assert(&bot.home.run(&["doctor"]).await.stdout);
    qq.faults.on("gateway/bot").answer(401, Qq::error(11_298));
    let output = bot.home.run(&["doctor"]).await;
    says("qq-address-not-listed").and("FAIL  qq").assert(&output.stdout);
    assert!(qq.frames.all().is_empty());
}

#[tokio::test]
async fn deerflows_bot_comes_along_with_its_chats() {
    let home = Home::empty();
    crate::remote::import::install(&home, &dead_url(), "[]");
    let bot = json!({"qq": {"enabled": true, "app_id": Qq::APP_ID, "client_secret": Qq::SECRET}});
    home.write("df/backend/.deer-flow/channels/runtime-config.json", bot.to_string());
    let binding = |thread: &str, user: &str| json!({"thread_id": thread, "user_id": user, "updated_at": 1.0});
    let bindings = json!({"qq:c2c:A1:102:A1": binding("mine", "A1"), "qq:group:G1:102:M1": binding("ours", "M1")});
    home.write("df/backend/.deer-flow/channels/store.json", bindings.to_string());
    let report = home.run(&["import", "deerflow", "df"]).await.success();
    says("import-chat").and("qq:A1").and("qq:G1").assert(&report);
    let expected = json!({"app_id": Qq::APP_ID, "app_secret": Qq::SECRET, "allow": ["A1", "M1"], "groups": ["G1"]});
    assert_eq!(written(&home), expected);
}
