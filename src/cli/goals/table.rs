//! Columns that line up on a terminal, whatever people have written in them.

use crate::cli::output::{one_line, printable};
use unicode_width::UnicodeWidthStr;

const GAP: usize = 2;
/// One long name must not push every row's last cell off the screen.
const WIDEST: usize = 34;
/// Rather than show less of the last cell, a line wraps.
const NARROWEST: usize = 24;

/// A line for each row. The last column is cut to fit `width`, if there is one.
pub fn lines<const N: usize>(rows: impl Iterator<Item = [String; N]>, width: Option<usize>) -> Vec<String> {
    let rows: Vec<_> = rows.map(|row| row.map(|cell| plain(&cell))).collect();
    let widest = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0).min(WIDEST);
    let widths: Vec<_> = (0..N - 1).map(widest).collect();
    let taken: usize = widths.iter().map(|width| width + GAP).sum();
    let room = width.map_or(usize::MAX, |width| width.saturating_sub(taken).max(NARROWEST));
    let line = |row: &[String; N]| {
        let mut line = String::new();
        for (cell, &width) in row.iter().zip(&widths) {
            let cell = cut(cell, width);
            line += &cell;
            line += &" ".repeat(width.saturating_sub(cell.width()) + GAP);
        }
        line + &cut(&row[N - 1], room)
    };
    rows.iter().map(line).collect()
}

/// As it will be printed, so that it is measured right and no secret is cut in two.
fn plain(text: &str) -> String {
    // These would reverse the cells that follow.
    let sets_direction = |c: char| matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    one_line(&printable(&text.replace(sets_direction, "")))
}

fn cut(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let beginnings = text.char_indices().map(|(end, _)| &text[..end]);
    format!("{}…", beginnings.take_while(|beginning| beginning.width() < width).last().unwrap_or_default())
}
