//! `goalpost import deerflow`.

use std::fs;

use super::talking;
use crate::support::*;

const BOT_TOKEN: &str = "7000001:a-token-from-the-env-file";
pub const MINE: &str = "11111111-1111-4111-8111-111111111111";
const OLDER: &str = "22222222-2222-4222-8222-222222222222";
const NEWER: &str = "33333333-3333-4333-8333-333333333333";

/// Writes an installation into `df/` in the home, as an editor on Windows would save it.
pub fn install(home: &Home, url: &str, allowed: &str) {
    let config = format!(
        "\u{FEFF}shared: &shared
  use: deerflow.models.patched_deepseek:PatchedChatDeepSeek
models:
  - <<: *shared
    model: deepseek-chat
    api_key: $DEEPSEEK_API_KEY
channels:
  gateway_url: {url}
  session:
    config: {{recursion_limit: 250}}
    context: {{is_plan_mode: true, user_id: everyone, mode: null}}
  wecom: {{enabled: true}}
  telegram: {{enabled: true, bot_token: $TELEGRAM_BOT_TOKEN, allowed_users: {allowed}}}
  discord: {{enabled: false, allowed_guilds: [1234567890123456789]}}
"
    );
    home.write("df/config.yaml", config.replace('\n', "\r\n"));
    home.write("df/.env", format!("# keys\nexport TELEGRAM_BOT_TOKEN=\"{BOT_TOKEN}\" # ours\n"));
    home.write("df/backend/.deer-flow/.internal-auth-token", format!("{}\n", Backend::TOKEN));
    let binding = |thread, user: i64, at| json!({"thread_id": thread, "user_id": user.to_string(), "updated_at": at});
    let bindings = json!({
        "telegram:424242": binding(MINE, ADA.id, 5.5),
        format!("telegram:{}:10", Telegram::GROUP): binding(NEWER, ADA.id, 9.0),
        format!("telegram:{}:7", Telegram::GROUP): binding(OLDER, BOB.id, 2.0),
        "discord:900:901": binding("in-a-discord-thread", 77, 1.0),
        "wecom:C1:1": binding("elsewhere", 88, 1.0),
    });
    home.write("df/backend/.deer-flow/channels/store.json", bindings.to_string());
}

fn settings(home: &Home) -> Value {
    toml::from_str(&fs::read_to_string(home.path("goalpost.toml")).unwrap()).unwrap()
}

#[tokio::test]
async fn a_dry_run_says_what_would_happen_and_writes_nothing() {
    let home = Home::empty();
    install(&home, "http://127.0.0.1:8001", "[424242]");
    let report = home.run(&["import", "deerflow", "df", "--dry-run"]).await.success();
    let line = |wanted: Matcher| assert!(report.lines().any(|line| wanted.matches(line)), "no {wanted} in {report}");
    line(says("import-group").and(NEWER));
    line(says("import-chat").and("discord:901"));
    line(says("import-access-lost").and("515151"));
    line(says("import-other-channel").and("wecom"));
    line(says("import-needs-variable").and("DEEPSEEK_API_KEY"));
    line(says("import-stop-poller"));
    assert!(!report.contains(BOT_TOKEN) && !report.contains(Backend::TOKEN));
    assert_eq!(fs::read_dir(home.path("")).unwrap().count(), 1);
}

#[tokio::test]
async fn settings_are_taken_over_and_an_open_bot_is_closed_to_strangers() {
    let home = Home::empty();
    install(&home, "http://127.0.0.1:8001", "[]");
    home.write(
        "df/backend/.deer-flow/channels/runtime-config.json",
        r#"{"discord": {"enabled": true, "bot_token": "entered"}}"#,
    );
    says("import-access-was-open").assert(&home.run(&["import", "deerflow", "df"]).await.success());
    assert_eq!(
        settings(&home),
        json!({
            "gateway": {
                "kind": "deerflow", "url": "http://127.0.0.1:8001", "token": Backend::TOKEN,
                "recursion_limit": 250, "context": {"is_plan_mode": true},
            },
            "model": {
                "provider": "openai", "name": "deepseek-chat",
                "base_url": "https://api.deepseek.com/v1", "api_key": "$DEEPSEEK_API_KEY",
            },
            "channels": {
                "telegram": {"token": BOT_TOKEN, "allow": ["424242", "515151"], "groups": [Telegram::GROUP.to_string()]},
                "discord": {"token": "entered", "allow": [], "groups": ["1234567890123456789"]},
            },
        })
    );
    let mode =
        std::os::unix::fs::PermissionsExt::mode(&fs::metadata(home.path("goalpost.toml")).unwrap().permissions());
    assert_eq!(mode & 0o077, 0);
}

