//! Word's docx. It is read here because the libraries lose clause numbers, by which a contract refers to itself.

mod numbering;
mod styles;

use super::{PICTURE, archive::Archive, row, xml};
use anyhow::Result;
use numbering::Numbering;
use roxmltree::Node;
use styles::Styles;

/// The parts that hold text, by how their names start, in the order in which they are shown.
const PARTS: [(&str, &str); 6] = [
    ("word/document", ""),
    ("word/header", "[Page header]\n"),
    ("word/footer", "[Page footer]\n"),
    ("word/footnotes", ""),
    ("word/endnotes", ""),
    ("word/comments.xml", ""),
];
/// Word's own limit.
const MAX_COLUMNS: usize = 63;

pub fn to_text(mut archive: Archive<'_>) -> Result<String> {
    let mut part = |name: &str| anyhow::Ok(archive.optional_text(name)?.unwrap_or_else(|| "<none/>".to_owned()));
    let styles = Styles::read(xml::parse(&part("word/styles.xml")?)?.root());
    let numbering = Numbering::read(xml::parse(&part("word/numbering.xml")?)?.root());
    let mut reader = Reader { styles, numbering, has_changes: false };
    let mut sections = Vec::new();
    for (prefix, title) in PARTS {
        let names: Vec<_> = archive.names().filter(|name| name.starts_with(prefix)).map(str::to_owned).collect();
        for name in names.iter().filter(|name| name.ends_with(".xml")) {
            let text = reader.children(xml::parse(&archive.text(name)?)?.root());
            let section = format!("{title}{}", text.trim_end());
            if !text.trim().is_empty() && !sections.contains(&section) {
                sections.push(section);
            }
        }
    }
    if reader.has_changes {
        sections.push("[The document has tracked changes. It is shown as if all were accepted.]".to_owned());
    }
    Ok(sections.join("\n\n"))
}

struct Reader {
    styles: Styles,
    numbering: Numbering,
    has_changes: bool,
}

impl Reader {
    fn children(&mut self, parent: Node<'_, '_>) -> String {
        parent.children().filter(|node| node.is_element()).map(|node| self.element(node)).collect()
    }

    fn element(&mut self, node: Node<'_, '_>) -> String {
        let name = node.tag_name().name();
        let id = || xml::attribute(node, "id").unwrap_or_default();
        self.has_changes |= matches!(name, "ins" | "del" | "moveFrom");
        match name {
            "t" => node.text().unwrap_or_default().to_owned(),
            "r" => self.run(node),
            "p" => self.paragraph(node),
            "tbl" => self.table(node),
            "tab" | "ptab" => "\t".to_owned(),
            "br" | "cr" => "\n".to_owned(),
            "noBreakHyphen" => "-".to_owned(),
            "sym" => symbol(node).to_owned(),
            "checkBox" => {
                let state = if xml::child(node, &["checked"]).is_some() { "checked" } else { "default" };
                String::from(if xml::is_on(node, &[state]) { "☑" } else { "☐" })
            }
            "footnoteReference" | "endnoteReference" | "commentReference" => {
                format!("[{} {}]", name.trim_end_matches("Reference"), id())
            }
            // Those with a type are the lines that set the notes apart.
            "footnote" | "endnote" | "comment" if xml::attribute(node, "type").is_none_or(|kind| kind == "normal") => {
                let author = xml::attribute(node, "author").map(|author| format!("{author}: ")).unwrap_or_default();
                format!("[{name} {}] {author}{}\n", id(), self.children(node).trim())
            }
            "oMath" => format!("[Equation, without its layout: {}]", self.children(node)),
            "blip" | "imagedata" => PICTURE.to_owned(),
            "chart" => "[Chart, not read]".to_owned(),
            "relIds" => "[Diagram, not read]".to_owned(),
            "OLEObject" | "altChunk" => "[Embedded file, not read]".to_owned(),
            // A fallback repeats what is beside it, for older programs.
            "del" | "moveFrom" | "Fallback" | "pPr" | "rPr" | "sdtPr" => String::new(),
            _ => self.children(node),
        }
    }

    fn run(&mut self, run: Node<'_, '_>) -> String {
        let text = self.children(run);
        if xml::child(run, &["t"]).is_none() {
            text
        } else if xml::is_on(run, &["rPr", "strike"]) || xml::is_on(run, &["rPr", "dstrike"]) {
            format!("~~{text}~~")
        } else if xml::value(run, &["rPr", "vertAlign"]) == Some("superscript") {
            format!("^{text}")
        } else {
            text
        }
    }

    fn paragraph(&mut self, paragraph: Node<'_, '_>) -> String {
        let style = self.styles.of(paragraph);
        let is_deleted = ["del", "moveFrom"].into_iter().any(|mark| xml::is_on(paragraph, &["pPr", "rPr", mark]));
        let list = style.list.filter(|_| !is_deleted);
        let label = list.and_then(|list| self.numbering.next_label(list, style.level.unwrap_or(0)));
        let text = self.children(paragraph);
        if text.trim().is_empty() {
            return String::new();
        }
        let heading = style.heading.map(|depth| "#".repeat(depth));
        let words: Vec<_> = heading.into_iter().chain(label).chain([text]).collect();
        words.join(" ") + "\n"
    }

    fn table(&mut self, table: Node<'_, '_>) -> String {
        let (mut text, mut above) = (String::new(), Vec::<String>::new());
        for line in own(table, "tr") {
            let columns = |node, path: &[&str]| xml::number(node, path).unwrap_or(0).min(MAX_COLUMNS);
            let mut cells = vec![String::new(); columns(line, &["trPr", "gridBefore"])];
            for cell in own(line, "tc") {
                let merge = xml::child(cell, &["tcPr", "vMerge"]);
                let continues = merge.is_some_and(|merge| xml::attribute(merge, "val") != Some("restart"));
                let end = cells.len() + columns(cell, &["tcPr", "gridSpan"]).max(1);
                let repeated = above.get(cells.len()).filter(|_| continues).cloned();
                cells.push(repeated.unwrap_or_else(|| self.children(cell)));
                cells.resize(end, String::new());
            }
            if cells.iter().any(|cell| !cell.is_empty()) {
                text += &row(&cells);
            }
            above = cells;
        }
        text
    }
}

/// A table's rows or a row's cells: those in content controls too, but not those of a table inside.
fn own<'a, 'x>(parent: Node<'a, 'x>, name: &'static str) -> impl Iterator<Item = Node<'a, 'x>> {
    let kind = parent.tag_name().name();
    xml::all(parent, name).filter(move |node| node.ancestors().find(|outer| outer.has_tag_name(kind)) == Some(parent))
}

/// Forms draw their boxes with Wingdings.
fn symbol(node: Node<'_, '_>) -> &'static str {
    let code = xml::attribute(node, "char").and_then(|code| u16::from_str_radix(code, 16).ok());
    match (xml::attribute(node, "font").unwrap_or_default(), code.unwrap_or(0) & 0xFF) {
        ("Wingdings", 0xFE) | ("Wingdings 2", 0x52) => "☑",
        ("Wingdings", 0x6F | 0xA8) | ("Wingdings 2", 0xA3) => "☐",
        _ => "[Symbol, not read]",
    }
}
