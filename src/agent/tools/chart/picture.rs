//! What is drawn where, and the drawing of it.

use super::font::Font;
use anyhow::{Context, Result};
use tiny_skia::{Color, FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Rect, Stroke, Transform};

/// In pixels. A phone shows about a third of that, and the sizes of text are chosen for it.
pub const WIDTH: f32 = 1200.0;
pub const MARGIN: f32 = 36.0;
pub const TEXT_SIZE: f32 = 32.0;
pub const LINE_HEIGHT: f32 = 40.0;

/// As 0xRRGGBB.
pub const INK: u32 = 0x222222;
pub const PALETTE: [u32; 10] =
    [0x2B6CB0, 0xED8936, 0x2F9E77, 0xD64550, 0x8862C9, 0x56B4E9, 0x8C5A3C, 0xE584BE, 0x6B7280, 0xC2B21C];

#[derive(Debug)]
pub enum Mark {
    /// `x` is the left end, and `y` the middle of the line.
    Text {
        text: String,
        x: f32,
        y: f32,
        width: f32,
        size: f32,
    },
    Bar {
        left: f32,
        top: f32,
        right: f32,
        bottom: f32,
        color: u32,
    },
    Line {
        points: Vec<(f32, f32)>,
        width: f32,
        color: u32,
    },
    Dot {
        x: f32,
        y: f32,
        radius: f32,
        color: u32,
    },
}

/// Which part of a text is at the place given.
#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

pub struct Picture {
    pub height: f32,
    /// From the back to the front.
    pub marks: Vec<Mark>,
    pub(super) font: Font,
}

impl Picture {
    pub(super) fn new() -> Result<Self> {
        Ok(Self { height: 0.0, marks: Vec::new(), font: Font::load()? })
    }

    pub(super) fn add_text(&mut self, text: &str, size: f32, anchor: Anchor, (x, y): (f32, f32)) {
        let width = self.font.width(text, size);
        let x = match anchor {
            Anchor::Start => x,
            Anchor::Middle => x - width / 2.0,
            Anchor::End => x - width,
        };
        self.marks.push(Mark::Text { text: text.to_owned(), x, y, width, size });
    }

    /// Between two opposite corners.
    pub(super) fn add_bar(&mut self, (x1, y1): (f32, f32), (x2, y2): (f32, f32), color: u32) {
        self.marks.push(Mark::Bar { left: x1.min(x2), top: y1.min(y2), right: x1.max(x2), bottom: y1.max(y2), color });
    }

    pub(super) fn to_png(&self) -> Result<Vec<u8>> {
        let mut pixmap = Pixmap::new(WIDTH as u32, self.height.ceil() as u32).context("The chart has no size")?;
        pixmap.fill(Color::WHITE);
        for mark in &self.marks {
            let (paths, color) = self.outlines(mark);
            let ([_, red, green, blue], mut paint) = (color.to_be_bytes(), Paint::default());
            paint.set_color_rgba8(red, green, blue, 255);
            for path in paths {
                pixmap.fill_path(&path, &paint, FillRule::Winding, Transform::identity(), None);
            }
        }
        Ok(pixmap.encode_png()?)
    }

    fn outlines(&self, mark: &Mark) -> (Vec<Path>, u32) {
        let (path, color) = match *mark {
            Mark::Text { ref text, x, y, size, .. } => return (self.font.outlines(text, size, x, y), INK),
            Mark::Bar { left, top, right, bottom, color } => {
                (Rect::from_ltrb(left, top, right, bottom).map(PathBuilder::from_rect), color)
            }
            Mark::Line { ref points, width, color } => (stroke(points, width), color),
            Mark::Dot { x, y, radius, color } => (PathBuilder::from_circle(x, y, radius), color),
        };
        (path.into_iter().collect(), color)
    }
}

fn stroke(points: &[(f32, f32)], width: f32) -> Option<Path> {
    let (&(x, y), rest) = points.split_first()?;
    let mut path = PathBuilder::new();
    path.move_to(x, y);
    for &(x, y) in rest {
        path.line_to(x, y);
    }
    let pen = Stroke { width, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
    path.finish()?.stroke(&pen, 1.0)
}
