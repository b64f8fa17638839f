//! `[channels.NAME]`, and the variables that stand in for its keys.

use super::*;

/// Were a mistake to pass, the bot's calls would end at this proxy.
fn shut_in(home: &Home) -> &Home {
    home.env("HTTPS_PROXY", &dead_url())
}

#[tokio::test]
async fn a_mistake_is_named_with_its_line_and_no_secret() {
    for (settings, expected) in [
        ("[channels.api]\nkind = 'telegram'\ntoken = SECRET", &["line 1", "named \"api\"", "HTTP API"][..]),
        ("\n[channels.'a:b']\nkind = 'telegram'\ntoken = SECRET", &["line 2", "named \"a:b\"", "a-z"]),
        ("[channels.'a/b']\nkind = 'telegram'\ntoken = SECRET", &["named \"a/b\"", "a-z"]),
        ("[channels.'']\nkind = 'telegram'\ntoken = SECRET", &["named \"\"", "1 to 32"]),
        ("[channels.telegarm]\ntoken = SECRET", &["line 1", "telegram, discord", "did you mean \"telegram\""]),
        ("[channels.support]\ntoken = SECRET", &["[channels.support]", "set kind to one of telegram, discord"]),
        ("[channels.support]\n\nkind = 'Discord'", &["line 3", "did you mean \"discord\""]),
        ("[channels.support]\nkind = 'discord'", &["line 1", "[channels.support] has no token"]),
        ("[channels.telegram]\n\ntokn = SECRET", &["line 3", "did you mean \"token\""]),
        ("[channels.telegram]\ntoken = SECRET\nalow = [1]", &["line 3", "did you mean \"allow\""]),
        ("[channels.discord]\ntoken = SECRET\napp_secret = SECRET", &["line 3", "takes token, open_threads, kind"]),
        ("[channels.discord]\nopen_threads = SECRET", &["line 2", "expected a boolean"]),
        ("[channels.discord]\nallow = SECRET", &["line 2", "found text"]),
        ("[channels]\ntelegram = SECRET", &["line 2", "expected a table"]),
        ("[channels.telegram]\ntoken = '$NOT_SET'", &["line 2", "NOT_SET is not set"]),
        ("[channels.telegram]\ntoken = SECRET\npoll_timeout = 'soon'", &["line 3", "\"90s\""]),
        (
            "[channels.a]\nkind = 'telegram'\ntoken = SECRET\n[channels.telegram]\ntoken = 'bot1:planted-0123456789'",
            &["line 3", "[channels.a] has the same token as [channels.telegram]"],
        ),
    ] {
        let home = Home::empty();
        shut_in(&home).write("goalpost.toml", settings.replace("SECRET", "'1:planted-0123456789'"));
        let error = home.run(&["serve"]).await.failure();
        assert!(expected.iter().all(|part| error.contains(part)), "{settings}\n{error}");
        assert!(error.contains("goalpost.toml") && !error.contains("planted"), "{settings}\n{error}");
    }
}

#[tokio::test]
async fn the_variable_serves_one_channel_whether_it_is_named_or_left_out() {
    for (name, keys) in [("telegram", ""), ("support", "kind = 'telegram'\ntoken = '$TELEGRAM_BOT_TOKEN'")] {
        let (telegram, model) = (Telegram::start().await, Model::start().await);
        let table = format!("[channels.{name}]\napi_url = '{}'\nallow = [{}]\n{keys}", telegram.url, ADA.id);
        let home = Home::new(&[&table, &model.settings()]).await;
        let server = shut_in(&home).env("TELEGRAM_BOT_TOKEN", Telegram::TOKEN).serve().await;
        telegram.private(ADA).echo("hello").await;
        let ready = server.api().get("/ready").await.json;
        assert_eq!(Vec::from_iter(ready["channels"].as_object().unwrap().keys()), [name]);
    }
}

#[tokio::test]
async fn the_variable_alone_sets_a_channel_up() {
    let home = Home::new(&[&Model::start().await.settings()]).await;
    let server = shut_in(&home).env("DISCORD_BOT_TOKEN", Discord::TOKEN).serve().await;
    assert_eq!(server.api().get("/ready").await.json["channels"], json!({"discord": false}));
}

#[tokio::test]
async fn a_subcommand_that_needs_no_bot_still_hides_its_secrets() {
    let home = Home::empty();
    // The secret is a word that the error would hold.
    home.configure("[channels.support]\nkind = 'telegram'\ntoken = '$NOT_SET'\nwebhook_secret = 'goalpost.db'");
    says("cli-no-database").and("[secret]").assert(&home.run(&["audit", "verify"]).await.failure());
}
