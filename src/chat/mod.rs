//! The words that every other part shares.

mod command;
mod event;
mod goal;
mod goal_log;
mod goal_words;
mod grant;
mod history;
mod ids;
mod inbound;
mod memory;
mod outbound;
mod parse;
mod pause;
mod plan;
mod reasoning;
mod schedule;
mod site;
mod skill;
mod time;
mod until;
mod usage;
mod zone;
mod zone_names;

pub use command::*;
pub use event::*;
pub use goal::*;
pub use goal_log::*;
pub use goal_words::*;
pub use grant::*;
pub use history::*;
pub use ids::*;
pub use inbound::*;
pub use memory::*;
pub use outbound::*;
pub use parse::*;
pub use pause::*;
pub use plan::*;
pub use reasoning::*;
pub use schedule::*;
pub use site::*;
pub use skill::*;
pub use time::*;
pub use usage::*;
pub use zone::Zone;

/// `text` as a JSON string, which nothing in it can break out of.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Without what a model reads but a person cannot see.
pub fn without_unseen(text: &str) -> String {
    let is_unseen = |c: char| {
        matches!(c, '\u{200B}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}' | '\u{E0000}'..='\u{E01EF}')
            || c.is_control() && !c.is_whitespace()
    };
    text.replace(is_unseen, "")
}

/// The start of `text`, at most `limit` characters long, with an ellipsis where it was cut.
pub fn clip(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    text.chars().take(limit.saturating_sub(1)).chain(['…']).collect()
}
