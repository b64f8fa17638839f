//! Topics, quotes, cards and a whole goal.

use super::*;

#[tokio::test]
async fn a_goal_from_the_chat_goes_through_an_approval_and_a_question() {
    let (bot, _) = start("[tools]\nask = ['calculator']").await;
    bot.chat.echo("Add up the trip's costs").await;
    bot.model.synthesis(Reply::json(json!({"objective": "Add it up", "criteria": [], "unclear": false})));
    bot.model.chat(Reply::tool("calculator", json!({"expression": "1234 + 1"}))).chat(city_question()).chat("Done");
    let criteria = json!([{"number": 1, "met": true, "quote": "1235"}]);
    bot.model.judge(Reply::json(json!({"criteria": criteria, "status": "met", "progress": true})));
    bot.chat.ask("/goal from-chat", says("goal-saved").and("Add it up")).await;
    let approval = bot.chat.expect(says("approval-request")).await;
    bot.chat.press(&approval, "Approve");
    bot.chat.changed(&approval, |sent| sent.buttons.is_empty() && says("approval-approved").matches(&sent.text)).await;
    let asked = bot.chat.expect_where(|sent| sent.buttons.iter().any(|button| button.label.contains("Oslo"))).await;
    bot.chat.press(&asked, "Hangzhou");
    bot.chat.expect(says("goal-met")).await;
    assert!(bot.model.last(Purpose::Chat).mentions("Hangzhou"));
}

#[tokio::test]
async fn a_topic_is_a_conversation_that_knows_its_first_message_and_takes_its_own_presses() {
    let (bot, feishu) = start("").await;
    let group = bot.group();
    group.ask(Post::mention("the word is maple"), "maple").await;
    let topic = feishu.topic(&group, &group.by(BOB).say("the offsite is in May"));
    bot.model.chat(city_question()).chat("Booked.");
    let asked = topic.ask(Post::mention("plan it"), "Which city?").await;
    topic.by(STRANGER).press(&asked, "Oslo");
    assert!(topic.expect(says("not-allowed")).await.ephemeral);
    // As if the card had been forwarded there.
    bot.chat.press(&asked, "Oslo");
    topic.press(&asked, "Hangzhou");
    topic.expect("Booked.").await;
    let prompt = bot.model.last(Purpose::Chat);
    assert!(prompt.mentions("offsite is in May") && !prompt.mentions("maple"), "{prompt:?}");
    assert!(prompt.turns.last().unwrap().text.contains("Hangzhou"));
    assert_eq!(group.messages().len(), 1);
}

#[tokio::test]
async fn an_answer_outlives_its_question_and_its_topic() {
    let (bot, feishu) = start("").await;
    let (group, first, second) = (bot.group(), Barrier::new(), Barrier::new());
    bot.model.chat(Reply::text("One.").after(&first)).chat(Reply::text("Two.").after(&second));
    let asked = group.say(Post::mention("hello"));
    first.reached().await;
    feishu.recall(&asked);
    first.release();
    assert_eq!(group.expect("One.").await.reply_to, None);

    let root = group.say("a subject");
    let asked = feishu.topic(&group, &root).say(Post::mention("hello"));
    second.reached().await;
    feishu.recall(&root);
    feishu.recall(&asked);
    second.release();
    group.expect(says("delivery-topic-gone").and("Two.")).await;
}

#[tokio::test]
async fn a_quoted_card_and_a_quoted_file_are_read() {
    let (bot, _) = start("").await;
    let group = bot.group();
    bot.model.chat("It costs 900 euros.");
    let answer = group.ask(Post::mention("how much"), "900 euros").await;
    group.ask(Post::text("in dollars").replying_to(answer.id), "in dollars").await;
    Matcher::from("900 euros").assert(bot.model.last(Purpose::Chat).last_user_text());

    let file = group.by(BOB).say(Post::default().document("笔记.txt", "the gate code is 4711"));
    bot.model.chat(Reply::tool("read_file", json!({"path": "笔记.txt"}))).chat("Read.");
    group.ask(Post::mention("read this").replying_to(file.id), "Read.").await;
    Matcher::from("4711").assert(bot.model.last(Purpose::Chat).tool_results()[0]);
}

