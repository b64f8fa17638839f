//! The socket, and the shapes of people's messages.

use super::*;
use crate::{
    channels::{adapter::Recorder, readiness, runs, times_heard},
    support::sockets::Frame,
};
use goalpost::internals::managing::{Content, Message};
use tokio_util::sync::CancellationToken;

/// What the adapter makes of the posts, which Ada sends in the group.
async fn read(posts: impl FnOnce(&Chat) -> Vec<Post>) -> Vec<Message> {
    let ((channel, dingtalk), inlet) = (adapter("").await, Arc::new(Recorder::default()));
    let (listening, group) = (inlet.clone(), dingtalk.usual_group());
    tokio::spawn(async move { channel.listen(listening, CancellationToken::new()).await.unwrap() });
    dingtalk.listening(0).await;
    let said: Vec<Said> = posts(&group).into_iter().map(|post| group.say(post)).collect();
    let mut messages = Vec::new();
    for inbound in inlet.admitted.wait_for_count(said.len(), |_| true).await {
        let Content::Message(message) = inbound.content else { panic!("it is no message") };
        messages.push(message);
    }
    messages
}

#[tokio::test]
async fn a_message_is_acknowledged_once_it_is_stored_and_a_repeat_is_too() {
    let (bot, dingtalk) = start("").await;
    bot.model.chat(Reply::hang());
    let said = bot.chat.say("take your time");
    dingtalk.acknowledgements(1).await;
    assert_eq!(bot.home.count("inbox").await, 1);
    bot.chat.redeliver(&said);
    dingtalk.acknowledgements(2).await;
    assert_eq!(bot.home.count("inbox").await, 1);
}

#[tokio::test]
async fn a_ping_gets_its_own_data_back_and_nonsense_is_passed_over() {
    let (bot, dingtalk) = start("").await;
    dingtalk.sockets.connection(1).await.send(Frame::text("not JSON"));
    bot.chat.say(as_outsider("from nobody").field("senderId", ""));
    let data = json!({"opaque": "123-dsfs"});
    assert_eq!(dingtalk.acknowledged(&dingtalk.push("ping", &data)).await, data);
    bot.chat.echo("hello").await;
    dingtalk.acknowledgements(3).await;
    assert_eq!((runs(&bot), dingtalk.connections(), dingtalk.unconfirmed_events()), (1, 1, Some(0)));
}

#[tokio::test]
async fn a_socket_that_is_to_end_is_replaced_and_then_closed_cleanly() {
    let (bot, dingtalk) = start("").await;
    dingtalk.push("disconnect", &json!({"reason": "connection is expired"}));
    let second = dingtalk.sockets.connection(2).await;
    dingtalk.sockets.frames.wait_for(|frame| matches!(frame, Frame::Close(Some(_)))).await;
    bot.chat.echo("on the second").await;
    second.close(1006);
    dingtalk.sockets.connection(3).await;
    bot.chat.echo("on the third").await;
}

#[tokio::test]
async fn the_bots_mention_is_cut_and_other_words_stay() {
    let rich = |items: &[&str]| {
        let items: Vec<_> = items.iter().map(|text| json!({"text": text})).collect();
        Post::mention("")
            .field("msgtype", "richText")
            .field("text", Value::Null)
            .field("content", json!({"richText": items}))
    };
    let two = json!([{"dingtalkId": "a"}, {"dingtalkId": "b"}]);
    let (posts, expected): (Vec<_>, Vec<_>) = [
        (Post::mention("/goal from-chat"), "/goal from-chat"),
        (Post::mention("@助手 /goal"), "/goal"),
        (Post::mention("@types/node is broken"), "@types/node is broken"),
        (Post::mention("@Bob /etc/hosts is wrong"), "@Bob /etc/hosts is wrong"),
        (
            Post::mention("numbers as text").field("createAt", "1798761600000").field("conversationType", 2),
            "numbers as text",
        ),
        (rich(&["@助手", "帮我看看"]), "帮我看看"),
        (rich(&["@助手 /goal", "\n", "a list"]), "/goal\na list"),
        (rich(&["look ", "@助手"]), "look"),
        (rich(&["@Bob ", "knows, ", "@助手"]).field("atUsers", two), "@Bob knows, @助手"),
    ]
    .into_iter()
    .unzip();
    let messages = read(|_| posts).await;
    assert_eq!(messages.iter().map(|message| message.text.as_str()).collect::<Vec<_>>(), expected);
}

#[tokio::test]
async fn a_quote_has_its_text_and_as_much_of_its_author_as_is_known() {
    let messages = read(|group| {
        let (own, other) = (group.say("900 euros"), group.by(BOB).say("800 euros"));
        let replied = json!({"msgId": "m", "senderId": "$:LWCP_v1:$robot", "content": "{\"text\":\"700 euros\"}"});
        let bots = Post::mention("").field("text", json!({"content": " why", "repliedMsg": replied}));
        vec![Post::mention("why").replying_to(own.id), Post::mention("why").replying_to(other.id), bots]
    })
    .await;
    let quotes = messages.iter().map(|message| message.quoted.as_deref().unwrap());
    let quotes: Vec<_> = quotes.map(|quote| (&*quote.text, quote.author.as_ref().map(|it| &*it.name))).collect();
    assert_eq!(quotes, [("900 euros", Some("Ada")), ("800 euros", Some("someone")), ("700 euros", None)]);
}

#[tokio::test]
async fn a_file_in_a_group_is_read_once_it_is_quoted() {
    let (bot, _) = start("").await;
    let group = bot.group();
    let file = group.by(BOB).say(Post::default().document("notes.txt", "the gate code is 4711"));
    bot.model.chat(Reply::tool("read_file", json!({"path": "notes.txt"}))).chat("Read.");
    group.ask(Post::mention("read this").replying_to(file.id), "Read.").await;
    Matcher::from("4711").assert(bot.model.last(Purpose::Chat).tool_results()[0]);
    group.ask(Post::mention("/help"), says("dingtalk-caveat-group")).await;
    group.ask(Post::mention("/listen on"), says("channel-cannot-overhear")).await;
}

#[tokio::test]
async fn a_voice_note_with_a_transcript_needs_no_transcriber() {
    let (bot, _) = start("").await;
    bot.chat.ask(Post::text("water the plants").voice("OggS"), "echo: water the plants").await;
}

#[tokio::test]
async fn people_without_a_staff_id_are_told_apart_and_can_be_listed() {
    let (bot, dingtalk) = start(&format!("allow = [\"~u{}+/=\", \"~u{}+/=\"]", ADA.id, BOB.id)).await;
    bot.chat.ask(as_outsider("the word is maple"), "echo: the word is maple").await;
    bot.private(BOB).ask(as_outsider("what is it"), "echo: what is it").await;
    assert_eq!((times_heard(&bot, "maple"), dingtalk.wire.calls_to(SEND).len()), (0, 0));
}

#[tokio::test]
async fn a_message_that_the_quota_has_emptied_starts_nothing_and_is_reported() {
    let (bot, dingtalk) = start("").await;
    readiness(&bot.api(), 200).await;
    bot.chat.say(Post::text("").field("text", Value::Null).field("errorCode", 20001));
    bot.server().logged(says("dingtalk-messages-spent")).await;
    dingtalk.acknowledgements(1).await;
    assert_eq!((bot.api().get("/ready").await.status, bot.home.count("inbox").await), (503, 0));
    bot.chat.echo("next month").await;
    readiness(&bot.api(), 200).await;
}
