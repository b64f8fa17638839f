//! Properties of the renderer, on seeded random text.

use crate::support::telegram::visible_text;
use fastrand::Rng;
use goalpost::internals::sending::{DISCORD_MARKDOWN, Markup, Part, TELEGRAM_HTML, render};

const TARGETS: [(Markup, usize); 4] =
    [(TELEGRAM_HTML, 4096), (TELEGRAM_HTML, 300), (DISCORD_MARKDOWN, 2000), (DISCORD_MARKDOWN, 300)];
/// Characters that no markup uses, so that they can be followed from the source into the parts.
const PAYLOAD: [char; 6] = ['ж', 'é', '城', '市', '🦊', '𝒳'];
const SYNTAX: [&str; 32] = [
    "*",
    "**",
    "_",
    "__",
    "~~",
    "`",
    "``",
    "```",
    "\n```\n",
    "\n",
    "\n\n",
    " ",
    "\n> ",
    "\n- ",
    "\n1. ",
    "\n# ",
    "|",
    "\n|-|-|\n",
    "[",
    "]",
    "](https://example.test/a_(b)?c&d)",
    "![",
    "<b>",
    "</i>",
    "<",
    ">",
    "&",
    "&amp;",
    "\\",
    "<@1>",
    "https://example.test/a_b",
    "\n    ",
];

fn word(random: &mut Rng) -> String {
    let longest = if random.u8(..40) == 0 { 900 } else { 9 };
    (0..random.usize(1..longest)).map(|_| random.choice(PAYLOAD).unwrap()).collect()
}

fn sentence(random: &mut Rng) -> String {
    let marks = [("", ""), ("", ""), ("**", "**"), ("*", "*"), ("~~", "~~"), ("`", "`"), ("***", "***"), ("<b>", "&")];
    let marks = marks.into_iter().chain([("[", "](https://example.test/?a&b)")]).collect::<Vec<_>>();
    let longest = if random.u8(..12) == 0 { 250 } else { 12 };
    let words = (0..random.usize(1..longest)).map(|_| {
        let (open, close) = random.choice(&marks).unwrap();
        format!("{open}{}{close}", word(random))
    });
    words.collect::<Vec<_>>().join(" ")
}

pub fn document(random: &mut Rng) -> String {
    let blocks = (0..random.usize(1..10)).map(|_| {
        let forms =
            [("", "", ""), ("", "## ", ""), ("", "- ", ""), ("", "1. ", ""), ("", "> ", ""), ("", "> - > ", "")];
        let forms = forms.into_iter().chain([("```rust\n", "", "```\n"), ("> ```\n", "> ", "> ```\n")]);
        let (open, lead, close) = random.choice(forms.collect::<Vec<_>>()).unwrap();
        let lines: String = (0..random.usize(1..6)).map(|_| format!("{lead}{}\n", sentence(random))).collect();
        format!("{open}{lines}{close}\n")
    });
    blocks.collect()
}

pub fn soup(random: &mut Rng) -> String {
    let pieces = 0..random.usize(1..400);
    pieces.map(|_| if random.u8(..3) == 0 { word(random) } else { random.choice(SYNTAX).unwrap().to_owned() }).collect()
}

fn payload<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    texts.into_iter().flat_map(str::chars).filter(|c| PAYLOAD.contains(c)).collect()
}

#[track_caller]
fn assert_sendable(parts: &[Part], markup: Markup, limit: usize, seed: u64) {
    for Part { text, plain, is_marked_up } in parts {
        assert!(text.encode_utf16().count() <= limit, "seed {seed}: too long: {text}");
        assert!(plain.encode_utf16().count() <= limit, "seed {seed}: too long as plain text: {plain}");
        assert!(!plain.trim().is_empty(), "seed {seed}: a blank part");
        if markup.syntax().parses_all_text {
            let fences = text.lines().filter(|line| line.trim_start_matches("> ").starts_with("```")).count();
            assert!(fences % 2 == 0 && text.matches("```").count() == fences, "seed {seed}: a stray fence: {text}");
        } else if *is_marked_up {
            visible_text(text).unwrap_or_else(|reason| panic!("seed {seed}: {reason}: {text}"));
            assert!(text.matches("</").count() <= 90, "seed {seed}: too many entities: {text}");
        }
    }
}

#[test]
fn the_parts_of_a_document_fit_are_well_formed_and_hold_all_its_text() {
    for seed in 0..40 {
        let source = document(&mut Rng::with_seed(seed));
        for (markup, limit) in TARGETS {
            let parts = render(&source, true, markup, limit);
            assert_sendable(&parts, markup, limit, seed);
            assert_eq!(payload(parts.iter().map(|part| &*part.text)), payload([&*source]), "seed {seed}");
            assert_eq!(payload(parts.iter().map(|part| &*part.plain)), payload([&*source]), "seed {seed}");
        }
    }
}

#[test]
fn broken_markdown_still_gives_parts_that_can_be_sent() {
    for seed in 0..150 {
        let source = soup(&mut Rng::with_seed(seed));
        for (markup, limit) in TARGETS {
            let parts = render(&source, true, markup, limit);
            assert_sendable(&parts, markup, limit, seed);
            assert_eq!(parts.is_empty(), source.trim().is_empty(), "seed {seed}");
        }
    }
}

