//! The shapes of QQ's events.

use super::*;

#[tokio::test]
async fn tags_and_transcripts_reach_the_model_as_words() {
    let (bot, qq) = start("").await;
    qq.hide_discussion();
    let bob = json!([{"id": "B1", "member_openid": "B1", "username": "Bob"}]);
    let voice = json!([{"content_type": "voice", "url": qq.url, "asr_refer_text": "water the plants"}]);
    let smile = r#"nice<faceType=1,faceId="14",ext="eyJ0ZXh0Ijoi5b6u56yRIn0=">"#;
    for (post, expected) in [
        (Post::mention("<@!6158> one"), "Ada: one"),
        (Post::mention("<@B1> knows").field("mentions", bob), "Ada: @Bob knows"),
        (Post::mention(smile), "Ada: nice[微笑]"),
        (Post::mention("").field("attachments", voice), "Ada: water the plants"),
        (Post::mention("two").field("author", json!({"member_openid": "424242"})), "424242: two"),
        (Post::mention("three").field("timestamp", json!({})).field("mentions", 7), "Ada: three"),
    ] {
        bot.group().ask(post, "echo:").await;
        let prompt = bot.model.last(Purpose::Chat);
        assert!(prompt.last_user_text().ends_with(expected), "{expected}: {prompt:?}");
    }
}

#[tokio::test]
async fn a_quote_is_the_bots_own_only_where_qq_shows_that() {
    let (bot, _qq) = start("").await;
    let answer = bot.chat.echo("hello").await;
    bot.chat.ask(Post::text("why").replying_to(answer.id), "In reply to you").await;
    let unsigned = Post::text("why").field("message_type", 103).field("msg_elements", json!([{"content": "so"}]));
    bot.chat.ask(unsigned, "In reply to someone").await;
}

#[tokio::test]
async fn an_event_that_cannot_be_read_is_confirmed_and_holds_nothing_up() {
    let (bot, qq) = start("[channels.qq]\nallow = ['*']").await;
    qq.dispatch("C2C_MESSAGE_CREATE", json!("not an object"));
    qq.dispatch("C2C_MESSAGE_CREATE", json!({"id": "ROBOT1.0_x", "author": {}, "content": "from nobody"}));
    qq.dispatch("SOMETHING_NEW", json!({}));
    qq.frames.wait_for(|frame| frame["op"] == 1 && frame["d"] == 4).await;
    bot.chat.echo("hello").await;
    assert_eq!(runs(&bot), 1);
}

#[tokio::test]
async fn a_new_group_is_greeted_and_can_be_listened_to() {
    let (bot, qq) = start("").await;
    let group = bot.group();
    qq.forbid_unprompted(&group);
    qq.add_to_group(ADA);
    group.expect(says("qq-how-to-address").and(Qq::GROUP.to_string())).await;
    group.ask(Post::mention("/listen on"), says("listen-on").and(says("qq-may-be-deaf"))).await;
    group.by(BOB).say("the budget is 900 euros");
    group.ask(Post::mention("is that enough"), "is that enough").await;
    assert!(bot.model.last(Purpose::Chat).mentions("900 euros"));
}
