//! The comments under a channel's post, topics that take no more messages, and joining a group.

use super::{adapter::Adapter, *};
use goalpost::internals::{
    managing::Content,
    sending::{self, Address, MessageId, SendError},
};

#[tokio::test]
async fn each_posts_comments_are_a_conversation() {
    let mut bot = Bot::start().await;
    let group = bot.group();
    let first = bot.telegram.channel_post(&group, "Version 2 is out", false);
    let second = bot.telegram.channel_post(&group, "We are hiring", true);
    let answer = first.ask(Post::mention("the word is maple"), "maple").await;
    assert!(bot.model.last(Purpose::Chat).mentions("Version 2 is out"));
    bot.restart().await;

    // Neither of these replies shows that its thread began with a post.
    let remark = second.by(User::new(777, "Robot").bot()).say("first!");
    second.ask(Post::mention("which roles").replying_to(remark.id), "which roles").await;
    assert_eq!(times_heard(&bot, "maple"), 0);
    first.ask(Post::text("go on").replying_to(answer.id), "go on").await;
    assert_eq!((bot.model.last(Purpose::Chat).texts("user").len(), times_heard(&bot, "which roles")), (2, 0));

    group.ask(Post::mention("and here"), "and here").await;
    assert_eq!(bot.model.last(Purpose::Chat).texts("user").len(), 1);
}

#[tokio::test]
async fn all_that_answers_a_comment_stays_among_the_comments() {
    let bot = Bot::start().await;
    let comments = bot.telegram.channel_post(&bot.group(), "Version 2 is out", true);
    bot.model.chat(Reply::tool("write_file", json!({"path": "report.txt", "content": "all is well"})));
    bot.model.chat(Reply::tool("send_file", json!({"path": "report.txt"})));
    bot.model.chat(Reply::text(&format!("{0}\n\n{0}the end", "word ".repeat(700))));
    comments.say(Post::mention("write a report"));
    comments.expect("the end").await;
    comments.expect_where(|sent| !sent.files.is_empty()).await;
    assert!(bot.group().messages().is_empty());
}

#[tokio::test]
async fn a_button_among_the_comments_answers_their_question() {
    let bot = Bot::start().await;
    let comments = bot.telegram.channel_post(&bot.group(), "Where shall we meet?", true);
    bot.model.chat(Reply::tool("ask_user", json!({"question": "Which city?", "options": ["Oslo", "Hangzhou"]})));
    bot.model.chat("Booked.");
    comments.say(Post::mention("plan a trip"));
    comments.press(&comments.expect_where(|sent| sent.buttons.len() == 2).await, "Oslo");
    comments.expect("Booked.").await;
}

/// Says something in `chat`, and gives where that was heard and a reply to it.
async fn reply_in(adapter: &Adapter, chat: &Chat) -> (Address, sending::Post, i64) {
    let id = chat.say(Post::mention("hello")).id;
    let reply_to = Some(MessageId::new(id.to_string()));
    let heard = adapter.inlet.admitted.wait_for(|inbound| inbound.message_id == reply_to).await;
    (heard.address, sending::Post { text: "The answer".to_owned(), reply_to, ..Default::default() }, id)
}

#[tokio::test]
async fn an_answer_to_a_deleted_comment_replies_to_the_post_while_that_lasts() {
    let adapter = Adapter::open(Channel::Telegram).await;
    adapter.listen().await;
    let comments = adapter.telegram.channel_post(&adapter.group(), "Version 2 is out", true);
    let (address, reply, comment) = reply_in(&adapter, &comments).await;
    adapter.telegram.delete_message(&comments, comment);
    adapter.channel.send(&address, &reply).await.unwrap();
    assert_eq!(comments.expect("The answer").await.reply_to, comments.place.topic);

    adapter.telegram.delete_message(&comments, comments.place.topic.unwrap());
    let refusal = adapter.channel.send(&address, &reply).await.unwrap_err();
    assert!(matches!(&refusal, SendError::TopicGone(instead) if *instead == adapter.address_of_group()), "{refusal:?}");
}

#[tokio::test]
async fn a_topic_that_takes_no_more_messages_points_to_general() {
    let adapter = Adapter::open(Channel::Telegram).await;
    adapter.listen().await;
    let (closed, deleted) = (adapter.telegram.topic(Telegram::GROUP, 12), adapter.telegram.topic(Telegram::GROUP, 13));
    let replies = [reply_in(&adapter, &closed).await, reply_in(&adapter, &deleted).await];
    adapter.telegram.close_topic(&closed);
    adapter.telegram.delete_topic(&deleted);
    for (address, reply, _) in replies {
        let Err(SendError::TopicGone(instead)) = adapter.channel.send(&address, &reply).await else {
            panic!("{address:?} is not reported as gone")
        };
        adapter.channel.send(&instead, &reply).await.unwrap();
    }
    assert_eq!(adapter.group().texts(), ["The answer"; 2]);
}

#[tokio::test]
async fn both_reports_of_a_joining_are_one_event_from_whoever_added_the_bot() {
    let adapter = Adapter::open(Channel::Telegram).await;
    adapter.listen().await;
    let group = adapter.group().by(BOB.speaking("zh-hans"));
    adapter.telegram.add_bot(&group);
    adapter.telegram.change_membership(&group, "member", "administrator");
    adapter.telegram.change_membership(&group, "administrator", "kicked");
    adapter.telegram.change_membership(&adapter.private(BOB), "kicked", "member");
    group.say(Post::default().field("new_chat_members", json!([{"id": 5, "is_bot": false, "first_name": "Eve"}])));
    group.say(Post::mention("after"));
    adapter.private(BOB).say("in private");
    assert_eq!(adapter.heard(&group, 3).await, ["Joined", "Joined", "after"]);
    assert_eq!(adapter.heard(&adapter.private(BOB), 1).await, ["in private"]);

    let joinings = adapter.inlet.admitted.matching(|inbound| matches!(inbound.content, Content::Joined));
    assert_eq!(joinings[0].event_id, joinings[1].event_id);
    for joining in joinings {
        assert_eq!((joining.sender.id, joining.sender.lang), (adapter.sender(BOB).id, Some(sending::Lang::Zh)));
        assert!(joining.addressed && joining.address == adapter.address_of_group());
    }
    let asked_for = adapter.telegram.called("getUpdates").await.json("allowed_updates");
    assert!(asked_for.as_array().unwrap().contains(&json!("my_chat_member")));
    assert!(adapter.channel.how_to_address(sending::Lang::En).contains(&format!("@{}", Telegram::USERNAME)));
}
