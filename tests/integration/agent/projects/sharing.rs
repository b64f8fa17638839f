//! Two threads never work in one folder at once.

use super::*;

#[tokio::test]
async fn a_second_thread_waits_under_any_name_for_the_folder_or_a_part_of_it() {
    let scene = Scene::with("").await;
    let (Bot { chat, model, .. }, bob) = (&scene.bot, scene.bot.private(BOB));
    scene.put("docs/a.txt", "");
    scene.put("../site2/a.txt", "");
    scene.link("../alias", "site");
    for (name, path) in [("alias", "../alias"), ("inner", "docs"), ("beside", "../site2")] {
        scene.reload(&format!("[projects.{name}]\npath = '{}'\nallow = ['*']", scene.path(path).display())).await;
        enter(&bob, name).await;
        let (held, answer) = (Barrier::new(), fresh_answer());
        model.chat(Reply::text(&answer).after(&held));
        chat.say("Take your time");
        held.reached().await;
        if name == "beside" {
            bob.echo(name).await;
            held.release();
        } else {
            bob.ask(name, says("project-in-use").and("Ada")).await;
            bob.ask("/status", says("status-project-waiting")).await;
            assert!(!model.last(Purpose::Chat).last_user_text().contains(name));
            held.release();
            bob.expect(Matcher::from("echo:").and(name)).await;
        }
        chat.expect(&answer).await;
    }
    assert_eq!(bob.count(says("project-in-use")), 2);
}

#[tokio::test]
async fn an_approval_keeps_the_folder_across_a_restart_and_a_waiter_can_give_up() {
    let mut scene = Scene::with("").await;
    let (chat, bob) = (scene.bot.chat.clone(), scene.bob().await);
    scene.card(&chat, writing("a.txt", "x")).await;
    scene.bot.restart().await;
    bob.ask("walnut", says("project-held-for-approval")).await;
    bob.ask("/stop", says("stopped")).await;
    bob.ask("second", says("project-held-for-approval")).await;
    chat.ask("/stop", says("stopped")).await;
    bob.expect(Matcher::from("echo:").and("second")).await;
    assert!(!scene.bot.model.last(Purpose::Chat).mentions("walnut"));
}

#[tokio::test]
async fn a_goal_keeps_the_folder_between_its_turns() {
    let scene = Scene::with("").await;
    let (Bot { chat, model, .. }, bob, judging) = (&scene.bot, scene.bob().await, Barrier::new());
    model.chat("Step one").judge(verdict("not_yet", "").after(&judging));
    model.chat("Step two").judge(verdict("met", "Step two"));
    chat.say("/goal Take two steps");
    judging.reached().await;
    bob.ask("my turn", says("project-in-use")).await;
    judging.release();
    chat.expect(says("goal-met")).await;
    bob.expect(Matcher::from("echo:").and("my turn")).await;
}

#[tokio::test]
async fn a_question_keeps_nobody_waiting_and_its_answer_waits_in_turn() {
    let scene = Scene::with("").await;
    let (Bot { chat, model, .. }, bob, held) = (&scene.bot, scene.bob().await, Barrier::new());
    model.chat(Reply::tool("ask_user", json!({"question": "Which city?", "options": ["Oslo"]})));
    let question = chat.ask("Book it", "Which city?").await;
    model.chat(Reply::text("Bob is done").after(&held)).chat("Booked");
    bob.say("my turn");
    held.reached().await;
    chat.press(&question, "Oslo");
    chat.expect(says("project-in-use").and("Bob")).await;
    held.release();
    chat.expect("Booked").await;
    assert_eq!(last_result(&scene.bot), "Oslo");
}
