//! What each feature costs through each way in, on a usual input and on one ten times the size.

mod agent;
mod cost;
mod history;
mod line;
mod pages;
mod talk;
mod upkeep;
mod way;

use anyhow::{Result, ensure};

use self::{
    cost::Cost,
    line::{Line, Size},
    pages::Homes,
    way::{Ability, Way},
};
use super::console::ROUTES;
use crate::figures::heading;

const CONVERSATIONS: Size = (1000, "conversations");
const TURNS: Size = (15, "turns");

fn through<F>(ways: &[Way], feature: &str, size: Size, measure: fn(Way, usize) -> F) -> Vec<Line>
where
    F: Future<Output = Result<Cost>> + 'static,
{
    ways.iter().map(|&way| Line::new(feature, way.name, size, move |size| measure(way, size))).collect()
}

fn in_chats(ways: &[Way]) -> Vec<Line> {
    let with = |ability| ways.iter().copied().filter(|way| way.abilities.contains(&ability)).collect::<Vec<_>>();
    let features = [
        through(ways, "A plain turn", (100, "characters"), agent::plain),
        through(ways, "A turn with tool calls", (10, "calls"), agent::tool_calls),
        through(ways, "A turn with approvals", (1, "approvals"), agent::approvals),
        through(ways, "A goal", (8, "rounds"), agent::goal),
        through(&with(Ability::Files), "A file", (2, "MB"), agent::file),
        through(ways, "run_code joins two tables", (1000, "rows"), agent::run_code),
        through(ways, "A turn in a long thread", TURNS, history::long_thread),
        through(&with(Ability::Groups), "A group talks with /listen on, and asks", (100, "members"), history::group),
        through(ways, "Restore", TURNS, history::restore),
        through(ways, "The agent's search", TURNS, history::search),
        through(&with(Ability::Unprompted), "Schedules that are due at once", (25, "schedules"), upkeep::due_schedules),
    ];
    features.into_iter().flatten().collect()
}

fn for_operators() -> Vec<Line> {
    let homes = Homes::default();
    let indexed = homes.clone();
    let first_search = move |size| indexed.clone().first_search(size);
    let mut lines = vec![
        Line::new("Audit export", "CLI", (100, "threads"), upkeep::audit_export),
        Line::new("Backup", "CLI", CONVERSATIONS, upkeep::backup),
        Line::new("Pruning, with its pauses", "Timer", (5000, "events"), upkeep::pruning),
        Line::new("The first search, which indexes", "Console", CONVERSATIONS, first_search),
    ];
    for (route, expected) in ROUTES {
        let homes = homes.clone();
        let measure = move |size| homes.clone().route(route, expected, size);
        lines.push(Line::new(&format!("GET {route}"), "Console", CONVERSATIONS, measure));
    }
    lines
}

pub async fn run(words: &[String]) -> Result<()> {
    let lines = in_chats(&Way::all().await).into_iter().chain(for_operators());
    let chosen: Vec<_> = lines.filter(|line| words.iter().all(|word| line.is_named(word))).collect();
    ensure!(!chosen.is_empty(), "no line has all of {words:?} in its feature and its way in");
    heading(&line::COLUMNS);
    let mut failures = Vec::new();
    for line in chosen {
        failures.extend(line.print().await.err().map(|error| format!("{error:#}")));
    }
    ensure!(failures.is_empty(), "some lines failed.\n\n{}", failures.join("\n\n"));
    Ok(())
}
