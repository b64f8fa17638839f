//! Looking for the verifier's quotes in the work, and in what was really said and done.

use super::{Case, Exhibit, exhibits::Role, has_quote};
use crate::chat::{ASK_TOOL, Basis, Entry, ToolCall, names_file};
use std::borrow::Cow;

/// Tools whose result is only what a person, a subagent or the agent itself says, or that a file is to be sent.
const CLAIMS: [&str; 5] = [ASK_TOOL, "task", "wait", "send_file", "present_files"];

pub struct Sources<'a> {
    texts: Vec<(Basis, Cow<'a, str>)>,
    /// What the verifier was shown of the files that the work comes from.
    inputs: Vec<&'a str>,
    /// The paths and the texts of the files that it was shown as the work.
    pub outputs: Vec<(&'a str, &'a str)>,
}

/// The path and the text that a call puts in a file.
pub(super) fn written_by(call: &ToolCall) -> Option<(&str, &str)> {
    let key = match &*call.name {
        "write_file" => "content",
        "edit_file" => "new_text",
        _ => return None,
    };
    Some((call.arguments["path"].as_str()?, call.arguments[key].as_str()?))
}

impl<'a> Sources<'a> {
    /// What a call was to write is not among them: the file itself is, as it is now.
    pub fn of(case: &Case<'a>, exhibits: &'a [Exhibit]) -> Self {
        let (plan, entries) = (&case.goal.plan, case.entries);
        let sources = entries.iter().filter_map(|entry| match entry {
            Entry::Tool(result) if CLAIMS.contains(&&*result.name) => Some((Basis::Words, &result.output)),
            Entry::Tool(result) => result.success.then_some((Basis::ToolResult, &result.output)),
            Entry::Assistant(answer) => Some((Basis::Words, &answer.text)),
            // Asking for something is no evidence that it was done.
            Entry::User(prompt) => {
                (!prompt.hidden && prompt.text != plan.objective).then_some((Basis::Words, &prompt.text))
            }
        });
        let mut texts: Vec<_> = sources.map(|(basis, text)| (basis, text.into())).collect();
        let passed = plan.checks.iter().filter(|check| check.has_passed());
        texts.extend(passed.map(|check| (Basis::ToolResult, check.command.as_str().into())));
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for Exhibit { role, path, text } in exhibits {
            match role {
                Role::Changed | Role::Delivered => {
                    texts.push((Basis::File, format!("{path}\n{text}").into()));
                    outputs.push((path.as_str(), text.as_str()));
                }
                Role::Source | Role::Original => inputs.push(text.as_str()),
                Role::Listing => {}
            }
        }
        Self { texts, inputs, outputs }
    }

    pub fn add(&mut self, basis: Basis, text: String) {
        self.texts.push((basis, text.into()));
    }

    /// A small model that has seen the work often copies the criterion or a source instead. That is neither made up nor
    /// the agent's report, and the file that it was shown is then the evidence.
    pub fn file_behind(&self, quote: &str, criterion: &str) -> Option<&str> {
        let is_copied = self.inputs.iter().chain([&criterion]).any(|text| has_quote(text, quote));
        let named = self.outputs.iter().find(|(path, _)| names_file(criterion, path));
        named.or(self.outputs.last()).filter(|_| is_copied).map(|(_, text)| *text)
    }

    /// The strongest source that has `quote`.
    pub fn basis_of(&self, quote: &str, is_action: bool) -> Option<Basis> {
        let mut sources: Vec<_> = self.texts.iter().filter(|(basis, _)| !is_action || *basis != Basis::Words).collect();
        sources.sort_by_key(|(basis, _)| *basis);
        sources.into_iter().find(|(_, text)| has_quote(text, quote)).map(|(basis, _)| *basis)
    }
}
