//! Secrets stay in private files.

use super::{assert_private, the_error};
use crate::support::*;

#[tokio::test]
async fn a_new_home_and_the_files_that_hold_secrets_are_private() {
    let (home, model) = (Home::empty(), Model::start().await);
    home.env("GOALPOST_HOME", home.path("new/home").to_str().unwrap());
    let url = model.base_url();
    let init = ["init", "--force", "--provider", "openai", "--base-url", &url, "--api-key", Model::KEY];
    home.run(&init).await.success();
    home.run(&init).await.success();
    let mut chat = home.spawn(&["chat"]);
    chat.input("hello\n").await;
    chat.printed("echo: hello").await;
    for name in ["", "goalpost.toml", "goalpost.toml.old", "api-token", "goalpost.db", "goalpost.db-wal"] {
        assert_private(&home.path("new/home").join(name));
    }
}

#[tokio::test]
async fn planted_secrets_reach_no_log_reply_or_error() {
    let api_token = "planted-api-token-0123456789";
    let settings = format!(
        "[server]\ntoken = \"{api_token}\"\n[model]\nretries = 0\n[log]\nlevel = \"goalpost=trace,reqwest=trace\""
    );
    let mut bot = Bot::with(&settings).await;
    let (_, bot_key) = Telegram::TOKEN.split_once(':').unwrap();
    let secrets = [Model::KEY, bot_key, api_token];
    let all = secrets.join(" and ");
    let refusal = || Reply::error(401, json!({"error": {"message": format!("Incorrect API key: {all}")}}));

    bot.model.chat(refusal()).chat(format!("I found {all} somewhere."));
    bot.chat.ask("first", anything()).await;
    bot.telegram.faults.on("getUpdates").lose();
    bot.telegram.faults.on("sendMessage").lose();
    bot.chat.ask("second", "somewhere.").await;
    bot.chat.echo("third").await;

    let mut seen = bot.chat.texts();
    seen.extend(bot.chat.messages().into_iter().flat_map(|sent| sent.edits));
    for arguments in [&["send", "hello"][..], &["send", "--json", "hello"], &["doctor"]] {
        bot.model.chat(refusal());
        let output = bot.home.run(arguments).await;
        assert_eq!(output.code, Some(1), "{output:?}");
        seen.extend([output.stdout, output.stderr]);
    }
    let (start, end) = Model::KEY.split_at(12);
    bot.model.chat(Reply::deltas(&["The key is ", start, end, ", I think."]));
    seen.push(bot.home.run(&["send", "tell me"]).await.success());
    bot.server().terminate();
    let log = bot.server_mut().finish().await.stderr;
    assert!(log.contains("Incorrect API key: [secret]"), "{log}");
    seen.push(log);
    for text in seen {
        assert!(secrets.iter().all(|secret| !text.contains(secret)), "{text}");
    }
}

#[tokio::test]
async fn a_password_in_an_address_stays_out_of_errors() {
    let (home, proxy) = (Home::empty(), dead_url().replace("http://", "socks5://ada:planted-password@"));
    let arguments =
        ["init", "--channel", "telegram", "--token", Telegram::TOKEN, "--api-url", &dead_url(), "--proxy", &proxy];
    let error = the_error(home.run(&arguments).await);
    assert!(!error.contains("planted-password") && !error.contains(Telegram::TOKEN), "{error}");
}

#[tokio::test]
async fn a_password_that_is_an_ordinary_word_is_hidden_only_in_its_address() {
    let proxy = dead_url().replace("http://", "socks5://ada:postgres@");
    let bot = Bot::with(&format!("[transcription]\nbase_url = \"{}\"\nproxy = \"{proxy}\"", dead_url())).await;
    bot.chat.echo("Install postgres").await;
    bot.chat.ask(format!("Use {proxy}"), "ada[secret]127").await;
}

#[tokio::test]
async fn a_password_in_the_address_that_a_program_is_given_is_hidden() {
    let bot = Bot::with("[shell]\nenv = { DATABASE_URL = \"postgres://ada:planted-password@db/shop\" }").await;
    bot.model.chat("It is planted-password, I think.");
    bot.chat.ask("What is the password?", "It is [secret], I think.").await;
}

#[tokio::test]
async fn a_servers_variable_is_hidden_if_it_is_named_like_a_credential() {
    let env = "DB_PASS = 'planted-one', API_KEYS = 'planted-two', TOKEN2 = 'planted-three', TEAM = 'blue-whales'";
    let bot = Bot::with(&format!("[mcp.box]\nurl = \"{}\"\nenv = {{ {env} }}", dead_url())).await;
    bot.model.chat("They are planted-one planted-two planted-three blue-whales.");
    bot.chat.ask("What are they?", "They are [secret] [secret] [secret] blue-whales.").await;
}