#[tokio::test]
async fn chats_go_on_in_their_threads_and_existing_settings_stay() {
    let backend = Backend::start(Flavour::August).await;
    let mut bot = Bot::prepare(Channel::Telegram, "").await;
    for thread in [MINE, OLDER, NEWER] {
        backend.seed_thread(thread, "default", "an old question", "an old answer");
    }
    install(&bot.home, &backend.url, "424242");
    let before = format!("# my notes\n{}", fs::read_to_string(bot.home.path("goalpost.toml")).unwrap());
    bot.home.write("goalpost.toml", &before);
    says("import-table-kept").assert(&bot.home.run(&["import", "deerflow", "df"]).await.success());
    let after = fs::read_to_string(bot.home.path("goalpost.toml")).unwrap();
    assert!(after.starts_with(&before));
    bot.home.run(&["import", "deerflow", "df"]).await.success();
    assert_eq!(fs::read_to_string(bot.home.path("goalpost.toml")).unwrap(), after);

    bot.serve().await;
    bot.chat.echo("hello").await;
    bot.group().ask(Post::mention("hello"), "echo:").await;
    let threads: Vec<_> = backend.runs.all().into_iter().map(|run| run.thread).collect();
    assert_eq!(threads, [MINE, NEWER]);
    assert_eq!(bot.chat.count(says("thread-lost")), 0);
}

/// A bot that has taken over the private chats of Ada and Bob and a group, and has not heard from them yet.
pub async fn imported() -> (Bot, Backend) {
    let backend = Backend::start(Flavour::August).await;
    let mut bot = Bot::prepare(Channel::Telegram, "").await;
    install(&bot.home, &backend.url, "[]");
    let mut bindings = json!({});
    for (chat, thread, user) in [
        (ADA.id.to_string(), MINE, ADA),
        (BOB.id.to_string(), OLDER, BOB),
        (format!("{}:10", Telegram::GROUP), NEWER, ADA),
    ] {
        backend.seed_thread(thread, "default", "an old question", "an old answer");
        bindings[format!("telegram:{chat}")] = json!({"thread_id": thread, "user_id": user.id.to_string()});
    }
    bot.home.write("df/backend/.deer-flow/channels/store.json", bindings.to_string());
    bot.home.run(&["import", "deerflow", "df"]).await.success();
    bot.serve().await;
    (bot, backend)
}

#[tokio::test]
async fn each_imported_chat_has_a_memory_of_its_own() {
    let (bot, backend) = imported().await;
    backend.seed_fact("424242", "likes tea");
    bot.chat.ask("/memory", says("gateway-memory").and("1")).await;
    bot.chat.echo("mine").await;
    bot.private(BOB).echo("his").await;
    bot.group().ask(Post::mention("ours"), "echo:").await;
    assert_eq!(backend.runs.all().into_iter().map(|run| run.thread).collect::<Vec<_>>(), [MINE, OLDER, NEWER]);
    assert_eq!(backend.last_run().owner, format!("telegram_{}", Telegram::GROUP));

    bot.chat.ask("/new", anything()).await;
    bot.chat.echo("afresh").await;
    assert_eq!(backend.facts("424242"), ["likes tea", "mine", "afresh"]);
    assert_eq!(backend.facts("515151"), ["his"]);
    assert!(backend.facts("default").is_empty());
}

#[tokio::test]
async fn a_move_whose_answer_was_lost_costs_the_chat_no_thread() {
    let (bot, backend) = imported().await;
    backend.faults.on("POST /threads").always().lose();
    bot.chat.ask("hello", says("failure-gateway-unreachable")).await;
    bot.chat.echo("again").await;
    assert_eq!(backend.last_run().thread, MINE);
}

#[tokio::test]
async fn an_imported_thread_that_is_gone_is_replaced_under_the_chats_user() {
    let (bot, backend) = imported().await;
    backend.forget();
    bot.chat.echo("hello").await;
    assert_eq!((bot.chat.count(says("thread-lost")), &*backend.last_run().owner), (1, "424242"));
}

