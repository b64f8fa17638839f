//! The numbers of clauses and items. Word does not store them: it counts as it lays out the page.

use super::xml;
use roxmltree::Node;
use std::collections::HashMap;

const LEVELS: usize = 9;

pub struct Numbering {
    lists: HashMap<usize, List>,
    /// The last number at each level, by definition: lists that share one count on from each other.
    counts: HashMap<String, [Option<usize>; LEVELS]>,
}

struct List {
    definition: String,
    levels: [Option<Level>; LEVELS],
}

struct Level {
    /// Such as `%1.%2` or `第%1条`.
    pattern: String,
    format: String,
    /// Whether the levels above are shown in digits here, whatever their own format.
    is_legal: bool,
    start: usize,
    /// Taken by the list's first item at this level.
    restart: Option<usize>,
}

impl Numbering {
    pub fn read(part: Node<'_, '_>) -> Self {
        let definitions: Vec<_> = xml::all(part, "abstractNum").collect();
        let lists = xml::all(part, "num").filter_map(|list| {
            let id = xml::value(list, &["abstractNumId"]);
            let mut definition = *definitions.iter().find(|node| xml::attribute(**node, "abstractNumId") == id)?;
            if let Some(style) = xml::value(definition, &["numStyleLink"]) {
                definition = *definitions.iter().find(|node| xml::value(**node, &["styleLink"]) == Some(style))?;
            }
            let levels = std::array::from_fn(|depth| Level::read(list, definition, depth));
            let definition = xml::attribute(definition, "abstractNumId")?.to_owned();
            Some((xml::attribute(list, "numId")?.parse::<usize>().ok()?, List { definition, levels }))
        });
        Self { lists: lists.collect(), counts: HashMap::new() }
    }

    /// Counts an item, and gives what Word shows before it.
    pub fn next_label(&mut self, list: usize, depth: usize) -> Option<String> {
        let list = self.lists.get_mut(&list)?;
        let level = list.levels.get_mut(depth)?.as_mut()?;
        let counts = self.counts.entry(list.definition.clone()).or_default();
        let next = counts[depth].map_or(level.start, |last| last.saturating_add(1));
        counts[depth] = level.restart.take().or(Some(next));
        counts[depth + 1..].fill(None);
        if level.format == "bullet" {
            return Some(format!("{}-", "  ".repeat(depth)));
        }
        let (mut label, is_legal) = (level.pattern.clone(), level.is_legal);
        for (index, (outer, count)) in list.levels.iter().zip(counts).enumerate().take(depth + 1) {
            let Some(outer) = outer else { continue };
            let format = if is_legal { "decimal" } else { outer.format.as_str() };
            label = label.replace(&format!("%{}", index + 1), &spell(*count.get_or_insert(outer.start), format));
        }
        Some(label).filter(|label| !label.is_empty())
    }
}

impl Level {
    fn read(list: Node<'_, '_>, definition: Node<'_, '_>, depth: usize) -> Option<Self> {
        let change = xml::all(list, "lvlOverride").find(|node| is_at(*node, depth));
        let restart = change.and_then(|change| xml::number(change, &["startOverride"]));
        let from = |level: Node<'_, '_>| Self {
            pattern: xml::value(level, &["lvlText"]).unwrap_or_default().to_owned(),
            format: xml::value(level, &["numFmt"]).unwrap_or_default().to_owned(),
            is_legal: xml::is_on(level, &["isLgl"]),
            start: restart.or(xml::number(level, &["start"])).unwrap_or(0),
            restart,
        };
        let replaced = change.and_then(|change| xml::child(change, &["lvl"])).map(from);
        replaced.or_else(|| xml::all(definition, "lvl").find(|node| is_at(*node, depth)).map(from))
    }
}

fn is_at(node: Node<'_, '_>, depth: usize) -> bool {
    xml::attribute(node, "ilvl").and_then(|level| level.parse::<usize>().ok()) == Some(depth)
}

fn spell(number: usize, format: &str) -> String {
    match (format, number) {
        ("none", _) => String::new(),
        ("decimalZero", _) => format!("{number:02}"),
        ("upperLetter", 1..=780) => letters(number),
        ("lowerLetter", 1..=780) => letters(number).to_lowercase(),
        ("upperRoman", 1..=399) => roman(number),
        ("lowerRoman", 1..=399) => roman(number).to_lowercase(),
        ("chineseCounting" | "chineseCountingThousand" | "taiwaneseCountingThousand" | "japaneseCounting", 1..=99) => {
            chinese(number)
        }
        _ => number.to_string(),
    }
}

/// After Z come AA, BB and so on.
fn letters(number: usize) -> String {
    char::from(b'A' + ((number - 1) % 26) as u8).to_string().repeat(number.div_ceil(26))
}

fn roman(number: usize) -> String {
    const TENS: [&str; 10] = ["", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX", "XC"];
    const ONES: [&str; 10] = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"];
    "C".repeat(number / 100) + TENS[number / 10 % 10] + ONES[number % 10]
}

fn chinese(number: usize) -> String {
    const DIGITS: [&str; 10] = ["", "一", "二", "三", "四", "五", "六", "七", "八", "九"];
    match (number / 10, DIGITS[number % 10]) {
        (0, ones) => ones.to_owned(),
        (1, ones) => format!("十{ones}"),
        (tens, ones) => format!("{}十{ones}", DIGITS[tens]),
    }
}
