//! `goalpost init`, with flags and in a terminal.

use super::the_error;
use crate::support::*;

fn written(home: &Home) -> toml::Table {
    std::fs::read_to_string(home.path("goalpost.toml")).unwrap().parse().unwrap()
}

#[tokio::test]
async fn flags_give_checked_settings_that_serve_a_first_answer() {
    let (home, telegram, model) = (Home::empty(), Telegram::start().await, Model::start().await);
    let (admin, url) = (ADA.id.to_string(), model.base_url());
    home.env("TELEGRAM_BOT_TOKEN", Telegram::TOKEN);
    let channel = ["init", "--channel", "Telegram", "--api-url", &telegram.url, "--admin", &admin, "--audit"];
    let provider = ["--provider", "deepseek", "--base-url", &url, "--api-key", Model::KEY];
    let shown = home.run(&[&channel[..], &provider].concat()).await.success();
    says("cli-init-bot-found")
        .and(Telegram::USERNAME)
        .and("deepseek-flash")
        .and(says("cli-init-next-serve"))
        .assert(&shown);
    assert_eq!(model.prompts.all().len(), 1);
    assert_eq!(written(&home)["channels"]["telegram"]["token"].as_str(), Some("$TELEGRAM_BOT_TOKEN"));

    home.configure("[server]\nlisten = 0");
    let _server = home.serve().await;
    telegram.private(ADA).echo("hello").await;
    assert!(home.count("audit").await > 0);
}

#[tokio::test]
async fn nothing_is_written_if_a_check_fails() {
    let (home, telegram, model) = (Home::empty(), Telegram::start().await, Model::start().await);
    let (url, dead) = (model.base_url(), dead_url());
    model.chat(Reply::error(401, json!({"error": {"message": "Incorrect API key"}})));
    for (flags, expected) in [
        (
            &["--channel", "telegram", "--api-url", &telegram.url, "--token", "1:wrong-token"][..],
            Matcher::from("token"),
        ),
        (&["--provider", "openai", "--base-url", &url, "--api-key", "sk-wrong-key"], "refused the key".into()),
        (&["--provider", "ollama", "--base-url", &dead], "cannot reach".into()),
        (&["--provider", "ollama", "--base-url", "localhost"], "base_url: expected an address".into()),
        (&["--channel", "discord"], says("cli-init-no-token").and("DISCORD_BOT_TOKEN")),
        (&["--provider", "qwen"], says("cli-init-no-key").and("DASHSCOPE_API_KEY")),
        (&["--provider", "custom"], says("cli-init-custom-needs")),
        (&[], says("cli-init-needs-flags")),
    ] {
        expected.assert(&the_error(home.run(&[&["init"], flags].concat()).await));
        assert!(!home.path("goalpost.toml").exists());
    }
}

#[tokio::test]
async fn a_key_from_the_environment_goes_only_to_its_own_provider() {
    let (home, model) = (Home::empty(), Model::start().await);
    home.env("OPENAI_API_KEY", "sk-meant-for-openai").env("DEEPSEEK_API_KEY", "sk-meant-for-deepseek");
    home.run(&["init", "--provider", "openai", "--base-url", &model.base_url()]).await;
    assert_eq!(model.called("chat/completions").await.header("authorization"), None);

    home.run(&["init", "--provider", "deepseek", "--no-check", "--force"]).await.success();
    assert_eq!(written(&home)["model"]["api_key"].as_str(), Some("$DEEPSEEK_API_KEY"));
}

#[tokio::test]
async fn existing_settings_are_replaced_only_on_request_and_kept() {
    let home = Home::empty();
    home.write("goalpost.toml", "# mine, and broken\n[");
    let odd_name = "a \"quoted\"\n[audit] name\\";
    let init = ["init", "--provider", "ollama", "--no-check", "--model", odd_name];
    says("cli-init-exists").assert(&the_error(home.run(&init).await));
    home.run(&[&init[..], &["--force"]].concat()).await.success();
    assert_eq!(written(&home)["model"]["name"].as_str(), Some(odd_name));
    assert_eq!(std::fs::read_to_string(home.path("goalpost.toml.old")).unwrap(), "# mine, and broken\n[");
}

async fn choose_ollama_alone(terminal: &mut Terminal) {
    terminal.answer("Only in the terminal", &format!("{}\r", Terminal::DOWN.repeat(6))).await;
    terminal.answer("Another OpenAI-compatible", &format!("{}\r", Terminal::DOWN.repeat(8))).await;
    terminal.shows("Model provider: Ollama").await;
}