#[tokio::test]
async fn a_chat_that_has_a_thread_here_keeps_it() {
    let (bot, backend, thread) = talking(Flavour::August, "").await;
    install(&bot.home, &backend.url, "[]");
    says("import-chat-kept").assert(&bot.home.run(&["import", "deerflow", "df"]).await.success());
    bot.chat.echo("hello").await;
    assert_eq!(backend.last_run().thread, thread);
}

#[tokio::test]
async fn what_cannot_be_imported_is_named_and_nothing_is_changed() {
    let home = Home::empty();
    let import = async || home.run(&["import", "deerflow", "df"]).await.failure();
    says("import-no-config").assert(&import().await);
    home.write("df/config.yaml", "channels:\n  telegram:\n    bot_token: a-secret: oops\n");
    let error = import().await;
    says("import-malformed").and("line 3").assert(&error);
    assert!(!error.contains("a-secret"));

    install(&home, "http://127.0.0.1:8001", "[]");
    for (existing, reply) in
        [("[gateway]\nkind = \"builtin\"\n", "import-other-gateway"), ("channels = {}\n", "import-cannot-append")]
    {
        home.write("goalpost.toml", existing);
        says(reply).assert(&import().await);
        assert_eq!(fs::read_to_string(home.path("goalpost.toml")).unwrap(), existing);
    }
    assert!(!home.path("goalpost.db").exists());
}

#[tokio::test]
async fn a_slip_in_deerflows_files_is_named() {
    for (file, content, complaint) in [
        ("config.yaml", &b"channels:\n\ttelegram: {}\n"[..], says("import-tab").and("line 2")),
        ("config.yaml", "models:\n  - use:\u{A0}a:B\n    model: c\n".as_bytes(), says("text-odd-space").and("line 2")),
        ("config.yaml", b"```yaml\nchannels: {}\n```\n", says("text-fence")),
        ("config.yaml", b"", says("import-empty-config")),
        ("config.yaml", b"name: caf\xE9\n", says("text-not-utf8").and("config.yaml")),
        (".env", b"KEY=caf\xE9\n", says("text-not-utf8").and(".env")),
    ] {
        let home = Home::empty();
        home.write("df/config.yaml", "channels: {}");
        home.write(&format!("df/{file}"), content);
        complaint.assert(&home.run(&["import", "deerflow", "df"]).await.failure());
    }
}

#[tokio::test]
async fn quoted_numbers_and_old_line_ends_are_read_and_a_missing_token_is_named() {
    let home = Home::empty();
    let config = "channels:\n  session: {config: {recursion_limit: '250'}}\n  telegram: {enabled: true, bot_token: }\n";
    home.write("df/config.yaml", config);
    home.write("df/.env", "# keys\rDEER_FLOW_INTERNAL_AUTH_TOKEN=inner-token\r");
    says("import-no-bot-token").assert(&home.run(&["import", "deerflow", "df"]).await.success());
    let gateway = &settings(&home)["gateway"];
    assert_eq!((&gateway["recursion_limit"], &gateway["token"]), (&json!(250), &json!("inner-token")));
}

#[tokio::test]
async fn merges_are_followed_to_their_end_and_a_number_that_would_not_load_is_left_out() {
    let anchors = "a: &a {recursion_limit: 7}\nb: &b {<<: *a}\nc: &c {recursion_limit: 9}";
    for (config, limit) in [
        ("{<<: *b}", json!(7)),
        ("{<<: [*b, *c]}", json!(7)),
        ("{<<: *b, recursion_limit: 8}", json!(8)),
        ("{recursion_limit: 4294967296}", Value::Null),
    ] {
        let home = Home::empty();
        home.write("df/config.yaml", format!("{anchors}\nchannels:\n  session:\n    config: {config}\n"));
        home.run(&["import", "deerflow", "df"]).await.success();
        assert_eq!(settings(&home)["gateway"]["recursion_limit"], limit, "{config}");
    }
}

#[tokio::test]
async fn a_chat_that_has_run_as_the_default_user_hears_what_forget_leaves() {
    let (bot, _backend) = imported().await;
    bot.home.sql(r#"UPDATE conversations SET state = REPLACE(state, '"last_seq":0', '"last_seq":2') WHERE id LIKE '%424242'"#).await;
    for (user, caveats) in [(ADA, 1), (BOB, 0)] {
        let chat = bot.private(user);
        chat.ask("/forget", says("forget-ask")).await;
        chat.ask("/forget confirm", says("forgotten")).await;
        assert_eq!(chat.count(says("forget-memory-earlier")), caveats);
    }
}
