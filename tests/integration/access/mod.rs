//! Who may do what. Ada is an admin; Bob and Carol are not, unless a test says so.

mod approvals;
mod channels;
mod goals;
mod grants;
mod names;
mod policy;
mod steering;
mod withdrawal;

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::*;

/// Anyone may approve `calculator` in a run of their own. Only an admin may approve `shell`.
const GATED: &str = "[tools]\nshell = true\nsandbox = 'none'\nask = ['shell', 'calculator']\n";
const RESERVED: &str = "[access]\nadmin_tools = ['calculator']\n";
/// What the model reads of a call that `admin_tools` has refused.
const ADMINS_ONLY: &str = "Only an admin may use this tool";

/// A bot whose goals end blocked after each answer, so that a test can take them up again.
async fn start(settings: &str) -> Bot {
    let bot = Bot::with(settings).await;
    bot.model.otherwise(Purpose::Judge, |_| verdict("blocked"));
    bot
}

/// Replies go out in order, so none that was sent to `chat` before is repeated after the kill.
async fn restart(bot: &mut Bot, chat: &Chat) {
    chat.ask("/start", says("welcome")).await;
    bot.restart().await;
}

async fn reload(bot: &Bot, settings: &str) {
    bot.home.configure(settings);
    bot.home.run(&["reload"]).await.success();
}

fn listing(key: &str, users: &[User]) -> String {
    let ids: Vec<_> = users.iter().map(|user| user.id).collect();
    format!("[channels.telegram]\n{key} = {ids:?}\n")
}

fn verdict(status: &str) -> Reply {
    Reply::json(json!({"criteria": [{"number": 1, "met": false, "quote": ""}], "status": status, "progress": true}))
}

/// Its result is `ran`.
fn shell() -> Reply {
    Reply::tool("shell", json!({"command": "echo ran"}))
}

/// Its result is `42`.
fn sum() -> Reply {
    Reply::tool("calculator", json!({"expression": "6*7"}))
}

fn question() -> Reply {
    Reply::tool("ask_user", json!({"question": "Which folder?", "options": ["docs", "logs"]}))
}

fn to_bot(text: &str) -> Post {
    if text.starts_with('/') { Post::text(text) } else { Post::mention(text) }
}

async fn talk(chat: &Chat, text: &str) {
    chat.ask(to_bot(text), Matcher::from("echo:").and(text)).await;
}

/// Has `text` lead to `call`, and gives the card that asks about it.
async fn card(bot: &Bot, chat: &Chat, text: &str, call: Reply) -> Sent {
    bot.model.chat(call);
    chat.ask(to_bot(text), says("approval-request")).await
}

/// Has `text` lead to `call` with nobody asked, and gives the result that the model read.
async fn unasked(bot: &Bot, chat: &Chat, text: &str, call: Reply) -> String {
    bot.model.chat(call);
    result_after(bot, chat, || chat.say(to_bot(text))).await
}

/// Waits for the answer that `act` leads to in `chat`, and gives the last result that the model read before it.
async fn result_after(bot: &Bot, chat: &Chat, act: impl FnOnce() -> Said) -> String {
    static ANSWERS: AtomicUsize = AtomicUsize::new(0);
    let answer = format!("Answer {} is complete", ANSWERS.fetch_add(1, Ordering::Relaxed));
    let earlier = bot.model.asked(Purpose::Chat).len();
    bot.model.chat(answer.as_str());
    act();
    chat.expect(&answer).await;
    let prompts = bot.model.asked(Purpose::Chat);
    let result = prompts[earlier..].iter().find_map(|prompt| prompt.turns.last().filter(|turn| turn.role == "tool"));
    result.expect("the model has read a result").text.clone()
}

/// Presses a button of an approval's card, and gives the result that the model read.
async fn decide(bot: &Bot, chat: &Chat, card: &Sent, button: &str) -> String {
    result_after(bot, chat, || chat.press(card, says(button))).await
}

async fn closed(chat: &Chat, card: &Sent, expected: &Matcher) {
    chat.changed(card, |card| expected.matches(&card.text) && card.buttons.is_empty()).await;
}

async fn blocked_goal(chat: &Chat) {
    chat.ask("/goal Tidy up", says("goal-ended-blocked")).await;
}

async fn run_unattended(chat: &Chat) {
    let card = chat.ask("/goal", says("goal-card")).await;
    chat.press(&card, says("button-unattended"));
    chat.expect(says("goal-unattended")).await;
}

/// Has Sam ask to be let in, and gives his code.
async fn apply(bot: &Bot) -> String {
    let reply = bot.private(STRANGER).ask("Let me in", says("pair-code")).await;
    reply.text.split_whitespace().next_back().unwrap().to_owned()
}

/// The console's page for a Telegram chat.
fn console(chat: &Chat) -> String {
    format!("/api/v1/console/conversations/telegram:{}", chat.place.chat)
}

/// Presses Resume in the console, and gives what the operator is told.
async fn resume_in_console(bot: &Bot, chat: &Chat) -> Value {
    let button = bot.api().get(&console(chat)).await.ok()["goal_buttons"][0].take();
    assert_eq!(button["name"], "resume");
    bot.api().post(&format!("{}/press", console(chat)), json!({"action": button["action"]})).await.ok()["notice"].take()
}
