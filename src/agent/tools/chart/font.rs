//! Measures, wraps and outlines text. Droid Sans Fallback has Latin, Greek, Cyrillic, Chinese, Japanese and Korean.

use anyhow::{Context, Result, anyhow};
use tiny_skia::{Path, PathBuilder, Transform};
use ttf_parser::{Face, GlyphId, OutlineBuilder};

/// From the middle of a line down to its baseline, as a share of the size.
const BASELINE: f32 = 0.36;

pub struct Font(Face<'static>);

impl Font {
    pub fn load() -> Result<Self> {
        let font = mupdf_fonts_droid::cjk_font(0, false).context("The font is missing")?;
        Face::parse(font.data, 0).map(Self).map_err(|error| anyhow!("The font cannot be read: {error}"))
    }

    pub fn width(&self, text: &str, size: f32) -> f32 {
        text.chars().map(|c| self.advance(c, size)).sum()
    }

    pub fn widest<'a>(&self, texts: impl IntoIterator<Item = &'a String>, size: f32) -> f32 {
        texts.into_iter().map(|text| self.width(text, size)).fold(0.0, f32::max)
    }

    /// Cut to the width, with an ellipsis.
    pub fn shorten(&self, text: &str, size: f32, width: f32) -> String {
        if self.fitting(text, size, width) == text.len() {
            return text.to_owned();
        }
        format!("{}…", text[..self.fitting(text, size, width - self.advance('…', size))].trim_end())
    }

    /// On one line or two. It breaks at a space, unless that would leave most of the first line empty.
    pub fn wrap(&self, text: &str, size: f32, width: f32) -> Vec<String> {
        let end = self.fitting(text, size, width);
        if end == text.len() {
            return vec![text.to_owned()];
        }
        let space = text.match_indices(' ').map(|(at, _)| at).rfind(|at| (end / 3..=end).contains(at));
        let (first, second) = text.split_at(space.unwrap_or(end));
        vec![first.to_owned(), self.shorten(second.trim_start(), size, width)]
    }

    /// The glyphs of a line that starts at `x`, with its middle at `y`.
    pub fn outlines(&self, text: &str, size: f32, mut x: f32, y: f32) -> Vec<Path> {
        let (scale, baseline) = (self.scale(size), (y + size * BASELINE).round());
        let mut paths = Vec::new();
        for c in text.chars() {
            let mut pen = Pen(PathBuilder::new());
            self.0.outline_glyph(self.glyph(c), &mut pen);
            let place = Transform::from_row(scale, 0.0, 0.0, -scale, x, baseline);
            paths.extend(pen.0.finish().and_then(|path| path.transform(place)));
            x += self.advance(c, size);
        }
        paths
    }

    /// How many of the bytes fit. Half a pixel is let pass, so that a text fits its own width.
    fn fitting(&self, text: &str, size: f32, width: f32) -> usize {
        let mut used = 0.0;
        for (at, c) in text.char_indices() {
            used += self.advance(c, size);
            if used > width + 0.5 {
                return at;
            }
        }
        text.len()
    }

    /// A character that the font lacks is a box, not a gap.
    fn glyph(&self, c: char) -> GlyphId {
        let c = if c == '−' { '-' } else { c };
        self.0.glyph_index(c).or_else(|| self.0.glyph_index('□')).unwrap_or_default()
    }

    fn advance(&self, c: char, size: f32) -> f32 {
        f32::from(self.0.glyph_hor_advance(self.glyph(c)).unwrap_or(0)) * self.scale(size)
    }

    fn scale(&self, size: f32) -> f32 {
        size / f32::from(self.0.units_per_em())
    }
}

struct Pen(PathBuilder);

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}
