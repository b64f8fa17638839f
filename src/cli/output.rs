//! All that the subcommands print: free of secrets, and of escape codes that other people's text may hold.

use crate::config::scrub;
use std::io::{self, Write};

/// Text on stdout, at once. A reader that has gone, as `head` does, is no error.
pub fn write(text: &str) {
    let mut stdout = io::stdout().lock();
    let _ = stdout.write_all(printable(text).as_bytes()).and_then(|()| stdout.flush());
}

/// A line of the result, on stdout.
pub fn say(line: &str) {
    write(&format!("{line}\n"));
}

/// A line that is not part of the result, on stderr.
pub fn note(line: &str) {
    let _ = io::stderr().write_all(printable(&format!("{line}\n")).as_bytes());
}

/// An error and its causes, on one line.
pub fn explain(error: &anyhow::Error) -> String {
    let mut line = String::new();
    for cause in error.chain().map(|cause| one_line(&cause.to_string())) {
        // Many errors quote their own source.
        if !line.contains(&cause) {
            line = if line.is_empty() { cause } else { format!("{line}: {cause}") };
        }
    }
    line
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn printable(text: &str) -> String {
    scrub(text).replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "")
}
