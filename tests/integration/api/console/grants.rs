//! Listing a person's grants, and withdrawing one.

use super::*;

/// Bob's only grant, and the path that withdraws it.
async fn bobs_grant(bot: &Bot) -> (Value, String) {
    let grant = get(bot, &format!("people/{}", id_of(BOB))).await["grants"][0].take();
    let path = format!("{CONSOLE}/conversations/{}/grants/{}", text(&grant["conversation"]["id"]), text(&grant["id"]));
    (grant, path)
}

async fn approve_always(bot: &Bot, chat: &Chat) {
    bot.model.chat(write_file("a.txt")).chat("Written.");
    chat.ask("Write it", says("approval-request")).await;
    chat.ask("/approve always", "Written.").await;
}

#[tokio::test]
async fn a_run_that_is_under_way_asks_once_its_grant_is_withdrawn() {
    let bot = Bot::with(&format!("{ASKS_BEFORE_WRITING}\n[audit]\nenabled = true")).await;
    let (bob, held) = (bot.private(BOB), Barrier::new());
    approve_always(&bot, &bob).await;
    let (grant, path) = bobs_grant(&bot).await;
    assert!(grant["tool"] == "write_file" && grant["approves"] == true, "{grant}");
    assert!(grant["giver"]["name"] == "Bob" && grant["holder"]["name"] == "Bob", "{grant}");
    bot.model.chat(write_file("b.txt").after(&held));
    bob.say("Write another");
    held.reached().await;

    bot.api().delete(&path).await.with_status(204);
    held.release();
    bob.expect(says("approval-request").and("b.txt")).await;
    refused(bot.api().delete(&path).await, 404, "GRANT_NOT_FOUND");
    let thread = text(&get(&bot, &format!("conversations/{}", id_of(BOB))).await["thread"]);
    let records = get(&bot, &format!("audit/{thread}")).await["data"].take();
    let is_it = |record: &Value| record["decision"] == "grant_withdrawn" && record["subject"] == id_of(BOB);
    assert!(records.as_array().unwrap().iter().any(is_it), "{records}");
}

#[tokio::test]
async fn an_earlier_threads_is_withdrawn_too_but_only_in_its_own_conversation() {
    let bot = Bot::with(ASKS_BEFORE_WRITING).await;
    let bob = bot.private(BOB);
    bot.chat.echo("hello").await;
    approve_always(&bot, &bob).await;
    bob.ask("/new", says("new-thread")).await;

    let (_, path) = bobs_grant(&bot).await;
    for wrong in [path.replace(&id_of(BOB), &id_of(ADA)), format!("{path}%00")] {
        refused(bot.api().delete(&wrong).await, 404, "GRANT_NOT_FOUND");
    }
    bot.api().delete(&path).await.with_status(204);
    assert_eq!(bot.home.count("grants").await, 0);
}

#[tokio::test]
async fn a_goals_card_no_longer_says_that_it_runs_unattended() {
    let bot = Bot::with(ASKS_BEFORE_WRITING).await;
    let bob = bot.private(BOB);
    bot.model.chat(Reply::hang());
    bob.say("/goal Write a book");
    let (label, note) = (says("button-unattended"), says("goal-card-unattended"));
    let card = bob.expect_where(|sent| sent.buttons.iter().any(|button| label.matches(&button.label))).await;
    bob.press(&card, says("button-unattended"));
    bob.changed(&card, |card| note.matches(&card.text)).await;

    bot.api().delete(&bobs_grant(&bot).await.1).await.with_status(204);
    bob.changed(&card, |card| !note.matches(&card.text)).await;
}
