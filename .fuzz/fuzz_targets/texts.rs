//! The input is a file in any encoding, a skill, a search, a quote, a prompt, a reply, an address and a cursor.
#![no_main]

use goalpost::internals::{
    approvals::{Reference, Site, web_address},
    coding_agents::defuse_mentions,
    goals::{asked_for, has_quote},
    skills::SkillManifest,
    text::{Editable, charset_in, decode_page, decode_typed, indexed_terms, query_terms},
    time_and_id,
};
use std::path::Path;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    encodings(bytes);
    skill(bytes);
    let Ok(text) = str::from_utf8(bytes) else { return };
    reference(text);
    site(text);
    decode_page(bytes, charset_in(text));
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

/// A model is not shown one, and a client's history gives it back as it was written.
fn reference(text: &str) {
    assert!(Reference::last_in(&Reference::strip(text)).is_none());
    if let Some(found) = Reference::last_in(text) {
        assert!(text.contains(&found.to_string()));
    }
}

/// A grant for a site holds for no more than a host and a port.
fn site(text: &str) {
    if let Some(site) = web_address(text).ok().as_ref().and_then(Site::of) {
        assert!(!site.to_string().contains(['/', '@', '?', '#', ' ']), "{site}");
    }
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
