//! People by name, why they are let in, and changing that.

use super::*;

/// Gives why they are let in afterwards.
async fn set_standing(bot: &Bot, user: User, paired: bool, admin: bool) -> String {
    let path = format!("{CONSOLE}/people/{}/standing", id_of(user));
    text(&bot.api().put(&path, json!({"paired": paired, "admin": admin})).await.ok()["grounds"])
}

#[tokio::test]
async fn people_are_listed_by_name_with_the_reason_for_their_access() {
    let bot = Bot::with("[channels.telegram]\ngroups = [\"*\"]").await;
    bot.private(BOB).echo("hello").await;
    bot.chat.echo("hello").await;
    bot.group().by(User::new(7, "Émile")).ask(Post::mention("hello"), "echo:").await;
    bot.private(STRANGER).ask("hello", says("pair-code")).await;

    let people = get(&bot, "people").await["data"].take();
    let mut listed: Vec<_> = column(&people, "name").into_iter().zip(column(&people, "grounds")).collect();
    assert_eq!(paged(&bot, "people?", "name").await, column(&people, "name"));
    listed.sort();
    let listed: Vec<_> = listed.iter().map(|(name, grounds)| format!("{name} {grounds}")).collect();
    assert_eq!(listed, ["Ada listed_admin", "Bob listed", "Émile open_group"]);
    for (words, names) in [("ÉMI", &["Émile"][..]), ("515151", &["Bob"]), ("%25", &[])] {
        assert_eq!(paged(&bot, &format!("people?q={words}&"), "name").await, names, "{words}");
    }
}

#[tokio::test]
async fn an_admin_that_the_operator_makes_is_asked_at_once_and_can_be_unmade() {
    let bot = Bot::with("[audit]\nenabled = true").await;
    let bob = bot.private(BOB);
    bob.ask("/users", says("admins-only")).await;

    assert_eq!(set_standing(&bot, BOB, false, true).await, "made_admin");
    bot.private(STRANGER).ask("hello", says("pair-code")).await;
    bob.expect(says("pair-request")).await;
    bob.ask("/users", says("users-help")).await;

    assert_eq!(set_standing(&bot, BOB, true, false).await, "listed");
    assert_eq!(set_standing(&bot, BOB, false, false).await, "listed");
    bob.ask("/users", says("admins-only")).await;
    let decisions = column(&get(&bot, "audit/access").await["data"], "decision");
    assert!(
        ["admin", "admin_removed", "revoked"].iter().all(|wanted| decisions.iter().any(|made| made == wanted)),
        "{decisions:?}"
    );
}

#[tokio::test]
async fn revoking_ends_a_persons_run_and_pairing_lets_them_back() {
    let bot = Bot::start().await;
    let sam = bot.private(STRANGER);
    sam.ask("hello", says("pair-code")).await;
    let code = text(&get(&bot, "overview").await["pairings"][0]["code"]);
    bot.api().post(&format!("{CONSOLE}/pairings/{code}"), json!({"approve": true})).await.with_status(204);
    let barrier = Barrier::new();
    bot.model.chat(Reply::text("Too late").after(&barrier));
    sam.say("A long job");
    barrier.reached().await;

    assert_eq!(set_standing(&bot, STRANGER, false, false).await, "stranger");
    sam.expect(says("access-ended")).await;
    assert_eq!(set_standing(&bot, STRANGER, true, false).await, "paired");
    bot.model.chat("Welcome back.");
    sam.ask("Here again", "Welcome back.").await;
}

async fn forget(chat: &Chat) {
    chat.ask("/forget", says("forget-ask")).await;
    chat.ask("/forget confirm", says("forgotten")).await;
}

#[tokio::test]
async fn forget_in_private_erases_a_name_and_leaves_the_access_that_it_gave() {
    let bot = Bot::with("[channels.telegram]\nadmins = ['@Ada']").await;
    let route = format!("people/{}", id_of(ADA));
    bot.chat.ask("/privacy", says("privacy-name")).await;
    forget(&bot.group()).await;
    assert_eq!(get(&bot, &route).await["name"], "Ada");

    forget(&bot.chat).await;
    let person = get(&bot, &route).await;
    assert!(person["name"] == "" && person["handle"].is_null() && person["grounds"] == "listed_admin", "{person}");
    assert_eq!(bot.home.count("users WHERE folded_name = 'ada' OR admin_chat LIKE '%Ada%'").await, 0);
    let sam = bot.private(STRANGER);
    sam.ask("hello", says("pair-code")).await;
    bot.chat.press(&bot.chat.expect(says("pair-request")).await, says("button-let-in"));
    sam.expect(says("pair-welcome")).await;

    forget(&sam).await;
    assert_eq!(get(&bot, &format!("people/{}", id_of(STRANGER))).await["grounds"], "paired");
    bot.chat.ask(format!("/revoke {}", STRANGER.id), says("revoked").and(STRANGER.id.to_string())).await;
    assert_eq!(get(&bot, &route).await["name"], "Ada");
}
