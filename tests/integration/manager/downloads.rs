//! A download that fails is tried again, and one that hangs holds up nothing once its turn is stopped or void.

use super::*;

async fn ends_every_kind_of_download(commands: &[(&str, &str)]) {
    let bot = Bot::start().await;
    let group = bot.group();
    group.ask("/listen on", says("listen-on")).await;
    bot.model.synthesis(plan("Read the notes"));
    let with_file = |post: Post| post.document("notes.txt", "never arrives");
    let turns = [
        vec![with_file(Post::mention("Read this"))],
        vec![with_file(Post::text("/goal Read this"))],
        vec![with_file(Post::text("said to the others")), Post::text("/goal from-chat")],
    ];
    for (number, posts) in turns.into_iter().enumerate() {
        let download = bot.telegram.faults.on("*").when(|call| call.path.starts_with("/file/")).hold_before();
        for post in posts {
            group.say(post);
        }
        download.reached().await;
        for (command, reply) in commands {
            group.ask(*command, says(reply)).await;
        }
        group.ask(Post::mention(&format!("ping {number}")), format!("echo: Ada: ping {number}")).await;
    }
    assert_eq!((runs(&bot), group.count(says("file-failed").or(says("goal-saved")))), (3, 0));
}

#[tokio::test]
async fn stop_ends_a_download() {
    ends_every_kind_of_download(&[("/stop", "stopped")]).await;
}

#[tokio::test]
async fn a_new_thread_ends_a_download() {
    ends_every_kind_of_download(&[("/new", "new-unstarted")]).await;
}

#[tokio::test]
async fn forgetting_ends_a_download() {
    ends_every_kind_of_download(&[("/forget", "forget-ask"), ("/forget confirm", "forgotten")]).await;
}

fn is_download(call: &Call) -> bool {
    call.path.starts_with("/file/") || call.path.starts_with("/attachments/")
}

fn wire(bot: &Bot) -> &Wire {
    if bot.channel == Channel::Telegram { &bot.telegram } else { &bot.discord }
}

#[tokio::test]
async fn a_download_that_is_refused_for_a_moment_or_cut_arrives_whole() {
    for channel in [Channel::Telegram, Channel::Discord] {
        let bot = Bot::on(channel, "").await;
        wire(&bot).faults.on("*").when(is_download).answer(502, "Bad Gateway");
        wire(&bot).faults.on("*").when(is_download).inject(Fault::Cut);
        bot.model.chat(Reply::tool("read_file", json!({"path": "notes.txt"}))).chat("Read.");
        bot.chat.ask(Post::text("read this").document("notes.txt", "the gate code is 4711"), "Read.").await;
        assert_eq!(bot.model.last(Purpose::Chat).tool_results(), ["the gate code is 4711"]);
        assert_eq!((wire(&bot).calls.matching(is_download).len(), bot.chat.count(says("file-failed"))), (3, 0));
    }
}

#[tokio::test]
async fn a_download_is_given_up_on_after_four_tries_or_at_once_if_the_file_is_gone() {
    for (status, tries) in [(404, 1), (503, 4)] {
        let bot = Bot::start().await;
        bot.telegram.faults.on("*").when(is_download).always().answer(status, "no");
        bot.chat.ask(Post::default().document("notes.txt", "lost"), says("file-failed")).await;
        assert_eq!(bot.telegram.calls.matching(is_download).len(), tries);
    }
}

#[tokio::test]
async fn a_picture_reaches_the_model_as_the_type_that_it_is() {
    let bot = Bot::start().await;
    bot.chat.ask(Post::text("what is this").photo(b"\x89PNG\r\n\x1a\n and so on"), "what is this").await;
    assert!(bot.model.last(Purpose::Chat).mentions("data:image/png;base64"));
}
