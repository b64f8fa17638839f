//! Searching what was said.

use super::*;

/// The excerpts of the matches, newest first, once the index is up to date.
async fn search(bot: &Bot, query: &str) -> Vec<String> {
    eventually(&bot.api(), &format!("{CONSOLE}/search?{query}"), |answer| answer.json["complete"] == true).await;
    paged(bot, &format!("search?{query}&"), "excerpt").await
}

#[tokio::test]
async fn messages_are_found_by_all_their_words_in_any_thread_until_they_are_forgotten() {
    let bot = Bot::start().await;
    bot.model.otherwise(Purpose::Chat, |_| Reply::text("Noted."));
    let session = Session::new(&bot).await;
    for message in ["请把上个月的发票整理一下", "Send the invoices to Oslo", "/new"] {
        session.say(message).await;
    }
    bot.chat.ask("One invoice is late", "Noted.").await;

    for (query, wanted) in [
        ("q=发票", &["请把上个月的发票整理一下"][..]),
        ("q=INVOICE", &["One invoice is late", "Send the invoices to Oslo"]),
        ("q=invoice+oslo", &["Send the invoices to Oslo"]),
        ("q=invoice&channel=telegram", &["One invoice is late"]),
        ("q=%22*(", &[]),
    ] {
        assert_eq!(search(&bot, query).await, wanted, "{query}");
    }

    bot.chat.ask(format!("{}and a walrus", "so on ".repeat(40)), "Noted.").await;
    let found = search(&bot, "q=walrus").await;
    assert!(found.len() == 1 && found[0].starts_with('…') && found[0].ends_with("walrus"), "{found:?}");

    session.api.delete(&session.path("")).await.with_status(204);
    assert_eq!(search(&bot, "q=invoice").await, ["One invoice is late"]);
    refused(bot.api().get(&format!("{CONSOLE}/search?q=+")).await, 422, "INVALID_REQUEST");
}

/// One match on Telegram, then one in a session, with copies up to number 2,100. `time` is SQL for that of copy `n`.
async fn with_thousands_of_matches(time: &str) -> Bot {
    let bot = Bot::start().await;
    bot.model.otherwise(Purpose::Chat, |_| Reply::text("Noted."));
    bot.chat.ask("One invoice is late", "Noted.").await;
    Session::new(&bot).await.say("Send the invoices to Oslo").await;
    let copies = format!(
        "INSERT INTO messages (thread, seq, parent, created_at, body)
         WITH RECURSIVE numbers (n) AS (SELECT 3 UNION ALL SELECT n + 1 FROM numbers WHERE n < 2100)
         SELECT thread, n, n - 1, {time}, body FROM messages, numbers WHERE body LIKE '%to Oslo%'"
    );
    bot.home.sql(&copies).await;
    bot
}

#[tokio::test]
async fn a_channels_match_is_found_behind_thousands_of_another_channels() {
    let bot = with_thousands_of_matches("created_at").await;
    assert_eq!(search(&bot, "q=invoice&channel=telegram").await, ["One invoice is late"]);
}

#[tokio::test]
async fn the_newest_match_comes_first_among_thousands_and_the_pages_reach_the_oldest() {
    // The thread that was active last has the oldest matches, seven to a millisecond.
    let bot = with_thousands_of_matches("n / 7").await;
    let route = format!("{CONSOLE}/search?q=invoice&limit=200");
    eventually(&bot.api(), &route, |answer| answer.json["complete"] == true).await;

    let mut page = bot.api().get(&route).await.ok();
    let mut found = column(&page["data"], "excerpt");
    while let Some(cursor) = page["next_cursor"].as_str().map(str::to_owned) {
        page = bot.api().get(&format!("{route}&cursor={cursor}")).await.ok();
        found.extend(column(&page["data"], "excerpt"));
        assert!(found.len() <= 2100, "the pages go round");
    }
    assert_eq!(found[..2], ["Send the invoices to Oslo", "One invoice is late"]);
    assert_eq!(found.len(), 2100);
}
