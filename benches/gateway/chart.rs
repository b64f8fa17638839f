//! A bar chart in SVG, with a panel for each measure.

use crate::figures::number;

const PANEL_WIDTH: usize = 400;
const LABEL_WIDTH: usize = 96;
const LONGEST_BAR: f64 = 240.0;
const LINE: usize = 24;
const MARGIN: usize = 16;

pub struct Panel<'a> {
    pub title: &'a str,
    /// The first is drawn in colour.
    pub bars: Vec<(&'a str, f64)>,
}

pub fn draw(panels: &[Panel]) -> String {
    let panel_height = (panels.iter().map(|panel| panel.bars.len()).max().unwrap_or(0) + 2) * LINE;
    let (width, height) = (2 * PANEL_WIDTH + MARGIN, panels.len().div_ceil(2) * panel_height + MARGIN);
    let mut lines = vec![
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" role="img">"#),
        "<title>What each gateway costs. Shorter is better.</title>".to_owned(),
        "<style>text { font: 13px system-ui, sans-serif; fill: #1f2328 } .title { font-weight: 600 }</style>"
            .to_owned(),
        r#"<rect width="100%" height="100%" rx="6" fill="white"/>"#.to_owned(),
    ];
    for (index, panel) in panels.iter().enumerate() {
        let (left, top) = (MARGIN + index % 2 * PANEL_WIDTH, MARGIN + index / 2 * panel_height);
        lines.push(format!(r#"<g transform="translate({left} {top})">"#));
        lines.push(format!(r#"<text class="title" y="13">{}</text>"#, panel.title));
        let greatest = panel.bars.iter().map(|(_, value)| *value).fold(f64::MIN_POSITIVE, f64::max);
        lines.extend(panel.bars.iter().enumerate().map(|(row, (name, value))| bar(row, name, *value, greatest)));
        lines.push("</g>".to_owned());
    }
    lines.join("\n") + "\n</svg>\n"
}

fn bar(row: usize, name: &str, value: f64, greatest: f64) -> String {
    let name = name.replace('&', "&amp;").replace('<', "&lt;");
    let colour = if row == 0 { "#1a7f37" } else { "#afb8c1" };
    let length = (value / greatest * LONGEST_BAR).ceil() as usize;
    let (top, end) = ((row + 1) * LINE, LABEL_WIDTH + length + 6);
    let baseline = top + 13;
    [
        format!(r#"<text y="{baseline}">{name}</text>"#),
        format!(r#"<rect x="{LABEL_WIDTH}" y="{top}" width="{length}" height="16" fill="{colour}"/>"#),
        format!(r#"<text x="{end}" y="{baseline}">{}</text>"#, number(value)),
    ]
    .concat()
}