#[tokio::test]
async fn a_failed_check_asks_again_with_the_same_provider_chosen() {
    let (home, model) = (Home::empty(), Model::start().await);
    model.chat(Reply::error(401, json!({"error": {"message": "Incorrect API key"}})));
    let mut terminal = home.in_terminal(&["init"]);
    choose_ollama_alone(&mut terminal).await;
    terminal.answer("Base URL", &format!("{}\r", dead_url())).await;
    terminal.answer("Model [qwen3]", "\r").await;
    terminal.shows("cannot reach").await;
    terminal.answer("Keep this answer", "\r").await;

    terminal.answer("> Ollama", "\r").await;
    terminal.answer("Base URL", &format!("{}\r", model.base_url())).await;
    terminal.answer("Another, by name", &format!("{}\r", Terminal::UP)).await;
    terminal.shows("Model: Another, by name").await;
    terminal.answer("Model:", "qwen3:8b\r").await;
    terminal.shows("refused the key").await;
    terminal.answer("Keep this answer", "y\r").await;
    terminal.answer("Keep an audit record", "y\r").await;
    assert_eq!(terminal.exit_code().await, Some(0));

    let settings = written(&home);
    assert_eq!(settings["model"]["base_url"].as_str(), Some(&*model.base_url()));
    assert_eq!(settings["model"]["name"].as_str(), Some("qwen3:8b"));
    assert_eq!(settings["audit"]["enabled"].as_bool(), Some(true));
}

#[tokio::test]
async fn typed_secrets_are_saved_and_not_shown() {
    for (keys, platform, token) in [("", "telegram", Telegram::TOKEN), (Terminal::DOWN, "discord", Discord::TOKEN)] {
        let home = Home::empty();
        let mut terminal = home.in_terminal(&["init", "--no-check"]);
        terminal.answer("Only in the terminal", &format!("{keys}\r")).await;
        terminal.answer("Bot token", &format!(" {token} \r")).await;
        terminal.answer("Proxy, such as", "\r").await;
        terminal.answer("> OpenAI", "\r").await;
        terminal.answer("API key", &format!("{}\r", Model::KEY)).await;
        terminal.answer("Model [", "\r").await;
        terminal.answer("Keep an audit record", "\r").await;
        terminal.shows("goalpost serve").await;
        assert_eq!(terminal.exit_code().await, Some(0));

        let settings = written(&home);
        assert_eq!(settings["channels"][platform]["token"].as_str(), Some(token));
        assert_eq!(settings["model"]["api_key"].as_str(), Some(Model::KEY));
        assert!(!terminal.text().contains(token) && !terminal.text().contains(Model::KEY), "{}", terminal.text());
    }
}

#[tokio::test]
async fn backing_out_leaves_the_settings_as_they_were() {
    let home = Home::empty();
    home.write("goalpost.toml", "locale = \"zh-CN\"");
    let mut declined = home.in_terminal(&["init"]);
    declined.answer("keeping a copy?", "\r").await;
    assert_eq!(declined.exit_code().await, Some(1));

    let mut interrupted = home.in_terminal(&["init", "--force"]);
    choose_ollama_alone(&mut interrupted).await;
    interrupted.answer("Base URL", Terminal::CTRL_C).await;
    assert_eq!(interrupted.exit_code().await, Some(1));
    assert_eq!(written(&home).to_string().trim(), "locale = \"zh-CN\"");
}

#[tokio::test]
async fn a_key_whose_provider_is_in_doubt_is_sent_nowhere_until_the_user_says() {
    let home = Home::empty();
    home.env("HTTPS_PROXY", &dead_url()).write("goalpost.toml", "# mine");
    let mut terminal = home.in_terminal(&["chat"]);
    terminal.answer("API key:", "sk-0123456789abcdef\r").await;
    terminal.shows("Whose key is it?").await;
    terminal.answer("DeepSeek", Terminal::CTRL_C).await;
    assert_eq!(terminal.exit_code().await, Some(1));
    assert!(written(&home).is_empty() && !terminal.text().contains("sk-0123"));
}

#[tokio::test]
async fn more_tokens_than_a_channel_has_credentials_are_refused() {
    let arguments = ["init", "--no-check", "--channel", "telegram", "--token", "1:first", "--token", "2:second"];
    says("cli-init-spare-token").assert(&Home::empty().run(&arguments).await.failure());
}
