//! An `@name` in a list stays with the first person who uses it.

use super::*;

const RENAMED: User = User::new(ADA.id, "Adele");
const IMPOSTOR: User = User::new(STRANGER.id, "Ada");

#[tokio::test]
async fn an_admin_keeps_the_rights_of_a_name_that_someone_else_has_taken() {
    let mut bot = Bot::with("[channels.telegram]\nadmins = ['@Ada']\nallow = []").await;
    bot.chat.ask("/users", says("users")).await;
    bot.server().logged(Matcher::from("@ada").and(format!("bound to {}", ADA.id))).await;
    bot.restart().await;

    bot.private(IMPOSTOR).ask("/users", says("pair-code")).await;
    bot.server().logged(format!("gives {} no rights", IMPOSTOR.id)).await;
    bot.private(RENAMED).ask("/users", says("users")).await;
    bot.private(RENAMED).echo("still me").await;

    reload(&bot, &listing("admins", &[BOB])).await;
    bot.private(RENAMED).ask("hello", says("pair-code")).await;
}

#[tokio::test]
async fn the_name_is_bound_in_the_lists_of_models_and_gateways_too() {
    for (table, refusal) in [("model", "model-denied"), ("gateway", "gateway-denied")] {
        let lists = format!("[channels.telegram]\nallow = ['*']\nadmins = [{}]", BOB.id);
        let bot = Bot::with(&format!("{lists}\n[{table}]\nallow = ['telegram:@ada']")).await;
        bot.chat.echo("first").await;
        bot.private(IMPOSTOR).ask("second", says(refusal)).await;
        bot.private(RENAMED).echo("third").await;
    }
}

#[tokio::test]
async fn a_name_that_no_list_has_is_not_kept() {
    let bot = Bot::with("[channels.telegram]\nallow = ['@bob']").await;
    bot.chat.echo("hello").await;
    assert_eq!(bot.home.count("bound_names").await, 0);
}
