//! A download that hangs holds up nothing once its turn is stopped or void.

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
