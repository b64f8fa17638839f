//! What real agents sent, played to the real binary.

use super::*;

/// The messages of each of a recording's prompts, from the agent.
fn prompts(name: &str) -> Vec<Vec<Value>> {
    let folder = std::env::var("GOALPOST_RECORDINGS").expect("GOALPOST_RECORDINGS names the recordings' folder");
    let (mut prompts, mut is_open) = (Vec::<Vec<Value>>::new(), false);
    for line in fs::read_to_string(format!("{folder}/acp/{name}.jsonl")).unwrap().lines() {
        let line: Value = serde_json::from_str(line).unwrap();
        let message = &line["message"];
        if message["method"] == "session/prompt" {
            prompts.push(Vec::new());
            is_open = true;
        } else if is_open && line["from"] == "agent" {
            prompts.last_mut().unwrap().push(message.clone());
        }
        is_open &= line["event"].is_null() && message["result"]["stopReason"].is_null();
    }
    prompts
}

/// Plays a prompt. At a permission request, `decide` is awaited, and the option that was chosen is given.
async fn play(mut turn: Turn, messages: &[Value], decide: impl AsyncFn()) -> Option<String> {
    let mut chosen = None;
    for message in messages {
        let text = message.to_string().replace("/project", turn.folder.to_str().unwrap());
        let mut message: Value = serde_json::from_str(&text).unwrap();
        if message["method"].is_null() {
            turn.reply("result", message["result"].take());
            break;
        }
        if let Some(session) = message.pointer_mut("/params/sessionId") {
            *session = turn.session.clone().into();
        }
        turn.write_line(&message);
        if message["method"] == "session/request_permission" {
            decide().await;
            chosen = Some(turn.decision().await);
        }
    }
    chosen
}

#[tokio::test]
#[ignore = "needs the recordings"]
async fn recordings_of_edits_become_approvals_with_their_diff() {
    for (name, option) in [("claude_kill_load", "allow-once"), ("opencode_edit_allowed", "once")] {
        let (bot, agent) = start("").await;
        let approve = async || {
            bot.chat.expect(says("approval-patch").and("+++ note.txt").and("│ +hello")).await;
            bot.chat.say("/approve");
        };
        let chosen = play(prompt(&bot.chat, &agent, "Go").await, &prompts(name)[0], approve).await;
        assert_eq!((chosen.as_deref(), bot.chat.count_finals("Working on it.")), (Some(option), 1));
        if option == "once" {
            bot.chat.expect(exactly("Finished.")).await;
        }
    }
}

#[tokio::test]
#[ignore = "needs the recordings"]
async fn recordings_of_codex_show_a_rejection_and_an_error_as_what_they_are() {
    let ((bot, agent), recorded) = (start("").await, prompts("codex_cancel_reject_error"));
    let reject = async || {
        let card = bot.chat.expect(says("approval-shell").and("second.txt")).await;
        assert!(!says("approval-other-arguments").matches(&card.text), "{}", card.text);
        bot.chat.say("/reject");
    };
    assert_eq!(play(prompt(&bot.chat, &agent, "Go").await, &recorded[2], reject).await.unwrap(), "cancel");
    play(agent.turn().await, &recorded[3], async || {}).await;
    bot.chat.expect(says("failure-llm-error")).await;
    assert_eq!(bot.chat.count("scripted failure") + bot.chat.count("metadata"), 0);
}
