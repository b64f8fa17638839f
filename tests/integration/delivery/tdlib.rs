//! Our HTML, read by Telegram's own parser. `GOALPOST_TEST_PYTHON` names a Python that has tests/requirements.txt.

use super::{
    literals::mixture,
    rendering::{document, soup},
};
use crate::support::telegram::visible_text;
use fastrand::Rng;
use goalpost::internals::sending::{Part, TELEGRAM_HTML, render};
use std::{env, io::Seek, path::Path, process::Command};

/// For each message, what a person reads or why it is refused.
fn read_by_tdlib(messages: &[&str]) -> Vec<Result<String, String>> {
    let python = env::var_os("GOALPOST_TEST_PYTHON").expect("GOALPOST_TEST_PYTHON names a Python interpreter");
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/clients/telegram_html.py");
    let mut input = tempfile::tempfile().unwrap();
    serde_json::to_writer(&mut input, messages).unwrap();
    input.rewind().unwrap();
    let output = Command::new(python).arg(script).stdin(input).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let read: Vec<_> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(read.len(), messages.len());
    read
}

#[test]
#[ignore = "needs Python"]
fn real_tdlib_reads_each_part_as_its_plain_text() {
    let mut parts: Vec<(u64, Part)> = Vec::new();
    for seed in 0..100 {
        let random = &mut Rng::with_seed(seed);
        for source in [document(random), soup(random), mixture(random).0] {
            let rendered = [4096, 300].into_iter().flat_map(|limit| render(&source, true, TELEGRAM_HTML, limit));
            parts.extend(rendered.filter(|part| part.is_marked_up).map(|part| (seed, part)));
        }
    }
    let messages: Vec<_> = parts.iter().map(|(_, part)| part.text.as_str()).collect();
    for ((seed, part), read) in parts.iter().zip(read_by_tdlib(&messages)) {
        assert_eq!(read.as_ref(), Ok(&part.plain), "seed {seed}: {}", part.text);
    }
}

#[test]
#[ignore = "needs Python"]
fn real_tdlib_and_the_stand_in_agree_on_what_is_refused() {
    let messages =
        ["<b>a</b> &lt;T&gt; &amp;amp; &copy; &#x1F98A;", "<b>a", "a</b>", "<b><i>a</b></i>", "<T>", "a < b"];
    for (html, read) in messages.into_iter().zip(read_by_tdlib(&messages)) {
        assert_eq!(read.ok(), visible_text(html).ok(), "{html}");
    }
}
