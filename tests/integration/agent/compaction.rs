use super::*;

/// About 2,300 tokens of it are left for the history.
const SMALL: &str = "[model]\ncontext_tokens = 4560\n";

/// A turn of about 900 tokens, nearly all of them in a tool call.
async fn long_turn(bot: &Bot, word: &str) {
    let answer = fresh_answer();
    bot.model
        .chat(Reply::tool("write_file", json!({"path": "a.txt", "content": "text".repeat(860)})))
        .chat(answer.as_str());
    bot.chat.ask(word, &answer).await;
}

#[tokio::test]
async fn older_turns_become_a_summary_and_no_call_loses_its_result() {
    let mut bot = Bot::with(SMALL).await;
    bot.model.compaction("First summary").compaction("Second summary");
    for word in ["alder", "birch", "cedar"] {
        long_turn(&bot, word).await;
    }
    assert!(bot.model.last(Purpose::Compaction).mentions("alder"));
    let prompt = bot.model.last(Purpose::Chat);
    assert!(prompt.system.contains("First summary") && prompt.texts("user") == ["cedar"], "{prompt:?}");

    bot.restart().await;
    for word in ["damson", "elder"] {
        long_turn(&bot, word).await;
    }
    let second = bot.model.last(Purpose::Compaction);
    assert!(second.mentions("First summary") && !second.mentions("alder"), "{second:?}");
    assert!(bot.model.last(Purpose::Chat).mentions("Second summary"));
    assert!(bot.model.refusals.all().is_empty());
}

#[tokio::test]
async fn when_the_summary_hangs_the_oldest_turns_are_dropped_for_good() {
    let mut bot = Bot::with(&format!("{SMALL}[agent]\ncompaction_timeout = \"1s\"")).await;
    bot.model.compaction(Reply::hang());
    for word in ["alder", "birch", "cedar"] {
        long_turn(&bot, word).await;
    }
    bot.chat.expect(says("notice-history-dropped")).await;
    bot.restart().await;
    bot.chat.echo("damson").await;
    assert_eq!(bot.model.last(Purpose::Chat).texts("user"), ["cedar", "damson"]);
    assert_eq!(bot.model.asked(Purpose::Compaction).len(), 1);
}

#[tokio::test]
async fn a_provider_that_finds_the_request_too_long_gets_a_shorter_one() {
    let bot = Bot::start().await;
    long_turn(&bot, "alder").await;
    bot.model.chat(Reply::error(400, json!({"error": {"code": "context_length_exceeded"}}))).compaction("The summary");
    bot.chat.echo("birch").await;
    let prompt = bot.model.last(Purpose::Chat);
    assert!(prompt.mentions("The summary") && prompt.texts("user") == ["birch"], "{prompt:?}");
}

#[tokio::test]
async fn a_turn_that_is_too_long_by_itself_loses_its_oldest_results_first() {
    let bot = Bot::with(SMALL).await;
    bot.model.compaction("The summary");
    upload(&bot, "big.txt", "text".repeat(1500)).await;
    for _ in 0..3 {
        bot.model.chat(Reply::tool("read_file", json!({"path": "big.txt"})));
    }
    bot.model.chat("All done");
    bot.chat.ask("Read it three times", "All done").await;
    let prompt = bot.model.last(Purpose::Chat);
    let lengths: Vec<_> = prompt.tool_results().iter().map(|result| result.len()).collect();
    assert!(lengths[0] < 500 && lengths[2] == 6000 && lengths.iter().sum::<usize>() < 4 * 3000, "{lengths:?}");
    assert_eq!(prompt.last_user_text(), "Read it three times");
}

#[tokio::test]
async fn a_history_of_many_short_entries_is_compacted_too() {
    let bot = Bot::start().await;
    for _ in 0..4 {
        bot.model.chat((0..100).fold(Reply::empty(), |reply, _| reply.then_tool("list_files", json!({}))));
    }
    bot.model.chat("All done").compaction("The summary");
    bot.chat.ask("alder", "All done").await;
    bot.chat.echo("birch").await;
    assert_eq!(bot.model.last(Purpose::Chat).turns.len(), 1);
}

#[tokio::test]
async fn compact_summarises_on_request_and_loses_nothing_when_it_fails() {
    let bot = Bot::start().await;
    bot.chat.echo("alder").await;
    bot.chat.ask("/compact", says("compact-nothing")).await;
    bot.chat.echo("birch").await;
    bot.model.compaction(Reply::error(400, "no")).compaction("The summary");
    bot.chat.ask("/compact", says("failure-llm-error")).await;
    bot.chat.ask("/compact", says("compacted")).await;
    assert!(bot.model.last(Purpose::Compaction).mentions("alder"));
    bot.chat.echo("cedar").await;
    let prompt = bot.model.last(Purpose::Chat);
    assert!(prompt.mentions("The summary") && prompt.texts("user") == ["birch", "cedar"], "{prompt:?}");
}
