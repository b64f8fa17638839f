//! Markdown, with the differences between platforms as data.

use super::{Dialect, Joint, Style, Syntax};

/// Keeps marks apart that would be read as one. It is the only escape that works inside code.
const ZERO_WIDTH_SPACE: char = '\u{200B}';

#[derive(Clone, Copy, Debug)]
pub struct Markdown {
    pub syntax: Syntax,
    /// Ends a line within a paragraph.
    pub line_break: &'static str,
    /// CommonMark's rule holds: a mark between punctuation and a letter is text, as in `**注意：**请`.
    pub has_flanking_rule: bool,
    /// What follows the `<` of each tag that notifies someone or runs something. These are broken up, in code too.
    pub tags: &'static [&'static str],
    /// Whether a further character needs a backslash, between the text before it and the text after it.
    pub is_markup: fn(&str, char, &str) -> bool,
}

impl Markdown {
    /// CommonMark with strikethrough, on a platform that has a plain mode too.
    pub const COMMON: Self = Self {
        syntax: Syntax { heading_levels: 3, has_lists: true, ..Syntax::BASIC },
        line_break: "  \n",
        has_flanking_rule: true,
        tags: &[],
        is_markup: is_common_markup,
    };

    /// Plain text in which none of [`Self::tags`] works.
    pub fn defuse(&self, text: &str) -> String {
        let mut out = String::with_capacity(text.len());
        text.char_indices().for_each(|(index, c)| self.push(&mut out, c, &text[index + c.len_utf8()..]));
        out
    }

    fn push(&self, out: &mut String, c: char, after: &str) {
        let opens = |tag: &&str| match after.get(..tag.len()) {
            Some(start) => start.eq_ignore_ascii_case(tag),
            // The space after its name may come from the next span, or be the line's end.
            None => after.eq_ignore_ascii_case(tag.trim_end()),
        };
        out.push(c);
        if c == '<' && self.tags.iter().any(opens) {
            out.push(ZERO_WIDTH_SPACE);
        }
    }

    /// `longest_run` is the most backticks in a row that do not end the code.
    fn write_verbatim(&self, out: &mut String, code: &str, longest_run: &str) {
        for (index, c) in code.char_indices() {
            if c == '`' && out.ends_with(longest_run) {
                out.push(ZERO_WIDTH_SPACE);
            }
            self.push(out, c, &code[index + c.len_utf8()..]);
        }
    }

    /// Escapes only what the platform would act on, so that text stays readable in notifications and can be searched.
    fn write_escaped(&self, out: &mut String, text: &str, is_label: bool) {
        let marker = block_marker(text);
        let mut address_end = 0;
        for (index, c) in text.char_indices() {
            let (before, rest) = text.split_at(index);
            let after = &rest[c.len_utf8()..];
            if index >= address_end {
                address_end = index + address_length(rest);
            }
            let in_word = |c: char| c.is_ascii_alphanumeric();
            let is_markup = match c {
                '\\' | '*' | '~' | '`' | '|' => true,
                '_' => !(before.ends_with(in_word) && after.starts_with(in_word)),
                '(' => before.ends_with(']'),
                '[' | ']' if is_label => true,
                _ => Some(index) == marker || (self.is_markup)(before, c, after),
            };
            if is_markup && index >= address_end {
                out.push('\\');
            }
            self.push(out, c, after);
        }
    }
}

impl Dialect for Markdown {
    fn syntax(&self) -> Syntax {
        self.syntax
    }

