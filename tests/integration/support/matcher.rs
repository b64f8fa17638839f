//! What a test expects a text to be. A plain string converts to "contains this".

use std::{collections::HashMap, fmt, fs, path::Path, sync::Arc, sync::LazyLock};

use fluent_syntax::ast::{Entry, Expression, Pattern, PatternElement};
use regex::Regex;

#[derive(Clone)]
pub struct Matcher {
    description: String,
    test: Arc<dyn Fn(&str) -> bool + Send + Sync>,
}

impl Matcher {
    pub fn new(description: impl Into<String>, test: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        Self { description: description.into(), test: Arc::new(test) }
    }

    pub fn matches(&self, text: &str) -> bool {
        (self.test)(text)
    }

    #[track_caller]
    pub fn assert(&self, text: &str) {
        assert!(self.matches(text), "expected {self}, got {text:?}");
    }

    /// `says("goal-saved").and("the objective")`
    pub fn and(self, other: impl Into<Matcher>) -> Self {
        let other: Matcher = other.into();
        Self::new(format!("{self} and {other}"), move |text| self.matches(text) && other.matches(text))
    }

    pub fn or(self, other: impl Into<Matcher>) -> Self {
        let other: Matcher = other.into();
        Self::new(format!("{self} or {other}"), move |text| self.matches(text) || other.matches(text))
    }
}

impl fmt::Display for Matcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}

impl From<String> for Matcher {
    fn from(part: String) -> Self {
        Self::new(format!("text with {part:?}"), move |text| text.contains(part.as_str()))
    }
}

impl From<&str> for Matcher {
    fn from(part: &str) -> Self {
        Self::from(part.to_owned())
    }
}

impl From<&String> for Matcher {
    fn from(part: &String) -> Self {
        Self::from(part.clone())
    }
}

impl From<&Matcher> for Matcher {
    fn from(matcher: &Matcher) -> Self {
        matcher.clone()
    }
}

pub fn anything() -> Matcher {
    Matcher::new("anything", |_| true)
}

pub fn exactly(whole: &str) -> Matcher {
    let whole = whole.to_owned();
    Matcher::new(format!("exactly {whole:?}"), move |text| text == whole)
}

/// Text that holds the English message `key`. Its placeables match anything, and only letters and digits are
/// compared, so that the way a platform renders Markdown makes no difference.
#[track_caller]
pub fn says(key: &str) -> Matcher {
    static ENGLISH: LazyLock<HashMap<String, String>> = LazyLock::new(|| expressions("en"));
    message(&ENGLISH, "en", key)
}

/// Like [`says`], in Chinese.
#[track_caller]
pub fn says_zh(key: &str) -> Matcher {
    static CHINESE: LazyLock<HashMap<String, String>> = LazyLock::new(|| expressions("zh-CN"));
    message(&CHINESE, "zh-CN", key)
}

#[track_caller]
fn message(expressions: &HashMap<String, String>, locale: &str, key: &str) -> Matcher {
    let Some(expression) = expressions.get(key) else { panic!("locales/{locale} has no message {key:?}") };
    let regex = Regex::new(expression).unwrap();
    assert!(!regex.is_match(""), "{key:?} has no words of its own, so it would match any text");
    Matcher::new(format!("{locale} message {key} /{expression}/"), move |text| regex.is_match(&letters(text)))
}

/// A regular expression for each message of the locale, and for each attribute as `key.attribute`.
fn expressions(locale: &str) -> HashMap<String, String> {
    let mut expressions = HashMap::new();
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("locales").join(locale)).unwrap() {
        let path = file.unwrap().path();
        let source = fs::read_to_string(&path).unwrap();
        let resource = fluent_syntax::parser::parse(source.as_str())
            .unwrap_or_else(|(_, errors)| panic!("{}: {errors:?}", path.display()));
        for entry in &resource.body {
            let Entry::Message(message) = entry else { continue };
            if let Some(pattern) = &message.value {
                expressions.insert(message.id.name.to_owned(), expression(pattern));
            }
            for attribute in &message.attributes {
                expressions.insert(format!("{}.{}", message.id.name, attribute.id.name), expression(&attribute.value));
            }
        }
    }
    expressions
}

fn expression(pattern: &Pattern<&str>) -> String {
    let pieces = pattern.elements.iter().map(|element| match element {
        PatternElement::TextElement { value } => letters(value),
        PatternElement::Placeable { expression: Expression::Select { variants, .. } } => {
            let choices: Vec<_> = variants.iter().map(|variant| expression(&variant.value)).collect();
            format!("(?:{})", choices.join("|"))
        }
        PatternElement::Placeable { .. } => ".*".to_owned(),
    });
    pieces.collect()
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}
