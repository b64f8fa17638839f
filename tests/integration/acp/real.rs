//! The makers' own programs, from `GOALPOST_TEST_AGENTS`, on a scripted model. It is their proxy too, so they reach no other.

mod provider;

use super::*;
use provider::Provider;

/// `keys` may name `URL`. `files` are written in the agent's home.
async fn pursue_a_goal(program: &str, keys: &str, files: &[(&str, &str)]) {
    let programs = std::env::var("GOALPOST_TEST_AGENTS").expect("GOALPOST_TEST_AGENTS has the agents and their Node");
    let ((folder, table), user) = (git_project(), Home::empty());
    let provider = Provider::start(folder.path()).await;
    for (name, content) in files {
        user.write(name, content.replace("URL/", &format!("{}/", provider.url)));
    }
    let (home, url) = (user.path(""), &provider.url);
    let settings = format!(
        "[gateway]\nkind = 'acp'\ncommand = '{program}'\nproxy = '{url}'\n{}\nPATH = '{programs}:/usr/bin:/bin'\nHOME = {home:?}\nNO_PROXY = '127.0.0.1'\n{table}",
        keys.replace("'URL'", &format!("'{url}'"))
    );
    let mut bot = Bot::prepare(Channel::Telegram, &settings).await;
    without_model(&bot.home);
    bot.serve().await;
    bot.chat.ask("/project shop", says("project-entered")).await;
    bot.chat.ask("/goal Work out the answer", says("goal-saved")).await;
    bot.chat.ask("/goal check grep -qx 42 answer.txt", says("goal-check-set")).await;

    // Codex writes by a command.
    bot.chat.expect(says("approval-request").and("answer.txt").and("41")).await;
    assert!(!folder.path().join("answer.txt").exists());
    bot.restart().await;
    bot.chat.say("/approve");
    bot.chat.expect(says("approval-request").and("echo 42")).await;
    assert_eq!(fs::read_to_string(folder.path().join("answer.txt")).unwrap(), "41\n");
    bot.chat.say("/approve");
    bot.chat.expect(says("goal-met").and(says("goal-check-passed")).and("answer.txt +1 −0")).await;
    assert_eq!(provider.strays(), Vec::<String>::new());
    for unheard in [r#""name":"task""#, r#""run_in_background":"#] {
        assert!(!provider.was_offered(unheard), "{unheard}");
    }
    println!("{}", bot.chat.texts().join("\n---\n"));
}

#[tokio::test]
#[ignore = "needs Claude Code"]
async fn coding_agent_claude_code_meets_a_goal() {
    let keys = "[gateway.env]\nANTHROPIC_BASE_URL = 'URL'\nANTHROPIC_API_KEY = 'x'\nCLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC = '1'";
    pursue_a_goal("claude-agent-acp", keys, &[]).await;
}

#[tokio::test]
#[ignore = "needs Codex"]
async fn coding_agent_codex_meets_a_goal() {
    let config = "model = 'm'\nmodel_provider = 'mock'\ncheck_for_update_on_startup = false\nanalytics.enabled = false\n\
        features.plugins = false\n[model_providers.mock]\nname = 'mock'\nbase_url = 'URL/v1'\nwire_api = 'responses'";
    pursue_a_goal("codex-acp", "[gateway.env]\nNO_BROWSER = '1'", &[(".codex/config.toml", config)]).await;
}

#[tokio::test]
#[ignore = "needs Gemini CLI"]
async fn coding_agent_gemini_cli_meets_a_goal() {
    let keys = "args = ['--acp', '-m', 'gemini-2.5-flash']\n[gateway.env]\nGOOGLE_GEMINI_BASE_URL = 'URL'\nGEMINI_API_KEY = 'x'\n\
        GEMINI_CLI_TRUST_WORKSPACE = 'true'\nMETADATA_SERVER_DETECTION = 'none'";
    let config = json!({"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false},
        "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}});
    pursue_a_goal("gemini", keys, &[(".gemini/settings.json", &config.to_string())]).await;
}

#[tokio::test]
#[ignore = "needs OpenCode"]
async fn coding_agent_opencode_meets_a_goal() {
    let switches = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"]
        .map(|it| format!("OPENCODE_DISABLE_{it} = '1'\n"));
    let keys = format!("args = ['acp']\n[gateway.env]\n{}npm_config_offline = 'true'", switches.concat());
    let mock = json!({"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "URL/v1", "apiKey": "x"},
        "models": {"m": {"limit": {"context": 100_000, "output": 4000}}}});
    let config =
        json!({"model": "mock/m", "enabled_providers": ["mock"], "share": "disabled", "provider": {"mock": mock}});
    pursue_a_goal("opencode", &keys, &[(".config/opencode/opencode.json", &config.to_string())]).await;
}
