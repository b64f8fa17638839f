//! Reads a model's Markdown into lines. The tree is walked without recursion, so its depth does not matter.

use super::{
    Writer,
    line::{Fence, Frame, Gap, Line, Style},
    literals::shield_literals,
    shield::unshield,
    table::{Layout, Table, shield_pipes},
};
use comrak::{
    Arena, Node, Options,
    arena_tree::NodeEdge,
    nodes::{ListType, NodeLink, NodeList, NodeValue},
};
use std::{mem::take, rc::Rc};

/// Lists that lie deeper are not indented further.
const DEEPEST_INDENT: usize = 6;

pub fn parse<'a>(arena: &'a Arena<'a>, text: &str) -> Node<'a> {
    let mut options = Options::default();
    options.extension.strikethrough = true;
    // This takes the single tilde from strikethrough, so that it can be written back.
    options.extension.subscript = true;
    options.parse.leave_link_reference_definitions = true;
    options.extension.table = true;
    options.extension.tasklist = true;
    options.extension.cjk_friendly_emphasis = true;
    comrak::parse_document(arena, &shield_pipes(&shield_literals(text)), &options)
}

/// `lines_before` keeps the numbers of its blocks apart from those of earlier sections.
pub fn lines(document: Node<'_>, lines_before: usize, writer: Writer, limit: usize) -> Vec<Line> {
    // Even with every character escaped, such an address leaves room for its label in one message.
    let mut reader = Reader { writer, longest_link: limit / 8, lines_before, ..Reader::default() };
    for edge in document.traverse() {
        match edge {
            NodeEdge::Start(node) => reader.enter(node),
            NodeEdge::End(node) => reader.leave(node),
        }
    }
    reader.lines
}

#[derive(Default)]
struct Reader {
    writer: Writer,
    longest_link: usize,
    lines_before: usize,
    lines: Vec<Line>,
    is_line_open: bool,
    /// The gap and the marker that the next line gets.
    gap: Gap,
    marker: String,
    frame: Frame,
    /// Each open list, with `start` counted up to its next item.
    lists: Vec<NodeList>,
    quotes: usize,
    bold: usize,
    italic: usize,
    struck: usize,
    /// The style of the open link's whole label, and how many links and images are open.
    link: Option<Style>,
    links: usize,
    table: Option<Table>,
}

impl Reader {
    fn enter(&mut self, node: Node<'_>) {
        match &node.data().value {
            NodeValue::Text(text) => self.write(text),
            NodeValue::HtmlInline(html) => self.write(html),
            NodeValue::Code(code) => {
                let style = self.link.clone().unwrap_or(Style { is_code: true, ..Style::default() });
                self.write_styled(&code.literal, &style);
            }
            NodeValue::SoftBreak | NodeValue::LineBreak => self.is_line_open = false,
            NodeValue::Strong(_) => self.bold += 1,
            NodeValue::Emph(_) => self.italic += 1,
            NodeValue::Strikethrough(_) => self.struck += 1,
            NodeValue::Subscript => self.write("~"),
            // A line such as `[Ada]: agreed` reads as one, so none is hidden.
            NodeValue::LinkReferenceDefinition(link) => {
                self.write(format!("[{}]: {} {}", link.label, link.url, link.title).trim_end());
            }
            NodeValue::Link(link) | NodeValue::Image(link) => {
                self.links += 1;
                if self.link.is_none() {
                    self.link = Some(Style { link: self.target(node, link), ..self.style() });
                }
            }
            NodeValue::Heading(heading) => {
                if self.has_own_heading(heading.level) {
                    self.marker = "#".repeat(heading.level.into()) + " ";
                } else {
                    self.bold += 1;
                }
            }
            NodeValue::BlockQuote => {
                self.quotes += 1;
                self.frame.quote.get_or_insert(self.lines_before + self.lines.len());
            }
            NodeValue::List(list) => {
                self.write_lone_marker();
                self.lists.push(list.clone());
            }
            NodeValue::Item(_) => self.begin_item(""),
            NodeValue::TaskItem(task) => self.begin_item(if task.symbol.is_some() { "☑ " } else { "☐ " }),
            NodeValue::CodeBlock(code) => self.write_code(&code.info, &code.literal),
            NodeValue::HtmlBlock(html) => self.write(html.literal.trim_end()),
            NodeValue::ThematicBreak(_) => self.write("──────────"),
            NodeValue::Table(table) => self.table = Some(Table::new(table.alignments.clone())),
            NodeValue::TableRow(_) => self.table.iter_mut().for_each(Table::begin_row),
            NodeValue::TableCell => self.table.iter_mut().for_each(Table::begin_cell),
            _ => {}
        }
    }

    fn leave(&mut self, node: Node<'_>) {
        let value = &node.data().value;
        match value {
            NodeValue::Strong(_) => self.bold -= 1,
            NodeValue::Emph(_) => self.italic -= 1,
            NodeValue::Strikethrough(_) => self.struck -= 1,
            NodeValue::Subscript => self.write("~"),
            NodeValue::Link(link) | NodeValue::Image(link) => self.end_link(node, link),
            NodeValue::Heading(heading) if self.has_own_heading(heading.level) => self.marker.clear(),
            NodeValue::Heading(_) => self.bold -= 1,
            NodeValue::BlockQuote => {
                self.quotes -= 1;
                self.frame.quote.take_if(|_| self.quotes == 0);
            }
            NodeValue::List(_) => drop(self.lists.pop()),
            NodeValue::Item(_) | NodeValue::TaskItem(_) => self.write_lone_marker(),
            NodeValue::Table(_) => self.write_table(),
            _ => {}
        }
        if value.block() {
            self.end_block();
        }
    }

