//! `init`, `doctor` and `import deerflow`.

use super::*;

fn written(home: &Home) -> Value {
    let settings: Value = toml::from_str(&std::fs::read_to_string(home.path("goalpost.toml")).unwrap()).unwrap();
    settings["channels"]["slack"].clone()
}

#[tokio::test]
async fn init_checks_both_tokens_and_names_the_wrong_one() {
    let (home, slack, model) = (Home::empty(), Slack::start().await, Model::start().await);
    let url = model.base_url();
    let channel = ["init", "--channel", "slack", "--api-url", &slack.url];
    let provider = ["--provider", "deepseek", "--base-url", &url, "--api-key", Model::KEY];
    let init = |bot, app| [&channel[..], &provider[..], &["--token", bot, "--token", app][..]].concat();
    for (token, key) in [(Slack::APP_TOKEN, "bot_token"), (Slack::BOT_TOKEN, "app_token")] {
        says("slack-token-rejected").and(key).assert(&home.run(&init(token, token)).await.failure());
    }
    says("cli-init-bot-found").assert(&home.run(&init(Slack::BOT_TOKEN, Slack::APP_TOKEN)).await.success());
    assert_eq!(written(&home)["app_token"], Slack::APP_TOKEN);
}

#[tokio::test]
async fn doctor_passes_the_manuals_manifest_and_names_each_scope_that_is_missing() {
    let (bot, slack) = prepare("").await;
    let report = bot.home.run(&["doctor"]).await.success();
    assert!(report.contains("ok    slack: goalpost") && !report.contains("note  slack"), "{report}");
    slack.withhold("files:read");
    Matcher::from("note  slack").and("files:read").assert(&bot.home.run(&["doctor"]).await.success());
    Slack::scopes().into_iter().for_each(|scope| slack.withhold(scope));
    let output = bot.home.run(&["doctor"]).await;
    Matcher::from("FAIL  slack").and(Slack::scopes().join(", ")).assert(&output.stdout);
    assert_eq!((output.code, slack.connections()), (Some(1), 0));
}

#[tokio::test]
async fn hidden_discussion_is_explained() {
    let (mut bot, slack) = prepare("").await;
    slack.withhold("channels:history");
    bot.serve().await;
    bot.group().ask(Post::mention("!listen on"), says("listen-on").and(says("slack-deaf"))).await;
}

#[tokio::test]
async fn deerflows_tokens_people_and_threads_come_along() {
    let home = Home::empty();
    let slack = "{enabled: true, bot_token: xoxb-theirs, app_token: xapp-theirs, allowed_users: U424242}";
    home.write("df/config.yaml", format!("channels:\n  gateway_url: {}\n  slack: {slack}\n", dead_url()));
    let bindings =
        json!({"slack:C400:1798761500.000100": {"thread_id": "theirs", "user_id": "U424242", "updated_at": 1.0}});
    home.write("df/backend/.deer-flow/channels/store.json", bindings.to_string());
    let report = home.run(&["import", "deerflow", "df"]).await.success();
    says("import-chat").and("slack:C400:1798761500.000100").assert(&report);
    let table = json!({"bot_token": "xoxb-theirs", "app_token": "xapp-theirs", "allow": ["U424242"], "groups": []});
    assert_eq!(written(&home), table);
}
