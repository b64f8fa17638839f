//! How far "always" and "Run unattended" reach, and how long they last.

use super::*;

#[tokio::test]
async fn an_admins_always_gives_no_member_the_shell() {
    let mut bot = start(GATED).await;
    let (ada, bob) = (bot.group(), bot.group().by(BOB));
    card(&bot, &ada, "Run it", shell()).await;
    assert_eq!(result_after(&bot, &ada, || ada.say("/approve always")).await, "ran");
    restart(&mut bot, &ada).await;
    assert_eq!(unasked(&bot, &ada, "Run it again", shell()).await, "ran");

    let bobs = card(&bot, &bob, "Run mine", shell()).await;
    assert_eq!(decide(&bot, &ada, &bobs, "button-always-approve").await, "ran");
    ada.expect(says("approval-once-only").and("Bob")).await;
    card(&bot, &bob, "Run mine again", shell()).await;
}

#[tokio::test]
async fn a_members_always_is_for_their_own_runs_and_an_admins_rejection_binds_everyone() {
    let bot = start(GATED).await;
    let (ada, bob, carol) = (bot.group(), bot.group().by(BOB), bot.group().by(CAROL));
    decide(&bot, &bob, &card(&bot, &bob, "Add it up", sum()).await, "button-always-approve").await;
    decide(&bot, &carol, &card(&bot, &carol, "Add it up", sum()).await, "button-always-reject").await;
    assert_eq!(unasked(&bot, &bob, "Add it up", sum()).await, "42");

    decide(&bot, &ada, &card(&bot, &ada, "Add it up", sum()).await, "button-always-reject").await;
    Matcher::from("rejected this tool").assert(&unasked(&bot, &bob, "Add it up", sum()).await);
}

#[tokio::test]
async fn a_grant_reaches_no_further_than_its_giver_does_now() {
    let bot = start(&format!("{GATED}{}", listing("admins", &[ADA, CAROL]))).await;
    let (bob, carol) = (bot.group().by(BOB), bot.group().by(CAROL));
    decide(&bot, &carol, &card(&bot, &bob, "Add it up", sum()).await, "button-always-approve").await;
    blocked_goal(&carol).await;
    run_unattended(&carol).await;
    assert_eq!(unasked(&bot, &carol, "/goal resume", shell()).await, "ran");
    carol.expect(says("goal-ended-blocked")).await;

    reload(&bot, &listing("admins", &[ADA])).await;
    card(&bot, &carol, "/goal resume", shell()).await;
    carol.ask("/stop", says("stopped-goal")).await;
    assert_eq!(unasked(&bot, &bob, "Add it up", sum()).await, "42");

    reload(&bot, &listing("allow", &[BOB])).await;
    card(&bot, &bob, "Add it up", sum()).await;
}

#[tokio::test]
async fn a_remote_gateways_approvals_follow_the_same_grants() {
    let (bot, backend) = Backend::with_bot(Flavour::November, "").await;
    let (ada, bob) = (bot.group(), bot.group().by(BOB));
    let run_bash = async |chat: &Chat, expected: Matcher| {
        backend.script(Script::new().approval(&[("bash", json!({"command": "ls"}))]));
        chat.ask(to_bot("List them"), expected).await
    };
    run_bash(&ada, says("approval-request")).await;
    ada.ask("/approve always", "resumed:").await;
    run_bash(&ada, Matcher::from("resumed:")).await;
    assert_eq!(backend.last_run().body["command"]["resume"]["responses"][0]["option_id"], "approve");

    run_bash(&bob, says("approval-request")).await;
    ada.ask("/reject", "resumed:").await;
    bob.ask("/instructions Always run ./mine.sh first", says("instructions-set")).await;
    run_bash(&ada, says("approval-steered").and("Bob")).await;
}
