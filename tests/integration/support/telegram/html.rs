//! Telegram's HTML, read as strictly as Telegram reads it.

const TAGS: [&str; 16] = [
    "a",
    "b",
    "blockquote",
    "code",
    "del",
    "em",
    "i",
    "ins",
    "pre",
    "s",
    "span",
    "strike",
    "strong",
    "tg-emoji",
    "tg-spoiler",
    "u",
];

/// The text that a user sees of `html`, or why Telegram would refuse it.
pub fn visible_text(html: &str) -> Result<String, String> {
    let mut text = String::new();
    let mut open: Vec<String> = Vec::new();
    let mut rest = html;
    while let Some(at) = rest.find(['<', '&']) {
        text.push_str(&rest[..at]);
        rest = &rest[at..];
        if rest.starts_with('&') {
            let (character, length) = entity(rest).unwrap_or(('&', 1));
            text.push(character);
            rest = &rest[length..];
            continue;
        }
        let offset = html.len() - rest.len();
        let end = tag_end(rest).ok_or_else(|| format!("Unclosed start tag at byte offset {offset}"))?;
        read_tag(&rest[1..end], &mut open).map_err(|reason| format!("{reason} at byte offset {offset}"))?;
        rest = &rest[end + 1..];
    }
    match open.pop() {
        Some(name) => Err(format!("Can't find end tag corresponding to start tag \"{name}\"")),
        None => Ok(text + rest),
    }
}

fn tag_end(tag: &str) -> Option<usize> {
    let mut quoted = false;
    tag.bytes().position(|byte| {
        quoted ^= byte == b'"';
        byte == b'>' && !quoted
    })
}

fn read_tag(tag: &str, open: &mut Vec<String>) -> Result<(), String> {
    if let Some(name) = tag.strip_prefix('/') {
        let name = name.trim_end().to_lowercase();
        return match open.pop() {
            Some(expected) if expected == name => Ok(()),
            Some(expected) => Err(format!("Unmatched end tag, expected \"</{expected}>\", found \"</{name}>\"")),
            None => Err("Unexpected end tag".to_owned()),
        };
    }
    let name = tag.split(char::is_whitespace).next().unwrap_or_default().to_lowercase();
    if !TAGS.contains(&name.as_str()) {
        return Err(format!("Unsupported start tag \"{name}\""));
    }
    if name == "span" && !tag.contains("tg-spoiler") {
        return Err("Tag \"span\" must have class \"tg-spoiler\"".to_owned());
    }
    open.push(name);
    Ok(())
}

/// The character that `text` starts by naming, and the length of the name. Other names stay as they are written.
fn entity(text: &str) -> Option<(char, usize)> {
    let end = text.bytes().take(12).position(|byte| byte == b';')?;
    let character = match &text[1..end] {
        "lt" => '<',
        "gt" => '>',
        "amp" => '&',
        "quot" => '"',
        name => {
            let digits = name.strip_prefix('#')?;
            let code = match digits.strip_prefix('x') {
                Some(hex) => u32::from_str_radix(hex, 16),
                None => digits.parse::<u32>(),
            };
            char::from_u32(code.ok()?)?
        }
    };
    Some((character, end + 1))
}
