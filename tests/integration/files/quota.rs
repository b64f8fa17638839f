use super::*;

const QUOTA: &str = "[tools]\nworkspace_bytes = 10000";

fn version(number: usize) -> String {
    format!("v{number:03} ").repeat(1200)
}

async fn stored_bytes(bot: &Bot) -> i64 {
    bot.home.sql("SELECT CAST(SUM(size) AS BIGINT) FROM files WHERE thread <> ''").await[0][0].as_i64().unwrap()
}

/// One turn of these calls. Gives the last result that the model read.
async fn turn(bot: &Bot, calls: impl IntoIterator<Item = Reply>) -> String {
    for call in calls {
        bot.model.chat(call);
    }
    let answer = format!("Done after {} requests", bot.model.asked(Purpose::Chat).len());
    bot.model.chat(answer.as_str());
    bot.chat.ask("Go ahead", &answer).await;
    bot.model.last(Purpose::Chat).tool_results().pop().unwrap().to_owned()
}

async fn read(bot: &Bot, path: &str) -> String {
    turn(bot, [Reply::tool("read_file", json!({"path": path}))]).await
}

fn rewrites(path: &'static str, numbers: std::ops::Range<usize>) -> impl Iterator<Item = Reply> {
    numbers.map(move |number| write_file(path, &version(number)))
}

#[tokio::test]
async fn old_versions_stay_within_three_workspaces_within_one_run_and_leave_the_database() {
    let (bot, barrier) = (Bot::with(QUOTA).await, Barrier::new());
    for call in rewrites("a.txt", 0..12) {
        bot.model.chat(call);
    }
    bot.model.chat(Reply::text("All written").after(&barrier));
    bot.chat.say("Rewrite it");
    barrier.reached().await;
    assert!((24_000..=30_000).contains(&stored_bytes(&bot).await));
    until_none(&bot.home, "file_chunks JOIN files ON id = file WHERE thread = ''").await;
    barrier.release();
    bot.chat.expect("All written").await;
    assert_eq!(read(&bot, "a.txt").await, version(11));
}

#[tokio::test]
async fn a_restore_names_the_files_that_are_gone_and_brings_back_the_rest() {
    let bot = Bot::with(QUOTA).await;
    turn(&bot, [write_file("kept.txt", "unchanged"), write_file("a.txt", &version(0))]).await;
    turn(&bot, rewrites("a.txt", 1..8)).await;

    let reply = bot.chat.ask("/restore 1", says("restored-files-lost").and("a.txt")).await;
    assert!(!reply.text.contains("kept.txt"), "{}", reply.text);
    assert_eq!(turn(&bot, [Reply::tool("list_files", json!({}))]).await, "kept.txt (9 bytes)");

    let reply = bot.chat.ask("/restore 2", says("restored")).await;
    assert!(!says("restored-files-lost").matches(&reply.text), "{}", reply.text);
    assert_eq!(read(&bot, "a.txt").await, version(7));
}

#[tokio::test]
async fn a_restore_that_has_not_even_the_list_of_its_files_leaves_the_workspace() {
    let bot = Bot::with("[tools]\nworkspace_bytes = 10").await;
    for content in ["one", "two", "three"] {
        turn(&bot, [write_file("a.txt", content)]).await;
    }
    bot.chat.ask("/restore 1", says("restored-without-files")).await;
    assert_eq!(read(&bot, "a.txt").await, "three");
}

#[tokio::test]
async fn a_version_ages_from_when_it_was_replaced() {
    let (bot, old) = (Bot::with(QUOTA).await, "old ".repeat(900));
    turn(&bot, [write_file("old.txt", &old)].into_iter().chain(rewrites("a.txt", 0..6))).await;
    turn(&bot, [write_file("old.txt", &"new ".repeat(900))].into_iter().chain(rewrites("a.txt", 6..7))).await;
    bot.chat.ask("/undo", says("restored")).await;
    assert_eq!(read(&bot, "old.txt").await, old);
}

#[tokio::test]
async fn a_version_that_is_to_be_sent_or_is_still_owed_is_kept() {
    let bot = Bot::with(QUOTA).await;
    bot.telegram.refuse_previews();
    let held = bot.telegram.faults.on("sendMessage").containing("Sent at last").hold_before();
    let send = Reply::tool("send_file", json!({"path": "a.txt"}));
    for call in rewrites("a.txt", 0..1).chain([send]).chain(rewrites("a.txt", 1..8)) {
        bot.model.chat(call);
    }
    bot.model.chat("Sent at last");
    bot.chat.say("Send the first version");
    held.reached().await;

    let barrier = Barrier::new();
    for call in rewrites("a.txt", 8..15) {
        bot.model.chat(call);
    }
    bot.model.chat(Reply::text("Rewritten").after(&barrier));
    bot.chat.say("Go on");
    barrier.reached().await;
    held.release();

    assert_eq!(bot.chat.expect_where(|sent| !sent.files.is_empty()).await.files[0].text(), version(0));
}

#[tokio::test]
async fn uploads_count_too_and_none_of_a_message_makes_room_for_another() {
    let bot = Bot::on(Channel::Discord, QUOTA).await;
    let post = (0..4).fold(Post::text("keep these"), |post, number| {
        post.document(&format!("part{number}.bin"), noise(number, 9000))
    });
    bot.chat.ask(post, "echo:").await;
    bot.chat.expect(says("file-no-room").and("part3.bin")).await;
    assert!(bot.model.last(Purpose::Chat).mentions("in the workspace as part0.bin"));
    assert!(stored_bytes(&bot).await <= 30_000);
}

#[tokio::test]
async fn an_image_that_has_made_room_fails_no_later_turn() {
    let bot = Bot::with(QUOTA).await;
    bot.chat.ask(Post::text("look").photo(noise(1, 12_000)), "echo:").await;
    assert_eq!(bot.model.last(Purpose::Chat).turns[0].images, 1);
    turn(&bot, rewrites("a.txt", 0..6)).await;
    let prompt = bot.model.last(Purpose::Chat);
    assert!(prompt.turns[0].images == 0 && prompt.mentions("you cannot see this image"));
}

#[tokio::test]
async fn a_remote_gateways_files_count_too() {
    let (bot, backend) = Backend::with_bot(Flavour::August, QUOTA).await;
    for number in 0..7 {
        let path = format!("/mnt/user-data/outputs/{number}.txt");
        backend.script(Script::new().present(&path, &version(number)).say("Here it is."));
        bot.chat.say("write it");
        assert_eq!(bot.chat.expect_where(|sent| !sent.files.is_empty()).await.files[0].text(), version(number));
    }
    assert!(stored_bytes(&bot).await <= 30_000);
}
