//! Each due time runs once, and what does not run is said.

use super::*;

#[tokio::test]
async fn a_run_that_a_kill_cuts_short_is_finished_and_not_begun_again() {
    let (mut bot, held) = (Bot::start().await, Barrier::new());
    let path = add(&bot, &bot.chat, "every 24h count the stock").await;
    bot.model.chat(Reply::text("Lost").after(&held)).chat("Twelve left.");
    make_due(&bot, &path).await;
    held.reached().await;
    bot.restart().await;
    bot.chat.expect("Twelve left.").await;
    ended(&bot, &path, "succeeded").await;
    assert_eq!(bot.home.count("messages WHERE body LIKE '%count the stock%'").await, 1);
}

#[tokio::test]
async fn downtime_is_caught_up_once_within_the_grace_period_and_the_rest_is_said() {
    let mut bot = Bot::start().await;
    add(&bot, &bot.chat, "every 10m remind me to drink").await;
    add(&bot, &bot.chat, "in 3 days remind me to call").await;
    bot.kill().await;
    bot.home.sql(&format!("UPDATE schedules SET due = {}", now() - 180 * MINUTE)).await;
    bot.serve().await;

    bot.chat.expect(says("schedule-missed").and("drink")).await;
    bot.chat.expect(says("schedule-reminder").and("drink")).await;
    let missed = bot.chat.expect(says("schedule-missed").and("call")).await;
    assert_eq!(bot.chat.count(says("schedule-reminder")), 1);
    bot.chat.press(&missed, "Run now");
    bot.chat.expect(says("schedule-reminder").and("call")).await;
}

#[tokio::test]
async fn a_clock_that_is_set_back_repeats_no_time_and_holds_up_no_later_one() {
    let bot = Bot::start().await;
    let path = add(&bot, &bot.chat, "every 24h remind me to drink").await;
    let next = bot.api().get(&path).await.ok()["next_run_at"].clone();
    let (due, far) = (now() - 1, now() + 500_000 * MINUTE);
    for columns in [format!("due = {due}"), format!("due = {due}"), format!("due = {far}, advanced_at = {far}")] {
        set(&bot, &path, &columns).await;
        until(&bot, &path, |schedule| schedule["next_run_at"] == next).await;
    }
    bot.chat.ask("/schedules run 1", says("schedule-starting")).await;
    bot.chat.until(|all| all.iter().filter(|sent| says("schedule-reminder").matches(&sent.text)).count() >= 2).await;
    assert_eq!(bot.home.count("inbox WHERE id LIKE 'schedule:%'").await, 2);
}

#[tokio::test]
async fn a_run_that_is_still_going_is_not_overlapped_and_can_be_stopped() {
    let (bot, held) = (Bot::start().await, Barrier::new());
    let path = add(&bot, &bot.chat, "every 24h count the stock").await;
    bot.model.chat(Reply::text("Slow").after(&held));
    make_due(&bot, &path).await;
    held.reached().await;
    make_due(&bot, &path).await;
    let notice = bot.chat.expect(says("schedule-overlap")).await;
    bot.chat.ask("/schedules run 1", says("schedule-refused-running")).await;

    bot.chat.press(&notice, "Stop");
    assert_eq!(ended(&bot, &path, "stopped").await["state"], "active");
    assert_eq!(runs(&bot), 1);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn cluster_runs_each_time_once() {
    let (postgres, model) = (Postgres::start().await, Model::start().await);
    let home = Home::on_postgres(&postgres.url, &[&model.settings()]).await;
    let commands: String = (0..20).map(|number| format!("/schedule every 24h remind me of {number}\n")).collect();
    home.run_with_input(&["chat"], &commands).await.success();
    // Every replica finds all of them due as it starts.
    home.sql(&format!("UPDATE schedules SET due = {}", now() - 1)).await;
    let _replicas = tokio::join!(home.serve(), home.serve(), home.serve());

    let relayed = "events WHERE conversation NOT LIKE '%~%' AND body LIKE '%Reminder: %'";
    let settled = async { while home.count(relayed).await < 20 || home.count("turns").await > 0 {} };
    in_time(settled, || "every reminder".to_owned()).await;
    assert_eq!(home.count(relayed).await, 20);
}
