//! How answers look when they arrive.

use super::{answering, long_answer, settled};
use crate::support::*;

#[tokio::test]
async fn angle_brackets_and_chinese_emphasis_arrive_formatted() {
    let bot = answering("**Contact: Desk <desk@example.test>** <b>x</b>\n\n**注意：**请先备份").await;
    let sent = bot.chat.ask("hi", "请先备份").await;
    assert_eq!(sent.markup, "<b>Contact: Desk desk@example.test</b> &lt;b&gt;x&lt;/b&gt;\n\n<b>注意：</b>请先备份");
}

#[tokio::test]
async fn a_table_is_padded_by_display_width() {
    let bot = answering("| 城市 | Temp |\n|---|--:|\n| 杭州 | 21 |\n| Oslo | 4 |").await;
    let sent = bot.chat.ask("hi", "Oslo").await;
    assert_eq!(sent.markup, "<pre>城市 | Temp\n-----+-----\n杭州 |   21\nOslo |    4</pre>");
}

#[tokio::test]
async fn emoji_are_counted_in_utf16_units_and_all_arrive() {
    for (channel, parts) in [(Channel::Telegram, 2), (Channel::Discord, 3)] {
        let (bot, foxes) = (Bot::on(channel, "").await, "🦊".repeat(2500));
        bot.model.chat(foxes.clone());
        bot.chat.say("hi");
        let all = bot.chat.until(|all| all.iter().map(|sent| &*sent.text).collect::<String>() == foxes).await;
        assert_eq!(all.len(), parts);
    }
}

#[tokio::test]
async fn a_long_code_block_is_fenced_in_every_part() {
    let bot = Bot::on(Channel::Discord, "").await;
    let code: Vec<_> = (0..220).map(|line| format!("    let value_{line:03} = *it;")).collect();
    bot.model.chat(format!("```rust\n{}\n```", code.join("\n")));
    bot.chat.ask("hi", "value_219").await;
    let texts: Vec<_> = bot.chat.until(|all| all.len() == 3).await.into_iter().map(|sent| sent.text).collect();
    let inside = texts.iter().map(|text| text.strip_prefix("```rust\n").unwrap().strip_suffix("\n```").unwrap());
    assert_eq!(inside.flat_map(str::lines).collect::<Vec<_>>(), code);
}

#[tokio::test]
async fn a_very_long_answer_also_arrives_as_a_file() {
    let answer = long_answer(6);
    let bot = answering(&answer).await;
    bot.chat.say("hi");
    let file = bot.chat.expect_where(|sent| !sent.files.is_empty()).await.files.remove(0);
    assert_eq!((&*file.name, file.text()), ("answer.md", answer));
    assert_eq!(bot.chat.count("part"), 6);
}

#[tokio::test]
async fn an_enormous_answer_does_not_flood_the_chat() {
    let bot = answering(&long_answer(24)).await;
    bot.chat.ask("hi", says("delivery-rest-in-file")).await;
    settled(&bot.home).await;
    assert_eq!(bot.chat.count("part"), 20);
    assert!(bot.chat.messages().last().unwrap().files[0].text().ends_with("end23"));
}

#[tokio::test]
async fn text_that_only_looks_like_markup_is_kept() {
    let bot = Bot::start().await;
    for (answer, shown) in [
        ("需要3~5天，费用10~20元，~~不~~含税", "需要3~5天，费用10~20元，<s>不</s>含税"),
        ("Minutes:\n\n[张三]: 明天开会", "Minutes:\n\n[张三]: 明天开会"),
        ("| Do | To |\n|---|---|\n| `ls | wc` | count |", "<pre>Do      | To\n--------+------\nls | wc | count</pre>"),
    ] {
        bot.model.chat(answer);
        assert_eq!(bot.chat.ask("hi", anything()).await.markup, shown);
    }
}

#[tokio::test]
async fn an_address_inside_chinese_text_gets_no_backslash_on_discord() {
    let bot = Bot::on(Channel::Discord, "").await;
    bot.chat.ask("/instructions 参考：https://example.test/_a_b", anything()).await;
    bot.chat.ask("/instructions", "参考：https://example.test/_a_b").await;
}
