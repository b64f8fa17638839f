//! Showing how far a download or the quantizing has come.

use indicatif::{ProgressBar, ProgressStyle};

/// It is drawn only on a terminal, and cleared when it is dropped.
pub fn bar(label: String, figures: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{msg}} {{wide_bar}} {figures}"));
    ProgressBar::no_length().with_message(label).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
