//! What ends when someone loses access, in whatever way they lose it.

use super::*;

#[derive(Clone, Copy, Debug)]
enum Way {
    Chat,
    Terminal,
    Reload,
    Restart,
}

impl Way {
    const ALL: [Self; 4] = [Self::Chat, Self::Terminal, Self::Reload, Self::Restart];

    /// The private chat of someone whose access can be taken in this way.
    async fn admit(self, bot: &Bot) -> Chat {
        match self {
            Self::Chat | Self::Terminal => pair(bot).await,
            Self::Reload | Self::Restart => bot.private(BOB),
        }
    }

    async fn withdraw(self, bot: &mut Bot) {
        let (ada, without_bob) = (bot.chat.clone(), listing("allow", &[ADA]));
        match self {
            Self::Chat => drop(ada.ask(format!("/revoke {}", STRANGER.id), says("revoked").and("Sam")).await),
            Self::Terminal => drop(bot.home.run(&["pair", "revoke", &STRANGER.id.to_string()]).await.success()),
            Self::Reload => reload(bot, &without_bob).await,
            Self::Restart => {
                bot.home.configure(&without_bob);
                restart(bot, &ada).await;
            }
        }
    }
}

async fn pair(bot: &Bot) -> Chat {
    bot.chat.ask(format!("/pair {}", apply(bot).await), says("pair-approved")).await;
    bot.private(STRANGER)
}

#[tokio::test]
async fn the_run_is_stopped_the_goal_is_paused_and_waiting_messages_are_dropped() {
    for way in Way::ALL {
        let (mut bot, held) = (start("").await, Barrier::new());
        let user = way.admit(&bot).await;
        bot.model.chat(Reply::text("Working").after(&held));
        user.say("/goal Tidy up");
        held.reached().await;
        user.expect_reaction(&user.say("And then the cellar")).await;

        way.withdraw(&mut bot).await;
        user.expect(says("access-ended")).await;
        says("goal-owner-gone").assert(resume_in_console(&bot, &user).await.as_str().unwrap());
        let has_ended = async { while bot.api().get(&console(&user)).await.ok()["running"] == true {} };
        in_time(has_ended, || format!("the end of the run after {way:?}")).await;
        assert_eq!((bot.home.count("queued_messages").await, bot.model.asked(Purpose::Chat).len()), (0, 1), "{way:?}");
    }
}

#[tokio::test]
async fn a_request_that_waits_for_an_admin_is_withdrawn() {
    for way in Way::ALL {
        let mut bot = start(GATED).await;
        bot.chat.ask("/start", says("welcome")).await;
        let user = way.admit(&bot).await;
        card(&bot, &user, "/goal Tidy up", shell()).await;
        let relayed = bot.chat.expect(says("approval-for-admins")).await;

        way.withdraw(&mut bot).await;
        closed(&bot.chat, &relayed, &says("approval-rejected")).await;
        bot.chat.press(&relayed, says("button-approve"));
        bot.chat.expect(says("approval-closed")).await;
        assert_eq!(bot.api().get(&console(&user)).await.ok()["goal"]["state"], "paused", "{way:?}");
    }
}

#[tokio::test]
async fn a_revoke_holds_while_the_persons_record_is_being_written() {
    let bot = start("").await;
    let sam = pair(&bot).await;
    for round in 0..8 {
        for text in ["你好", "/lang en", "hello", "/forget me"] {
            sam.say(text);
        }
        if round == 2 {
            bot.chat.say("/revoke Sam");
        }
    }
    bot.chat.expect(says("revoked")).await;
    bot.telegram.confirmed().await;
    assert!(!bot.chat.ask("/users", says("users")).await.text.contains("Sam"));
}

#[tokio::test]
async fn admins_list_people_and_are_told_what_a_revoke_leaves() {
    let bot = start("").await;
    let (ada, sam) = (&bot.chat, pair(&bot).await);
    for command in ["/users", "/revoke Sam"] {
        bot.private(BOB).ask(command, says("admins-only")).await;
    }
    let listed = ada.ask("/users", says("users")).await.text;
    says("users-admins").and(says("users-allowed")).and(BOB.id.to_string()).and("Sam (909090)").assert(&listed);
    for command in ["/revoke".to_owned(), format!("/revoke {}", BOB.id)] {
        ada.ask(command, says("revoke-unknown")).await;
    }

    reload(&bot, &listing("allow", &[STRANGER])).await;
    ada.ask("/revoke @sam", says("revoked-but-listed")).await;
    sam.echo("still in").await;
}
