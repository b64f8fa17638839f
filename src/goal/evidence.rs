//! Looking for the judge's quotes in what was really said and done.

use crate::chat::{ASK_TOOL, Entry, Plan, ToolCall};

/// A shorter quote is found almost anywhere, unless it is a whole message.
const SHORTEST_QUOTE: usize = 4;
/// Tools whose result is only what a person or a subagent says.
const CLAIMS: [&str; 2] = [ASK_TOOL, "task"];

/// The path and the text that a call puts in a file.
pub fn written_by(call: &ToolCall) -> Option<(&str, &str)> {
    let key = match &*call.name {
        "write_file" => "content",
        "edit_file" => "new_text",
        _ => return None,
    };
    Some((call.arguments["path"].as_str()?, call.arguments[key].as_str()?))
}

pub fn is_found(quote: &str, needs_tool: bool, plan: &Plan, entries: &[Entry]) -> bool {
    let has_succeeded = |call: &&ToolCall| {
        entries.iter().any(|entry| matches!(entry, Entry::Tool(result) if result.call_id == call.id && result.success))
    };
    let mut sources = Vec::new();
    for entry in entries {
        match entry {
            Entry::Tool(result) if result.success && !(needs_tool && CLAIMS.contains(&&*result.name)) => {
                sources.push(&*result.output);
            }
            Entry::Assistant(answer) => {
                sources.extend(answer.calls.iter().filter(has_succeeded).filter_map(written_by).map(|(_, text)| text));
                sources.extend((!needs_tool).then_some(&*answer.text));
            }
            // Asking for something is no evidence that it was done.
            Entry::User(prompt) if !needs_tool && !prompt.hidden && prompt.text != plan.objective => {
                sources.push(&prompt.text)
            }
            _ => {}
        }
    }
    is_among(quote, sources)
}

/// In a failure's output too, since it can show that a criterion no longer holds.
pub fn is_in_a_result(quote: &str, entries: &[Entry]) -> bool {
    let outputs = entries.iter().filter_map(|entry| match entry {
        Entry::Tool(result) => Some(&*result.output),
        _ => None,
    });
    is_among(quote, outputs)
}

/// A quote may skip passages with an ellipsis. Its parts must then stand in one source, in their order.
fn is_among<'a>(quote: &str, sources: impl IntoIterator<Item = &'a str>) -> bool {
    let parts: Vec<_> = quote.replace("...", "…").split('…').map(bare).filter(|part| !part.is_empty()).collect();
    let is_long_enough = parts.iter().any(|part| part.chars().count() >= SHORTEST_QUOTE);
    sources.into_iter().map(bare).any(|text| {
        let has_all = || parts.iter().try_fold(&*text, |rest, part| Some(rest.split_once(part)?.1)).is_some();
        parts == [&*text] || is_long_enough && has_all()
    })
}

/// Without what a model changes in copying: white space, case, Markdown's marks and a closing stop.
fn bare(text: &str) -> String {
    let kept = text.chars().filter(|c| !c.is_whitespace() && !"*_`#\"“”".contains(*c)).flat_map(char::to_lowercase);
    kept.collect::<String>().trim_end_matches(['.', '。']).to_owned()
}
