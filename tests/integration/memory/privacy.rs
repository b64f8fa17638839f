//! A memory is its chat's.

use super::*;

#[tokio::test]
async fn a_private_fact_shows_nowhere_else() {
    let bot = Bot::start().await;
    remember(&bot, &bot.chat, FACT).await;
    let (list, earlier) = (bot.chat.ask("/memory", FACT).await, bot.model.asked(Purpose::Chat).len());

    for chat in [bot.group(), bot.private(BOB)] {
        in_new_thread(&bot, &chat).await;
        let none = chat.ask("/memory", says("memory-none")).await;
        chat.press_data(&none, &list.buttons[0].data);
        chat.expect(says("memory-unknown")).await;
    }
    bot.api().post("/api/v1/sessions/main:api:one/chat", json!({"content": "Hello"})).await.ok();
    let completion = json!({"messages": [{"role": "user", "content": "Hello"}], "user": ADA.id.to_string()});
    bot.api().post("/v1/chat/completions", completion).await.ok();

    let prompts = bot.model.asked(Purpose::Chat).split_off(earlier);
    assert!(prompts.len() == 4 && prompts.iter().all(|prompt| !prompt.mentions(FACT)));
    assert_eq!(stored(&bot).await, [FACT]);
}

#[tokio::test]
async fn each_session_has_its_own_and_takes_it_along() {
    let bot = Bot::start().await;
    let (api, path) = (bot.api(), |name: &str| format!("/api/v1/sessions/main:api:{name}"));
    let say =
        async |name: &str, text: &str| api.post(&format!("{}/chat", path(name)), json!({"content": text})).await.ok();
    bot.model.chat(keep(FACT)).chat("Noted");
    says("memory-kept").assert(say("one", "Remember it").await["content"].as_str().unwrap());
    say("one", "/new").await;
    for (name, is_known) in [("one", true), ("two", false)] {
        say(name, "Hello").await;
        assert_eq!(bot.model.last(Purpose::Chat).mentions(FACT), is_known, "{name}");
    }
    api.delete(&path("one")).await.with_status(204);
    assert!(stored(&bot).await.is_empty());
}

#[tokio::test]
async fn a_groups_fact_names_its_author_and_stays_with_those_who_can_read_the_group() {
    let bot = Bot::start().await;
    let group = bot.group();
    remember(&bot, &group.by(BOB), FACT).await;
    assert_has(&in_new_thread(&bot, &group).await.system, &format!("Bob: {FACT}"));
    assert!(!in_new_thread(&bot, &bot.private(BOB)).await.mentions(FACT));

    let comments = bot.telegram.channel_post(&group, "Version 2 is out", true);
    comments.ask(Post::mention("What now?"), "echo:").await;
    assert!(!bot.model.last(Purpose::Chat).mentions(FACT));

    group.by(BOB).ask("/memory clear", says("admins-only")).await;
    group.by(CAROL).ask("/memory delete 1", says("memory-dropped")).await;
}

#[tokio::test]
async fn topics_share_their_groups_memory_and_forget_only_their_own_part() {
    let bot = Bot::start().await;
    let [first, second] = [7, 8].map(|topic| bot.telegram.topic(Telegram::GROUP, topic));
    remember(&bot, &first, "Standup is at ten").await;
    remember(&bot, &second, "Releases are on Fridays").await;
    assert_has(&in_new_thread(&bot, &second).await.system, "Standup is at ten");

    forget(&first).await;
    assert_eq!(stored(&bot).await, ["Releases are on Fridays"]);
    forget(&bot.group()).await;
    assert!(stored(&bot).await.is_empty());
}

#[tokio::test]
async fn forget_takes_only_its_own_chats_facts() {
    let bot = Bot::start().await;
    remember(&bot, &bot.chat, FACT).await;
    remember(&bot, &bot.private(BOB), "Has two cats").await;
    forget(&bot.chat).await;
    assert_eq!(stored(&bot).await, ["Has two cats"]);
}
