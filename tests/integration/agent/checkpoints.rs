use super::*;

async fn prompts_in_sight(bot: &Bot) -> Vec<String> {
    bot.chat.echo("What now?").await;
    let prompt = bot.model.last(Purpose::Chat);
    prompt.texts("user").split_last().unwrap().1.iter().map(|text| text.to_string()).collect()
}

#[tokio::test]
async fn a_checkpoint_is_saved_at_each_turn_and_each_pause_of_its_own_thread() {
    let bot = Bot::start().await;
    bot.chat.echo("alder").await;
    bot.model.chat(Reply::tool("ask_user", json!({"question": "Which?"})));
    bot.chat.ask("birch", "Which?").await;
    bot.chat.ask("/checkpoints", says("checkpoints").and("1. alder\n2. birch ⏸")).await;

    bot.chat.ask("/new", says("new-thread")).await;
    bot.chat.echo("cedar").await;
    let list = bot.chat.ask("/checkpoints", says("checkpoints").and("1. cedar")).await;
    assert!(!list.text.contains("birch"));
    bot.chat.ask("/restore 2", says("checkpoint-unknown")).await;
}

#[tokio::test]
async fn undo_takes_back_one_turn_at_a_time() {
    let bot = Bot::start().await;
    for word in ["alder", "birch", "cedar"] {
        bot.chat.echo(word).await;
    }
    for _ in 0..2 {
        bot.chat.ask("/undo", says("restored")).await;
    }
    assert_eq!(prompts_in_sight(&bot).await, ["alder"]);
    for _ in 0..2 {
        bot.chat.ask("/undo", says("restored")).await;
    }
    bot.chat.ask("/undo", says("undo-nothing")).await;
    assert!(prompts_in_sight(&bot).await.is_empty());
}

#[tokio::test]
async fn a_restore_brings_back_messages_goal_and_files_and_can_be_undone() {
    let mut bot = Bot::start().await;
    write(&bot, "plan.txt", "first").await;
    bot.model
        .chat(Reply::tool("write_file", json!({"path": "plan.txt", "content": "second"})))
        .chat(Reply::error(400, "no"));
    bot.chat.ask("/goal Rewrite the plan", says("goal-ended-run-failed")).await;

    bot.chat.ask("/restore 1", says("restored")).await;
    bot.restart().await;
    bot.chat.ask("/goal", says("goal-none")).await;
    assert_eq!(read(&bot, "plan.txt").await, "first");
    assert!(!bot.model.last(Purpose::Chat).mentions("Rewrite the plan"));

    bot.chat.ask("/restore 2", says("restored")).await;
    bot.chat.ask("/status", says("status-goal").and("Rewrite the plan")).await;
    assert_eq!(read(&bot, "plan.txt").await, "second");
    assert!(bot.model.last(Purpose::Chat).mentions("Rewrite the plan"));
}

#[tokio::test]
async fn undo_restores_what_the_shell_deleted_and_says_what_it_cannot_restore() {
    let bot = Bot::with(&format!("{AUTO}[tools]\nshell = true\nsandbox = \"none\"")).await;
    write(&bot, "old.txt", "old").await;
    call(&bot, "shell", json!({"command": "rm old.txt; mkdir old.txt; touch old.txt/new.txt"})).await;
    bot.chat.ask("/undo", says("restored-but").and("shell")).await;
    assert_eq!(call(&bot, "shell", json!({"command": "cat *"})).await, "old");
}

#[tokio::test]
async fn undo_takes_back_a_turn_with_its_pause_and_warns_of_no_call_that_never_ran() {
    let bot = Bot::start().await;
    bot.chat.echo("alder").await;
    bot.model.chat(Reply::tool("fetch_url", json!({"url": dead_url()}))).chat("As you wish");
    bot.chat.ask("birch", says("approval-request")).await;
    bot.chat.ask("/reject", "As you wish").await;
    let reply = bot.chat.ask("/undo", says("restored")).await;
    assert!(!says("restored-but").matches(&reply.text), "{}", reply.text);
    assert_eq!(prompts_in_sight(&bot).await, ["alder"]);
}

#[tokio::test]
async fn a_thread_that_is_restored_to_a_pause_is_valid_and_runs_nothing() {
    let bot = Bot::with("[tools]\nask = [\"write_file\"]").await;
    bot.model.chat(Reply::tool("write_file", json!({"path": "a.txt", "content": "x"}))).chat("Written");
    bot.chat.ask("Write it", says("approval-request")).await;
    bot.chat.ask("/approve", "Written").await;
    bot.chat.ask("/restore 1", says("restored")).await;
    assert_has(&call(&bot, "list_files", json!({})).await, "no files");
    assert_has(bot.model.last(Purpose::Chat).tool_results()[0], "did not run");
}

#[tokio::test]
async fn a_restore_reaches_behind_a_summary() {
    let bot = Bot::start().await;
    for word in ["alder", "birch"] {
        bot.chat.echo(word).await;
    }
    bot.model.compaction("The summary");
    bot.chat.ask("/compact", says("compacted")).await;
    bot.chat.ask("/restore 1", says("restored")).await;
    assert_eq!(prompts_in_sight(&bot).await, ["alder"]);
    assert!(!bot.model.last(Purpose::Chat).mentions("The summary"));
}

#[tokio::test]
async fn nothing_is_restored_under_a_run() {
    let (bot, barrier) = (Bot::start().await, Barrier::new());
    bot.chat.echo("alder").await;
    bot.model.chat(Reply::text("All done").after(&barrier));
    bot.chat.say("birch");
    barrier.reached().await;
    bot.chat.ask("/undo", says("busy")).await;
    barrier.release();
    bot.chat.expect("All done").await;
    assert_eq!(prompts_in_sight(&bot).await, ["alder", "birch"]);
}

#[tokio::test]
async fn a_checkpoint_copies_neither_history_nor_files() {
    let bot = Bot::start().await;
    write(&bot, "big.txt", &"text".repeat(5000)).await;
    for turn in 0..10 {
        bot.chat.echo(&format!("Turn {turn} {}", "word ".repeat(200).trim_end())).await;
    }
    assert_eq!(bot.home.count("checkpoints WHERE LENGTH(body) < 500").await, 11);
    assert_eq!((bot.home.count("messages").await, bot.home.count("files").await), (24, 2));
}
