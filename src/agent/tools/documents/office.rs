//! Presentations, and Word's binary format, as Markdown.

use super::{
    NEEDS_PASSWORD, PICTURE,
    archive::{self, Archive},
    xml,
};
use anyhow::{Result, anyhow};
use regex::Regex;
use undoc::render::{RenderOptions, to_markdown};

pub fn to_text(content: &[u8]) -> Result<String> {
    let document = undoc::parse_bytes(content).map_err(|error| match error {
        undoc::Error::Encrypted => anyhow!(NEEDS_PASSWORD),
        other => anyhow!("The document cannot be read: {other}"),
    })?;
    let options = RenderOptions {
        preserve_line_breaks: true,
        include_headers_footers: true,
        escape_special_chars: false,
        ..RenderOptions::default()
    };
    let markdown = to_markdown(&document, &options)?;
    Ok(Regex::new(r"!\[[^\]]*\]\([^)]*\)")?.replace_all(markdown.trim(), PICTURE).into_owned())
}

/// A pptx, with the parts that undoc passes over.
pub fn presentation(content: &[u8]) -> Result<String> {
    archive::verify(content)?;
    let (mut text, mut archive) = (to_text(content)?, Archive::open(content)?);
    for (prefix, title) in [("ppt/diagrams/data", "Diagram, without its layout"), ("ppt/comments/", "Comments")] {
        let is_part = |name: &&str| name.starts_with(prefix) && name.ends_with(".xml");
        let parts: Vec<_> = archive.names().filter(is_part).map(str::to_owned).collect();
        for part in parts {
            let source = archive.text(&part)?;
            let part = xml::parse(&source)?;
            let texts = part.descendants().filter(|node| node.has_tag_name("t") || node.has_tag_name("text"));
            let texts: Vec<_> = texts.filter_map(|node| node.text()).collect();
            text += &format!("\n\n[{title}]\n{}", texts.join("\n"));
        }
    }
    if archive.names().any(|name| name.starts_with("ppt/embeddings/oleObject")) {
        text += "\n\n[The slides have embedded files, which were not read.]";
    }
    Ok(text)
}
