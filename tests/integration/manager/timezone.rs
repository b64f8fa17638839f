//! `/timezone`, and `timezone` in the settings.

use super::*;
use chrono::{TimeDelta, Utc};

const MINUTE: &str = "%Y-%m-%d %H:%M";

/// Text with a time since this call, as it is written `hours` east of Greenwich.
fn local(hours: i64, format: &'static str) -> Matcher {
    let (start, offset) = (Utc::now(), TimeDelta::hours(hours));
    Matcher::new(format!("the time at UTC{hours:+}"), move |text| {
        let mut minutes = (0..=(Utc::now() - start).num_minutes() + 1).map(TimeDelta::minutes);
        minutes.any(|passed| text.contains(&(start + offset + passed).format(format).to_string()))
    })
}

#[tokio::test]
async fn a_zone_follows_its_person_across_chats_and_a_restart() {
    let mut bot = Bot::with("timezone = 'Tokyo'").await;
    let default = || says("timezone-default").and("Asia/Tokyo").and(local(9, MINUTE));
    let own = || says("timezone-own").and("Asia/Shanghai").and(local(8, MINUTE));
    bot.chat.ask("/timezone", default()).await;
    bot.chat.ask("/timezone beijing", own()).await;
    bot.chat.ask("/timezone CST", says("timezone-unknown")).await;
    // The zone is stored with each turn.
    bot.chat.echo("hello").await;

    bot.restart().await;
    bot.group().ask("/timezone", own()).await;
    bot.group().by(BOB).ask("/timezone", default()).await;
    bot.chat.ask("/timezone auto", default()).await;
    bot.group().ask("/timezone", default()).await;
    bot.chat.ask("/timezone 东八区", says_zh("timezone-own").and("UTC+08:00")).await;
}

#[tokio::test]
async fn the_default_is_the_machines_until_the_settings_name_one() {
    let mut bot = Bot::prepare(Channel::Telegram, "").await;
    bot.home.env("TZ", "Asia/Dubai");
    bot.serve().await;
    bot.chat.ask("/timezone", says("timezone-default").and("Asia/Dubai").and(local(4, MINUTE))).await;
    for (setting, name) in [("'São Paulo'", "America/Sao_Paulo"), ("+8", "UTC+08:00"), ("-3", "UTC-03:00")] {
        bot.home.configure(&format!("timezone = {setting}"));
        bot.home.run(&["reload"]).await.success();
        bot.chat.ask("/timezone", says("timezone-default").and(name)).await;
    }
}

#[tokio::test]
async fn a_machines_zone_without_a_name_goes_by_its_offset_and_an_unknown_one_is_utc() {
    for (variable, name, hours) in [("CST-8", "UTC+08:00", 8), ("Mars/Olympus", "UTC", 0)] {
        let mut bot = Bot::prepare(Channel::Telegram, "").await;
        bot.home.env("TZ", variable);
        bot.serve().await;
        bot.chat.ask("/timezone", local(hours, MINUTE).and(name)).await;
    }
}

#[tokio::test]
async fn threads_are_dated_in_the_readers_zone() {
    let bot = Bot::with("timezone = '+14'").await;
    // 26 hours apart, so never on the same date.
    let (east, west) = (local(14, "%Y-%m-%d"), local(-12, "%Y-%m-%d"));
    bot.chat.echo("hello").await;
    bot.chat.ask("/new", says("new-thread")).await;
    bot.chat.ask("/threads", says("threads").and(east)).await;
    bot.chat.ask("/timezone UTC-12", says("timezone-own")).await;
    bot.chat.ask("/threads", says("threads").and(west)).await;
}
