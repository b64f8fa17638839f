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
    let gbk = |text: &str| encoding_rs::GBK.encode(text).0.into_owned();
    let encodings: [fn(&str) -> Vec<u8>; 3] = [utf8_with_mark, utf16, gbk];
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
