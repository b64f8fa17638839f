//! Blocks, previews, and each way in which Slack refuses.

use super::*;
use crate::channels::report;
use goalpost::internals::{
    hearing::open_channel,
    managing::Settings,
    sending::{self, Address, ChatId, Lang, MessageId, SendError},
};

#[tokio::test]
async fn nothing_that_a_model_writes_pings_anyone() {
    let (bot, slack) = start("").await;
    let (words, writing) = ("Hey <!channel> <@U515151> `<!here>`\n\n```\n<!everyone>\n```\n\nSo far", Barrier::new());
    bot.model.chat(Reply::text(words).hold(&writing).then(" and done."));
    bot.chat.say("shout");
    bot.chat.expect_preview("everyone").await;
    writing.release();
    bot.chat.expect("and done.").await;
    assert!(bot.chat.rings().iter().all(|sent| sent.mentions.is_empty()));
    assert!(slack.calls.all().iter().all(|call| !call.mentions("<!") && !call.mentions("<@")));
}

#[tokio::test]
async fn a_long_answer_ends_its_preview_by_an_edit_or_else_comes_anew() {
    let (bot, slack) = start("").await;
    for (ending, is_refused) in [("First end.", false), ("Second end.", true)] {
        let (start, writing) = (format!("{is_refused} {}", "长句子 & 更多 ".repeat(600)), Barrier::new());
        bot.model.chat(Reply::text(&start).hold(&writing).then(ending));
        if is_refused {
            slack.faults.on("chat.update").containing(ending).answer(200, refusal("msg_too_long"));
        }
        bot.chat.say("write");
        bot.chat.expect_preview(is_refused.to_string()).await;
        writing.release();
        bot.chat.expect(ending).await;
    }
    bot.chat.until(|messages| messages.len() == 2).await;
    assert!(slack.refusals.all().is_empty());
}

#[tokio::test]
async fn an_answer_whose_blocks_are_refused_comes_as_plain_text() {
    let (bot, slack) = start("").await;
    slack.faults.on("*").containing("\"markdown\"").always().answer(200, refusal("invalid_blocks"));
    bot.model.chat("**Bold** move");
    bot.chat.ask("hello", exactly("Bold move")).await;
}

#[tokio::test]
async fn a_file_is_marked_as_a_repeat_only_if_it_may_have_been_shown() {
    let (bot, slack) = start("").await;
    slack.faults.on("upload/*").lose();
    slack.faults.on("files.completeUploadExternal").lose();
    assert_eq!(report(&bot, &bot.chat).await.text, "");
    assert_eq!(bot.chat.expect(says("delivery-possible-repeat")).await.files[0].text(), "all is well");
}

#[tokio::test]
async fn each_refusal_says_what_to_do_next() {
    let slack = Slack::start().await;
    let settings = Settings::parse(&slack.settings()).unwrap();
    let (id, table) = settings.channels.iter().next().unwrap();
    let channel = open_channel(&id, table, Lang::En).unwrap();
    let thread = Address { channel: id, chat: ChatId::new("C400"), topic: Some("1.000001".into()), is_group: true };
    let post = sending::Post { text: "hello".to_owned(), ..Default::default() };
    for (code, expected) in [
        ("ratelimited", "RateLimited"),
        ("internal_error", "Unknown"),
        ("fatal_error", "Unknown"),
        ("", "Unknown"),
        ("service_unavailable", "NotSent"),
        ("invalid_blocks", "BadMarkup"),
        ("msg_blocks_too_long", "TooLong"),
        ("edit_window_closed", "MessageGone"),
        ("token_revoked", "Suspended"),
        ("message_limit_exceeded", "Suspended"),
        ("restricted_action_thread_locked", "TopicGone"),
        ("missing_scope", "Refused"),
        ("is_archived", "Refused"),
    ] {
        slack.faults.on("chat.postMessage").answer(200, refusal(code));
        let error = format!("{:?}", channel.send(&thread, &post).await.unwrap_err());
        assert!(error.starts_with(expected), "{code}: {error}");
    }
    slack.faults.on("reactions.add").answer(200, refusal("already_reacted"));
    channel.acknowledge(&thread, &MessageId::new("1.000001")).await.unwrap();

    let (chat, address) = (slack.usual_group(), Address { topic: None, ..thread });
    let probe = channel.send(&address, &sending::Post::default()).await;
    assert!(matches!(probe, Err(SendError::Refused(_))) && chat.messages().is_empty());
}
