//! The Markdown that several platforms share.

use goalpost::internals::{
    adapting::markup::{Markdown, Markup, Style, Syntax, Unit},
    sending::render,
};
use std::{sync::mpsc, thread, time::Duration};

const TAGGED: Markdown = Markdown { tags: &["!", "@", "at "], ..Markdown::COMMON };

const fn subset(unit: Unit) -> Markdown {
    Markdown { syntax: Syntax { unit, has_code_blocks: false, ..TAGGED.syntax }, ..TAGGED }
}

const IN_BYTES: Markup = &subset(Unit::Bytes);
const IN_CHARS: Markup = &subset(Unit::Chars);

/// With `·` for a zero-width space.
fn shown(source: &str, markup: Markup) -> String {
    render(source, true, markup, 2000).remove(0).text.replace('\u{200B}', "·")
}

#[test]
fn nothing_notifies_and_nothing_is_misread() {
    for (source, expected) in [
        ("hi <!channel> and <@U1>", r"hi \<·!channel> and \<·@U1>"),
        ("`<AT id=all>` and `<b>`", "`<·AT id=all>` and `<b>`"),
        ("```\n<!here>\nx\n```", "```\n<·!here>\nx\n```"),
        ("hi <at\nid=all>", "hi \\<·at  \nid=all>"),
        ("```\n<at\nid=all>\n```", "```\n<·at\nid=all>\n```"),
        ("one\ntwo", "one  \ntwo"),
        ("**注意：**请", "**注意：·**请"),
    ] {
        assert_eq!(shown(source, &TAGGED), expected);
    }
    assert_eq!(TAGGED.defuse("<!here> a<b"), "<\u{200B}!here> a<b");
}

#[test]
fn without_code_blocks_a_table_is_records_and_code_is_text() {
    assert_eq!(shown("|a|b|\n|-|-|\n|1|2|", IN_BYTES), "**a**: 1  \n**b**: 2");
    assert_eq!(shown("```\nif x:\n  a*b\n```", IN_BYTES), "if x:  \n\u{A0}\u{A0}a\\*b");
}

#[test]
fn a_limit_is_counted_in_the_dialects_unit() {
    let source = "汉字🦊 **粗体。** <@x `代码` ".repeat(200);
    for is_markdown in [true, false] {
        let parts = |markup| render(&source, is_markdown, markup, 300);
        assert!(parts(IN_BYTES).iter().all(|part| part.text.len() <= 300 && part.plain.len() <= 300));
        assert!(parts(IN_CHARS).iter().all(|part| part.text.chars().count() <= 300));
        assert!(parts(IN_CHARS).len() < parts(IN_BYTES).len());
    }
}

#[test]
fn only_the_first_mark_after_an_indent_is_escaped_however_long_both_are() {
    const LENGTH: usize = 300_000;
    for (mark, first) in [("=", r"\="), ("[", r"\["), ("1)", r"1\)")] {
        let (sender, written) = mpsc::channel();
        thread::spawn(move || {
            let mut out = String::new();
            IN_CHARS.write_span(&mut out, &(" ".repeat(LENGTH) + &mark.repeat(LENGTH)), &Style::default());
            sender.send(out)
        });
        let expected = " ".repeat(LENGTH) + first + &mark.repeat(LENGTH - 1);
        assert!(written.recv_timeout(Duration::from_secs(60)).unwrap() == expected, "{mark}");
    }
}
