//! Which tools a server is offered, and which one it has refused.

use super::habits::Habits;
use crate::{
    chat::clip,
    model::{ToolSpec, error::mentions, schema},
};
use std::borrow::Cow;

const PLAIN_DESCRIPTION_CHARS: usize = 1024;

pub enum Culprit {
    At(usize),
    Unnamed,
}

/// The built-in tools come first, so a limit on their number spares them.
fn accepted<'a>(all: &'a [ToolSpec], habits: &Habits) -> impl Iterator<Item = &'a ToolSpec> {
    all.iter().filter(|tool| !habits.refused_tools.contains(tool)).take(habits.max_tools)
}

pub fn tools<'a>(all: &'a [ToolSpec], habits: &Habits) -> Vec<Cow<'a, ToolSpec>> {
    let plain = |ToolSpec { name, description, parameters }: &ToolSpec| ToolSpec {
        name: name.clone(),
        description: clip(description, PLAIN_DESCRIPTION_CHARS),
        parameters: schema::plain(parameters),
    };
    let fitted = |tool| if habits.wants_plain_schemas { Cow::Owned(plain(tool)) } else { Cow::Borrowed(tool) };
    accepted(all, habits).map(fitted).collect()
}

pub fn left_out(all: &[ToolSpec], habits: &Habits) -> Vec<String> {
    let mut accepted = accepted(all, habits).peekable();
    all.iter()
        .filter(|tool| accepted.next_if(|next| next.name == tool.name).is_none())
        .map(|tool| tool.name.clone())
        .collect()
}

/// `None` if the refusal is not about one tool's definition.
pub fn culprit(refusal: &str, tools: &[Cow<ToolSpec>]) -> Option<Culprit> {
    if tools.is_empty() || mentions(refusal, &["/responses", "cache_control"]) {
        return None;
    }
    let named = tools.iter().position(|tool| refusal.contains(&format!("function '{}'", tool.name)));
    // Gemini's is `tools[0].function_declarations[7]`.
    let places =
        if refusal.contains("function_declarations") { &["function_declarations["][..] } else { &["tools[", "tools."] };
    let numbered = places.iter().find_map(|before| {
        refusal.split_once(before)?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse::<usize>().ok()
    });
    let is_about_a_schema = mentions(refusal, &["schema", "parameters", "unmarshal", "properties"])
        && mentions(refusal, &["tool", "function"]);
    named.or(numbered).filter(|at| *at < tools.len()).map(Culprit::At).or(is_about_a_schema.then_some(Culprit::Unnamed))
}
