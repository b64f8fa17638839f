//! The formatting of a person's message, as the model reads it.

use super::{
    telegram_shapes::{heard, message},
    *,
};
use goalpost::internals::hearing::{Span, Style, to_markdown};
use proptest::{
    prelude::{ProptestConfig, prop_assert_eq, proptest},
    test_runner::RngSeed,
};
use std::collections::BTreeSet;

const URL: &str = "https://example.test";
/// Each with the character that stands for it in a reading.
const STYLES: [(Style<'static>, char); 6] = [
    (Style::Quote, '>'),
    (Style::CodeBlock(""), '#'),
    (Style::Link(URL), '['),
    (Style::Struck, '~'),
    (Style::Spoiler, '|'),
    (Style::Code, '`'),
];

/// `entities` gives each kind with the words that it covers.
fn formatted(text: &str, entities: &[(&str, &str)]) -> Post {
    let units = |text: &str| text.encode_utf16().count();
    let entities = entities.iter().map(|&(kind, words)| {
        let offset = units(&text[..text.find(words).unwrap()]);
        json!({"type": kind, "offset": offset, "length": units(words), "url": URL, "language": "sh"})
    });
    Post::text(text).field("entities", entities.collect::<Vec<_>>())
}

#[tokio::test]
async fn what_carries_meaning_becomes_markdown_and_the_rest_stays_as_typed() {
    let mention = format!("@{} ", Telegram::USERNAME);
    let cases = [
        (formatted("Book Monday Thursday", &[("strikethrough", "Monday ")]), "Book ~~Monday~~ Thursday"),
        (formatted("🦊 周一 it was him", &[("spoiler", "him"), ("bold", "周一")]), "🦊 周一 it was ||him||"),
        (formatted("run echo `id` now", &[("code", "echo `id`")]), "run `` echo `id` `` now"),
        (formatted("see ``` here", &[("pre", "```")]), "see \n\n````sh\n```\n````\n\n here"),
        (formatted("one\ntwo\nwhy?", &[("expandable_blockquote", "one\ntwo")]), "> one\n> two\n\nwhy?"),
        (formatted(URL, &[("text_link", URL)]), URL),
        (formatted("a_b * [c] ~~d~~ \\e", &[("italic", "[c]")]), "a_b * [c] ~~d~~ \\e"),
        (formatted(&format!("{mention}not this"), &[("strikethrough", "this")]), "not ~~this~~"),
        (formatted("/new", &[("code", "/new")]), "/new"),
        (formatted(&format!("{mention}/stop"), &[("strikethrough", "/stop")]), "/stop"),
        (formatted("/goal set run ls *", &[("code", "ls *")]), "/goal set run ls *"),
        (
            formatted("/goal set read that this", &[("strikethrough", "that"), ("text_link", "this")]),
            "/goal set read ~~that~~ [this](https://example.test)",
        ),
        (formatted("/new", &[("code", "/new")]).forwarded_from(BOB), "`/new`"),
    ];
    let all = heard(cases.iter().map(|(post, _)| post.clone())).await;
    for (inbound, (_, markdown)) in all.iter().zip(cases) {
        assert_eq!(message(inbound).text, markdown);
    }
}

/// Each character that shows, with its styles. It panics at markers that do not nest or are left open.
fn read(markdown: &str) -> Vec<(char, BTreeSet<char>)> {
    let markdown = markdown.replace(&format!("]({URL})"), "]").replace("~~", "~").replace("||", "|");
    let (mut reading, mut is_fenced) = (Vec::new(), false);
    for line in markdown.lines() {
        let (line, quote) = line.strip_prefix("> ").map_or((line, None), |line| (line, Some('>')));
        if line == "```" {
            is_fenced = !is_fenced;
            continue;
        }
        let mut open = Vec::<char>::new();
        for c in line.chars().filter(|c| !c.is_whitespace()) {
            match c {
                ']' => assert_eq!(open.pop(), Some('['), "{markdown}"),
                '~' | '|' | '`' if open.last() == Some(&c) => open.truncate(open.len() - 1),
                '~' | '|' | '`' | '[' => open.push(c),
                _ => reading.push((c, open.iter().copied().chain(quote).chain(is_fenced.then_some('#')).collect())),
            }
        }
        assert!(open.is_empty(), "{markdown}");
    }
    assert!(!is_fenced, "{markdown}");
    reading
}

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() }
}

fn span(&(start, length, style): &(usize, usize, usize)) -> Span<'static> {
    Span { units: start..start + length, style: STYLES[style].0 }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_character_keeps_its_styles_however_the_spans_overlap(
        text in "[ab*_é周🦊𝒳 \n]{0,24}",
        spans in proptest::collection::vec((0..30_usize, 0..20_usize, 0..STYLES.len()), 0..8)
    ) {
        let (mut expected, mut unit) = (Vec::new(), 0);
        for c in text.chars() {
            let covering = spans.iter().filter(|(start, length, _)| (*start..start + length).contains(&unit));
            let mut styles: BTreeSet<char> = covering.map(|(_, _, style)| STYLES[*style].1).collect();
            if styles.contains(&'#') {
                styles.retain(|style| matches!(style, '#' | '>'));
            }
            if !c.is_whitespace() {
                expected.push((c, styles));
            }
            unit += c.len_utf16();
        }
        let markdown = to_markdown(&text, &spans.iter().map(span).collect::<Vec<_>>());
        prop_assert_eq!(read(&markdown), expected, "{}", markdown);
    }
}
