//! Joins the deltas of a run's messages, so that what has been sent is always the beginning of its final text.

use crate::chat::Progress;
use std::mem::take;

const GAP: &str = "\n\n";

#[derive(Default)]
pub(super) struct Paragraphs {
    finished: Vec<String>,
    current: String,
    /// How many bytes of `current` have been sent.
    sent: usize,
}

impl Paragraphs {
    pub(super) fn push(&mut self, progress: Progress, out: &mut dyn FnMut(Progress)) {
        match progress {
            Progress::Text(delta) => {
                self.current += &delta;
                // The final text leaves out a message that only repeats the one before it.
                if self.finished.last().is_none_or(|last| !last.starts_with(self.current.trim_end())) {
                    self.send(out);
                }
            }
            // Only the current message is taken back.
            Progress::Restart => {
                self.current.clear();
                if take(&mut self.sent) > 0 {
                    out(Progress::Restart);
                    if !self.finished.is_empty() {
                        out(Progress::Text(self.finished.join(GAP)));
                    }
                }
            }
            other => out(other),
        }
    }

    pub(super) fn end_message(&mut self, out: &mut dyn FnMut(Progress)) {
        let text = self.current.trim_end().to_owned();
        if !text.is_empty() && self.finished.last() != Some(&text) {
            self.send(out);
            self.finished.push(text);
        }
        (self.current, self.sent) = (String::new(), 0);
    }

    /// White space waits for what follows it, since the final text has none at a message's end.
    fn send(&mut self, out: &mut dyn FnMut(Progress)) {
        let text = self.current.trim_end();
        if let Some(unsent) = text.get(self.sent..).filter(|unsent| !unsent.is_empty()) {
            let gap = if self.sent == 0 && !self.finished.is_empty() { GAP } else { "" };
            out(Progress::Text(format!("{gap}{unsent}")));
            self.sent = text.len();
        }
    }
}
