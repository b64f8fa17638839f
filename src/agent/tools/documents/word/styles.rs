//! What a paragraph's style makes of it: a heading, an item of a list, or both.

use super::xml;
use roxmltree::Node;
use std::{collections::HashMap, iter::successors};

/// A damaged file's styles may be based on each other in a ring.
const MAX_BASES: usize = 20;

#[derive(Clone, Copy)]
pub struct Style {
    pub heading: Option<usize>,
    pub list: Option<usize>,
    pub level: Option<usize>,
}

/// By id, each with the id of its base.
pub struct Styles(HashMap<String, (Style, Option<String>)>);

impl Style {
    /// What a paragraph or a style sets itself.
    fn own(node: Node<'_, '_>) -> Self {
        let name = xml::value(node, &["name"]).unwrap_or_default().to_ascii_lowercase();
        let heading = name.strip_prefix("heading ").and_then(|depth| depth.parse::<usize>().ok());
        Self {
            heading: heading.map(|depth| depth.clamp(1, 6)),
            list: xml::number(node, &["pPr", "numPr", "numId"]),
            level: xml::number(node, &["pPr", "numPr", "ilvl"]),
        }
    }
}

impl Styles {
    pub fn read(part: Node<'_, '_>) -> Self {
        let styles = xml::all(part, "style").filter_map(|style| {
            let base = xml::value(style, &["basedOn"]).map(str::to_owned);
            Some((xml::attribute(style, "styleId")?.to_owned(), (Style::own(style), base)))
        });
        Self(styles.collect())
    }

    pub fn of(&self, paragraph: Node<'_, '_>) -> Style {
        let named = xml::value(paragraph, &["pPr", "pStyle"]).and_then(|id| self.0.get(id));
        let bases = successors(named, |(_, base)| self.0.get(base.as_deref()?)).take(MAX_BASES);
        bases.fold(Style::own(paragraph), |style, (base, _)| Style {
            heading: style.heading.or(base.heading),
            list: style.list.or(base.list),
            level: style.level.or(base.level),
        })
    }
}