    fn end_block(&mut self) {
        self.is_line_open = false;
        if self.table.is_none() {
            self.gap = if self.lists.last().is_some_and(|list| list.tight) { Gap::Line } else { Gap::Paragraph };
        }
    }

    fn has_own_heading(&self, level: u8) -> bool {
        level <= self.writer.syntax.heading_levels && self.lists.is_empty()
    }

    fn begin_item(&mut self, checkbox: &str) {
        let Some(list) = self.lists.last_mut() else { return };
        self.marker = match list.list_type {
            ListType::Ordered => format!("{}. {checkbox}", list.start),
            ListType::Bullet if self.writer.syntax.has_lists => format!("- {checkbox}"),
            ListType::Bullet if checkbox.is_empty() => "• ".to_owned(),
            ListType::Bullet => checkbox.to_owned(),
        };
        list.start += 1;
    }

    /// An item may have no text of its own. An answer of just `42.` is one.
    fn write_lone_marker(&mut self) {
        if !self.marker.is_empty() {
            self.open_line();
            self.is_line_open = false;
        }
    }

    /// The address behind a label. Other schemes are written out: some would notify a person, and some are refused.
    fn target(&self, node: Node<'_>, link: &NodeLink) -> Option<Rc<str>> {
        let written = unshield(&link.url);
        let url = url::Url::parse(&written).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
        let is_tidy = written.chars().all(|c| c.is_ascii_graphic() && !"\"<>\\".contains(c));
        let target = if is_tidy { written.as_str() } else { url.as_str() };
        let has_label = shows_anything(node) && !shows_its_address(node, link);
        (has_label && self.table.is_none() && target.len() <= self.longest_link).then(|| target.into())
    }

    fn end_link(&mut self, node: Node<'_>, link: &NodeLink) {
        self.links -= 1;
        let Some(style) = self.link.take_if(|_| self.links == 0) else { return };
        if node.first_child().is_none() {
            self.write(&link.url);
        } else if style.link.is_none() && !link.url.is_empty() && !shows_its_address(node, link) {
            self.write(&format!(" ({})", link.url));
        }
    }

    fn style(&self) -> Style {
        let (is_bold, is_italic, is_struck) = (self.bold > 0, self.italic > 0, self.struck > 0);
        self.link.clone().unwrap_or(Style { is_bold, is_italic, is_struck, ..Style::default() })
    }

    fn write(&mut self, text: &str) {
        self.write_styled(text, &self.style());
    }

    fn write_styled(&mut self, text: &str, style: &Style) {
        let text = &unshield(text);
        if let Some(table) = &mut self.table {
            return table.write(text);
        }
        for (index, text) in text.lines().enumerate() {
            if index > 0 || !self.is_line_open {
                self.open_line();
            }
            if let Some(line) = self.lines.last_mut() {
                line.push(text, style);
            }
        }
    }

    fn open_line(&mut self) {
        let depth = self.lists.len().saturating_sub(usize::from(!self.marker.is_empty()));
        let indent = if self.frame.code.is_some() { 0 } else { depth.min(DEEPEST_INDENT) };
        let lead = "   ".repeat(indent) + &take(&mut self.marker);
        self.lines.push(Line { gap: take(&mut self.gap), frame: self.frame.clone(), lead, spans: Vec::new() });
        self.is_line_open = true;
    }

    fn write_code(&mut self, info: &str, code: &str) {
        self.write_lone_marker();
        if !self.writer.syntax.has_code_blocks {
            // Ordinary spaces would lose the code its indentation.
            let code = code.trim_matches('\n').replace('\t', "    ").replace("  ", "\u{A0}\u{A0}");
            return self.write_styled(&code, &Style::default());
        }
        let is_name =
            |name: &&str| name.len() <= 24 && name.chars().all(|c| c.is_ascii_alphanumeric() || "+-#_.".contains(c));
        let language = info.split([' ', ',']).next().filter(is_name).unwrap_or_default().into();
        self.frame.code = Some(Fence { number: self.lines_before + self.lines.len(), language });
        self.write_styled(code.trim_matches('\n'), &Style::default());
        self.frame.code = None;
    }

    fn write_table(&mut self) {
        match self.table.take().map(|table| table.lay_out(self.writer.syntax.has_code_blocks)) {
            Some(Layout::Grid(grid)) => self.write_code("", &grid),
            Some(Layout::Records(records)) => {
                for record in records {
                    for (label, value) in record {
                        self.write_styled(&label, &Style { is_bold: true, ..Style::default() });
                        self.write(&value);
                        self.is_line_open = false;
                    }
                    self.gap = Gap::Paragraph;
                }
            }
            None => {}
        }
    }
}

fn shows_anything(label: Node<'_>) -> bool {
    label.descendants().any(|node| match &node.data().value {
        NodeValue::Text(text) => !text.trim().is_empty(),
        NodeValue::Code(code) => !code.literal.trim().is_empty(),
        NodeValue::HtmlInline(_) => true,
        _ => false,
    })
}

fn shows_its_address(node: Node<'_>, link: &NodeLink) -> bool {
    let address = unshield(link.url.strip_prefix("mailto:").unwrap_or(&link.url));
    node.first_child()
        .is_some_and(|label| matches!(&label.data().value, NodeValue::Text(text) if unshield(text) == address))
}
