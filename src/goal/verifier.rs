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
            match self.attempt(case, &exhibits, room).await? {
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
        room: usize,
    ) -> Result<Result<Option<Verdict>, ModelError>> {
        let (plan, mut sources) = (&case.goal.plan, Sources::of(case, &exhibits.shown));
        let written = match self.look(case, exhibits, &mut sources, room, MAX_STEPS).await? {
            Ok(Some(written)) => written,
            other => return Ok(other.map(|_| None)),
        };
        let (verdict, unfounded) = written.weigh(plan, &sources, case.entries);
        if unfounded.is_empty() || sources.outputs.is_empty() {
            return Ok(Ok(Some(verdict)));
        }
        // Having seen a file, a model often quotes the agent's report of it. So it looks again, without the report.
        let without_report = case.entries.iter().cloned().map(|entry| match entry {
            Entry::Assistant(answer) => Entry::Assistant(Answer { text: String::new(), ..answer }),
            other => other,
        });
        let blind = Case { entries: &without_report.collect::<Vec<_>>(), ..*case };
        Ok(Ok(Some(match self.look(&blind, exhibits, &mut sources, room, 0).await? {
            Ok(Some(second)) => {
                written.corrected(&second, &unfounded, plan.criteria.len()).weigh(plan, &sources, case.entries).0
            }
            _ => verdict,
        })))
    }

    /// What its tools show is added to `sources`. `None` if its reply cannot be read.
    async fn look(
        &self,
        case: &Case<'_>,
        exhibits: &Exhibits,
        sources: &mut Sources<'_>,
        room: usize,
        mut steps_left: usize,
    ) -> Result<Result<Option<Written>, ModelError>> {
        let record = Record::of(case.earlier, case.entries);
        let (opening, is_whole) = case.render(self.model, &record, &exhibits.shown, room);
        let inspector = self.inspector.filter(|_| !exhibits.shown.is_empty());
        let tools = inspector.into_iter().flat_map(Inspector::specs).chain((!is_whole).then(Record::spec));
        let mut request = Request {
            system: PROMPT.to_owned(),
            entries: vec![Entry::User(Prompt::text(opening))],
            tools: tools.filter(|_| steps_left > 0).collect(),
            is_exact: true,
            can_wait: true,
            ..Request::default()
        };
        let mut is_deciding = request.tools.is_empty();
        loop {
            // Many servers call no tool while they are held to a schema.
            request.schema = is_deciding.then(|| schema(case.goal.plan.criteria.len()));
            request.forbids_calls = is_deciding && !request.tools.is_empty();
            let answer = match self.model.complete(&request, self.meter, &|_| {}).await {
                Ok(reply) => reply.answer,
                Err(error) => return Ok(Err(error)),
            };
            let (calls, written) = (answer.calls.clone(), read_json::<Written>(&answer.text));
            if is_deciding || calls.is_empty() && written.is_some() {
                return Ok(Ok(written));
            }
            request
                .entries
                .extend((!calls.is_empty() || !answer.text.trim().is_empty()).then_some(Entry::Assistant(answer)));
            for call in &calls {
                request.entries.push(Entry::Tool(self.call(call, &record, room / 3, sources, exhibits).await?));
            }
            steps_left -= 1;
            let is_full =
                request.entries.iter().map(estimate_entry).sum::<usize>() > self.model.context_tokens() * 3 / 5;
            is_deciding = calls.is_empty() || steps_left == 0 || is_full;
            request.entries.extend(is_deciding.then(|| Entry::User(Prompt::text(DECIDE))));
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
