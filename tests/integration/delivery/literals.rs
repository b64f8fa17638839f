//! Paths, names, sums and globs read as the model wrote them, and emphasis still works beside them.

use crate::support::telegram::visible_text;
use fastrand::Rng;
use goalpost::internals::sending::{DISCORD_MARKDOWN, Markup, TELEGRAM_HTML, render};
use regex::Regex;
use std::sync::LazyLock;

const LITERALS: [&str; 40] = [
    "6*7*8",
    "2 * 3 * 4",
    "a*b + c*d",
    "(a+b)*(c+d)*2",
    "2**8 + 2**16",
    "x**2 + y**2",
    "长*宽*高",
    "n *= 2",
    "COUNT(*)",
    "\"*\"",
    "/* note */",
    ".*foo.*bar",
    "__main__.py",
    "__init__",
    "__FILE__",
    "obj.__dict__",
    "src/__tests__/a.js",
    "_my_var_",
    "snake_case_name",
    "*.rs and *.toml",
    "*.rs,*.toml",
    "*.*",
    "src/**/*.rs",
    "**/*.rs",
    "**/target/**",
    "src/*/lib/*.rs",
    "*_test.go and test_*",
    "~/a and ~/b",
    "5~10 and 20~30",
    r"C:\Users\_x\.config",
    r"C:\logs\*.txt",
    r"\\server\share",
    r"\d+\.\d+",
    "$5 and $6",
    "<T>",
    "Vec<std::string::String>",
    "a < b && c > d",
    "handlers[0](event)",
    "https://e.test/__a__/b_c",
    "plain words",
];

/// Markdown, and its HTML.
const EMPHASIS: [(&str, &str); 19] = [
    ("*two words*", "<i>two words</i>"),
    ("**two words**", "<b>two words</b>"),
    ("***both***", "<b><i>both</i></b>"),
    ("_word_", "<i>word</i>"),
    ("__Two words__", "<b>Two words</b>"),
    ("**_both_**", "<b><i>both</i></b>"),
    ("(*aside*).", "(<i>aside</i>)."),
    ("**Yes**/**No**", "<b>Yes</b>/<b>No</b>"),
    ("**A**pple", "<b>A</b>pple"),
    ("**/help**", "<b>/help</b>"),
    ("**1~2**", "<b>1~2</b>"),
    ("**6*7*8**", "<b>6*7*8</b>"),
    ("**__init__.py**", "<b>__init__.py</b>"),
    ("**src/**/*.rs**", "<b>src/**/*.rs</b>"),
    ("这是**“重点”**内容", "这是<b>“重点”</b>内容"),
    ("用**Python**写**3**行", "用<b>Python</b>写<b>3</b>行"),
    ("`*a* __b__ C:\\c`", "<code>*a* __b__ C:\\c</code>"),
    (r"\*escaped\*", "*escaped*"),
    ("[docs](https://e.test/__a__/*)", "<a href=\"https://e.test/__a__/*\">docs</a>"),
];

/// What a part's text is, and what it shows. Neither dialect cuts texts this short.
fn rendered(source: &str, markup: Markup) -> (String, String) {
    let mut parts = render(source, true, markup, 2000);
    assert_eq!(parts.len(), 1, "{source}");
    let part = parts.remove(0);
    (part.text, part.plain)
}

/// What Discord shows of a text without formatting. It reads no marks inside an address or within a word.
fn shown_on_discord(text: &str) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\\([[:punct:]])").unwrap());
    static INERT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"https://\S+|[a-z]_[a-z]").unwrap());
    let unescaped = ESCAPE.replace_all(text, " ");
    assert!(!INERT.replace_all(&unescaped, " ").contains(['*', '_', '~', '\\']), "a live mark in {text}");
    ESCAPE.replace_all(text, "$1").into_owned()
}

#[track_caller]
fn assert_survives(source: &str) {
    let (html, plain) = rendered(source, TELEGRAM_HTML);
    assert!(!html.contains('<'), "{source} became {html}");
    assert_eq!((visible_text(&html).unwrap(), plain), (source.to_owned(), source.to_owned()));
    assert_eq!(shown_on_discord(&rendered(source, DISCORD_MARKDOWN).0), source);
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// A line of literals and emphasis, and its HTML.
pub fn mixture(random: &mut Rng) -> (String, String) {
    let (mut source, mut html) = ("See".to_owned(), "See".to_owned());
    for _ in 0..random.usize(1..10) {
        let (literal, (markdown, tags)) = (random.choice(LITERALS).unwrap(), random.choice(EMPHASIS).unwrap());
        let (written, shown) = if random.bool() { (literal, escaped(literal)) } else { (markdown, tags.to_owned()) };
        source.extend([" and ", written]);
        html.extend([" and ", shown.as_str()]);
    }
    (source, html)
}

#[test]
fn each_literal_survives_alone() {
    LITERALS.into_iter().for_each(assert_survives);
}

#[test]
fn literals_survive_in_each_others_company() {
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let mut source = "See".to_owned();
        for _ in 0..random.usize(2..10) {
            source.extend([random.choice([" ", ", ", " or ", "\nthen "]).unwrap(), random.choice(LITERALS).unwrap()]);
        }
        assert_survives(&source);
    }
}

#[test]
fn emphasis_works_among_literals_and_shows_the_same_words_in_both_dialects() {
    for seed in 0..300 {
        let (source, html) = mixture(&mut Rng::with_seed(seed));
        let (text, plain) = rendered(&source, TELEGRAM_HTML);
        assert_eq!(text, html, "seed {seed}: {source}");
        assert_eq!(rendered(&source, DISCORD_MARKDOWN).1, plain, "seed {seed}");
    }
}

#[test]
fn stars_still_make_lists_and_rules_and_a_shell_line_keeps_its_backslash() {
    for (source, html) in [
        ("* a*b\n* c*d", "• a*b\n• c*d"),
        (">* a", "<blockquote>• a</blockquote>"),
        ("a\n\n***\n\nb", "a\n\n──────────\n\nb"),
        ("**one\ntwo**", "<b>one</b>\n<b>two</b>"),
        ("cargo test \\\n--release", "cargo test \\\n--release"),
        ("```\n*a_ __b__ \\c <d::e> f[0](g)\n```", "<pre>*a_ __b__ \\c &lt;d::e&gt; f[0](g)</pre>"),
        ("|Glob|\n|-|\n|a/**/*|", "<pre>Glob\n------\na/**/*</pre>"),
    ] {
        assert_eq!(rendered(source, TELEGRAM_HTML).0, html);
    }
}
