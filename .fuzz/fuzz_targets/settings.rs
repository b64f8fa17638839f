//! The input is `goalpost.toml`, which is read and checked as at a start, and then reloaded.
#![no_main]

use goalpost::internals::settings::{Settings, unhide_all, with_channels};
use std::{env, net::SocketAddr};
use toml::{Table, Value, de::DeTable};

libfuzzer_sys::fuzz_target!(init: replace_environment(), |text: &str| {
    if !reaches_outside(text) {
        load(text);
    }
    let misplaced = format!("[limits]\nqueue = {}", Value::String(format!("a-secret{text}")));
    assert!(!Settings::parse(&misplaced).expect_err("it is no number").to_string().contains("a-secret"));
    // Or each run would search the secrets of all the earlier ones.
    unhide_all();
});

/// With these two, neither the home folder nor the zone is looked up in the system's files.
fn replace_environment() {
    // SAFETY: the fuzzer has started no thread yet.
    unsafe {
        env::vars_os().for_each(|(name, _)| env::remove_var(name));
        env::set_var("HOME", "/");
        env::set_var("TZ", "UTC0");
    }
}

/// A host's name would be resolved, and a folder's links followed.
fn reaches_outside(text: &str) -> bool {
    // A number that is too large for a table stops the settings only once they come to it.
    let Ok(file) = text.parse::<Table>() else { return DeTable::parse(text).is_ok() };
    let has = |table: &str, test: fn(&str) -> bool| file.get(table).is_some_and(|value| any_text(value, test));
    let is_host = |text: &str| text.trim_start_matches(':').contains(':') && text.parse::<SocketAddr>().is_err();
    let is_folder = |text: &str| text.starts_with(['/', '~']) && text.len() > 1;
    has("server", is_host) || has("projects", is_folder) || has("shell", is_folder)
}

fn any_text(value: &Value, test: fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => test(text.trim()),
        Value::Array(list) => list.iter().any(|item| any_text(item, test)),
        Value::Table(table) => table.values().any(|item| any_text(item, test)),
        _ => false,
    }
}

fn load(text: &str) {
    match Settings::parse(text).and_then(with_channels) {
        Ok(settings) => {
            let (_, needs_restart) = settings.reloaded(&settings).expect("it was valid before");
            // That alone differs from itself.
            assert!(needs_restart.is_empty() || text.contains("nan"), "{needs_restart:?}");
        }
        Err(error) => {
            let error = error.to_string();
            let Some((line, problem)) = error.strip_prefix("line ").and_then(|rest| rest.split_once(": ")) else {
                return;
            };
            let lines = 1..=text.split('\n').count();
            assert!(line.parse::<usize>().is_ok_and(|line| lines.contains(&line)) && !problem.is_empty(), "{error}");
        }
    }
}