#[test]
fn plain_text_stays_text_whatever_it_holds() {
    let escape = regex::Regex::new(r"\\([[:punct:]])").unwrap();
    let ink = |text: &str| text.replace(char::is_whitespace, "");
    for seed in 0..100 {
        let source = soup(&mut Rng::with_seed(seed));
        for (markup, limit) in TARGETS {
            let parts = render(&source, false, markup, limit);
            assert_sendable(&parts, markup, limit, seed);
            let shown = |part: &Part| match markup.syntax().parses_all_text {
                false if part.is_marked_up => panic!("plain text is to be parsed"),
                false => part.text.clone(),
                true => {
                    let bare = escape.replace_all(&part.text, " ");
                    assert!(!bare.contains(['*', '`']) && !bare.contains("<@"), "seed {seed}: {}", part.text);
                    escape.replace_all(&part.text, "$1").into_owned()
                }
            };
            assert_eq!(ink(&parts.iter().map(shown).collect::<String>()), ink(&source), "seed {seed}");
        }
    }
}

#[test]
fn deep_nesting_is_rendered_on_a_small_stack() {
    let nested = |open: &str, close: &str| format!("{}城{}", open.repeat(5000), close.repeat(5000));
    let sources =
        [nested("> ", ""), nested("- ", ""), nested("**a *", "* b**"), nested("![", "](u)"), nested("*", "*")];
    let check = move || {
        for source in sources {
            let parts = render(&source, true, TELEGRAM_HTML, 4096);
            assert_sendable(&parts, TELEGRAM_HTML, 4096, 0);
            assert_eq!(payload(parts.iter().map(|part| &*part.text)), "城");
        }
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(check).unwrap().join().unwrap();
}

#[test]
fn each_construct_has_its_form_on_each_platform() {
    let forms = [
        ("## Plan\nGo", "<b>Plan</b>\n\nGo", "## Plan\n\nGo"),
        ("- a\n  - b\n- c\n\nd", "• a\n   • b\n• c\n\nd", "- a\n   - b\n- c\n\nd"),
        ("3. a\n4. b", "3. a\n4. b", "3. a\n4. b"),
        ("42.", "42. ", "42. "),
        ("- [x] a\n- [ ] b", "☑ a\n☐ b", "- ☑ a\n- ☐ b"),
        ("> a\n>> b", "<blockquote>a\n\nb</blockquote>", "> a\n> \n> b"),
        ("**a *b* c**", "<b>a </b><b><i>b</i></b><b> c</b>", "**a** ***b*** **c**"),
        ("``a`<b>``", "<code>a`&lt;b&gt;</code>", "`` a`<b> ``"),
        ("`**注意：**`", "<code>**注意：**</code>", "`**注意：**`"),
        ("**注意：**3 步", "<b>注意：</b>3 步", "**注意：**3 步"),
        ("**注意：**API", "<b>注意：</b>API", "**注意：**API"),
        ("[a](https://e.test/?x&y)", "<a href=\"https://e.test/?x&amp;y\">a</a>", "[a](https://e.test/?x&y)"),
        ("See [ ](https://e.test/)", "See   (https://e.test/)", "See   (https://e.test/)"),
        ("[Ada](tg://user?id=1)", "Ada (tg://user?id=1)", "Ada (tg://user?id=1)"),
        ("<https://e.test/_a_>", "https://e.test/_a_", "https://e.test/_a_"),
        ("2 \\* 3 <@&5> a_b", "2 * 3 &lt;@&amp;5&gt; a_b", "2 \\* 3 \\<@&5> a_b"),
        ("```\n```", "```\n```", "\\`\\`\\`\n\\`\\`\\`"),
    ];
    for (source, html, discord) in forms {
        for (markup, expected) in [(TELEGRAM_HTML, html), (DISCORD_MARKDOWN, discord)] {
            let texts: Vec<_> = render(source, true, markup, 2000).into_iter().map(|part| part.text).collect();
            assert_eq!(texts, [expected], "{source:?}");
        }
    }
}

#[test]
fn a_blank_label_makes_no_part_too_long_as_plain_text() {
    for link in ["x [ ](https://e.test/)", "x [&#32;\na](https://e.test/)"] {
        for (markup, limit) in TARGETS {
            assert_sendable(&render(&link.repeat(200), true, markup, limit), markup, limit, 0);
        }
    }
}

#[test]
fn a_wide_table_becomes_a_record_for_each_row() {
    let note = "x".repeat(70);
    let parts = render(&format!("|City|Note|\n|-|-|\n|Oslo|{note}|\n|Bergen|wet|"), true, DISCORD_MARKDOWN, 2000);
    assert_eq!(parts[0].text, format!("**City**: Oslo\n**Note**: {note}\n\n**City**: Bergen\n**Note**: wet"));
}

#[test]
fn a_cut_falls_between_paragraphs_if_it_can_and_never_inside_an_emoji() {
    let paragraph = ["a line of twenty ch."; 8].join("\n");
    let parts = render(&format!("{paragraph}\n\n{paragraph}"), true, TELEGRAM_HTML, 300);
    assert_eq!(parts.iter().map(|part| &*part.text).collect::<Vec<_>>(), [&*paragraph; 2]);

    let family = "👨‍👩‍👧";
    let parts = render(&family.repeat(100), true, TELEGRAM_HTML, 300);
    assert!(parts.len() > 1 && parts.iter().all(|part| part.text.replace(family, "").is_empty()), "{parts:?}");
}
