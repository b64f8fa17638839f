//! Rules that the source and the locales keep.

use fluent_syntax::ast::{Entry, Expression, InlineExpression, Pattern, PatternElement};
use goalpost::internals::{COMMANDS, Lang};
use regex::Regex;
use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

/// The files under `folder` with their text, by their path below it.
fn files(folder: &str) -> BTreeMap<String, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let files =
        walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    let name = |path: &Path| path.strip_prefix(&root).unwrap().to_string_lossy().into_owned();
    files.map(|file| (name(file.path()), std::fs::read_to_string(file.path()).unwrap())).collect()
}

fn variables(pattern: &Pattern<&str>, found: &mut BTreeSet<String>) {
    for element in &pattern.elements {
        let PatternElement::Placeable { expression } = element else { continue };
        let (Expression::Inline(inline) | Expression::Select { selector: inline, .. }) = expression;
        if let InlineExpression::VariableReference { id } = inline {
            found.insert(id.name.to_owned());
        }
        let is_reference =
            matches!(inline, InlineExpression::MessageReference { .. } | InlineExpression::TermReference { .. });
        assert!(!is_reference, "each file is loaded by itself, so no text may refer to another: {inline:?}");
        if let Expression::Select { variants, .. } = expression {
            variants.iter().for_each(|variant| variables(&variant.value, found));
        }
    }
}

/// Each key with its arguments.
fn messages(locale: &str) -> BTreeMap<String, BTreeSet<String>> {
    let mut messages = BTreeMap::new();
    for source in files(&format!("locales/{locale}")).values() {
        for entry in fluent_syntax::parser::parse(source.as_str()).unwrap().body {
            let Entry::Message(message) = entry else { continue };
            let mut arguments = BTreeSet::new();
            variables(&message.value.unwrap(), &mut arguments);
            assert!(messages.insert(message.id.name.to_owned(), arguments).is_none(), "{} twice", message.id.name);
        }
    }
    messages
}

#[test]
fn both_locales_have_the_same_keys_and_arguments() {
    let (english, chinese) = (messages("en"), messages("zh-CN"));
    for key in english.keys().chain(chinese.keys()) {
        assert_eq!(english.get(key), chinese.get(key), "{key}");
    }
}

#[test]
fn the_code_names_only_messages_that_exist_and_gives_their_arguments() {
    let (messages, call) = (messages("en"), Regex::new(r#"\bt!\(\s*[^,]+,\s*"([a-z0-9-]+)""#).unwrap());
    let mut calls = 0;
    for (file, source) in files("src").iter().filter(|(file, _)| *file != "i18n.rs") {
        for found in call.captures_iter(source) {
            let (key, rest) = (&found[1], &source[found.get(0).unwrap().end()..]);
            let mut depth = 1;
            let closes = |c| {
                depth += i32::from(c == '(') - i32::from(c == ')');
                depth == 0
            };
            let given = &rest[..rest.find(closes).unwrap()];
            let wanted = messages.get(key).unwrap_or_else(|| panic!("{file}: there is no message {key}"));
            assert!(wanted.iter().all(|name| given.contains(&format!("{name} ="))), "{file}: {key} needs {wanted:?}");
            calls += 1;
        }
    }
    assert!(calls > 200, "the scan found only {calls} calls");
}

#[test]
fn every_command_is_described_within_the_platforms_limits() {
    for (spec, lang) in COMMANDS.iter().flat_map(|spec| [(spec, Lang::En), (spec, Lang::Zh)]) {
        for text in [spec.describe(lang), spec.describe_family(lang)].into_iter().chain(spec.argument_label(lang)) {
            assert!(
                !text.starts_with("command-") && !text.starts_with("argument-") && text.chars().count() <= 100,
                "{text}"
            );
        }
    }
}

#[test]
fn a_folder_imports_only_from_the_rows_above_its_own() {
    let rows: [&[&str]; 13] = [
        &["chat", "config", "i18n", "text"],
        &["access"],
        &["store", "net", "process"],
        &["channel"],
        &["gateway"],
        &["model", "audit"],
        &["agent"],
        &["acp"],
        &["goal"],
        &["delivery"],
        &["manager"],
        &["api"],
        &["app", "cli"],
    ];
    let row = |part: &str| rows.iter().position(|row| row.contains(&part));
    let paths = Regex::new(r"(?m)crate::(\w+)|^use crate::\{(\w[^;]*);|^use crate::\{\n([^;]*);").unwrap();
    let first_words = Regex::new(r"(?m)(?:^|^    |, )(\w+)::").unwrap();
    let mut imports = BTreeSet::new();
    for (file, source) in files("src").iter().filter(|(file, _)| !["lib.rs", "main.rs"].contains(&file.as_str())) {
        let part = file.split(['/', '.']).next().unwrap().to_owned();
        for found in paths.captures_iter(source) {
            let group = found.get(2).or(found.get(3)).map_or("", |group| group.as_str());
            let named = first_words
                .captures_iter(group)
                .map(|word| word[1].to_owned())
                .chain(found.get(1).map(|word| word.as_str().to_owned()));
            imports.extend(
                named.filter(|other| *other != part && row(other).is_some()).map(|other| (part.clone(), other)),
            );
        }
    }
    assert!(imports.contains(&("manager".to_owned(), "store".to_owned())));
    for (part, other) in &imports {
        assert!(row(other) <= row(part), "{part} imports {other}");
        assert!(!imports.contains(&(other.clone(), part.clone())), "{part} and {other} import each other");
    }
}

#[test]
fn the_manager_knows_no_platform_and_only_the_store_knows_sql() {
    for (file, source) in files("src") {
        let source = source.to_lowercase();
        assert!(file.starts_with("store/") || !source.contains("sqlx::"), "{file}");
        assert!(
            !file.starts_with("manager/")
                || ["telegram", "discord", "reqwest"].iter().all(|name| !source.contains(name)),
            "{file}"
        );
    }
}

#[test]
fn the_two_databases_have_the_same_migrations() {
    let shared = |folder: &str| {
        let part = |sql: &str| sql.split("-- From here on, each database has its own").next().unwrap().to_owned();
        files(folder).into_iter().map(|(name, sql)| (name, part(&sql))).collect::<BTreeMap<_, _>>()
    };
    let as_postgres: BTreeMap<_, _> = shared("migrations/sqlite")
        .into_iter()
        .map(|(name, sql)| (name, sql.replace(" BLOB", " BYTEA").replace(" WITHOUT ROWID", "")))
        .collect();
    assert_eq!(as_postgres, shared("migrations/postgres"));
}

#[test]
fn chinese_has_one_word_for_a_thread() {
    let lines = |locale: &str| -> BTreeMap<String, String> {
        let source = files(&format!("locales/{locale}")).into_values().collect::<Vec<_>>().join("\n");
        let pairs = source.lines().filter_map(|line| line.split_once(" = "));
        pairs.map(|(key, text)| (key.to_owned(), text.to_owned())).collect()
    };
    let english = lines("en");
    for (key, text) in lines("zh-CN") {
        assert!(!text.contains("线程"), "{key}");
        if key.starts_with("console-") || key.starts_with("cli-help-audit") {
            let is_of_a_thread = english[&key].to_lowercase().contains("thread");
            assert!(!text.contains("话题") && (text.contains("会话") || !is_of_a_thread), "{key}");
        }
    }
}
