//! Telegram's topics, command suffixes, supergroups and refusals.

use super::*;

const SMALL_GROUP: i64 = -4400;

#[tokio::test]
async fn each_topic_is_a_conversation_and_general_needs_no_thread_id() {
    let bot = Bot::start().await;
    let topic = bot.telegram.topic(Telegram::GROUP, 12);
    topic.say("not for the bot");
    topic.ask(Post::mention("the word is maple"), "maple").await;
    let in_general = Post::mention("and here").field("message_thread_id", 1).field("is_topic_message", true);
    bot.group().ask(in_general, "and here").await;
    assert_eq!((runs(&bot), times_heard(&bot, "maple")), (2, 0));
    assert!(bot.telegram.refusals.all().is_empty());
}

#[tokio::test]
async fn a_chain_of_replies_is_no_topic() {
    let bot = Bot::start().await;
    let answer = bot.group().ask(Post::mention("the word is maple"), "maple").await;
    bot.group().ask(Post::text("go on").replying_to(answer.id), "go on").await;
    assert_eq!(bot.model.last(Purpose::Chat).texts("user").len(), 2);
}

#[tokio::test]
async fn our_suffix_is_read_in_any_case_and_answered_in_its_topic() {
    let bot = Bot::start().await;
    let topic = bot.telegram.topic(Telegram::GROUP, 12);
    topic.ask(format!("/help@{}", Telegram::USERNAME.to_uppercase()), says("command-goal-from-chat")).await;
    topic.ask(format!("/hepl@{}", Telegram::USERNAME), "/help").await;
    assert!(bot.group().messages().is_empty());
    assert_eq!(runs(&bot), 0);
}

#[tokio::test]
async fn what_names_another_bot_is_ignored() {
    let bot = Bot::start().await;
    let (group, name) = (bot.group(), Telegram::USERNAME);
    let answer = group.ask(Post::mention("hello"), "hello").await;
    group.say("/new@other_bot");
    group.say(Post::text("/new@other_bot").replying_to(answer.id));
    group.say(format!("/help@{name}2"));
    group.say(format!("@{name}_fan write to desk@{name}"));
    group.ask(format!("你好@{name}"), "你好").await;
    assert_eq!((runs(&bot), group.finals().len()), (2, 2));
}

#[tokio::test]
async fn an_anonymous_admin_is_no_bot() {
    let bot = Bot::with(&format!("[channels.telegram]\ngroups = [{}]", Telegram::GROUP)).await;
    let as_group = json!({"id": Telegram::GROUP, "type": "supergroup", "title": "Team"});
    let placeholder = bot.group().by(User::new(1_087_968_824, "Group").bot());
    placeholder.ask(Post::mention("hello").field("sender_chat", as_group), "echo:").await;
}

#[tokio::test]
async fn a_new_kind_of_entity_loses_no_text_and_a_hidden_link_shows() {
    let bot = Bot::start().await;
    let entities = json!([
        {"type": "date_time", "offset": 0, "length": 6, "unix_time": 1_800_000_000},
        {"type": "text_link", "offset": 10, "length": 4, "url": "https://example.test/plan"},
    ]);
    bot.chat.ask(Post::text("Monday 🦊 this one").field("entities", entities), "echo:").await;
    assert_eq!(bot.model.last(Purpose::Chat).last_user_text(), "Monday 🦊 [this](https://example.test/plan) one");
}

#[tokio::test]
async fn a_paste_that_the_client_cut_is_one_turn() {
    let bot = Bot::start().await;
    bot.model.otherwise(Purpose::Chat, |_| Reply::text("Read."));
    let opening = "word ".repeat(800);
    for (chat, first_part) in [(bot.chat.clone(), Post::text(&opening)), (bot.group(), Post::mention(&opening))] {
        chat.say(first_part);
        chat.ask("the very end", "Read.").await;
        Matcher::from("word word").and("the very end").assert(bot.model.last(Purpose::Chat).last_user_text());
    }
    assert_eq!(runs(&bot), 2);
}

#[tokio::test]
async fn a_supergroup_keeps_its_groups_thread_and_access() {
    let mut bot = Bot::with(&format!("[channels.telegram]\ngroups = [{SMALL_GROUP}]")).await;
    let group = bot.telegram.group(SMALL_GROUP).by(STRANGER);
    group.ask(Post::mention("the word is maple"), "maple").await;
    let supergroup = bot.telegram.migrate(&group, Telegram::GROUP, true).by(STRANGER);
    bot.server().logged(Matcher::from(SMALL_GROUP.to_string()).and(Telegram::GROUP.to_string())).await;
    bot.restart().await;
    supergroup.ask(Post::mention("still there"), Matcher::from("echo:").and("still there")).await;
    assert_eq!(times_heard(&bot, "maple"), 1);
}

#[tokio::test]
async fn an_answer_follows_a_group_that_moved_meanwhile() {
    let bot = Bot::start().await;
    let (group, thinking) = (bot.telegram.group(SMALL_GROUP), Barrier::new());
    bot.model.chat(Reply::text("Found it.").after(&thinking));
    group.say(Post::mention("the word is maple"));
    thinking.reached().await;
    let supergroup = bot.telegram.migrate(&group, Telegram::GROUP, false);
    thinking.release();
    supergroup.expect("Found it.").await;
    supergroup.ask(Post::mention("thanks"), "thanks").await;
    assert_eq!(times_heard(&bot, "maple"), 1);
}

#[tokio::test]
async fn an_edit_that_changes_nothing_counts_as_done() {
    let bot = Bot::start().await;
    let (group, rest) = (bot.group(), Barrier::new());
    bot.model.chat(Reply::text("All set.").hold(&rest).then(" Bye."));
    group.ask_for_start(Post::mention("go"), "All set.").await;
    // An answer waits only a moment for a preview that is still being noted, and is then a new message.
    in_time(async { while bot.home.count("cards").await == 0 {} }, || "the preview to be noted".to_owned()).await;
    // The edit lands but its answer is lost, so it is made again.
    bot.telegram.faults.on("editMessageText").when(|call| !Telegram::is_preview(call)).lose();
    rest.release();
    group.ask(Post::mention("ping"), "ping").await;
    assert!(bot.telegram.refusals.all().iter().any(|refusal| refusal.body.contains("not modified")));
    assert_eq!(group.count("All set. Bye."), 1);
}

/// Android disables the send button for as long as a draft shows.
#[tokio::test]
async fn a_private_chat_gets_typing_and_then_a_message_but_no_draft() {
    let bot = Bot::start().await;
    bot.model.chat(Reply::text("Half").stall());
    bot.chat.ask_for_start("go", "Half").await;
    assert!(bot.chat.typing_signs() > 0 && bot.telegram.calls_to("sendMessageDraft").is_empty());
}
