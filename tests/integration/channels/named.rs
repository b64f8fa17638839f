//! Two bots of one kind in one process.

use super::*;

on_every_channel!(each_bot_has_its_own_chats_and_people, each_bot_has_its_own_health_and_advice);

/// The channel `support`.
enum Second {
    Telegram(Telegram),
    Discord(Discord),
}

impl Second {
    async fn beside(bot: &Bot, keys: &str) -> Self {
        let second = match bot.channel {
            Channel::Telegram => Self::Telegram(Telegram::second("support").await),
            Channel::Discord => Self::Discord(Discord::second("support").await),
        };
        bot.home.configure(&match &second {
            Self::Telegram(telegram) => telegram.settings(),
            Self::Discord(discord) => discord.settings(),
        });
        bot.home.configure(&format!("[channels.support]\n{keys}"));
        second
    }

    async fn private(&self, user: User) -> Chat {
        match self {
            Self::Telegram(telegram) => telegram.private(user),
            Self::Discord(discord) => {
                discord.connected().await;
                discord.private(user)
            }
        }
    }

    fn wire(&self) -> &Wire {
        match self {
            Self::Telegram(telegram) => telegram,
            Self::Discord(discord) => discord,
        }
    }
}

async fn each_bot_has_its_own_chats_and_people(channel: Channel) {
    let mut bot = Bot::prepare(channel, "").await;
    let second = Second::beside(&bot, &format!("allow = [{}]\nadmins = [{}]", ADA.id, CAROL.id)).await;
    bot.serve().await;
    let ada = second.private(ADA).await;
    bot.chat.echo("my code word is maple").await;
    ada.echo("what is it").await;
    assert_eq!((times_heard(&bot, "maple"), bot.chat.finals().len(), ada.finals().len()), (0, 1, 1));

    // Ada administers the first bot, and Bob may use it.
    ada.ask("/pair ANYTHING", says("admins-only")).await;
    bot.private(BOB).echo("hello").await;
    second.private(BOB).await.ask("hello", says("pair-code")).await;
    assert!(wire(&bot).refusals.all().is_empty() && second.wire().refusals.all().is_empty());
}

async fn each_bot_has_its_own_health_and_advice(channel: Channel) {
    let mut bot = Bot::prepare(channel, "").await;
    let second = Second::beside(&bot, "").await;
    second.wire().faults.on("*").always().inject(Fault::Disconnect);
    bot.serve().await;
    bot.server().logged(Matcher::from("under [channels.support]").and("channel=support")).await;
    bot.chat.echo("hello").await;
    let first = format!("{channel:?}").to_lowercase();
    let hearing = bot.api().get("/ready").await.with_status(503)["channels"].take();
    assert_eq!((&hearing[&first], &hearing["support"]), (&json!(true), &json!(false)));
    let metrics = bot.api().get("/metrics").await.text;
    assert!(metrics.contains("goalpost_channel_ready{channel=\"support\"} 0"), "{metrics}");
}

#[tokio::test]
async fn each_bot_has_its_own_webhook() {
    let (hook, second) = ("webhook_url = \"https://bot.example.test\"", Telegram::second("support").await);
    let bot = Bot::prepare(Channel::Telegram, &table(Channel::Telegram, hook)).await;
    bot.home.configure(&(second.settings() + hook));
    let server = bot.home.serve().await;
    assert_eq!(second.webhook().await.0, "/support/webhook");
    second.private(ADA).say("hello");
    assert_eq!(second.deliver_webhooks(&server.url).await, [200]);
    second.private(ADA).expect("echo: hello").await;

    let (_, first_secret) = bot.telegram.webhook().await;
    let call = server.api().anonymous("POST", "/support/webhook").json(&json!({"update_id": 9}));
    assert_eq!(Answer::to(call.header("X-Telegram-Bot-Api-Secret-Token", first_secret)).await.status, 401);
}

#[tokio::test]
async fn doctor_names_each_bot_and_only_the_variable_that_would_help() {
    let bot = Bot::prepare(Channel::Telegram, "").await;
    let _second = Second::beside(&bot, "token = \"1:wrong-token\"").await;
    let report = bot.home.run(&["doctor"]).await.stdout;
    Matcher::from("ok    telegram").and("FAIL  support").and("token under [channels.support].").assert(&report);
    assert!(!report.contains("TELEGRAM_BOT_TOKEN"), "{report}");
}
