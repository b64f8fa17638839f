use super::*;

const SECRET: &str = "my locker code is 4417";

async fn until_wiped(home: &Home, text: &str) {
    until(&format!("{text:?} to be in no file"), async || !holds(home, text)).await;
}

#[tokio::test]
async fn forget_leaves_the_text_in_no_file_of_the_home() {
    let settings = "[audit]\nenabled = true\n[tools]\nshell = true\nsandbox = \"none\"";
    let bot = on_sqlite(settings).await;
    bot.private(BOB).echo("my code word is maple").await;
    bot.chat.ask(Post::text(SECRET).document("a.txt", SECRET.repeat(30_000)), "echo:").await;
    bot.chat.ask("/new", says("new-thread")).await;
    bot.model.chat(Reply::tool("shell", json!({"command": format!("echo {SECRET} > b.txt")}))).chat("Noted");
    bot.chat.ask("note it", says("approval-request")).await;
    bot.chat.ask("/approve", "Noted").await;
    assert!(holds(&bot.home, SECRET));

    forget(&bot.chat).await;

    until_wiped(&bot.home, SECRET).await;
    bot.private(BOB).echo("what is it?").await;
    assert!(bot.model.last(Purpose::Chat).mentions("maple"));
    says("audit-intact").assert(&bot.home.run(&["audit", "verify"]).await.success());
}

#[tokio::test]
async fn forget_leaves_no_fact_and_no_word_of_the_search_index() {
    const WORD: &str = "zanzibar";
    let bot = on_sqlite("").await;
    bot.model.chat(Reply::tool("remember", json!({"fact": format!("Was born on {WORD}")}))).chat("Noted");
    bot.chat.ask(format!("I was born on {WORD}"), says("memory-kept")).await;
    bot.chat.ask("/new", says("new-thread")).await;
    bot.model.chat(Reply::tool("search_history", json!({"query": "born"}))).chat("Found");
    bot.chat.ask("Where was I born?", "Found").await;
    let indexed = format!("search_index WHERE search_index MATCH '{WORD}'");
    assert_eq!(bot.home.count(&indexed).await, 1);

    forget(&bot.chat).await;

    until_wiped(&bot.home, WORD).await;
    until_none(&bot.home, &indexed).await;
}

#[tokio::test]
async fn forget_leaves_no_word_in_the_keys_of_the_search_index() {
    const WIPING: &str = "PRAGMA secure_delete = ON";
    let bot = on_sqlite("").await;
    bot.model.otherwise(Purpose::Chat, |_| Reply::text("Noted."));
    bot.chat.ask("hello", "Noted.").await;
    // The two threads' words alternate and differ in their last letter, so a page's key is a whole word.
    for (thread, last) in [("'another'", 'a'), ("(SELECT MAX(thread) FROM conversations)", 'q')] {
        let words: Vec<_> = (0..3000).map(|number| format!("w{number:04}zanzibar{last}")).collect();
        let row = format!("{thread}, 1, '{}'", words.join(" "));
        bot.home.sql(&format!("{WIPING}; INSERT INTO search_entries (thread, seq, words) VALUES ({row})")).await;
    }
    bot.home.sql(&format!("{WIPING}; INSERT INTO search_index (search_index) VALUES ('optimize')")).await;
    assert!(bot.home.count("search_index_idx WHERE CAST(term AS TEXT) LIKE '%zanzibarq'").await > 0);

    forget(&bot.chat).await;

    until_none(&bot.home, "search_entries WHERE thread <> 'another'").await;
    until_none(&bot.home, "search_merges").await;
    until_wiped(&bot.home, "zanzibarq").await;
    assert_eq!(bot.home.count("search_index WHERE search_index MATCH 'w0007zanzibara'").await, 1);
}

#[tokio::test]
async fn forget_reaches_the_copies_that_sqlite_leaves_in_a_pages_unused_part_however_large_the_database() {
    let bot = on_sqlite("").await;
    bot.chat.echo("hello").await;
    // It only claims that size.
    bot.home
        .sql("INSERT INTO files (id, conversation, thread, digest, size) VALUES ('f', 'c', 't', 'd', 1 << 40)")
        .await;
    leave_a_copy(&bot.home).await;
    forget(&bot.chat).await;
    until_wiped(&bot.home, SECRET).await;
    assert_eq!(bot.home.sql("SELECT id FROM stray").await, [[json!("y")]]);
    assert_eq!(bot.home.sql("PRAGMA integrity_check").await, [[json!("ok")]]);
}

