//! Telegram's HTML: `<b>`, `<i>`, `<s>`, `<code>`, `<pre>`, `<a>` and `<blockquote>`.

use crate::channel::markup::{Dialect, Joint, Markup, Style, Syntax};

pub const MARKUP: Markup = &Html;

#[derive(Debug)]
struct Html;

impl Dialect for Html {
    fn syntax(&self) -> Syntax {
        // Telegram drops the formatting after about a hundred entities.
        Syntax { most_styles: 90, ..Syntax::BASIC }
    }

    fn write_span(&self, out: &mut String, text: &str, style: &Style) {
        let tags = [(style.is_bold, "b"), (style.is_italic, "i"), (style.is_struck, "s"), (style.is_code, "code")];
        let tags = tags.iter().filter(|(is_set, _)| *is_set).map(|(_, tag)| *tag);
        if let Some(link) = &style.link {
            out.extend(["<a href=\"", &link.replace('&', "&amp;").replace('"', "%22"), "\">"]);
        }
        out.extend(tags.clone().flat_map(|tag| ["<", tag, ">"]));
        for c in text.chars() {
            match entity(c) {
                Some(entity) => out.push_str(entity),
                None => out.push(c),
            }
        }
        out.extend(tags.rev().flat_map(|tag| ["</", tag, ">"]));
        out.extend(style.link.as_ref().map(|_| "</a>"));
    }

    fn escape_size(&self, c: char) -> usize {
        entity(c).map_or(0, |entity| entity.len() - 1)
    }

    fn joint(&self, joint: &Joint<'_>) -> String {
        let close = joint.closed.map_or("", |language| if language.is_empty() { "</pre>" } else { "</code></pre>" });
        let open = joint.opened.map(|language| match language {
            "" => "<pre>".to_owned(),
            language => format!("<pre><code class=\"language-{language}\">"),
        });
        let unquote = if joint.changes_quote && joint.was_quoted { "</blockquote>" } else { "" };
        let quote = if joint.changes_quote && joint.is_quoted { "<blockquote>" } else { "" };
        [close, unquote, joint.gap, quote, &open.unwrap_or_default()].concat()
    }
}

fn entity(c: char) -> Option<&'static str> {
    match c {
        '&' => Some("&amp;"),
        '<' => Some("&lt;"),
        '>' => Some("&gt;"),
        _ => None,
    }
}
