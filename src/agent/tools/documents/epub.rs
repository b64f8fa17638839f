//! E-books: the chapters in the order of the spine.

use super::{PICTURE, archive::Archive, html, xml};
use anyhow::{Context, Result, ensure};
use percent_encoding::percent_decode_str;
use regex::Regex;
use std::collections::HashMap;
use url::Url;

pub fn to_text(mut book: Archive<'_>) -> Result<String> {
    let chapters = spine(&mut book)?;
    let encrypted = encrypted(&mut book)?;
    ensure!(
        !chapters.iter().any(|chapter| encrypted.contains(chapter)),
        "This book is locked with DRM, so it cannot be read"
    );
    // Chapters are XHTML. As HTML, `<title/>` would stay open and swallow all that follows.
    let self_closed = Regex::new("<(?:title|script|style|textarea|iframe)(?: [^<>]*)?/>")?;
    let mut parts = Vec::new();
    for chapter in chapters {
        let Some(source) = book.optional_text(&chapter)? else {
            parts.push(format!("[The chapter {chapter} is missing from the book.]"));
            continue;
        };
        parts.push(html::to_text(&self_closed.replace_all(&source, ""))?.trim().to_owned());
        if source.contains("<img") || source.contains("<image") {
            parts.push(PICTURE.to_owned());
        }
    }
    parts.retain(|part| !part.is_empty());
    Ok(parts.join("\n\n"))
}

/// The chapters' entries.
fn spine(book: &mut Archive<'_>) -> Result<Vec<String>> {
    let container = book.text("META-INF/container.xml")?;
    let container = xml::parse(&container)?;
    let path = xml::all(container.root(), "rootfile").find_map(|file| xml::attribute(file, "full-path"));
    let path = path.context("The book is damaged: it has no list of chapters")?;
    let package = book.text(path)?;
    let package = xml::parse(&package)?;
    let links: HashMap<_, _> = xml::all(package.root(), "item")
        .filter_map(|item| xml::attribute(item, "id").zip(xml::attribute(item, "href")))
        .collect();
    let ids = xml::all(package.root(), "itemref").filter_map(|item| xml::attribute(item, "idref"));
    ids.map(|id| entry(path, links.get(id).copied().unwrap_or(id))).collect()
}

/// Fonts are often among these in a book that has no DRM.
fn encrypted(book: &mut Archive<'_>) -> Result<Vec<String>> {
    let Some(list) = book.optional_text("META-INF/encryption.xml")? else { return Ok(Vec::new()) };
    let list = xml::parse(&list)?;
    let links = xml::all(list.root(), "CipherReference").filter_map(|cipher| xml::attribute(cipher, "URI"));
    links.map(|link| entry("", link)).collect()
}

/// The entry that a link in the entry `from` leads to.
fn entry(from: &str, link: &str) -> Result<String> {
    let target = Url::parse("book:///")?.join(from)?.join(link)?;
    Ok(percent_decode_str(target.path().trim_start_matches('/')).decode_utf8_lossy().into_owned())
}
