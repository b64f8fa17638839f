//! The input is a DeerFlow installation's files, in the order of `FILES`, with a line of `====` between them.
#![no_main]

use goalpost::internals::{
    Lang,
    importing::{Installation, take_over, wanted_tables},
};
use std::{
    env, fs,
    pin::pin,
    process,
    task::{Context, Poll, Waker},
};
use toml::{Table, Value};

const FILES: [&str; 4] = ["config.yaml", "channels/store.json", ".env", "channels/runtime-config.json"];
const TOKEN: &str = "the-internal-token";
/// The YAML parser copies what an alias stands for, so that many of them can take gigabytes.
const MOST_ALIASES: usize = 8;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if text.matches('*').count() > MOST_ALIASES {
        return;
    }
    let Some(source) = read(text) else { return };
    let mut report = settings(&source);
    report.extend(source.remarks(Lang::En));
    let dry_run = pin!(take_over(&source, None, true, Lang::En));
    let Poll::Ready(Ok(chats)) = dry_run.poll(&mut Context::from_waker(Waker::noop())) else {
        panic!("without a store, nothing waits or fails");
    };
    report.extend(chats);
    assert!(!report.concat().contains(TOKEN) || text.contains(TOKEN), "{report:?}");
});

fn read(text: &str) -> Option<Installation> {
    let dir = env::temp_dir().join(format!("goalpost-fuzz-{}", process::id()));
    fs::create_dir_all(dir.join("channels")).unwrap();
    for (name, content) in FILES.into_iter().zip(text.split("\n====\n")).chain([(".internal-auth-token", TOKEN)]) {
        fs::write(dir.join(name), content).unwrap();
    }
    // With the data folder given, the input cannot name another.
    let source = Installation::read(&dir, Some(dir.clone()), Lang::En);
    fs::remove_dir_all(&dir).unwrap();
    source.ok()
}

/// Nothing breaks out of its string or its table. Gives the remarks on the tables.
fn settings(source: &Installation) -> Vec<String> {
    let (mut text, mut remarks) = (String::new(), Vec::new());
    for wanted in wanted_tables(source, Lang::En) {
        remarks.extend_from_slice(&wanted.remarks);
        text += &format!("\n{}", wanted.into_toml());
    }
    let written = match text.parse::<Table>() {
        Ok(written) => written,
        // The command then refuses: `context` is nested too deeply, or has the parser's own key for a date.
        Err(error) if error.message().contains("recursion") || text.contains("$__toml") => return remarks,
        Err(error) => panic!("{error}"),
    };
    assert!(written.keys().all(|name| ["gateway", "model", "channels"].contains(&name.as_str())), "{text}");
    // A second import adds nothing.
    assert!(wanted_tables(source, Lang::En).iter().all(|wanted| wanted.is_in(&written)), "{text}");
    let gateway = &written["gateway"];
    assert_eq!(gateway["token"].as_str(), source.internal_token.as_deref());
    assert!(gateway.get("context").is_none_or(|context| context.get("user_id").is_none()), "{text}");
    let limit = gateway.get("recursion_limit").and_then(Value::as_integer);
    assert!(limit.is_none_or(|limit| u32::try_from(limit).is_ok_and(|limit| limit > 0)), "{text}");
    remarks
}
