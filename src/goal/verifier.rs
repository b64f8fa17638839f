//! The verifier: a run of its own, with a fresh context and tools that only read.

use super::{
    Case, Language, Verdict,
    doubts::doubts,
    evidence::Sources,
    exhibits::{Defect, Exhibit, Exhibits, Role},
    read_json,
    record::{RECORD_TOOL, Record},
    room_for,
    verdict::{Written, schema},
};
use crate::{
    agent::Inspector,
    chat::*,
    model::{ModelError, Profile, Request, estimate_entry},
    store::Result,
};
use std::time::Duration;

const PROMPT: &str = include_str!("prompts/verifier.txt");
const DECIDE: &str = "Now give your verdict, as the JSON object alone.";
/// The most characters of the first message. The rest is a call away.
const OPENING_CHARS: usize = 60_000;
const ATTEMPTS: usize = 3;
/// Model calls with tools, in one attempt.
const MAX_STEPS: usize = 12;

pub enum Outcome {
    Verdict(Verdict),
    Unreadable,
    /// The provider asks to be left alone for this long at least.
    Away(Duration),
}

pub struct Verifier<'a> {
    pub model: &'a Profile,
    pub meter: &'a Meter,
    /// `None`: it has only the record to go by.
    pub inspector: Option<&'a Inspector<'a>>,
}

