//! A model that keeps making a call that keeps failing.

use crate::chat::{Entry, ToolCall};

const WARN_AT: usize = 3;
const STOP_AT: usize = 5;
const WARNING: &str = "\n\nThis same call has now failed several times, and will fail again. Do not repeat it. \
    Try something else, or tell the user what is in the way.";
const STOP: &str =
    "\n\nThis same call keeps failing. Call no more tools. Tell the user what you tried, and what is in the way.";

/// Adds a warning to each result that repeats a failure too often. True if the model must now answer without tools.
///
/// A new call that succeeds starts the count again, since it may have mended the cause.
pub fn warn(entries: &mut [Entry]) -> bool {
    let (mut open, mut seen) = (Vec::<&ToolCall>::new(), Vec::<(&ToolCall, bool)>::new());
    let mut is_stuck = false;
    for entry in entries {
        match entry {
            Entry::User(_) => (seen, is_stuck) = (Vec::new(), false),
            Entry::Assistant(answer) => open = answer.calls.iter().collect(),
            Entry::Tool(result) => {
                let Some(call) = open.iter().find(|call| call.id == result.call_id) else { continue };
                let is_same = |(other, success): &&(&ToolCall, bool)| {
                    *success == result.success && other.name == call.name && other.arguments == call.arguments
                };
                match (result.success, seen.iter().filter(is_same).count() + 1) {
                    (true, 1) => {
                        seen.retain(|(_, success)| *success);
                        is_stuck = false;
                    }
                    (false, STOP_AT..) => {
                        result.output.push_str(STOP);
                        is_stuck = true;
                    }
                    (false, WARN_AT..) => result.output.push_str(WARNING),
                    _ => {}
                }
                seen.push((call, result.success));
            }
        }
    }
    is_stuck
}
