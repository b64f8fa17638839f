//! The input is a file in any encoding, a skill, the settings, a search, a quote, a prompt and a list's cursor.
#![no_main]

use goalpost::internals::{
    Lang, Mistake,
    coding_agents::defuse_mentions,
    goals::{asked_for, has_quote},
    skills::SkillManifest,
    text::{Editable, decode_page, decode_typed, indexed_terms, query_terms},
    time_and_id,
};
use serde::Deserialize;
use std::{collections::BTreeMap, path::Path};

/// Stands in for the settings, which read the environment and remember every secret.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(dead_code)]
struct Table {
    port: Option<u32>,
    allow: Option<Vec<String>>,
    enabled: Option<bool>,
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    encodings(bytes);
    skill(bytes);
    let Ok(text) = str::from_utf8(bytes) else { return };
    settings(text);
    search(text);
    quotes(text);
    mentions(text);
    if let Some((time, id)) = time_and_id(text) {
        assert!(!id.contains('\0'));
        assert_eq!(time_and_id(&format!("{}_{id}", time.0)), Some((time, id)));
    }
});

fn encodings(bytes: &[u8]) {
    decode_page(bytes, None);
    assert!(!decode_typed(bytes).is_ok_and(|text| text.contains('\0')));
    if let Some(file) = Editable::read(bytes) {
        // An edit leaves the rest of the file as it is.
        let edited = file.encode(&format!("{}\n", file.text));
        assert!(edited.len() > bytes.len() && edited.starts_with(bytes));
    }
}

/// Its name and description go into the prompt's list, on one line.
fn skill(bytes: &[u8]) {
    let Ok(SkillManifest { name, description, .. }) = SkillManifest::read(bytes, "folder") else { return };
    assert!((1..=64).contains(&name.chars().count()) && name.chars().all(|c| c.is_alphanumeric() || c == '-'));
    assert!((1..=1024).contains(&description.chars().count()) && !description.contains(char::is_control));
}

fn settings(text: &str) {
    let mistake = |text: &str| {
        toml::from_str::<BTreeMap<String, Table>>(text).err().map(|error| Mistake::of(text, &error, Lang::En))
    };
    if let Some(Mistake { line, problem }) = mistake(text) {
        assert!((1..=text.split('\n').count()).contains(&line) && !problem.is_empty());
    }
    let misplaced = format!("[server]\nport = {}", toml::Value::String(format!("a-secret{text}")));
    assert!(!mistake(&misplaced).expect("it is no number").problem.contains("a-secret"));
}

/// A text is found by its own words, and no term can be a database's operator.
fn search(text: &str) {
    let indexed = indexed_terms(text);
    assert!(query_terms(text).iter().all(|term| indexed.contains(term)));
    for term in indexed {
        assert!(!term.is_empty() && term.chars().all(|c| !c.is_ascii() || c.is_ascii_alphanumeric()), "{term}");
    }
}

fn quotes(text: &str) {
    // In a quote, a written `\n` is a gap.
    assert!(has_quote(text, text) || text.trim().is_empty() || text.contains("\\n"));
    assert!(!has_quote(text, &format!("{text} 龘")) || text.contains('龘'));
    let (work, quote) = text.rsplit_once('\n').unwrap_or_default();
    has_quote(work, quote);
    assert!(asked_for(text).all(|name| name.contains('.') && !name.contains(['/', '\\'])));
}

fn mentions(text: &str) {
    // No path with a NUL is looked up on the disk.
    let defused = defuse_mentions(text, Path::new("\0"));
    assert_eq!(defused.replace('\\', ""), text.replace('\\', ""));
    for word in defused.split_whitespace() {
        assert!(!["@/", "@~", "@..", "@\"/"].iter().any(|start| word.starts_with(start)), "{defused}");
    }
}
