//! Lays out the axes and the values. Bars lie on their sides when their labels would not fit side by side.

use super::{
    Data, Kind,
    axis::{Axis, caption},
    picture::{Anchor, LINE_HEIGHT, MARGIN, Mark, PALETTE, Picture, TEXT_SIZE, WIDTH},
};

const GAP: f32 = 14.0;
const CAPTION_SIZE: f32 = 28.0;
const UPRIGHT_HEIGHT: f32 = 620.0;
/// Past this, a phone would shrink the picture too much.
const SIDEWAYS_HEIGHT: f32 = 2800.0;
const SIDEWAYS_BAR: f32 = 34.0;
const TWO_LINE_ROW: f32 = 2.0 * LINE_HEIGHT + GAP;
const SIDE_LABEL_WIDTH: f32 = 420.0;
/// The room that a long label gets when only some labels are shown.
const SPARSE_LABEL_WIDTH: f32 = 240.0;
const GRID_COLOR: u32 = 0xE2E5E9;
const ZERO_COLOR: u32 = 0x80868F;

/// Puts the plot below `top`, and sets the picture's height.
pub fn add(picture: &mut Picture, data: &Data, top: f32) {
    let axis = Axis::of(data);
    let tick_width = picture.font.widest(axis.ticks.iter().map(|(_, label)| label), TEXT_SIZE);
    // The first label may reach half its width to the left.
    let left = (MARGIN + tick_width + GAP).max(SPARSE_LABEL_WIDTH / 2.0 + GAP);
    let slot = (WIDTH - MARGIN - left) / data.labels.len() as f32;
    let label_width = picture.font.widest(&data.labels, TEXT_SIZE);

    let tallest_row = SIDEWAYS_HEIGHT / data.labels.len() as f32;
    let lines = if label_width > SIDE_LABEL_WIDTH && tallest_row >= TWO_LINE_ROW { 2.0 } else { 1.0 };
    let row = (data.series.len() as f32 * SIDEWAYS_BAR).max(lines * LINE_HEIGHT) + GAP;
    let is_crowded = label_width + GAP > slot;
    let plot = Plot { data, axis, tick_width, label_width };
    if data.kind == Kind::Bar && is_crowded && row <= tallest_row {
        plot.sideways(picture, top + GAP, row);
    } else {
        // The highest bar's caption goes above the plot.
        plot.upright(picture, left, top + GAP + LINE_HEIGHT, slot);
    }
}

struct Plot<'a> {
    data: &'a Data,
    axis: Axis,
    /// Of the widest.
    tick_width: f32,
    label_width: f32,
}

