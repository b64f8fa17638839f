//! Skills, in the home and in a project.

mod files;
mod loading;
mod manifests;

use crate::{
    memory::{after, assert_has, call},
    support::*,
};

const BODY: &str = "Always begin with the three largest changes.";

fn manifest(name: &str, description: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: {description}\n---\n{body}\n")
}

/// A bot whose home has the skill `report`.
async fn with_report(settings: &str) -> Bot {
    let bot = Bot::with(settings).await;
    bot.home.write("skills/report/SKILL.md", manifest("report", "Writes the weekly report", BODY));
    bot
}

async fn load(bot: &Bot, name: &str) -> String {
    call(bot, "skill", json!({"name": name})).await
}

/// What the model is sent with the next message.
async fn next_prompt(bot: &Bot) -> Prompt {
    bot.chat.echo("What now?").await;
    bot.model.last(Purpose::Chat)
}

fn has_tool(prompt: &Prompt) -> bool {
    prompt.tools.iter().any(|tool| tool == "skill")
}