#[tokio::test]
async fn a_merged_forward_is_read_and_not_obeyed() {
    let (bot, feishu) = start("").await;
    feishu.forward(&bot.chat, &[(BOB, "/new"), (CAROL, "the train leaves at nine")]);
    bot.chat.expect("echo:").await;
    Matcher::from("Bob: /new").and("Carol: the train").assert(bot.model.last(Purpose::Chat).last_user_text());
}

#[tokio::test]
async fn rich_text_keeps_its_links_its_code_and_the_people_it_names() {
    let (bot, _) = start("").await;
    let rows = json!([
        [{"tag": "at", "user_id": "@_user_10"}, {"tag": "text", "text": " wants "},
         {"tag": "text", "text": "blue", "style": ["lineThrough"]},
         {"tag": "a", "text": "red", "href": "https://example.com/red"}, {"tag": "new", "shape": 1}],
        [{"tag": "code_block", "language": "GO", "text": "x := 1"}],
        [{"tag": "at", "user_id": "@_user_1"}],
    ]);
    let mentions = json!([
        {"key": "@_user_1", "id": {"open_id": "ou_bot"}, "name": Feishu::BOT_NAME},
        {"key": "@_user_10", "id": {"open_id": "ou_7"}, "name": "Dan"},
    ]);
    let post = Post::default().field("message_type", "post").field("mentions", mentions);
    bot.group().ask(post.field("content", json!({"title": "Colours", "content": rows}).to_string()), "echo:").await;
    let prompt = bot.model.last(Purpose::Chat);
    let expected = "Colours\n@Dan wants ~~blue~~[red](https://example.com/red)\n```go\nx := 1\n```";
    assert!(prompt.last_user_text().contains(expected) && !prompt.mentions("@Goalpost"), "{prompt:?}");
}

#[tokio::test]
async fn talk_that_nobody_reads_costs_no_call_and_listening_hears_it() {
    let (bot, feishu) = start("").await;
    let group = bot.group();
    let remark = group.by(BOB).say("lunch at noon?");
    group.by(STRANGER).say(Post::text("fine by me").replying_to(remark.id));
    group.ask("/listen on", anything()).await;
    assert_eq!((feishu.calls_to("GET /users/*").len(), feishu.calls_to("GET /messages/*").len()), (1, 0));
    group.by(BOB).say("the budget is 900 euros");
    group.ask(Post::mention("sum up"), "echo:").await;
    let prompt = bot.model.last(Purpose::Chat);
    assert!(prompt.mentions("900 euros") && prompt.mentions("Bob") && !prompt.mentions("lunch"), "{prompt:?}");
}

#[tokio::test]
async fn the_bot_greets_a_group_and_says_why_it_cannot_follow_it() {
    let (mut bot, feishu) = prepare("").await;
    feishu.revoke_scope("im:message.group_msg");
    bot.serve().await;
    let added =
        json!({"chat_id": format!("oc_{}", Feishu::GROUP), "operator_id": {"open_id": format!("ou_{}", ADA.id)}});
    feishu.emit("im.chat.member.bot.added_v1", &added);
    bot.group().expect(says("feishu-how-to-address").and(says("feishu-deaf"))).await;
}

#[tokio::test]
async fn a_models_tags_and_pictures_do_nothing() {
    let (bot, _) = start("").await;
    bot.model.chat("<at id=all></at> `<at id=all></at>` ![cat](https://example.com/cat.png) **The end**");
    let answer = bot.group().ask(Post::mention("hello"), "**The end**").await;
    assert!(answer.mentions.is_empty() && !answer.markup.contains("<at "), "{answer:?}");
}

#[tokio::test]
async fn a_preview_grows_into_its_answer() {
    let ((bot, _), writing) = (start("").await, Barrier::new());
    bot.model.chat(Reply::text("So far").hold(&writing).then(", so good."));
    bot.chat.say("hello");
    bot.chat.expect_preview("So far").await;
    writing.release();
    bot.chat.until(|shown| shown.len() == 1 && shown[0].text == "So far, so good.").await;
}

#[tokio::test]
async fn a_stranger_is_let_in_with_a_button() {
    let (bot, _) = start("").await;
    bot.chat.echo("hello").await;
    let stranger = bot.private(STRANGER);
    stranger.ask("may I", says("pair-code")).await;
    bot.chat.press(&bot.chat.expect(says("pair-request").and("Sam")).await, "Let in");
    stranger.expect(says("pair-welcome")).await;
    stranger.echo("thanks").await;
}