impl Verifier<'_> {
    pub async fn verify(&self, case: &Case<'_>) -> Result<Outcome> {
        let mut exhibits = match self.inspector {
            Some(inspector) => Exhibits::gather(case, inspector).await?,
            None => Exhibits::default(),
        };
        if !exhibits.defects.is_empty() {
            return Ok(Outcome::Verdict(refuse_defects(case, &exhibits.defects)));
        }
        let doubts = match self.inspector {
            Some(inspector) => doubts(case.goal, &exhibits.shown, inspector).await?,
            None => Vec::new(),
        };
        if doubts.iter().any(|doubt| !case.goal.work.doubts.contains(doubt)) {
            let verdict = Verdict::not_yet(case.goal.plan.clone(), case.entries);
            return Ok(Outcome::Verdict(Verdict { doubts: Some(doubts), ..verdict }));
        }
        let (path, text) = ("found by code, and put to the agent, who has not mended it".to_owned(), doubts.join("\n"));
        exhibits.shown.extend((!doubts.is_empty()).then_some(Exhibit { role: Role::Listing, path, text }));
        let (language, mut most) = (Language::of([case.goal.plan.objective.as_str()]), OPENING_CHARS);
        for _ in 0..ATTEMPTS {
            let room = room_for(self.model, most * 3 / 2, language) * 2 / 3;
            match self.attempt(case, &exhibits, language, room).await? {
                Ok(Some(verdict)) => return Ok(Outcome::Verdict(Verdict { doubts: Some(doubts), ..verdict })),
                Ok(None) => tracing::warn!("the verifier's verdict could not be read"),
                Err(ModelError::ContextOverflow { .. }) => most = room / 2,
                Err(error) => {
                    tracing::warn!(%error, "the verifier failed");
                    if let Some(retry_after) = error.outage() {
                        return Ok(Outcome::Away(retry_after));
                    }
                }
            }
        }
        Ok(Outcome::Unreadable)
    }

    async fn attempt(
        &self,
        case: &Case<'_>,
        exhibits: &Exhibits,
        language: Language,
        room: usize,
    ) -> Result<Result<Option<Verdict>, ModelError>> {
        let (plan, record) = (&case.goal.plan, Record::of(case.earlier, case.entries));
        let (opening, is_whole) = case.render(&record, &exhibits.shown, room);
        let mut sources = Sources::of(plan, case.entries);
        for Exhibit { role, path, text } in &exhibits.shown {
            match role {
                Role::Changed | Role::Delivered => {
                    sources.add(Basis::File, format!("{path}\n{text}"));
                    sources.outputs.push((path, text));
                }
                Role::Source | Role::Original => sources.inputs.push(text),
                Role::Listing => {}
            }
        }
        for check in plan.checks.iter().filter(|check| check.has_passed()) {
            sources.add(Basis::ToolResult, check.command.clone());
        }
        let inspector = self.inspector.filter(|_| !exhibits.shown.is_empty());
        let tools = inspector.into_iter().flat_map(Inspector::specs).chain((!is_whole).then(Record::spec));
        let mut request = Request {
            system: PROMPT.to_owned(),
            entries: vec![Entry::User(Prompt::text(format!(
                "{opening}\n\nThe goal is written in {}: write your reasons in it, and never translate a quote.",
                language.name()
            )))],
            tools: tools.collect(),
            is_exact: true,
            can_wait: true,
            ..Request::default()
        };
        let (mut steps, mut is_deciding, mut first) = (0, request.tools.is_empty(), None);
        loop {
            // Many servers call no tool while they are held to a schema.
            request.schema = is_deciding.then(|| schema(plan.criteria.len()));
            request.forbids_calls = is_deciding && !request.tools.is_empty();
            let answer = match self.model.complete(&request, self.meter, &|_| {}).await {
                Ok(reply) => reply.answer,
                Err(_) if first.is_some() => return Ok(Ok(first)),
                Err(error) => return Ok(Err(error)),
            };
            let (calls, written) = (answer.calls.clone(), read_json::<Written>(&answer.text));
            let is_empty = calls.is_empty() && answer.text.trim().is_empty();
            request.entries.extend((!is_empty).then_some(Entry::Assistant(answer)));
            let next = if !calls.is_empty() && !is_deciding {
                for call in &calls {
                    let result = self.call(call, &record, room / 3, &mut sources, exhibits).await?;
                    request.entries.push(Entry::Tool(result));
                }
                steps += 1;
                let is_full =
                    request.entries.iter().map(estimate_entry).sum::<usize>() > self.model.context_tokens() * 3 / 5;
                if steps < MAX_STEPS && !is_full {
                    continue;
                }
                DECIDE.to_owned()
            } else if let Some(written) = written {
                let (verdict, unfounded) = written.weigh(plan, &sources, case.entries);
                // Having seen a file, a model often quotes the agent's report of it.
                if unfounded.is_empty() || first.is_some() || inspector.is_none() || !calls.is_empty() {
                    return Ok(Ok(Some(verdict)));
                }
                first = Some(verdict);
                ask_for_quotes(&unfounded)
            } else if is_deciding {
                return Ok(Ok(first));
            } else {
                DECIDE.to_owned()
            };
            is_deciding = true;
            request.entries.push(Entry::User(Prompt::text(next)));
        }
    }

    async fn call(
        &self,
        call: &ToolCall,
        record: &Record,
        limit: usize,
        sources: &mut Sources<'_>,
        exhibits: &Exhibits,
    ) -> Result<ToolResult> {
        let (output, success) = match self.inspector.filter(|_| call.name != RECORD_TOOL) {
            Some(inspector) => inspector.call(call, limit).await?,
            None => (record.read(call, limit), true),
        };
        // What the user sent shows nothing of the work.
        let is_source = exhibits.shown.iter().any(|it| it.role == Role::Source && call.arguments["path"] == *it.path);
        if success && !is_source && call.name != RECORD_TOOL {
            let is_sum = matches!(&*call.name, "run_code" | "calculator");
            sources.add(if is_sum { Basis::Recomputed } else { Basis::File }, output.clone());
        }
        Ok(ToolResult { call_id: call.id.clone(), name: call.name.clone(), output, success, took: Duration::ZERO })
    }
}

fn ask_for_quotes(numbers: &[usize]) -> String {
    let numbers = numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
    format!(
        "Your quote for criterion {numbers} is not in the work. Write the JSON object again, with a line copied exactly \
         from the agent's file or from a tool's result as that quote."
    )
}

/// A broken file is called off with this verdict, so one that the goal does not name is in the way only once.
fn refuse_defects(case: &Case, defects: &[Defect]) -> Verdict {
    let mut verdict = Verdict::not_yet(case.goal.plan.clone(), case.entries);
    let mut notes = Vec::new();
    for Defect { path, reason, file } in defects {
        let reason = format!("{path} does not count: {reason}.");
        let named = verdict.plan.criteria.iter_mut().filter(|criterion| names_file(&criterion.text, path));
        if named.map(|criterion| criterion.reopen(Some(reason.clone()))).count() == 0 {
            notes.push(reason);
        }
        verdict.broken_files.extend(file.clone());
    }
    Verdict { note: Some(notes.join(" ")).filter(|note| !note.is_empty()), ..verdict }
}
