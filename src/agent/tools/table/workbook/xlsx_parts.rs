//! What calamine does not tell of an XLSX, or only at the cost of one more pass over a sheet for each.

use super::{Package, Position, package::attribute, value::is_long_integer};
use anyhow::{Context, Result};
use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};
use std::collections::HashMap;

#[derive(Default)]
pub struct Contents {
    /// Each sheet's part, by the sheet's name.
    pub parts: HashMap<String, String>,
    /// A script wrote the workbook, and left its formulas for Excel to work out.
    pub uncalculated: bool,
}

impl Contents {
    pub fn read(package: &mut Package<'_>) -> Result<Self> {
        let root = links(package, "")?.into_iter().find(|link| link.kind.ends_with("/officeDocument"));
        let workbook = root.context("It names no workbook")?.part;
        let (links, mut contents) = (links(package, &workbook)?, Self::default());
        package.tags(&workbook, |name, tag| match name {
            "sheet" => {
                let link = attribute(tag, "id").and_then(|id| links.iter().find(|link| link.id == id));
                contents.parts.extend(attribute(tag, "name").zip(link.map(|link| link.part.clone())));
            }
            "calcPr" => {
                contents.uncalculated = matches!(attribute(tag, "fullCalcOnLoad").as_deref(), Some("1" | "true"))
            }
            _ => {}
        })?;
        Ok(contents)
    }
}

struct Link {
    id: String,
    kind: String,
    part: String,
}

/// The parts that one part refers to. The package itself has the empty name.
fn links(package: &mut Package<'_>, from: &str) -> Result<Vec<Link>> {
    let (folder, file) = from.split_at(from.rfind('/').map_or(0, |slash| slash + 1));
    let (list, mut links) = (format!("{folder}_rels/{file}.rels"), Vec::new());
    if package.has(&list) {
        package.tags(&list, |_, tag| {
            let [id, kind, target] = ["Id", "Type", "Target"].map(|name| attribute(tag, name).unwrap_or_default());
            let base = if target.starts_with('/') { "" } else { folder };
            links.push(Link { id, kind, part: resolve(&format!("{base}{target}")) });
        })?;
    }
    Ok(links)
}

fn resolve(path: &str) -> String {
    let mut steps = Vec::new();
    for step in path.split(['/', '\\']) {
        match step {
            "" | "." => {}
            ".." => _ = steps.pop(),
            name => steps.push(name),
        }
    }
    steps.join("/")
}

#[derive(Default)]
pub struct Extras {
    pub merged: Vec<Dimensions>,
    pub long_integers: HashMap<Position, String>,
    pub has_formulas: bool,
}

impl Extras {
    pub fn read(package: &mut Package<'_>, part: &str) -> Result<Self> {
        // A cell's attributes are parsed only if its value turns out to be long.
        let (mut extras, mut cell, mut in_value) = (Self::default(), String::new(), false);
        package.walk(part, |event| match event {
            Event::Start(tag) => match tag.local_name().into_inner() {
                "c" => tag.attributes_raw().clone_into(&mut cell),
                "v" => in_value = true,
                "f" => extras.has_formulas = true,
                "mergeCell" => extras.merged.extend(attribute(tag, "ref").as_deref().and_then(range)),
                _ => {}
            },
            Event::Text(text) if in_value && is_long_integer(text) => {
                let reference = attribute(&BytesStart::from_content(cell.as_str(), 0), "r");
                let at = reference.as_deref().and_then(position);
                extras.long_integers.extend(at.map(|at| (at, text.xml10_content().into_owned())));
            }
            _ => in_value = false,
        })?;
        Ok(extras)
    }
}

/// `A2:B4`
fn range(text: &str) -> Option<Dimensions> {
    let (start, end) = text.split_once(':')?;
    Some(Dimensions { start: position(start)?, end: position(end)? })
}

/// `B4`
fn position(text: &str) -> Option<Position> {
    let (letters, digits) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
    let push = |column: u32, letter: char| column.checked_mul(26)?.checked_add(letter.to_digit(36)? - 9);
    Some((digits.parse::<u32>().ok()?.checked_sub(1)?, letters.chars().try_fold(0, push)?.checked_sub(1)?))
}
