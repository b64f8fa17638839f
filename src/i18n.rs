//! Everything that goalpost says, from locales/.

use fluent::{FluentArgs, FluentResource, concurrent::FluentBundle};
use fluent_syntax::ast::{Entry, Expression, Pattern, PatternElement};
use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(try_from = "String")]
pub enum Lang {
    #[default]
    #[serde(rename = "en")]
    #[strum(serialize = "en")]
    En,
    #[serde(rename = "zh-CN")]
    #[strum(serialize = "zh-CN")]
    Zh,
}

impl Lang {
    /// Reads a language tag such as `zh-Hans` or `en_GB.UTF-8`, or the language's name.
    pub fn from_tag(tag: &str) -> Option<Self> {
        match tag.trim().split(['-', '_', '.']).next()?.to_lowercase().as_str() {
            "en" | "english" | "英文" | "英语" => Some(Self::En),
            "zh" | "cn" | "chinese" | "中文" | "简体中文" => Some(Self::Zh),
            _ => None,
        }
    }

    /// Chinese, if that is what `text` is written in. A Chinese name in an English sentence does not count.
    pub fn written_in(text: &str) -> Option<Self> {
        let han = text.chars().filter(|c| matches!(c, '\u{4E00}'..='\u{9FFF}')).count();
        let words = text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()).count();
        let has_kana = text.chars().any(|c| matches!(c, '\u{3040}'..='\u{30FF}'));
        (han > 0 && han >= words && !has_kana).then_some(Self::Zh)
    }

    pub fn of_system() -> Self {
        sys_locale::get_locale().and_then(|tag| Self::from_tag(&tag)).unwrap_or_default()
    }

    pub fn tag(self) -> &'static str {
        self.into()
    }
}

impl TryFrom<String> for Lang {
    type Error = String;

    fn try_from(tag: String) -> Result<Self, String> {
        Self::from_tag(&tag).ok_or_else(|| format!("unknown language `{tag}`, expected `en` or `zh-CN`"))
    }
}

macro_rules! sources {
    ($tag:literal) => {
        sources!($tag: "chat", "commands", "goal", "channel", "delivery", "import", "cli", "operate", "console", "acp", "schedule", "memory", "skill")
    };
    ($tag:literal: $($file:literal),*) => {
        &[$(include_str!(concat!("../locales/", $tag, "/", $file, ".ftl"))),*]
    };
}

static ENGLISH_SOURCES: &[&str] = sources!("en");
static CHINESE_SOURCES: &[&str] = sources!("zh-CN");
static ENGLISH: LazyLock<FluentBundle<FluentResource>> = LazyLock::new(|| load("en", ENGLISH_SOURCES));
static CHINESE: LazyLock<FluentBundle<FluentResource>> = LazyLock::new(|| load("zh-CN", CHINESE_SOURCES));

fn load(tag: &str, sources: &[&str]) -> FluentBundle<FluentResource> {
    let mut bundle = FluentBundle::new_concurrent(tag.parse().into_iter().collect());
    // Isolation marks would end up inside commands that people copy.
    bundle.set_use_isolating(false);
    for source in sources {
        bundle.add_resource_overriding(FluentResource::try_new((*source).to_owned()).unwrap_or_else(|(read, _)| read));
    }
    bundle
}

pub fn translate(lang: Lang, key: &str, arguments: &FluentArgs) -> String {
    let bundle = match lang {
        Lang::En => &*ENGLISH,
        Lang::Zh => &*CHINESE,
    };
    match bundle.get_message(key).and_then(|message| message.value()) {
        Some(pattern) => bundle.format_pattern(pattern, Some(arguments), &mut Vec::new()).into_owned(),
        None => key.to_owned(),
    }
}

pub fn has_message(key: &str) -> bool {
    ENGLISH.has_message(key)
}

/// The runs of text between the messages' arguments and line ends, in all languages, that are wanted.
pub fn literals(is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let (mut patterns, mut found) = (Vec::<Pattern<&str>>::new(), Vec::new());
    for source in ENGLISH_SOURCES.iter().chain(CHINESE_SOURCES) {
        for entry in fluent_syntax::parser::parse_runtime(*source).unwrap_or_else(|(read, _)| read).body {
            if let Entry::Message(message) = entry {
                patterns.extend(message.value);
            }
        }
    }
    while let Some(pattern) = patterns.pop() {
        for element in pattern.elements {
            match element {
                PatternElement::TextElement { value } if is_wanted(value.trim()) => found.push(value.trim().to_owned()),
                PatternElement::Placeable { expression: Expression::Select { variants, .. } } => {
                    patterns.extend(variants.into_iter().map(|variant| variant.value));
                }
                _ => {}
            }
        }
    }
    found
}

/// `t!(lang, "key", name = value)`, where a value is a `String`, a `&str` or a number. A test checks keys and names.
macro_rules! t {
    ($lang:expr, $key:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::i18n::translate($lang, $key, &fluent::fluent_args![$(stringify!($name) => $value),*])
    };
}
pub(crate) use t;
