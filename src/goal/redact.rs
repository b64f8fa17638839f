//! Takes keys, and personal data if asked, out of text before a model sees it.

use crate::config::scrub;
use regex::Regex;
use std::sync::LazyLock;

/// ASCII classes and boundaries, so that a key is found when Chinese text touches it.
static KEYS: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|\z)",
        r"(?-u:\b)(?:sk|pk|rk|dfp|tvly|xox[abps]|gh[pousr]|github_pat|glpat|hf)[-_][A-Za-z0-9_-]{16,}",
        r"(?-u:\b)(?:AKIA[A-Z0-9]{16}|AIza[A-Za-z0-9_-]{30,})",
        r"[0-9]{6,12}:[A-Za-z0-9_-]{30,}",
        r"[A-Za-z0-9_-]{18,}\.[A-Za-z0-9_-]{6,}\.[A-Za-z0-9_-]{20,}",
        r"(?i-u:bearer) +[A-Za-z0-9._~+/=-]{16,}",
        r#"(?:(?i-u:api[_ -]?key|secret|password|token)|密码|密钥)["']? *[:=：] *["']?[!-~]{8,}"#,
    ])
});

static PERSONAL: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"[A-Za-z0-9._%+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+",
        r"(?-u:\b)[0-9]{17}[0-9Xx](?-u:\b)",
        r"(?-u:\b)[0-9](?:[ -]?[0-9]){12,18}(?-u:\b)",
        r"\+[0-9](?:[ ()-]{0,2}[0-9]){7,14}",
        r"(?-u:\b)(?:1[3-9][0-9]{9}|[0-9]{3}-[0-9]{2,3}-[0-9]{4})(?-u:\b)",
    ])
});

fn any_of(patterns: &[&str]) -> Regex {
    Regex::new(&format!("(?:{})", patterns.join(")|(?:"))).expect("the patterns are constants")
}

pub fn redact(text: &str, personal_data: bool) -> String {
    let text = KEYS.replace_all(&scrub(text), "[redacted]").into_owned();
    if personal_data { PERSONAL.replace_all(&text, "[redacted]").into_owned() } else { text }
}
