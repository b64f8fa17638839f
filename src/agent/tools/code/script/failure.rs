//! A failure as the model reads it: what went wrong, on which line, and what to do about the usual mistakes.

use super::{FILE_NAME, HEAP_BYTES, binding::string, inspect};
use crate::agent::{context::cap, tools::code::out_of_time};
use anyhow::Error;
use regex::Regex;
use rquickjs::{Ctx, Exception, Value};
use std::time::Duration;

const MAX_MESSAGE_CHARS: usize = 2000;
const MAX_LINE_CHARS: usize = 200;

const NOT_PYTHON: &str =
    "This tool runs JavaScript, not Python. Use readTable(path) for a table, and console.log to print.";
const NO_MODULES: &str = "There are no modules, so leave out require, import and export. These are globals: readTable, \
    writeTable, readText, writeText, writeChart, listFiles, Decimal.";
const NO_HOST: &str = "This is plain JavaScript, with no network, no timers, no Intl and nothing of Node or a browser.";
const NEVER_SETTLES: &str = "The script awaits a promise that nothing will settle.";

const PYTHON_LINE: &str = r"(?m)^\s*(import [\w.]+( as \w+)?(, *\w+)*\s*$|from [\w.]+ import |(def|with|elif) .*:\s*$|for [\w, ]+ in .*:|print\()";
const MODULE_LINE: &str = r"(^|;)\s*(import|export)\b";

/// `spent` is the script's time, if that is over.
pub fn explain(ctx: &Ctx<'_>, error: &Error, source: &str, spent: Option<Duration>) -> String {
    let thrown = match error.downcast_ref::<rquickjs::Error>() {
        Some(rquickjs::Error::Exception) => ctx.catch(),
        Some(rquickjs::Error::WouldBlock) => return spent.map_or_else(|| NEVER_SETTLES.to_owned(), out_of_time),
        _ => return format!("{error:#}"),
    };
    let line = thrown.as_exception().and_then(Exception::stack).and_then(|stack| locate(&stack, source));
    let mut lines = Vec::new();
    if let Some(time) = spent {
        lines.push(out_of_time(time));
        // The engine knows only the last call or operator that it passed.
        lines.extend(line.map(|(number, text)| format!("Near line {number}: {text}")));
    } else {
        let message = message(&thrown);
        let advice = advice(&message, line.as_ref().map_or("", |(_, text)| text.as_str()), source);
        lines.push(message);
        lines.extend(line.map(|(number, text)| format!("Line {number}: {text}")));
        lines.extend(advice.map(str::to_owned));
    }
    lines.join("\n")
}

fn message(thrown: &Value<'_>) -> String {
    let text =
        if thrown.is_error() { string(thrown) } else { inspect::text(thrown).map(|text| format!("Thrown: {text}")) };
    let text = text.unwrap_or_else(|_| "The script threw a value that cannot be shown".to_owned());
    // With no room left for an error, the engine throws null, or one that lacks its message.
    let signs =
        ["InternalError: out of memory", "InternalError: string too long", "InternalError: Invalid error message"];
    if thrown.is_null() || text == "InternalError" || signs.iter().any(|sign| text.starts_with(sign)) {
        let limit = HEAP_BYTES >> 20;
        return format!(
            "The script ran out of memory ({limit} MiB). Look for a loop that never ends, or keep less data."
        );
    }
    cap(&text, MAX_MESSAGE_CHARS)
}

/// The number and the text of the innermost line of the script in a stack trace.
fn locate(stack: &str, source: &str) -> Option<(usize, String)> {
    let (_, place) = stack.split_once(FILE_NAME)?;
    let mut numbers = place.split([':', ')', '\n']).skip(1).map(|number| number.parse::<usize>().ok());
    let (number, column) = (numbers.next()??, numbers.next()??);
    // A bracket that is never closed is missed after the last line.
    let (index, line) = source.trim_end().lines().enumerate().take(number).last()?;
    let excess = line.chars().count().saturating_sub(MAX_LINE_CHARS);
    let start = column.saturating_sub(MAX_LINE_CHARS / 2).min(excess);
    let shown: String = line.chars().skip(start).take(MAX_LINE_CHARS).collect();
    Some((index + 1, shown.trim().to_owned()))
}

fn advice(message: &str, line: &str, source: &str) -> Option<&'static str> {
    let has = |text: &str, pattern: &str| Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(text));
    if message.starts_with("SyntaxError") {
        let is_python = line.starts_with('#') || has(source, PYTHON_LINE);
        return if is_python { Some(NOT_PYTHON) } else { has(line, MODULE_LINE).then_some(NO_MODULES) };
    }
    let unknown = message.strip_prefix("ReferenceError: ")?;
    if unknown.starts_with("could not load module") {
        return Some(NO_MODULES);
    }
    match unknown.strip_suffix(" is not defined")? {
        "print" | "len" | "open" | "range" | "True" | "False" | "None" | "pd" => Some(NOT_PYTHON),
        "require" | "module" | "exports" | "fs" | "XLSX" | "Papa" => Some(NO_MODULES),
        "fetch" | "setTimeout" | "setInterval" | "Intl" | "process" | "Buffer" | "TextDecoder" | "TextEncoder"
        | "URL" | "window" | "document" => Some(NO_HOST),
        _ => None,
    }
}
