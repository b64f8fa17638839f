//! What stands above the plot: the title and the legend.

use super::{
    Data,
    picture::{Anchor, LINE_HEIGHT, MARGIN, PALETTE, Picture, TEXT_SIZE, WIDTH},
};

const TITLE_SIZE: f32 = 44.0;
const TITLE_HEIGHT: f32 = 58.0;
const SWATCH: f32 = 26.0;
/// From a swatch's left edge to its name.
const INDENT: f32 = 38.0;
const ENTRY_GAP: f32 = 36.0;
const ROOM: f32 = WIDTH - 2.0 * MARGIN;

/// Gives the height that they take.
pub fn add_heading(picture: &mut Picture, data: &Data) -> f32 {
    let mut top = MARGIN;
    if !data.title.is_empty() {
        for line in picture.font.wrap(&data.title, TITLE_SIZE, ROOM) {
            picture.add_text(&line, TITLE_SIZE, Anchor::Start, (MARGIN, top + TITLE_HEIGHT / 2.0));
            top += TITLE_HEIGHT;
        }
        top += 10.0;
    }
    if matches!(data.names.as_slice(), [only] if only.is_empty()) {
        return top;
    }
    let mut x = MARGIN;
    for (index, (name, color)) in data.names.iter().zip(PALETTE).enumerate() {
        let name = match name.as_str() {
            "" => (index + 1).to_string(),
            name => picture.font.shorten(name, TEXT_SIZE, ROOM - INDENT),
        };
        let width = INDENT + picture.font.width(&name, TEXT_SIZE);
        if x > MARGIN && x + width > WIDTH - MARGIN {
            (x, top) = (MARGIN, top + LINE_HEIGHT + 4.0);
        }
        let y = top + LINE_HEIGHT / 2.0;
        picture.add_bar((x, y - SWATCH / 2.0), (x + SWATCH, y + SWATCH / 2.0), color);
        picture.add_text(&name, TEXT_SIZE, Anchor::Start, (x + INDENT, y));
        x += width + ENTRY_GAP;
    }
    top + LINE_HEIGHT
}