/// The newest row of a page joins its gap when it is deleted. No later row takes its place, in a table of its own.
async fn leave_a_copy(home: &Home) {
    let rows = format!("INSERT INTO stray VALUES ('y', ''), ('x', '{SECRET}'); DELETE FROM stray WHERE id = 'x'");
    home.sql(&format!("PRAGMA secure_delete = OFF; CREATE TABLE stray (id, body); {rows}")).await;
}

#[tokio::test]
async fn an_earlier_versions_scraps_are_taken_out_by_the_next_start_and_by_no_other_command() {
    let mut bot = on_sqlite("").await;
    bot.chat.echo("hello").await;
    bot.kill().await;
    // With no server, it is this process that moves the log into the database.
    leave_a_copy(&bot.home).await;
    bot.home.sql("INSERT INTO erasures (kind, owner, up_to) VALUES ('rewrite', '', 0)").await;
    bot.home.run(&["audit", "verify"]).await;
    assert!(holds(&bot.home, SECRET));

    bot.serve().await;
    bot.server().logged(says("erasure-rewrite")).await;
    until_wiped(&bot.home, SECRET).await;
    until_none(&bot.home, "erasures").await;
}

#[tokio::test]
async fn overheard_talk_leaves_no_trace_however_it_is_erased() {
    for (speaker, command, reply) in [(BOB, "/forget me", "forget-me"), (ADA, "/listen off", "listen-off")] {
        let bot = on_sqlite("").await;
        let group = bot.group();
        group.ask("/listen on", says("listen-on")).await;
        group.by(BOB).say(SECRET);
        group.ask("/status", says("status-listening")).await;
        assert!(holds(&bot.home, SECRET));
        group.by(speaker).ask(command, says(reply)).await;
        until_wiped(&bot.home, SECRET).await;
    }
}

#[tokio::test]
async fn what_expires_leaves_no_trace() {
    let bot = on_sqlite("[storage]\nkeep_transcripts = \"1s\"\n[goals]\nlisten_for = \"1s\"").await;
    bot.chat.echo(SECRET).await;
    let group = bot.group();
    // The run keeps the group's transcripts from expiring, which would take the overheard talk with them.
    group.ask("/listen on", says("listen-on")).await;
    let barrier = Barrier::new();
    bot.model.chat(Reply::text("Done").after(&barrier));
    group.say(Post::mention("a long job"));
    barrier.reached().await;
    group.by(BOB).say(SECRET);
    group.ask("/status", says("status-listening")).await;
    until_wiped(&bot.home, SECRET).await;
}

#[tokio::test]
async fn a_deleted_session_leaves_no_trace() {
    let bot = on_sqlite("").await;
    let made = bot.api().post("/api/v1/sessions", json!({"metadata": {"note": SECRET}})).await.ok();
    let session = format!("/api/v1/sessions/{}", made["id"].as_str().unwrap());
    bot.api().post(&format!("{session}/chat"), json!({"content": SECRET})).await.ok();
    bot.api().delete(&session).await.with_status(204);
    until_wiped(&bot.home, SECRET).await;
}

#[tokio::test]
async fn a_terminal_that_forgets_and_exits_leaves_no_trace() {
    let model = Model::start().await;
    let home = Home::on_sqlite(&[&model.settings()]).await;
    home.run_with_input(&["chat"], &format!("{SECRET}\n/forget\n/forget confirm\n")).await.success();
    assert!(model.last(Purpose::Chat).mentions(SECRET) && !holds(&home, SECRET));
}

#[tokio::test]
async fn forget_returns_the_space() {
    let bot = on_sqlite("").await;
    let size = || contents(&bot.home).map(|content| content.len()).sum::<usize>();
    bot.chat.ask(Post::text("keep it").document("a.bin", noise(1, 6 << 20)), "echo:").await;
    assert!(size() > 6 << 20);
    forget(&bot.chat).await;
    until("the home to shrink", async || size() < 3 << 20).await;
}

#[tokio::test]
async fn a_pruning_batch_is_a_range_of_an_index() {
    let bot = on_sqlite("").await;
    let ages = [("inbox", "created_at"), ("events", "created_at"), ("overheard", "created_at")];
    for (table, age) in ages.into_iter().chain([("pairings", "expires_at"), ("daily_tokens", "day")]) {
        let plan =
            bot.home.sql(&format!("EXPLAIN QUERY PLAN SELECT * FROM {table} WHERE {age} < 5 ORDER BY {age}")).await;
        assert!(plan.len() == 1 && plan[0][3].as_str().unwrap().starts_with("SEARCH"), "{plan:?}");
    }
}
