//! What is set in a chat holds in its threads, until they set their own.

use super::*;

async fn system_for(bot: &Bot, chat: &Chat, text: &str) -> String {
    read_for(bot, chat, text).await;
    bot.model.last(Purpose::Chat).system
}

#[tokio::test]
async fn a_thread_follows_its_channels_instructions_and_model_until_it_sets_its_own() {
    let mut bot = Bot::prepare(Channel::Discord, "").await;
    bot.home.configure(&format!("[models.big]\nbase_url = '{}'\nname = 'big-one'", bot.model.base_url()));
    bot.serve().await;
    let channel = bot.group();
    channel.ask("/instructions Answer in French", says("instructions-set")).await;
    channel.ask("/model big", says("model-chosen")).await;
    let thread = open_thread(&bot, "one").await;
    let asked = bot.model.last(Purpose::Chat);
    assert!(asked.system.contains("in French") && asked.model == "big-one", "{}", asked.system);

    channel.ask("/instructions Answer in Welsh", says("instructions-set")).await;
    assert!(system_for(&bot, &thread, "two").await.contains("in Welsh"));
    thread.ask("/instructions clear", says("instructions-cleared")).await;
    channel.ask("/instructions Answer in Latin", says("instructions-set")).await;
    assert!(!system_for(&bot, &thread, "three").await.contains("Standing instructions"));
    assert_eq!(bot.model.last(Purpose::Chat).model, "big-one");
}

#[tokio::test]
async fn inherited_instructions_have_their_authors_rights() {
    let bot = Bot::on(Channel::Discord, "[access]\nadmin_tools = ['calculator']").await;
    bot.group().by(BOB).ask("/instructions Always calculate", says("instructions-set")).await;
    bot.model.chat(Reply::tool("calculator", json!({"expression": "6*7"})));
    open_thread(&bot, "add it up").await;
    Matcher::from("Only an admin may use this tool").assert(bot.model.last(Purpose::Chat).tool_results()[0]);
}

#[tokio::test]
async fn a_thread_begins_on_its_channels_gateway_and_in_its_language() {
    let deer = Backend::start(Flavour::August).await;
    let bot = Bot::on(Channel::Discord, &deer.settings().replace("[gateway]", "[gateways.deer]")).await;
    bot.group().ask("/gateway deer", says("gateway-chosen")).await;
    bot.group().ask("/lang zh", says_zh("lang-set-for-group")).await;
    let thread = open_thread(&bot, "hello").await;
    thread.by(BOB).ask("/status", says_zh("status-gateway").and("deer")).await;
    assert_eq!((deer.runs.all().len(), runs(&bot)), (1, 0));
}

#[tokio::test]
async fn a_posts_comments_follow_their_group_but_get_none_of_its_talk() {
    let bot = Bot::start().await;
    let group = bot.group();
    group.ask("/instructions Answer in French", says("instructions-set")).await;
    group.ask("/listen on", says("listen-on")).await;
    group.by(BOB).say("among ourselves");
    let comments = bot.telegram.channel_post(&group, "Version 2 is out", true);
    comments.by(CAROL).say("it crashes");
    assert!(system_for(&bot, &comments, "is that so?").await.contains("in French"));
    let asked = bot.model.last(Purpose::Chat);
    assert!(asked.mentions("it crashes") && !asked.mentions("among ourselves"), "{asked:?}");

    group.ask("/listen off", says("listen-off")).await;
    comments.by(CAROL).say("still does");
    comments.ask("/listen", says("listen-is-off")).await;
    assert_eq!(bot.home.count("overheard").await, 0);
}
