//! Whom the bot answers among other people.

use super::*;

on_every_platform!(
    only_what_is_meant_for_the_bot_is_answered,
    a_reply_to_the_bot_needs_no_mention,
    a_streamed_answer_points_at_its_question,
    our_commands_need_no_mention,
    a_bare_mention_shows_the_help,
    the_agent_is_told_who_spoke_and_what_they_quoted,
    other_bots_start_nothing,
    a_forwarded_command_is_not_obeyed,
    a_listed_group_is_open_to_its_members,
);

async fn in_group<S: StandIn>(keys: &str) -> (Bot, Chat) {
    let bot = start_on::<S>(keys).await;
    let group = bot.group();
    (bot, group)
}

async fn only_what_is_meant_for_the_bot_is_answered<S: StandIn>() {
    let (bot, group) = in_group::<S>("").await;
    let remark = group.by(BOB).say("lunch at noon?");
    group.say(Post::text("fine by me").replying_to(remark.id));
    group.say("/weather Oslo");
    group.say(Post::default().sticker());
    group.ask(Post::mention("what is due today"), "what is due today").await;
    assert_eq!((runs(&bot), group.finals().len()), (1, 1));
    let prompt = bot.model.last(Purpose::Chat);
    assert!(!prompt.mentions("lunch") && !prompt.last_user_text().contains('@'), "{prompt:?}");
}

async fn a_reply_to_the_bot_needs_no_mention<S: StandIn>() {
    let (bot, group) = in_group::<S>("").await;
    needs!(bot, Overhearing, Quotes, Replies);
    let answer = group.ask(Post::mention("hello"), "hello").await;
    let asked = group.by(BOB).say(Post::text("tell me more").replying_to(answer.id));
    assert_eq!(group.expect("tell me more").await.reply_to, Some(asked.id));
}

async fn a_streamed_answer_points_at_its_question<S: StandIn>() {
    let (bot, group) = in_group::<S>("").await;
    needs!(bot, Previews, Replies);
    bot.model.chat(Reply::text("So far").stall());
    let asked = group.say(Post::mention("hello"));
    assert_eq!(group.expect_start("So far").await.reply_to, Some(asked.id));
}

async fn our_commands_need_no_mention<S: StandIn>() {
    let (bot, group) = in_group::<S>("").await;
    needs!(bot, Overhearing);
    for command in [Post::text("/help"), Post::text("、help"), Post::mention("/HELP")] {
        group.ask(command, says("command-goal-from-chat")).await;
    }
    assert_eq!(runs(&bot), 0);
}

async fn a_bare_mention_shows_the_help<S: StandIn>() {
    let (bot, group) = in_group::<S>("").await;
    group.ask(Post::mention(""), says("command-goal-from-chat")).await;
    assert_eq!(runs(&bot), 0);
}

async fn the_agent_is_told_who_spoke_and_what_they_quoted<S: StandIn>() {
    let (bot, group) = in_group::<S>("").await;
    needs!(bot, Quotes);
    let remark = group.by(BOB).say("the budget is 900 euros");
    group.by(CAROL).ask(Post::mention("is that enough").replying_to(remark.id), "is that enough").await;
    Matcher::from("Carol").and("Bob").and("900 euros").assert(bot.model.last(Purpose::Chat).last_user_text());
}

async fn other_bots_start_nothing<S: StandIn>() {
    let (bot, group) = in_group::<S>("allow = [\"*\"]").await;
    group.by(User::new(777, "Robot").bot()).say(Post::mention("beep"));
    group.ask(Post::mention("ping"), "ping").await;
    assert_eq!((runs(&bot), times_heard(&bot, "beep")), (1, 0));
}

async fn a_forwarded_command_is_not_obeyed<S: StandIn>() {
    let (bot, group) = in_group::<S>("").await;
    needs!(bot, Forwards);
    group.ask(Post::mention("the word is maple"), "maple").await;
    group.say(Post::text("/new").forwarded_from(BOB));
    group.ask(Post::mention("ping"), "ping").await;
    assert_eq!((times_heard(&bot, "maple"), group.finals().len()), (1, 2));
}

async fn a_listed_group_is_open_to_its_members<S: StandIn>() {
    let listed = S::start().await.facts().group_scope;
    let (_bot, group) = in_group::<S>(&format!("groups = [\"{listed}\"]")).await;
    group.by(STRANGER).ask(Post::mention("may I"), Matcher::from("echo:").and("may I")).await;
}

#[tokio::test]
async fn an_answer_that_discord_refuses_as_a_reply_is_sent_by_itself() {
    let (bot, group) = in_group::<Discord>("").await;
    let refusal = Discord::error(400, 160_002, "Cannot reply without permission to read message history");
    wire(&bot).faults.on(DISCORD_SEND).containing("fail_if_not_exists").always().inject(Fault::Answer(refusal));
    assert_eq!(group.ask(Post::mention("hello"), "hello").await.reply_to, None);
}
