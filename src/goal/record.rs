//! What was said and done, as the verifier reads it. What does not fit at first can be read with a tool.

use super::{evidence::written_by, quoted, set_off};
use crate::{
    chat::{Entry, Prompt, ToolCall, clip},
    model::ToolSpec,
    text::fold,
};
use serde::Deserialize;
use serde_json::json;

pub(super) const RECORD_TOOL: &str = "read_record";
/// No item is cut to less.
const SHORTEST_ITEM: usize = 200;
const MOST_MATCHES: usize = 20;

/// Each item's label and text. Its number is its place, from 1.
pub(super) struct Record(Vec<(String, String)>);

#[derive(Deserialize)]
struct Wanted {
    number: Option<usize>,
    offset: Option<usize>,
    query: Option<String>,
}

impl Record {
    /// `earlier` are the people's messages from before the goal, which may hold what it is about.
    pub fn of(earlier: &[Prompt], entries: &[Entry]) -> Self {
        let earlier = earlier.iter().flat_map(|prompt| message("user, before the goal", prompt));
        Self(earlier.chain(entries.iter().flat_map(labelled)).filter(|(_, text)| !text.trim().is_empty()).collect())
    }

    /// Within about `room` characters, the newest item first served. Also tells whether that is all of it.
    pub fn render(&self, mut room: usize) -> (String, bool) {
        let (mut shown, mut is_whole) = (Vec::new(), true);
        let fits = self.0.iter().map(|(_, text)| text.chars().count()).sum::<usize>() <= room;
        for (index, (label, text)) in self.0.iter().enumerate().rev() {
            if room < SHORTEST_ITEM && !fits {
                shown.push(format!("(Records 1 to {} are not shown. {RECORD_TOOL} has them.)", index + 1));
                is_whole = false;
                break;
            }
            let share = if shown.is_empty() { room * 3 / 4 } else { room / 4 };
            let (length, limit) = (text.chars().count(), if fits { room } else { share.max(SHORTEST_ITEM) });
            let mut item = format!("record {}, {label}:\n{}", index + 1, set_off(&both_ends(text, limit)));
            if length > limit {
                item += &format!("\n(Its middle is not shown. {RECORD_TOOL} has it.)");
                is_whole = false;
            }
            room = room.saturating_sub(length.min(limit) + if fits { 0 } else { label.len() });
            shown.push(item);
        }
        shown.reverse();
        (shown.join("\n"), is_whole)
    }

    pub fn spec() -> ToolSpec {
        let (number, text) = (json!({"type": "integer"}), json!({"type": "string"}));
        ToolSpec {
            name: RECORD_TOOL.to_owned(),
            description: "Reads the record with this number from a character offset, or finds those that hold query."
                .to_owned(),
            parameters: json!({"type": "object", "properties": {"number": number, "offset": number, "query": text}}),
        }
    }

    pub fn read(&self, call: &ToolCall, limit: usize) -> String {
        match Wanted::deserialize(&call.arguments) {
            Ok(Wanted { number: Some(number @ 1..), offset, .. }) if number <= self.0.len() => {
                let (mut rest, offset) = (self.0[number - 1].1.chars(), offset.unwrap_or(0));
                let page: String = rest.by_ref().skip(offset).take(limit).collect();
                let more = rest.next().map(|_| format!("\n[Read on with offset {}.]", offset + limit));
                page + &more.unwrap_or_default()
            }
            Ok(Wanted { query: Some(query), .. }) => {
                let query = fold(&query);
                let found = (1..).zip(&self.0).filter_map(|(number, (label, text))| {
                    let line = text.lines().find(|line| fold(line).contains(&query))?;
                    Some(format!("record {number}, {label}: {}", quoted(&clip(line, SHORTEST_ITEM))))
                });
                let found: Vec<_> = found.take(MOST_MATCHES).collect();
                if found.is_empty() { "No record holds that.".to_owned() } else { found.join("\n") }
            }
            _ => format!("Give a number from 1 to {}, or a query.", self.0.len()),
        }
    }
}

/// "Write down what Bob said" cannot be checked without the talk that came with it.
fn message(label: &str, prompt: &Prompt) -> [(String, String); 2] {
    let beside = "shown to the agent with that message, and not the user's words";
    [(label.to_owned(), prompt.text.clone()), (beside.to_owned(), prompt.background.trim().to_owned())]
}

fn labelled(entry: &Entry) -> Vec<(String, String)> {
    match entry {
        Entry::User(prompt) if prompt.hidden => vec![("reminder to the agent".to_owned(), "Go on.".to_owned())],
        Entry::User(prompt) => message("user", prompt).into(),
        Entry::Assistant(answer) => {
            let calls = answer.calls.iter().map(|call| match written_by(call) {
                // The file is there to be read, and may have changed since.
                Some((path, _)) if call.name == "write_file" => ("call of write_file".to_owned(), path.to_owned()),
                _ => (format!("call of {}", quoted(&call.name)), call.arguments.to_string()),
            });
            [("the agent's own words".to_owned(), answer.text.clone())].into_iter().chain(calls).collect()
        }
        Entry::Tool(result) => {
            let outcome = if result.success { "result" } else { "FAILURE" };
            vec![(format!("{outcome} of {}", quoted(&result.name)), result.output.clone())]
        }
    }
}

/// A long output's conclusion, such as a count of passed tests, is at its end.
fn both_ends(text: &str, limit: usize) -> String {
    let length = text.chars().count();
    if length <= limit {
        return text.to_owned();
    }
    clip(text, limit / 2).chars().chain(text.chars().skip(length - limit / 2)).collect()
}
