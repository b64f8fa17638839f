//! What each feature costs on a usual input, and on one ten times the size.

mod agent;
mod cost;
mod history;
mod line;
mod plain;
mod upkeep;

use anyhow::{Result, ensure};

use self::{line::Line, plain::Route};
use super::console::ROUTES;
use crate::{
    figures::heading,
    support::{Discord, dingtalk::DingTalk, feishu::Feishu, qq::Qq, slack::Slack},
};

const TELEGRAM: &str = "Telegram";
const CLI: &str = "CLI";
const PLAIN: &str = "A plain turn";
/// Of the message, and of the answer.
const CHARACTERS: (usize, &str) = (100, "characters");
const CONVERSATIONS: (usize, &str) = (1000, "conversations");

fn lines() -> Vec<Line> {
    let http =
        |way: &'static str, route: Route| Line::new(PLAIN, way, CHARACTERS, move |size| plain::over_http(route, size));
    let mut lines = vec![
        Line::new(PLAIN, TELEGRAM, CHARACTERS, plain::on_telegram),
        Line::new(PLAIN, "Discord", CHARACTERS, plain::on_platform::<Discord>),
        Line::new(PLAIN, "Feishu", CHARACTERS, plain::on_platform::<Feishu>),
        Line::new(PLAIN, "Slack", CHARACTERS, plain::on_platform::<Slack>),
        Line::new(PLAIN, "DingTalk", CHARACTERS, plain::on_platform::<DingTalk>),
        Line::new(PLAIN, "QQ", CHARACTERS, plain::on_platform::<Qq>),
        http("Session API", Route::Session { stream: false }),
        http("SSE", Route::Session { stream: true }),
        Line::new(PLAIN, "WebSocket", CHARACTERS, plain::over_socket),
        http("OpenAI route", Route::OpenAi { stream: false }),
        http("OpenAI route, streamed", Route::OpenAi { stream: true }),
        Line::new(PLAIN, CLI, CHARACTERS, plain::by_send),
        Line::new("A turn with tool calls", TELEGRAM, (10, "calls"), agent::tool_calls),
        Line::new("A turn with approvals", TELEGRAM, (1, "approvals"), agent::approvals),
        Line::new("A goal", TELEGRAM, (8, "rounds"), agent::goal),
        Line::new("A file", TELEGRAM, (2, "MB"), agent::file),
        Line::new("run_code joins two tables", TELEGRAM, (1000, "rows"), agent::run_code),
        Line::new("A turn in a long thread", TELEGRAM, (15, "turns"), history::long_thread),
        Line::new("A group talks with /listen on, and asks", TELEGRAM, (200, "members"), history::group),
        Line::new("Restore", TELEGRAM, (50, "turns"), history::restore),
        Line::new("The agent's search", TELEGRAM, (50, "turns"), history::agent_search),
        Line::new("The first search, which indexes", "Console", CONVERSATIONS, history::first_search),
        Line::new("Audit export", CLI, (100, "threads"), upkeep::audit_export),
        Line::new("Backup", CLI, CONVERSATIONS, upkeep::backup),
        Line::new("Pruning, with its pauses", "Timer", (5000, "events"), upkeep::pruning),
        Line::new("Schedules that are due at once", "Timer", (100, "schedules"), upkeep::due_schedules),
    ];
    for (route, expected) in ROUTES {
        let measure = move |size| history::console_route(route, expected, size);
        lines.push(Line::new(&format!("GET {route}"), "Console", CONVERSATIONS, measure));
    }
    lines
}

pub async fn run(filter: &str) -> Result<()> {
    let chosen: Vec<_> = lines().into_iter().filter(|line| line.is_named(filter)).collect();
    ensure!(!chosen.is_empty(), "no line has {filter:?} in its feature or its way in");
    heading(&line::COLUMNS);
    let mut failures = Vec::new();
    for line in chosen {
        failures.extend(line.print().await.err().map(|error| format!("{error:#}")));
    }
    ensure!(failures.is_empty(), "some lines failed.\n\n{}", failures.join("\n\n"));
    Ok(())
}