    fn write_span(&self, out: &mut String, text: &str, style: &Style) {
        // A mark does not work next to a space on its inner side.
        let body = if style.is_code { text } else { text.trim() };
        if style.entities() == 0 || body.is_empty() {
            return self.write_escaped(out, text, false);
        }
        let start = if style.is_code { 0 } else { text.len() - text.trim_start().len() };
        out.push_str(&text[..start]);
        // After a `!`, a link would be a picture.
        if out.ends_with(['*', '~', '`']) || style.link.is_some() && out.ends_with('!') {
            out.push(ZERO_WIDTH_SPACE);
        }
        let marks = [(style.is_struck, "~~"), (style.is_bold, "**"), (style.is_italic, "*")];
        let marks = marks.iter().filter(|(is_set, _)| *is_set).map(|(_, mark)| *mark);
        let may_pad = self.has_flanking_rule && (style.is_struck || style.is_bold || style.is_italic);
        let pad = |is_letter: bool| (may_pad && (style.link.is_some() || !is_letter)).then_some(ZERO_WIDTH_SPACE);
        out.extend(marks.clone());
        out.extend(pad(body.starts_with(char::is_alphanumeric)));
        match &style.link {
            Some(link) => {
                out.push('[');
                self.write_escaped(out, body, true);
                out.extend(["](", &link.replace('(', "%28").replace(')', "%29"), ")"]);
            }
            None if style.is_code => {
                let (open, close) = if body.contains('`') { ("`` ", " ``") } else { ("`", "`") };
                out.push_str(open);
                self.write_verbatim(out, body, "`");
                out.push_str(close);
            }
            None => self.write_escaped(out, body, false),
        }
        out.extend(pad(body.ends_with(char::is_alphanumeric)));
        out.extend(marks.rev());
        out.push_str(&text[start + body.len()..]);
    }

    fn write_code(&self, out: &mut String, code: &str) {
        self.write_verbatim(out, code, "``");
    }

    fn escape_size(&self, c: char) -> usize {
        let space = self.syntax.unit.of_char(ZERO_WIDTH_SPACE);
        match c {
            '`' => space,
            '<' if !self.tags.is_empty() => 1 + space,
            _ => usize::from(c.is_ascii_punctuation()),
        }
    }

    fn joint(&self, joint: &Joint<'_>) -> String {
        let quote = |is_quoted: bool| if is_quoted { "> " } else { "" };
        let (quoted_before, quoted) = (quote(joint.was_quoted), quote(joint.is_quoted));
        let gap = match joint.gap {
            "\n\n" if joint.is_quoted && !joint.changes_quote => "\n> \n",
            "\n" if !joint.touches_code => self.line_break,
            gap => gap,
        };
        let close = joint.closed.map(|_| format!("\n{quoted_before}```"));
        let open = joint.opened.map(|language| format!("```{language}\n{quoted}"));
        [&close.unwrap_or_default(), gap, quoted, &open.unwrap_or_default()].concat()
    }
}

/// HTML, entities, link definitions, underlined headings, and the further markers of lists.
fn is_common_markup(before: &str, c: char, after: &str) -> bool {
    match c {
        '<' => !after.starts_with(' '),
        '&' => after.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '#').starts_with(';'),
        // From the end, or a long indent would be read again for each mark.
        '[' | '+' | '=' | '-' => before.trim_end().is_empty(),
        ')' => {
            let indent = before.trim_end_matches(|c: char| c.is_ascii_digit());
            indent.len() < before.len() && indent.trim_end().is_empty()
        }
        _ => false,
    }
}

/// The bytes of the web address that `text` begins with, if any. A backslash inside one would become part of it.
pub fn address_length(text: &str) -> usize {
    if !text.starts_with("https://") && !text.starts_with("http://") {
        return 0;
    }
    text.find(|c: char| !c.is_ascii_graphic() || "*`<\\|[]".contains(c)).unwrap_or(text.len())
}

/// Where the character is that would make a heading, a quote or a list of `text`, if it began a line.
fn block_marker(text: &str) -> Option<usize> {
    let body = text.trim_start();
    let after_number = body.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_marker = if after_number.len() < body.len() {
        after_number.starts_with(". ")
    } else {
        body.starts_with(['#', '>']) || body.starts_with("- ") || body.starts_with("-#")
    };
    is_marker.then_some(text.len() - after_number.len())
}
