//! What the model reads of a script: its output, our notes, and how it ended.

use crate::agent::context::cap;

const MAX_NOTES: usize = 8;
const MAX_NOTE_CHARS: usize = 1000;
/// Room for the mark that [`cap`] adds.
const MARK_CHARS: usize = 50;

pub struct Transcript {
    output_chars: usize,
    printed: String,
    notes: Vec<String>,
}

impl Transcript {
    pub fn new(output_chars: usize) -> Self {
        Self { output_chars, printed: String::new(), notes: Vec::new() }
    }

    pub fn print(&mut self, line: &str) {
        self.printed.extend([line, "\n"]);
        // Each end holds more than is shown, so the seam lies in what `finish` leaves out.
        let (kept, length) = (self.output_chars.saturating_mul(4), self.printed.len());
        if length > kept.saturating_mul(4) {
            let middle = self.printed.floor_char_boundary(kept)..self.printed.floor_char_boundary(length - kept);
            self.printed.replace_range(middle, "");
        }
    }

    pub fn note(&mut self, text: &str) {
        let note = format!("[{}]", cap(text, MAX_NOTE_CHARS));
        if self.notes.len() < MAX_NOTES && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// The output gives way to the notes and the ending.
    pub fn finish(&self, ending: &str) -> String {
        let tail = cap(format!("{}\n{ending}", self.notes.join("\n")).trim(), self.output_chars / 2);
        let room = self.output_chars.saturating_sub(tail.chars().count() + MARK_CHARS);
        let printed = cap(self.printed.strip_suffix('\n').unwrap_or_default(), room);
        match (printed.trim().is_empty(), tail.is_empty()) {
            (true, true) => "The script printed nothing. Use console.log to see a value.".to_owned(),
            (true, false) => tail,
            (false, true) => printed,
            (false, false) => format!("{printed}\n{tail}"),
        }
    }
}
