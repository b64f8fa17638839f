//! An answer's Markdown, as the page gets it.

use goalpost::internals::sending::markdown_tree;

use super::*;

/// An element is `tag(children)`, with its address, start or alignment after the tag.
fn sketch(piece: &Value) -> String {
    match piece {
        Value::String(words) => words.clone(),
        Value::Array(pieces) => pieces.iter().map(sketch).collect(),
        element => {
            let more: String =
                ["href", "start", "align"].iter().filter_map(|name| element.get(name)).map(Value::to_string).collect();
            format!("{}{more}({})", text(&element["tag"]), sketch(&element["children"]))
        }
    }
}

#[test]
fn markup_becomes_elements_and_everything_else_stays_text() {
    for (markdown, wanted) in [
        ("**Bold** and `code`", "p(strong(Bold) and code(code))"),
        ("# Title\n\n3. c\n4. d", "h3(Title)ol3(li(p(c))li(p(d)))"),
        ("| a | b |\n|---|--:|\n| 1 | 2 |", r#"table(tr(th(a)th"right"(b))tr(td(1)td"right"(2)))"#),
        ("```html\n<b>x</b>\n```", "pre(<b>x</b>)"),
        ("<script>alert(1)</script>", "p(<script>alert(1)</script>)"),
        ("a <img src=x> b", "p(a <img src=x> b)"),
        ("[site](https://example.com/a)", r#"p(a"https://example.com/a"(site))"#),
        ("![](https://example.com/a.png)", r#"p(a"https://example.com/a.png"(https://example.com/a.png))"#),
        ("[run](javascript:x)", "p(run (javascript:x))"),
        ("[here](/api/reload)", "p(here (/api/reload))"),
        ("6*7*8 and __init__", "p(6*7*8 and __init__)"),
    ] {
        assert_eq!(sketch(&json!(markdown_tree(markdown))), wanted, "{markdown}");
    }
}

#[test]
fn any_depth_keeps_its_words_within_what_a_page_can_build() {
    let drawn = sketch(&json!(markdown_tree(&format!("{}deep", "> ".repeat(5000)))));
    assert!(drawn.contains("deep") && drawn.matches('(').count() < 30, "{drawn}");
}
