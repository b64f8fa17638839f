//! XML by local names: one format has several namespaces, by its age and by who wrote it.

use anyhow::{Context, Result};
use roxmltree::{Document, Node, ParsingOptions};

pub fn parse(xml: &str) -> Result<Document<'_>> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(xml, options).context("The file is damaged")
}

/// The elements called `name`, at any depth.
pub fn all<'a, 'x>(node: Node<'a, 'x>, name: &'static str) -> impl Iterator<Item = Node<'a, 'x>> {
    node.descendants().filter(move |inner| inner.has_tag_name(name))
}

/// The element at the end of `path`, from child to child.
pub fn child<'a, 'x>(node: Node<'a, 'x>, path: &[&str]) -> Option<Node<'a, 'x>> {
    path.iter().try_fold(node, |parent, name| parent.children().find(|inner| inner.has_tag_name(*name)))
}

pub fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().find(|found| found.name() == name).map(|found| found.value())
}

/// A property as Word writes it: the `val` of the element at `path`.
pub fn value<'a>(node: Node<'a, '_>, path: &[&str]) -> Option<&'a str> {
    attribute(child(node, path)?, "val")
}

pub fn number(node: Node<'_, '_>, path: &[&str]) -> Option<usize> {
    value(node, path)?.parse().ok()
}

/// Such a property is on if it is there and not turned off.
pub fn is_on(node: Node<'_, '_>, path: &[&str]) -> bool {
    child(node, path).is_some_and(|found| !matches!(attribute(found, "val"), Some("0" | "false" | "off")))
}
