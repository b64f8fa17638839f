//! A page's text as lines from top to bottom, whatever the order of its drawing. An em is the size of the font.

use unicode_width::UnicodeWidthStr;
use unpdf::parser::{TextLine, TextSpan};

/// A superscript is within this of its line's baseline.
const SAME_LINE_EM: f32 = 0.6;
/// Wider than the space between words.
const CELL_GAP_EM: f32 = 0.8;
/// The widest that justifying a narrow column makes a space.
const STRETCHED_EM: f32 = 3.5;
/// Bold is faked by drawing a text again, this close.
const OVERPRINT_EM: f32 = 0.1;

#[derive(Clone, Copy)]
pub struct Extent {
    pub left: f32,
    pub right: f32,
}

/// Words with no wide gap between them.
pub struct Cell {
    pub extent: Extent,
    pub text: String,
}

pub struct Line {
    pub baseline: f32,
    pub size: f32,
    /// From left to right.
    pub cells: Vec<Cell>,
}

impl Extent {
    pub fn width(self) -> f32 {
        self.right - self.left
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.left < other.right && other.left < self.right
    }

    pub fn union(self, other: Self) -> Self {
        Self { left: self.left.min(other.left), right: self.right.max(other.right) }
    }
}

impl Cell {
    fn new(extent: Extent, spans: Vec<TextSpan>) -> Self {
        let is_struck = spans.iter().all(|span| span.is_struck);
        let text = TextLine::from_spans(spans).text();
        Self { extent, text: if is_struck { format!("~~{}~~", text.trim()) } else { text.trim().to_owned() } }
    }

    pub fn is_number(&self) -> bool {
        let count = |is: fn(char) -> bool| self.text.chars().filter(|character| is(*character)).count();
        count(char::is_numeric) > count(char::is_alphabetic)
    }

    /// A bullet, or a number such as `2.` or `(a)`.
    fn is_list_marker(&self) -> bool {
        self.text.chars().count() <= 6 && self.text.ends_with(['.', ')', '、', '•', '◦', '▪', '●', '·', '\u{f0b7}'])
    }
}

impl Line {
    fn new(mut spans: Vec<TextSpan>) -> Self {
        let baseline = spans.first().map_or(0.0, |span| span.y);
        let size = spans.iter().map(|span| span.font_size).fold(1.0, f32::max);
        spans.sort_by(|one, other| one.x.total_cmp(&other.x));
        spans.dedup_by(|one, other| {
            one.width_measured && one.text == other.text && one.x - other.x < OVERPRINT_EM * one.font_size
        });
        let mut groups: Vec<(Extent, Vec<TextSpan>)> = Vec::new();
        for mut span in spans {
            if !span.width_measured {
                span.width = span.text.width() as f32 * span.font_size / 2.0;
            }
            let extent = Extent { left: span.x, right: span.x + span.ink_width.unwrap_or(span.width).max(1.0) };
            match groups.last_mut() {
                Some((last, group)) if extent.left - last.right < CELL_GAP_EM * span.font_size => {
                    *last = last.union(extent);
                    group.push(span);
                }
                _ => groups.push((extent, vec![span])),
            }
        }
        let mut cells: Vec<_> = groups.into_iter().map(|(extent, group)| Cell::new(extent, group)).collect();
        if let [marker, item] = cells.as_slice()
            && marker.is_list_marker()
            && !item.is_number()
        {
            let text = format!("{} {}", marker.text, item.text);
            cells = vec![Cell { extent: marker.extent.union(item.extent), text }];
        }
        Self { baseline, size, cells }
    }

    /// Whether `cells`, which are of this line, are only the words of a justified sentence.
    pub fn are_words(&self, cells: &[Cell]) -> bool {
        cells.len() > 2
            && cells.iter().filter(|cell| cell.text.starts_with(char::is_lowercase)).count() * 2 >= cells.len()
            && !cells.iter().any(Cell::is_number)
            && cells.windows(2).all(|pair| pair[1].extent.left - pair[0].extent.right < STRETCHED_EM * self.size)
    }

    pub fn is_row(&self) -> bool {
        self.cells.len() > 1 && !self.are_words(&self.cells)
    }

    /// From the baseline of `above` to this one, in ems.
    pub fn distance_below(&self, above: &Self) -> f32 {
        (above.baseline - self.baseline) / self.size
    }
}

pub fn from_spans(mut spans: Vec<TextSpan>) -> Vec<Line> {
    spans.sort_by(|one, other| other.y.total_cmp(&one.y));
    let mut lines: Vec<Vec<TextSpan>> = Vec::new();
    for span in spans {
        match lines.last_mut() {
            Some(line) if line[0].y - span.y <= SAME_LINE_EM * line[0].font_size.min(span.font_size) => line.push(span),
            _ => lines.push(vec![span]),
        }
    }
    lines.into_iter().map(Line::new).collect()
}
