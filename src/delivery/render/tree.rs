//! A model's Markdown as elements and text, for a page to build without parsing any HTML.

use super::{markdown::parse, shield::unshield};
use comrak::{
    Arena, Node,
    nodes::{ListType, NodeLink, NodeValue, TableAlignment},
};
use serde::Serialize;
use std::panic::catch_unwind;

/// Of anything deeper only the words are kept, so that neither the stack nor a page has to follow it.
const DEEPEST: usize = 24;

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Piece {
    Text(String),
    Element(Element),
}

#[derive(Debug, Default, Serialize)]
pub struct Element {
    /// As HTML names it.
    tag: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    href: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    align: Option<&'static str>,
    children: Vec<Piece>,
}

/// HTML in it stays text, a picture becomes a link, and only `http`, `https` and `mailto` addresses become links.
pub fn markdown_tree(text: &str) -> Vec<Piece> {
    let read = || {
        let arena = Arena::new();
        children(parse(&arena, text), 0)
    };
    catch_unwind(read).unwrap_or_else(|_| vec![element("p", vec![Piece::Text(text.to_owned())])])
}

fn children(node: Node<'_>, depth: usize) -> Vec<Piece> {
    if depth >= DEEPEST {
        return node.descendants().filter_map(|inner| own_text(&inner.data().value)).collect();
    }
    node.children().flat_map(|child| pieces(child, depth + 1)).collect()
}

fn pieces(node: Node<'_>, depth: usize) -> Vec<Piece> {
    let data = node.data();
    let mut inner = own_text(&data.value).map_or_else(|| children(node, depth), |text| vec![text]);
    let tag = match &data.value {
        NodeValue::Paragraph | NodeValue::HtmlBlock(_) | NodeValue::LinkReferenceDefinition(_) => "p",
        NodeValue::Heading(heading) if heading.level <= 2 => "h3",
        NodeValue::Heading(_) => "h4",
        NodeValue::BlockQuote => "blockquote",
        NodeValue::ThematicBreak(_) => "hr",
        NodeValue::CodeBlock(_) => "pre",
        NodeValue::Code(_) => "code",
        NodeValue::Strong(_) => "strong",
        NodeValue::Emph(_) => "em",
        NodeValue::Strikethrough(_) => "del",
        NodeValue::List(list) if matches!(list.list_type, ListType::Bullet) => "ul",
        NodeValue::List(list) => {
            let start = Some(list.start);
            return vec![Piece::Element(Element { tag: "ol", start, children: inner, ..Element::default() })];
        }
        NodeValue::Item(_) => "li",
        NodeValue::TaskItem(task) => {
            inner.insert(0, words(if task.symbol.is_some() { "☑ " } else { "☐ " }));
            "li"
        }
        NodeValue::Table(table) => {
            inner.iter_mut().for_each(|row| align_cells(row, &table.alignments));
            "table"
        }
        NodeValue::TableRow(_) => "tr",
        NodeValue::TableCell if node.parent().is_some_and(|row| row.previous_sibling().is_none()) => "th",
        NodeValue::TableCell => "td",
        NodeValue::Link(link) | NodeValue::Image(link) => return link_to(link, inner),
        NodeValue::Subscript => return [words("~")].into_iter().chain(inner).chain([words("~")]).collect(),
        _ => return inner,
    };
    vec![element(tag, inner)]
}

fn own_text(value: &NodeValue) -> Option<Piece> {
    Some(match value {
        NodeValue::Text(text) => words(text),
        NodeValue::HtmlInline(html) => words(html),
        NodeValue::HtmlBlock(html) => words(html.literal.trim_end()),
        NodeValue::Code(code) => words(&code.literal),
        NodeValue::CodeBlock(code) => words(code.literal.trim_matches('\n')),
        NodeValue::SoftBreak | NodeValue::LineBreak => words("\n"),
        NodeValue::LinkReferenceDefinition(link) => {
            words(format!("[{}]: {} {}", link.label, link.url, link.title).trim_end())
        }
        _ => return None,
    })
}

fn link_to(link: &NodeLink, mut label: Vec<Piece>) -> Vec<Piece> {
    let is_safe = |url: &url::Url| matches!(url.scheme(), "http" | "https" | "mailto");
    let Some(url) = url::Url::parse(&unshield(&link.url)).ok().filter(is_safe) else {
        label.push(words(&format!(" ({})", link.url)));
        return label;
    };
    if label.is_empty() {
        label.push(words(&link.url));
    }
    vec![Piece::Element(Element { tag: "a", href: Some(url.into()), children: label, ..Element::default() })]
}

fn align_cells(row: &mut Piece, alignments: &[TableAlignment]) {
    let Piece::Element(row) = row else { return };
    for (cell, alignment) in row.children.iter_mut().zip(alignments) {
        if let Piece::Element(cell) = cell {
            cell.align = match alignment {
                TableAlignment::Center => Some("center"),
                TableAlignment::Right => Some("right"),
                TableAlignment::Left | TableAlignment::None => None,
            };
        }
    }
}

fn element(tag: &'static str, children: Vec<Piece>) -> Piece {
    Piece::Element(Element { tag, children, ..Element::default() })
}

fn words(text: &str) -> Piece {
    Piece::Text(unshield(text))
}
