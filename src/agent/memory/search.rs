//! `search_history`

use crate::{
    agent::{run::Runner, tools::Output},
    chat::*,
    store::{Result, SearchHit},
    text::query_terms,
};
use std::collections::HashSet;

/// Some may turn out to be undone, or to be the answer that is shown with another.
const READ_HITS: i64 = 30;
const SHOWN_HITS: usize = 6;
/// How far after a message its answer is looked for.
const TURN_ENTRIES: i64 = 20;
const EXCERPT_CHARS: usize = 500;
const TOO_SLOW: &str = "The earlier threads are still being indexed. Search again, and it goes on where it stopped.";

impl Runner<'_> {
    pub async fn search_history(&self, query: &str) -> Result<Output> {
        let searching = tokio::time::timeout(self.agent.settings.tools.timeout.0, self.find_passages(query));
        let passages = match self.request.stop.run_until_cancelled(searching).await {
            None => return Ok(self.unfinished()),
            Some(Err(_)) => return Ok(Output::failure(TOO_SLOW)),
            Some(Ok(passages)) => passages?,
        };
        if passages.is_empty() {
            return Ok("No earlier thread of this chat has any of those words.".to_owned().into());
        }
        Ok(passages.join("\n\n").into())
    }

    /// The best matches first. A person's message comes with its answer, which may not repeat the words.
    async fn find_passages(&self, query: &str) -> Result<Vec<String>> {
        let (store, terms, zone) = (&self.agent.store, query_terms(query), self.zone());
        let (mut passages, mut shown) = (Vec::new(), HashSet::new());
        for SearchHit { thread, seq } in
            store.search_threads(&self.request.journal.conversation, query, READ_HITS).await?
        {
            if passages.len() == SHOWN_HITS {
                break;
            }
            let entries = match store.first_entries(&thread.id, thread.view.head, seq - 1, TURN_ENTRIES).await {
                Err(error) if error.is_lasting() => continue,
                entries => entries?,
            };
            let Some((hit, later)) = entries.split_first().filter(|(hit, _)| hit.seq == seq) else { continue };
            let turn = later.iter().take_while(|next| !matches!(next.entry, Entry::User(_)));
            let answer = turn.last().filter(|last| is_answer(last) && !is_answer(hit));
            let mut lines = Vec::new();
            for recorded in [hit].into_iter().chain(answer) {
                if let Some(text) = recorded.entry.said()
                    && shown.insert((thread.id.clone(), recorded.seq))
                {
                    let speaker = if is_answer(recorded) { "you" } else { "user" };
                    lines.push(format!("{speaker}: {}", quoted(&excerpt(text, &terms))));
                }
            }
            if !lines.is_empty() {
                let title = quoted(&thread.title);
                passages.push(format!("{}, in the thread {title}:\n{}", zone.stamp(hit.at), lines.join("\n")));
            }
        }
        Ok(passages)
    }
}

fn is_answer(recorded: &Recorded) -> bool {
    matches!(recorded.entry, Entry::Assistant(_))
}

/// Around the longest term that it has, which is likely the rarest.
fn excerpt(text: &str, terms: &[String]) -> String {
    let lower = text.to_lowercase();
    let found = terms.iter().filter_map(|term| Some((term.len(), lower.find(term.as_str())?))).max();
    let at = found.map_or(0, |(_, offset)| lower[..offset].chars().count());
    match at.saturating_sub(EXCERPT_CHARS / 3).min(text.chars().count().saturating_sub(EXCERPT_CHARS)) {
        0 => clip(text, EXCERPT_CHARS),
        start => format!("…{}", clip(&text.chars().skip(start).collect::<String>(), EXCERPT_CHARS)),
    }
}
