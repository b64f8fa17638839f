//! Everything that goalpost says, from locales/.

use fluent::{FluentArgs, FluentResource, concurrent::FluentBundle};
use fluent_syntax::ast::{Entry, Expression, Pattern, PatternElement};
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;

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

/// One file of locales/. Parsed, it takes ten times its size, so that waits until one of its messages is wanted.
struct Texts {
    source: &'static str,
    bundle: OnceLock<Bundle>,
}

type Bundle = FluentBundle<FluentResource>;

macro_rules! texts {
    ($tag:literal) => {
        texts!($tag: "chat", "commands", "goal", "channel", "delivery", "import", "cli", "operate", "console", "acp", "schedule", "memory", "skill")
    };
    ($tag:literal: $($file:literal),*) => {
        [$(Texts { source: include_str!(concat!("../locales/", $tag, "/", $file, ".ftl")), bundle: OnceLock::new() }),*]
    };
}

static ENGLISH: [Texts; 13] = texts!("en");
static CHINESE: [Texts; 13] = texts!("zh-CN");

impl Texts {
    fn has(&self, key: &str) -> bool {
        match self.bundle.get() {
            Some(bundle) => bundle.has_message(key),
            None => self.source.contains(&format!("\n{key} =")) || self.source.starts_with(&format!("{key} =")),
        }
    }

    fn bundle(&self, lang: Lang) -> &Bundle {
        self.bundle.get_or_init(|| {
            let mut bundle = FluentBundle::new_concurrent(lang.tag().parse().into_iter().collect());
            // Isolation marks would end up inside commands that people copy.
            bundle.set_use_isolating(false);
            let resource = FluentResource::try_new(self.source.to_owned()).unwrap_or_else(|(read, _)| read);
            bundle.add_resource_overriding(resource);
            bundle
        })
    }
}

fn texts_with(lang: Lang, key: &str) -> Option<&'static Texts> {
    let all = match lang {
        Lang::En => &ENGLISH,
        Lang::Zh => &CHINESE,
    };
    // Searching a source is slow, so those come last.
    all.iter().filter(|texts| texts.bundle.get().is_some()).chain(all).find(|texts| texts.has(key))
}

pub fn translate(lang: Lang, key: &str, arguments: &FluentArgs) -> String {
    let translated = texts_with(lang, key).map(|texts| texts.bundle(lang)).and_then(|bundle| {
        Some(bundle.format_pattern(bundle.get_message(key)?.value()?, Some(arguments), &mut Vec::new()).into_owned())
    });
    translated.unwrap_or_else(|| key.to_owned())
}

pub fn has_message(key: &str) -> bool {
    texts_with(Lang::En, key).is_some()
}

/// The runs of text between the messages' arguments and line ends, in all languages, that are wanted.
pub fn literals(is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let (mut patterns, mut found) = (Vec::<Pattern<&str>>::new(), Vec::new());
    for Texts { source, .. } in ENGLISH.iter().chain(&CHINESE) {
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
