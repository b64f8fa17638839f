//! How much of a downtime is read, and what the log says of the rest.

use super::*;

#[tokio::test]
async fn the_least_recent_of_over_two_hundred_threads_is_read() {
    let (mut bot, slack) = prepare("[limits]\nmessages_per_minute = 1000").await;
    // Begun before the first start, so that the channel's history leads to none of them.
    let group = bot.group();
    let threads: Vec<Chat> = (0..202).map(|_| slack.thread(&group, group.by(BOB).say("a subject").id)).collect();
    slack.outlast_downtime();
    bot.serve().await;
    for thread in &threads {
        thread.ask("/status", says("status-idle")).await;
    }
    bot.kill().await;
    slack.outlast_downtime();
    threads[0].say(Post::mention("missed"));
    bot.serve().await;
    threads[0].expect(Matcher::from("echo:").and("missed")).await;
}

#[tokio::test]
async fn the_log_names_the_time_in_which_an_unknown_thread_may_have_been_missed() {
    let (mut bot, _) = start("").await;
    bot.kill().await;
    bot.home.sql("UPDATE heard SET message = '1700000000.000000'").await;
    bot.serve().await;
    bot.server().logged(says("slack-out-of-reach").and("2023-11-14T22:13:20")).await;
}
