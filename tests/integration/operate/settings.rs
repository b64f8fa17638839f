//! The settings file, as people save it and as they get it wrong.

use super::the_error;
use crate::support::*;

async fn error_for(settings: impl AsRef<[u8]>) -> String {
    let home = Home::empty();
    home.write("goalpost.toml", settings);
    let output = home.run(&["serve"]).await;
    assert_eq!(output.stdout, "");
    the_error(output)
}

#[tokio::test]
async fn a_mistake_is_one_line_with_its_place_and_its_fix() {
    for (settings, expected) in [
        ("[server]\nlisen = 0", &["goalpost.toml", "line 2", "did you mean \"listen\""][..]),
        ("[chanels.telegram]\ntoken = \"x\"", &["line 1", "did you mean \"channels\""]),
        ("\n\n[model]\nname = “gpt”", &["line 4", "straight quotes"]),
        ("[model]\napi_key = \"$NOT_SET\"", &["line 2", "NOT_SET is not set"]),
        ("[model]\nbase_url = \"api.example.test/v1\"", &["line 2", "https://"]),
        ("[model]\nprovider = \"opnai\"", &["line 2", "openai"]),
        ("\nlocale = \"fr\"", &["line 2", "zh-CN"]),
        ("\ntimezone = \"CST\"", &["line 2", "time zone", "\"Asia/Shanghai\""]),
        ("[model]\nfallback = \"spare\"", &["[models.spare]"]),
        ("[server]\ndrain = \"soon\"", &["line 2", "\"90s\""]),
        ("[storage]\nkeep_transcripts = 30", &["line 2", "\"30days\""]),
        ("[storage]\nkeep_events = \"0s\"", &["line 2", "\"30days\""]),
        ("[channels.telegram]\nallow = [1]", &["[channels.telegram] has no token"]),
        ("[gateway]\nkind = \"deerflow\"", &["[gateway] has no url"]),
        ("[log]\nlevel = \"verbose\"", &["[log] level \"verbose\"", "debug"]),
        ("[server]\nlisten = 0\n[storage]\nurl = \"mysql://127.0.0.1/x\"", &["postgres://"]),
        ("[server]\nlisten = 0\n[tools]\nask = [\"shel\"]", &["\"shel\"", "shell"]),
    ] {
        let error = error_for(settings).await;
        assert!(expected.iter().all(|part| error.contains(part)), "{settings}\n{error}");
    }
}

