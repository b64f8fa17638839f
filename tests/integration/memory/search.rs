//! `search_history`

use goalpost::internals::text::{indexed_terms, query_terms};

use super::*;

async fn search(bot: &Bot, query: &str) -> String {
    call(bot, "search_history", json!({"query": query})).await
}

async fn talk(bot: &Bot, text: &str, answer: &str) {
    bot.model.chat(answer);
    bot.chat.ask(text, answer).await;
}

#[test]
fn text_is_cut_into_words_and_pairs_of_characters() {
    for (text, query, indexed) in [
        ("Pay the INVOICE, pay!", "pay the invoice", "pay the invoice"),
        ("去上海", "去上 上海", "去上 上海 去 上 海"),
        ("用ＧＰＴ４写，茶", "用 gpt4 写 茶", "用 gpt4 写 茶"),
        ("\"a\" OR (b*) & !c:", "a or b c", "a or b c"),
        ("。…", "", ""),
    ] {
        assert_eq!(query_terms(text).join(" "), query);
        assert_eq!(indexed_terms(text).join(" "), indexed);
    }
}

#[tokio::test]
async fn earlier_threads_are_found_in_english_and_chinese_and_only_a_search_indexes_them() {
    let bot = Bot::start().await;
    talk(&bot, "Which hotel has our bookings?", "The Peace, room 412.").await;
    assert!(!bot.model.last(Purpose::Chat).tools.contains(&"search_history".to_owned()));
    talk(&bot, &format!("{}下周去上海喝茶，预算三千元", "filler ".repeat(200)), "好的，已安排。").await;
    bot.chat.ask("/new", anything()).await;
    talk(&bot, "This thread is about zebras", "Stripes.").await;
    assert_eq!(bot.home.count("search_entries").await, 0);

    for query in ["hotel", "the booking of hotels", "412", "\"hotel\" AND (x* | !y) \0"] {
        assert_has(&search(&bot, query).await, "The Peace, room 412.");
    }
    for query in ["上海", "茶", "上海的预算是多少"] {
        assert_has(&search(&bot, query).await, "预算三千元");
    }
    for query in ["zebras", "海上", "?!"] {
        assert_has(&search(&bot, query).await, "No earlier thread");
    }
}

#[tokio::test]
async fn a_thread_that_is_taken_up_again_is_searched_as_it_now_stands() {
    let bot = Bot::start().await;
    talk(&bot, "First about alders", "Noted one.").await;
    talk(&bot, "Then about birches", "Noted two.").await;
    bot.chat.ask("/new", says("new-thread")).await;
    assert_has(&search(&bot, "birches").await, "Noted two.");

    bot.chat.ask("/threads 1", says("thread-switched")).await;
    bot.chat.ask("/undo", says("restored")).await;
    talk(&bot, "Rather about cedars", "Noted three.").await;
    bot.chat.ask("/new", says("new-thread")).await;
    let found = search(&bot, "birches cedars").await;
    assert!(found.contains("Noted three.") && !found.contains("birches"), "{found}");
}

#[tokio::test]
async fn no_other_conversation_is_searched() {
    let bot = Bot::start().await;
    talk(&bot, "My code word is maple", "Noted.").await;
    bot.chat.ask("/new", says("new-thread")).await;
    assert_has(&search(&bot, "maple").await, "code word");
    for chat in [bot.group(), bot.private(BOB)] {
        in_new_thread(&bot, &chat).await;
        let call = Reply::tool("search_history", json!({"query": "maple"}));
        assert_has(&after(&bot, &chat, to_bot(&chat, "Look it up"), call).await, "No earlier thread");
    }
}
