//! A goal that is checked, takes corrections, waits and keeps quiet.

mod checks;
mod footing;
mod listing;
mod opinions;
mod quiet;
mod quotes;
mod steering;
mod verifying;
mod waiting;

use crate::support::*;

/// A finding for each criterion: a quote where it is met, and a reason after `!` where it is not.
fn findings(found: &[&str]) -> Reply {
    let criteria = found.iter().map(|text| match text.strip_prefix('!') {
        Some(reason) => json!({"met": false, "reason": reason}),
        None => json!({"met": true, "quote": text}),
    });
    let status = if found.iter().any(|text| text.starts_with('!')) { "not_yet" } else { "met" };
    Reply::json(json!({"criteria": criteria.collect::<Vec<_>>(), "status": status, "progress": true}))
}

fn write(path: &str, content: &str) -> Reply {
    Reply::tool("write_file", json!({"path": path, "content": content}))
}

fn code(source: &str) -> Reply {
    Reply::tool("run_code", json!({"code": source}))
}

fn add(sum: &str) -> Reply {
    Reply::tool("calculator", json!({"expression": sum}))
}

/// Sets a goal, and holds its first run in the model, which then gives `reply`. Gives the goal's card too.
async fn hold(bot: &Bot, chat: &Chat, objective: &str, reply: impl Into<Reply>) -> (Barrier, Sent) {
    let barrier = Barrier::new();
    bot.model.chat(reply.into().after(&barrier));
    let card = chat.ask(format!("/goal {objective}"), says("goal-state-running")).await;
    barrier.reached().await;
    (barrier, card)
}

fn count(bot: &Bot, purpose: Purpose) -> usize {
    bot.model.asked(purpose).len()
}