#[tokio::test]
async fn a_slip_that_is_hard_to_see_is_named() {
    for (written, line, expected) in [
        (r#"command = "C:\Users\ada\notes.exe""#, 2, says("text-backslash")),
        (r#"command = "D:\tools\""#, 2, says("text-backslash")),
        (r#"command = "D:\tools\notes.exe""#, 2, says("text-control-in-path")),
        (r#"command = "bin\notes.exe""#, 2, says("text-control-in-path")),
        (r#"args = ["--root=D:\temp"]"#, 2, says("text-control-in-path")),
        (r#"env = { DATA = "\\nas\files" }"#, 2, says("text-control-in-path")),
        ("command ＝ \"notes\"", 2, "＝ (U+FF1D)".into()),
        ("args = [\"你好，\"，\"b\"] # 注释：", 2, "ASCII , ".into()),
        ("args = [\n1.5，\n2]", 3, "U+FF0C".into()),
        ("【log】", 2, "ASCII [ ".into()),
        ("command =\u{3000}\"notes\"", 2, says("text-odd-space").and("U+3000")),
        ("command =\u{A0}\"notes\"", 2, says("text-odd-space").and("U+00A0")),
        ("\u{200B}command = \"notes\"", 2, says("text-invisible").and("U+200B")),
        ("command = \"notes”", 2, "straight quotes".into()),
        ("url = \"http：//127.0.0.1\"", 2, "U+FF1A".into()),
        ("command = notes", 2, says("text-unquoted")),
        ("command = ./notes", 2, says("text-unquoted")),
        ("command = 笔记，日历", 2, says("text-unquoted")),
        ("args = [\n  \"a\", # one\n  b,\n]", 4, says("text-unquoted")),
        ("env = { A = 1, B = two }", 2, says("text-unquoted")),
        ("```", 2, says("text-fence")),
        ("args = \"a\"", 2, "a list in square brackets".into()),
        ("[limits]\nqueue = \"50\"", 3, "a whole number without quotes".into()),
        // What follows an unclosed string is not at fault.
        ("command = \"a\\tb\nargs ＝ []", 2, says("text-unclosed")),
    ] {
        expected.and(format!("line {line}: ")).assert(&error_for(format!("[mcp.notes]\n{written}\n")).await);
    }
}

#[tokio::test]
async fn escapes_and_full_width_characters_that_are_meant_are_taken() {
    let home = Home::empty();
    let settings = r#"
        [agent]
        prompt = "Q:\n你好，“朋友”"  # 全角：＝
        [mcp.notes]
        command = 'D:\tools\notes.exe'
        args = ["D:\\temp", "-c", "one\ntwo"]"#;
    home.write("goalpost.toml", settings);
    says("cli-no-server").assert(&home.run(&["send", "hello"]).await.failure());
}

#[tokio::test]
async fn a_file_in_a_local_encoding_is_refused_and_never_rewritten() {
    for (encoding, prompt) in [(encoding_rs::WINDOWS_1252, "Réponds en français"), (encoding_rs::GBK, "请简短回答")]
    {
        let (home, settings) = (Home::empty(), format!("[agent]\nprompt = \"{prompt}\"\n"));
        let saved = encoding.encode(&settings).0.into_owned();
        home.write("goalpost.toml", &saved);
        home.write("df/config.yaml", "channels: {}");
        for arguments in [&["serve"][..], &["import", "deerflow", "df"], &["accept", "plan.toml"]] {
            says("text-not-utf8").and("goalpost.toml: line 2").assert(&home.run(arguments).await.failure());
        }
        home.run(&["init", "--provider", "ollama", "--model", "any", "--no-check", "--force"]).await.success();
        assert_eq!(std::fs::read(home.path("goalpost.toml.old")).unwrap(), saved);
    }
}

#[tokio::test]
async fn the_locale_is_read_in_any_case() {
    let home = Home::empty();
    home.write("goalpost.toml", "locale = \"ZH-cn\"");
    says("cli-no-server").assert(&home.run(&["send", "hello"]).await.failure());
}

#[tokio::test]
async fn a_broken_line_that_holds_a_secret_is_not_quoted() {
    for settings in ["[model]\napi_key = sk-unquoted-0123456789", "[model]\napi_key = \"sk-unclosed-0123456789"] {
        let error = error_for(settings).await;
        assert!(error.contains("line 2") && !error.contains("0123456789"), "{error}");
    }
}

#[tokio::test]
async fn the_file_works_as_editors_save_it() {
    let utf8_with_mark = |text: &str| format!("\u{feff}{text}").into_bytes();
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let old_mac = |text: &str| text.replace("\r\n", "\r").into_bytes();
    let encodings: [fn(&str) -> Vec<u8>; 3] = [utf8_with_mark, utf16, old_mac];
    for encode in encodings {
        let (home, telegram, model) = (Home::empty(), Telegram::start().await, Model::start().await);
        let settings = format!(
            "# 我的机器人\n[server]\nlisten = 0\n[agent]\nprompt = \"请简短回答\"\n\
             [model]\nbase_url = \" {}/ \"\nname = \"scripted\"\napi_key = \"$KEY\"\n\
             [channels.telegram]\ntoken = \"{} \"\napi_url = \"{}/\"\nallow = [\"{}\", {}]\n",
            model.base_url(),
            Telegram::TOKEN,
            telegram.url,
            ADA.id,
            BOB.id,
        );
        home.env("KEY", &format!("{}\n", Model::KEY)).write("goalpost.toml", encode(&settings.replace('\n', "\r\n")));
        let _server = home.serve().await;
        telegram.private(ADA).echo("listed as a string").await;
        telegram.private(BOB).echo("listed as a number").await;
        let prompt = model.last(Purpose::Chat);
        assert!(prompt.system.contains("请简短回答"));
        assert_eq!(prompt.call.header("authorization"), Some(&*format!("Bearer {}", Model::KEY)));
    }
}

#[tokio::test]
async fn the_environment_is_enough_without_a_file() {
    let (home, model) = (Home::empty(), Model::start().await);
    home.env("OPENAI_BASE_URL", &model.base_url()).env("OPENAI_API_KEY", Model::KEY).env("GOALPOST_MODEL", "chosen");
    assert_eq!(home.run_with_input(&[], "hello\n").await.success(), "echo: hello\n");
    assert_eq!(model.last(Purpose::Chat).model, "chosen");
}

#[tokio::test]
async fn the_environments_key_keeps_its_server_beside_a_model_table() {
    let (home, model) = (Home::empty(), Model::start().await);
    home.env("OPENAI_BASE_URL", &model.base_url()).env("OPENAI_API_KEY", Model::KEY);
    // Were the address ignored, the call would end at this proxy, and reach no other host.
    home.env("HTTPS_PROXY", &dead_url()).write("goalpost.toml", "[model]\nretries = 0");
    assert_eq!(home.run_with_input(&[], "hello\n").await.success(), "echo: hello\n");
}

#[tokio::test]
async fn help_and_errors_follow_the_system_language() {
    let home = Home::empty();
    says("cli-help-serve").assert(&home.run(&["--help"]).await.success());
    home.env("LANG", "zh_CN.UTF-8");
    says_zh("cli-help-serve").and("用法").and("显示帮助").assert(&home.run(&["--help"]).await.success());
    says_zh("cli-help-pair-approve-code").assert(&home.run(&["pair", "approve", "-h"]).await.success());
    says_zh("cli-no-server").assert(&home.run(&["send", "你好"]).await.failure());
}

#[tokio::test]
async fn a_mistyped_subcommand_gets_a_suggestion() {
    let output = Home::empty().run(&["serv"]).await;
    assert_eq!(output.code, Some(2));
    assert!(output.stderr.contains("'serve'"), "{output:?}");
}

#[tokio::test]
async fn completions_know_the_subcommands_and_need_no_settings() {
    let home = Home::empty();
    home.write("goalpost.toml", "broken");
    for shell in ["bash", "zsh", "fish"] {
        let script = home.run(&["completions", shell]).await.success();
        assert!(script.contains("outbox") && script.contains("no-stream"), "{shell}");
    }
}
