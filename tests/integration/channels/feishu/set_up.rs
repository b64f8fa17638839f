//! `init`, `doctor` and `import deerflow`.

use super::*;

#[tokio::test]
async fn init_takes_both_credentials_and_its_settings_serve_a_first_answer() {
    let (home, feishu, model) = (Home::empty(), Feishu::start().await, Model::start().await);
    let (admin, url) = (format!("ou_{}", ADA.id), model.base_url());
    home.env("FEISHU_APP_SECRET", Feishu::SECRET);
    let channel = ["init", "--channel", "feishu", "--token", Feishu::APP_ID, "--api-url", &feishu.url];
    let rest = ["--admin", &admin, "--provider", "deepseek", "--base-url", &url, "--api-key", Model::KEY];
    let shown = home.run(&[&channel[..], &rest].concat()).await.success();
    says("cli-init-bot-found").and(Feishu::BOT_NAME).assert(&shown);
    home.configure("[server]\nlisten = 0");
    let _server = home.serve().await;
    feishu.private(ADA).echo("hello").await;
}

#[tokio::test]
async fn doctor_names_each_missing_permission_and_switch() {
    let (bot, feishu) = prepare("").await;
    let report = bot.home.run(&["doctor"]).await.success();
    assert!(report.contains("ok    feishu") && !report.contains("note  feishu"), "{report}");

    feishu.drop_callback();
    feishu.revoke_scope("im:resource");
    feishu.revoke_scope("im:message.group_msg");
    let notes = says("feishu-no-callback").and(says("feishu-deaf")).and("im:resource, the bot cannot send files");
    notes.assert(&bot.home.run(&["doctor"]).await.success());
    feishu.revoke_scope("application:application:self_manage");
    says("feishu-callbacks-unknown").assert(&bot.home.run(&["doctor"]).await.success());

    feishu.revoke_scope("im:message:send_as_bot");
    Matcher::from("FAIL  feishu").and("im:message:send_as_bot").assert(&bot.home.run(&["doctor"]).await.stdout);
    feishu.faults.on(ENDPOINT).inject(Fault::Answer(Feishu::error(200, 1_000_040_351, "Incorrect domain name")));
    says("feishu-wrong-host").and("FAIL  feishu").assert(&bot.home.run(&["doctor"]).await.stdout);
}

#[tokio::test]
async fn deerflows_app_its_host_and_its_chats_are_taken_over() {
    let (home, host) = (Home::empty(), dead_url());
    let app = format!("{{enabled: true, app_id: cli_1, app_secret: $FEISHU_APP_SECRET, domain: '{host}'}}");
    home.write("df/config.yaml", format!("channels:\n  feishu: {app}\n"));
    home.write("df/.env", "FEISHU_APP_SECRET=from-the-env-file\n");
    let binding = |thread: &str, user: &str| json!({"thread_id": thread, "user_id": user, "updated_at": 1.0});
    let bindings = json!({"feishu:oc_1": binding("mine", "ou_ann"), "feishu:oc_2:om_5": binding("ours", "ou_bo")});
    home.write("df/backend/.deer-flow/channels/store.json", bindings.to_string());
    home.run(&["import", "deerflow", "df"]).await.success();
    let settings: Value = toml::from_str(&std::fs::read_to_string(home.path("goalpost.toml")).unwrap()).unwrap();
    let expected = json!({
        "app_id": "cli_1", "app_secret": "from-the-env-file", "api_url": host,
        "allow": ["ou_ann", "ou_bo"], "groups": ["oc_2"],
    });
    assert_eq!(settings["channels"]["feishu"], expected);
    assert_eq!(home.count("conversations WHERE id IN ('feishu:oc_1', 'feishu:oc_2')").await, 2);
}
