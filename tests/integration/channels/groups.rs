//! Whom the bot answers among other people.

use super::*;

on_every_channel!(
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

async fn in_group(channel: Channel, keys: &str) -> (Bot, Chat) {
    let bot = start(channel, &format!("open_threads = false\n{keys}")).await;
    let group = bot.group();
    (bot, group)
}

async fn only_what_is_meant_for_the_bot_is_answered(channel: Channel) {
    let (bot, group) = in_group(channel, "").await;
    let remark = group.by(BOB).say("lunch at noon?");
    group.say(Post::text("fine by me").replying_to(remark.id));
    group.say("/weather Oslo");
    group.say(Post::default().sticker());
    group.ask(Post::mention("what is due today"), "what is due today").await;
    assert_eq!((runs(&bot), group.messages().len()), (1, 1));
    let prompt = bot.model.last(Purpose::Chat);
    assert!(!prompt.mentions("lunch") && !prompt.last_user_text().contains('@'), "{prompt:?}");
}

async fn a_reply_to_the_bot_needs_no_mention(channel: Channel) {
    let (_bot, group) = in_group(channel, "").await;
    let answer = group.ask(Post::mention("hello"), "hello").await;
    let asked = group.by(BOB).say(Post::text("tell me more").replying_to(answer.id));
    assert_eq!(group.expect("tell me more").await.reply_to, Some(asked.id));
}

async fn a_streamed_answer_points_at_its_question(channel: Channel) {
    let (bot, group) = in_group(channel, "").await;
    bot.model.chat(Reply::text("So far").stall());
    let asked = group.say(Post::mention("hello"));
    assert_eq!(group.expect("So far").await.reply_to, Some(asked.id));
}

async fn our_commands_need_no_mention(channel: Channel) {
    let (bot, group) = in_group(channel, "").await;
    for command in [Post::text("/help"), Post::text("、help"), Post::mention("/HELP")] {
        group.ask(command, says("command-goal-from-chat")).await;
    }
    assert_eq!(runs(&bot), 0);
}

async fn a_bare_mention_shows_the_help(channel: Channel) {
    let (bot, group) = in_group(channel, "").await;
    group.ask(Post::mention(""), says("command-goal-from-chat")).await;
    assert_eq!(runs(&bot), 0);
}

async fn the_agent_is_told_who_spoke_and_what_they_quoted(channel: Channel) {
    let (bot, group) = in_group(channel, "").await;
    let remark = group.by(BOB).say("the budget is 900 euros");
    group.by(CAROL).ask(Post::mention("is that enough").replying_to(remark.id), "is that enough").await;
    Matcher::from("Carol").and("Bob").and("900 euros").assert(bot.model.last(Purpose::Chat).last_user_text());
}

async fn other_bots_start_nothing(channel: Channel) {
    let (bot, group) = in_group(channel, "allow = [\"*\"]").await;
    group.by(User::new(777, "Robot").bot()).say(Post::mention("beep"));
    group.ask(Post::mention("ping"), "ping").await;
    assert_eq!((runs(&bot), times_heard(&bot, "beep")), (1, 0));
}

async fn a_forwarded_command_is_not_obeyed(channel: Channel) {
    let (bot, group) = in_group(channel, "").await;
    group.ask(Post::mention("the word is maple"), "maple").await;
    group.say(Post::text("/new").forwarded_from(BOB));
    group.ask(Post::mention("ping"), "ping").await;
    assert_eq!((times_heard(&bot, "maple"), group.messages().len()), (1, 2));
}

async fn a_listed_group_is_open_to_its_members(channel: Channel) {
    let listed = if channel == Channel::Telegram { Telegram::GROUP } else { Discord::GUILD };
    let (_bot, group) = in_group(channel, &format!("groups = [{listed}]")).await;
    group.by(STRANGER).ask(Post::mention("may I"), Matcher::from("echo:").and("may I")).await;
}

#[tokio::test]
async fn an_answer_that_discord_refuses_as_a_reply_is_sent_by_itself() {
    let (bot, group) = in_group(Channel::Discord, "").await;
    let refusal = Discord::error(400, 160_002, "Cannot reply without permission to read message history");
    bot.discord.faults.on(DISCORD_SEND).containing("fail_if_not_exists").always().inject(Fault::Answer(refusal));
    assert_eq!(group.ask(Post::mention("hello"), "hello").await.reply_to, None);
}