impl Plot<'_> {
    /// `slot` is the width that each label's values have.
    fn upright(&self, picture: &mut Picture, left: f32, top: f32, slot: f32) {
        let bottom = top + UPRIGHT_HEIGHT;
        let x = |index: usize| left + slot * (index as f32 + 0.5);
        let y = |value: f64| bottom - UPRIGHT_HEIGHT * self.axis.share(value);
        for &(value, ref label) in &self.axis.ticks {
            picture.marks.push(grid_line(value, (left, y(value)), (WIDTH - MARGIN, y(value))));
            picture.add_text(label, TEXT_SIZE, Anchor::End, (left - GAP, y(value)));
        }

        let every = ((self.label_width.min(SPARSE_LABEL_WIDTH) + GAP) / slot).ceil().max(1.0) as usize;
        let room = if every == 1 { slot - GAP } else { self.label_width.min(SPARSE_LABEL_WIDTH) };
        for (index, label) in self.data.labels.iter().enumerate().step_by(every) {
            if x(index) + room / 2.0 > WIDTH - GAP {
                break;
            }
            let points = vec![(x(index), bottom), (x(index), bottom + 8.0)];
            picture.marks.push(Mark::Line { points, width: 2.0, color: ZERO_COLOR });
            for (line, text) in picture.font.wrap(label, TEXT_SIZE, room).iter().enumerate() {
                let middle = bottom + LINE_HEIGHT * (line as f32 + 1.0);
                picture.add_text(text, TEXT_SIZE, Anchor::Middle, (x(index), middle));
            }
        }
        picture.height = bottom + LINE_HEIGHT * (if self.label_width > room { 2.5 } else { 1.5 }) + MARGIN;

        if self.data.kind == Kind::Line {
            return self.lines(picture, slot, |index, value| (x(index), y(value)));
        }
        let series = self.data.series.len();
        let thickness = (slot * 0.8 / series as f32).min(160.0);
        let has_captions = self.caption_width(picture) + 6.0 <= if series == 1 { slot } else { thickness };
        for (index, offset, value, color) in self.bars() {
            let (middle, half) = (x(index) + offset * thickness, thickness * 0.47);
            picture.add_bar((middle - half, y(0.0)), (middle + half, y(value)), color);
            if has_captions {
                let above = y(value.max(0.0)) - LINE_HEIGHT / 2.0;
                picture.add_text(&caption(value), CAPTION_SIZE, Anchor::Middle, (middle, above));
            }
        }
    }

    /// `row` is the height that each label's bars have.
    fn sideways(&self, picture: &mut Picture, top: f32, row: f32) {
        let room = self.label_width.min(SIDE_LABEL_WIDTH);
        let left = MARGIN + (room + GAP).max(self.tick_width / 2.0);
        let right = WIDTH - MARGIN - (self.caption_width(picture) + GAP).max(self.tick_width / 2.0);
        let bottom = top + row * self.data.labels.len() as f32;
        let x = |value: f64| left + (right - left) * self.axis.share(value);
        let y = |index: usize| top + row * (index as f32 + 0.5);

        // Where the ticks are too close for all their numbers, zero is among those that keep theirs.
        let ticks = &self.axis.ticks;
        let every = ((self.tick_width + 2.0 * GAP) * (ticks.len() - 1) as f32 / (right - left)).ceil() as usize;
        let zero = ticks.iter().position(|(value, _)| *value == 0.0).unwrap_or(0);
        for (index, &(value, ref label)) in ticks.iter().enumerate() {
            picture.marks.push(grid_line(value, (x(value), top), (x(value), bottom)));
            if index.abs_diff(zero).is_multiple_of(every) {
                picture.add_text(label, TEXT_SIZE, Anchor::Middle, (x(value), bottom + LINE_HEIGHT * 0.75));
            }
        }
        for (index, label) in self.data.labels.iter().enumerate() {
            let lines = if row >= TWO_LINE_ROW {
                picture.font.wrap(label, TEXT_SIZE, room)
            } else {
                vec![picture.font.shorten(label, TEXT_SIZE, room)]
            };
            for (line, text) in lines.iter().enumerate() {
                let middle = y(index) + LINE_HEIGHT * from_middle(line, lines.len());
                picture.add_text(text, TEXT_SIZE, Anchor::End, (left - GAP, middle));
            }
        }
        for (index, offset, value, color) in self.bars() {
            let (middle, half) = (y(index) + offset * SIDEWAYS_BAR, SIDEWAYS_BAR * 0.47);
            picture.add_bar((x(0.0), middle - half), (x(value), middle + half), color);
            picture.add_text(&caption(value), CAPTION_SIZE, Anchor::Start, (x(value.max(0.0)) + 8.0, middle));
        }
        picture.height = bottom + LINE_HEIGHT * 1.25 + MARGIN;
    }

    /// A gap breaks a line. Points get dots if there is room, or if no line would show them.
    fn lines(&self, picture: &mut Picture, slot: f32, place: impl Fn(usize, f64) -> (f32, f32)) {
        let (width, radius) = if slot >= 8.0 { (6.0, 9.0) } else { (3.0, 4.0) };
        for (values, color) in self.data.series.iter().zip(PALETTE) {
            let points: Vec<_> = values.iter().enumerate().map(|(at, value)| value.map(|v| place(at, v))).collect();
            for run in points.split(Option::is_none) {
                let points: Vec<_> = run.iter().flatten().copied().collect();
                if slot >= 30.0 || points.len() == 1 {
                    picture.marks.extend(points.iter().map(|&(x, y)| Mark::Dot { x, y, radius, color }));
                }
                if points.len() > 1 {
                    picture.marks.push(Mark::Line { points, width, color });
                }
            }
        }
    }

    /// Each bar's label, how many bars it is from the middle of its group, its value and its colour.
    fn bars(&self) -> impl Iterator<Item = (usize, f32, f64, u32)> {
        let count = self.data.series.len();
        self.data.series.iter().zip(PALETTE).enumerate().flat_map(move |(series, (values, color))| {
            let offset = from_middle(series, count);
            values.iter().enumerate().filter_map(move |(index, value)| value.map(|value| (index, offset, value, color)))
        })
    }

    fn caption_width(&self, picture: &Picture) -> f32 {
        self.data.values().map(|value| picture.font.width(&caption(value), CAPTION_SIZE)).fold(0.0, f32::max)
    }
}

fn from_middle(index: usize, count: usize) -> f32 {
    index as f32 - (count as f32 - 1.0) / 2.0
}

fn grid_line(value: f64, from: (f32, f32), to: (f32, f32)) -> Mark {
    Mark::Line { points: vec![from, to], width: 2.0, color: if value == 0.0 { ZERO_COLOR } else { GRID_COLOR } }
}
