//! `goalpost init`, with flags and in a terminal.

use super::the_error;
use crate::support::{searxng::Searxng, *};
use std::{fs, os::unix::fs::PermissionsExt};

fn written(home: &Home) -> toml::Table {
    fs::read_to_string(home.path("goalpost.toml")).unwrap().parse().unwrap()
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
        (&["--channel", "none", "--proxy", &dead], says("cli-init-no-platform")),
        (&["--channel", "none", "--group", "-42"], says("cli-init-no-platform")),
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
    assert_eq!(fs::read_to_string(home.path("goalpost.toml.old")).unwrap(), "# mine, and broken\n[");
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
    terminal.answer("Set up more (web search, the shell, a project)?", "\r").await;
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
        terminal.answer("such as a mirror", "\r").await;
        terminal.answer("> OpenAI", "\r").await;
        terminal.answer("API key", &format!("{}\r", Model::KEY)).await;
        terminal.answer("Model [", "\r").await;
        terminal.answer("Keep an audit record", "\r").await;
        terminal.answer("Set up more", "\r").await;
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

/// Puts a `bwrap` that ends with this status on the PATH, so that no test depends on the machine's.
fn install_bubblewrap(home: &Home, status: u8) {
    let program = home.write("bin/bwrap", format!("#!/bin/sh\necho 'no namespaces' >&2\nexit {status}\n"));
    fs::set_permissions(program, fs::Permissions::from_mode(0o755)).unwrap();
    home.env("PATH", home.path("bin").to_str().unwrap());
}

#[tokio::test]
async fn flags_set_up_proxies_groups_search_the_shell_and_a_project() {
    let (home, telegram, model) = (Home::empty(), Telegram::start().await, Model::start().await);
    let (searxng, proxy) = (Searxng::as_installed().await, Proxy::start().await);
    searxng.allow_json();
    home.write("my site/index.html", "");
    // Only the proxy knows these names.
    let (mirror, search) = (proxy.route("telegram.test", &telegram), proxy.route("search.test", &searxng.wire));
    let (url, via) = (model.base_url().replace(&model.url, &proxy.route("model.test", &model)), proxy.url("socks5"));
    let (admin, group) = (ADA.id.to_string(), Telegram::GROUP.to_string());
    let flags: [&[&str]; 5] = [
        &["init", "--channel", "telegram", "--token", Telegram::TOKEN, "--api-url", &mirror, "--proxy", &via],
        &["--admin", &admin, "--group", &group, "--group", "-42"],
        &["--provider", "deepseek", "--base-url", &url, "--api-key", Model::KEY, "--model-proxy", &via],
        &["--search", "SearXNG", "--search-url", &search, "--search-proxy", &via],
        &["--shell", "--sandbox", "none", "--project", "my site"],
    ];
    says("cli-init-search-works").and("/project my-site").assert(&home.run(&flags.concat()).await.success());

    home.configure("[server]\nlisten = 0");
    let _server = home.serve().await;
    telegram.group(Telegram::GROUP).by(STRANGER).ask(Post::mention("hello"), "echo:").await;
    telegram.private(ADA).echo("hello").await;
    let request = model.calls_to("chat/completions").pop().unwrap().body.to_string();
    assert!(request.contains("\"web_search\"") && request.contains("\"shell\""), "{request}");
    telegram.private(ADA).ask("/project my-site", says("project-entered")).await;
}

#[tokio::test]
async fn a_further_answer_that_fails_its_check_is_named_and_nothing_is_written() {
    let (home, searxng, dead) = (Home::empty(), Searxng::as_installed().await, dead_url());
    install_bubblewrap(&home, 1);
    home.env("TAVILY_API_KEY", "tvly-meant-for-tavily").write("site/index.html", "");
    let url = &*searxng.wire.url;
    for (flags, expected) in [
        (&["--search", "searxng", "--search-url", url][..], Matcher::from("add json to search.formats")),
        (&["--search", "searxng"], says("cli-init-search-needs-url")),
        (&["--search", "brave"], says("cli-init-no-key").and("BRAVE_API_KEY")),
        (&["--search", "tavily", "--search-url", url], says("cli-init-search-needs-key")),
        (&["--search", "searxng", "--search-url", url, "--search-proxy", &dead], "correct proxy".into()),
        (&["--provider", "ollama", "--base-url", url, "--model-proxy", &dead], "correct proxy".into()),
        (&["--provider", "ollama", "--model-proxy", "localhost:1080"], "proxy: expected an address".into()),
        (&["--shell"], says("cli-doctor-no-sandbox").and("no namespaces")),
        (&["--project", "missing"], says("cli-doctor-no-folder")),
        (&["--project", "site/index.html"], says("cli-doctor-no-folder")),
        (&["--project", "~", "--project-name", "all", "--no-check"], "goalpost's own settings".into()),
        (&["--project", "site", "--project-name", "my site"], "use letters, digits".into()),
    ] {
        expected.assert(&the_error(home.run(&[&["init"], flags].concat()).await));
        assert!(!home.path("goalpost.toml").exists());
    }
}

#[tokio::test]
async fn a_group_is_given_by_its_platforms_kind_of_id() {
    for (channel, tokens, id, mistake) in [
        ("telegram", &[Telegram::TOKEN][..], "-1009900", "1009900"),
        ("telegram", &[Telegram::TOKEN], "*", "@team"),
        ("discord", &[Discord::TOKEN], "700800900", "https://discord.test/team"),
        ("slack", &["xoxb-1", "xapp-1"], "C045EF6GH", "General"),
        ("feishu", &["cli_a1b2", "secret"], "oc_5ad11d72", "ou_5ad11d72"),
        ("dingtalk", &["ding0000", "secret"], "cidAb/1+==", "产品群"),
        ("qq", &["102000000", "secret"], "F6E5D4C3B2A1F6E5D4C3B2A1F6E5D4C3", "123456789"),
    ] {
        let (home, mut init) = (Home::empty(), vec!["init", "--no-check", "--channel", channel]);
        init.extend(tokens.iter().flat_map(|token| ["--token", *token]));
        init.extend(["--group", id]);
        let refused = home.run(&[&init[..], &["--group", mistake]].concat()).await;
        says("cli-init-not-a-group").and(mistake).assert(&the_error(refused));
        says("cli-init-no-model").assert(&home.run(&init).await.success());
        assert_eq!(written(&home)["channels"][channel]["groups"], toml::Value::from(vec![id]));
    }
}

/// Telegram and OpenAI, unchecked, up to the question whether to set up more.
async fn take_the_short_path(home: &Home) -> Terminal {
    home.env("TELEGRAM_BOT_TOKEN", Telegram::TOKEN).env("OPENAI_API_KEY", Model::KEY);
    let mut terminal = home.in_terminal(&["init", "--no-check"]);
    for prompt in ["Only in the terminal", "Bot token", "such as a mirror", "> OpenAI", "API key", "Model [", "audit"] {
        terminal.answer(prompt, "\r").await;
    }
    terminal
}

#[tokio::test]
async fn enter_passes_each_further_question_and_turns_nothing_on() {
    let home = Home::empty();
    let mut terminal = take_the_short_path(&home).await;
    terminal.answer("Set up more (groups, web search, the shell, a project)?", "y\r").await;
    for prompt in ["Groups in which", "Tavily", "its keys too", "A folder that"] {
        terminal.answer(prompt, "\r").await;
    }
    assert_eq!(terminal.exit_code().await, Some(0));
    let settings = written(&home);
    assert!(!settings.contains_key("tools") && !settings.contains_key("projects"), "{settings}");
    assert!(settings["channels"]["telegram"].get("groups").is_none(), "{settings}");
}

#[tokio::test]
async fn a_mirror_a_proxy_and_the_further_answers_are_checked_and_asked_for_again() {
    let (home, telegram, model) = (Home::empty(), Telegram::start().await, Model::start().await);
    let (searxng, proxy) = (Searxng::as_installed().await, Proxy::start().await);
    install_bubblewrap(&home, 0);
    home.env("TELEGRAM_BOT_TOKEN", Telegram::TOKEN).write("site/index.html", "");
    let (mirror, via) = (proxy.route("telegram.test", &telegram), proxy.url("http"));
    let url = model.base_url().replace(&model.url, &proxy.route("model.test", &model));
    let mut terminal = home.in_terminal(&["init"]);
    terminal.answer("Only in the terminal", "\r").await;
    terminal.answer("Bot token", "\r").await;
    terminal.answer("such as a mirror", &format!("{}\r", Terminal::UP)).await;
    terminal.answer("Its address", &format!("{mirror}\r")).await;
    terminal.answer("Proxy, such as", &format!("{via}\r")).await;
    terminal.shows(Telegram::USERNAME).await;
    terminal.answer("Another OpenAI-compatible", &format!("{}\r", Terminal::DOWN.repeat(8))).await;
    terminal.answer("Base URL", &format!("{url}\r")).await;
    terminal.answer("Proxy for the model", "\r").await;
    terminal.answer("Another, by name", "\r").await;
    terminal.shows(" answers.").await;
    terminal.answer("audit", "\r").await;
    terminal.answer("Set up more", "y\r").await;

    terminal.answer("Groups in which", "@team\r").await;
    terminal.shows("is not the id of a group").await;
    terminal.answer("Groups in which", "-1009900， -42\r").await;

    terminal.answer("Tavily", &format!("{}\r", Terminal::DOWN)).await;
    terminal.answer("SearXNG's address", &format!("{}\r", searxng.wire.url)).await;
    terminal.shows("search.formats").await;
    searxng.allow_json();
    terminal.answer("Keep this answer", "\r").await;
    terminal.answer("> SearXNG", "\r").await;
    terminal.answer("SearXNG's address", &format!("{}\r", searxng.wire.url)).await;
    terminal.shows("The search service answers").await;

    terminal.answer("its keys too", &format!("{}\r", Terminal::DOWN)).await;
    terminal.shows("The sandbox works").await;

    terminal.answer("A folder that", "~/sight\r").await;
    terminal.answer("name [sight]", "\r").await;
    terminal.shows("cannot read the folder").await;
    terminal.answer("Keep this answer", "\r").await;
    terminal.answer("A folder that", "~/site\r").await;
    terminal.answer("name [site]", "官网\r").await;
    assert_eq!(terminal.exit_code().await, Some(0));

    let settings = written(&home);
    let (channel, tools) = (&settings["channels"]["telegram"], &settings["tools"]);
    assert_eq!(channel["api_url"].as_str(), Some(&*mirror));
    assert_eq!([channel["proxy"].as_str(), settings["model"]["proxy"].as_str()], [Some(&*via); 2]);
    assert_eq!(channel["groups"], toml::Value::from(vec!["-1009900", "-42"]));
    assert_eq!((tools["shell"].as_bool(), tools["sandbox"].as_str()), (Some(true), Some("bubblewrap")));
    assert_eq!(tools["search"]["url"].as_str(), Some(&*searxng.wire.url));
    assert_eq!(settings["projects"]["官网"]["path"].as_str(), Some("~/site"));
}
