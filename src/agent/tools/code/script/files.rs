//! `readText`, `writeText` and `listFiles`.

use super::{
    binding::{Call, is_absent, string},
    server,
};
use crate::{
    agent::tools::{documents, files::check_format},
    text,
};
use anyhow::{Result, ensure};

/// The content of a file or of a zip's entry, with the name that tells its format.
pub fn load(path: &str) -> Result<(&str, Vec<u8>)> {
    match documents::split_entry(path) {
        (zip, Some(entry)) => Ok((entry, documents::unpack(&server::read(zip)?, entry)?)),
        (file, None) => Ok((file, server::read(file)?)),
    }
}

/// Such as "1 row" or "2 rows".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// HTML stays as its source, so that a script can read what it wrote.
pub fn read_text(call: &Call<'_>) -> Result<String> {
    let path = call.path()?;
    let (name, content) = load(&path)?;
    if documents::is_plain_text(name, &content) {
        return Ok(text::decode(&content));
    }
    Ok(documents::extract(name, &content, None)?.text)
}

pub fn write_text(call: &Call<'_>) -> Result<()> {
    let (path, text) = (call.path()?, call.argument(1));
    ensure!(
        text.is_string(),
        "writeText(path, text) takes a string. Use JSON.stringify(value), or writeTable for rows"
    );
    let content = string(&text)?.into_bytes();
    check_format(&path, &content)?;
    server::write(&path, &content, &counted(content.len(), "byte"))
}

pub fn list(call: &Call<'_>) -> Result<Vec<String>> {
    server::list(&if is_absent(&call.argument(0)) { String::new() } else { call.path()? })
}
