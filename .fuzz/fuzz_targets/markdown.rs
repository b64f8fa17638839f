//! A model's answer or our own words, as the messages of each platform and as the console's tree.
#![no_main]

#[path = "../../tests/integration/support/telegram/html.rs"]
mod html;

use goalpost::internals::{
    adapting::markup::Markdown,
    platforms::{dingtalk, discord, feishu, qq, slack},
    sending::{DISCORD_MARKDOWN, Markup, Part, TELEGRAM_HTML, markdown_tree, render},
};
use serde_json::Value;

/// Far below any platform's, so that short inputs are cut too.
const LIMIT: usize = 300;
const DISCORD_LIMIT: usize = 2000;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for part in marked_up(text, TELEGRAM_HTML) {
        html::visible_text(&part.text).unwrap_or_else(|reason| panic!("{reason}: {}", part.text));
    }
    marked_up(text, DISCORD_MARKDOWN);
    for dialect in [&dingtalk::MARKUP, &feishu::MARKUP, &qq::MARKUP, &slack::MARKUP] {
        marked_up(text, dialect).iter().for_each(|part| assert_no_tag(&part.text, dialect));
        assert_no_tag(&dialect.defuse(text), dialect);
    }
    assert!(discord::parts(text).iter().all(|part| part.encode_utf16().count() <= DISCORD_LIMIT));
    assert_safe_links(&serde_json::to_value(markdown_tree(text)).unwrap());
});

/// Checks what holds on every platform, and gives the parts that it would parse.
fn marked_up(text: &str, markup: Markup) -> Vec<Part> {
    let [answer, own] = [true, false].map(|is_markdown| render(text, is_markdown, markup, LIMIT));
    let ink = |text: &str| text.replace(char::is_whitespace, "");
    assert_eq!(own.iter().map(|part| ink(&part.plain)).collect::<String>(), ink(text));
    assert!(!answer.is_empty() || text.trim().is_empty());
    for part in answer.iter().chain(&own) {
        for form in [&part.text, &part.plain] {
            assert!(markup.syntax().unit.of(form) <= LIMIT && !form.trim().is_empty(), "{part:?}");
        }
    }
    answer.into_iter().chain(own).filter(|part| part.is_marked_up).collect()
}

/// Such a tag would notify someone.
fn assert_no_tag(text: &str, dialect: &Markdown) {
    let lower = text.to_ascii_lowercase();
    assert!(dialect.tags.iter().all(|tag| !lower.contains(&format!("<{}", tag.to_ascii_lowercase()))), "{text}");
}

fn assert_safe_links(pieces: &Value) {
    for piece in pieces.as_array().into_iter().flatten() {
        if let Some(href) = piece["href"].as_str() {
            assert!(["http:", "https:", "mailto:"].iter().any(|scheme| href.starts_with(scheme)), "{href}");
        }
        assert_safe_links(&piece["children"]);
    }
}
