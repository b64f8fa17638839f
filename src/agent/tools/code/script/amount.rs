//! Amounts as exports write them.

use bigdecimal::BigDecimal;
use regex::Regex;
use std::sync::LazyLock;

const CURRENCIES: [&str; 17] =
    ["US$", "HK$", "$", "¥", "￥", "€", "£", "₹", "₩", "元", "RMB", "CNY", "USD", "EUR", "GBP", "JPY", "HKD"];

/// A comma only ever parts thousands. "1.234,50" is refused too, or the "1.234" beside it would be misread in silence.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^(([1-9][0-9]{0,2}(,[0-9]{3})+|[0-9]+)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,3})?$";
    Regex::new(pattern).expect("a valid pattern")
});

/// Its comma cannot part thousands.
static WITH_DECIMAL_COMMA: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^([0-9]{1,3}(\.[0-9]{3})+,[0-9]+|[0-9]+,([0-9]{1,2}|[0-9]{4,})|0,[0-9]+)$";
    Regex::new(pattern).expect("a valid pattern")
});

/// A number under either convention, but not the same one.
static AMBIGUOUS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[1-9][0-9]{0,2}[.,][0-9]{3}$").expect("a valid pattern"));

pub const DECIMAL_COMMA_ADVICE: &str =
    "If its comma is the decimal mark, first use .replaceAll(\".\", \"\").replace(\",\", \".\")";

/// A text that shows that `texts` have decimal commas, and one that [`parse`] would then misread.
pub fn misread_among<'a>(mut texts: impl Iterator<Item = &'a str> + Clone) -> Option<(&'a str, &'a str)> {
    let fits = |pattern: &Regex, text: &str| {
        pattern.is_match(without_currency(without_sign(without_currency(text)).1).trim_end_matches(['%', '％', ' ']))
    };
    let sign = texts.clone().find(|text| text.contains(',') && fits(&WITH_DECIMAL_COMMA, text))?;
    Some((sign, texts.find(|text| fits(&AMBIGUOUS, text))?))
}

pub fn parse(written: &str) -> Option<BigDecimal> {
    let (is_negative, unsigned) = without_sign(without_currency(written));
    let (digits, is_percentage) = match unsigned.strip_suffix(['%', '％']) {
        Some(digits) => (digits.trim_end(), true),
        None => (without_currency(unsigned), false),
    };
    if !NUMBER.is_match(digits) {
        return None;
    }
    let (whole, scale) = digits.replace(',', "").parse::<BigDecimal>().ok()?.into_bigint_and_scale();
    Some(BigDecimal::new(if is_negative { -whole } else { whole }, scale + if is_percentage { 2 } else { 0 }))
}

fn without_currency(text: &str) -> &str {
    let text = text.trim();
    CURRENCIES
        .iter()
        .find_map(|sign| text.strip_prefix(sign).or_else(|| text.strip_suffix(sign)))
        .unwrap_or(text)
        .trim()
}

/// Accountants put a negative amount in brackets.
fn without_sign(text: &str) -> (bool, &str) {
    let bracketed = text.strip_prefix(['(', '（']).and_then(|rest| rest.strip_suffix([')', '）']));
    match bracketed.or_else(|| text.strip_prefix(['-', '−', '－'])) {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}
