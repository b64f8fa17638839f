//! An approval reaches someone who can give it, and keeps nobody else waiting.

use regex::Regex;

use super::*;

/// A bot with two admins, and their private chats, in which they have written.
async fn with_admins() -> (Bot, Chat, Chat) {
    let bot = start(&format!("{GATED}{}", listing("admins", &[ADA, CAROL]))).await;
    let (ada, carol) = (bot.private(ADA), bot.private(CAROL));
    for admin in [&ada, &carol] {
        admin.ask("/start", says("welcome")).await;
    }
    (bot, ada, carol)
}

async fn relayed(admin: &Chat) -> Sent {
    admin.expect(says("approval-for-admins").and("Bob")).await
}

#[tokio::test]
async fn every_admin_is_asked_and_the_first_decision_closes_every_card() {
    let (bot, ada, carol) = with_admins().await;
    let bob = bot.private(BOB);
    let own = card(&bot, &bob, "Run it", shell()).await;
    let (adas, carols) = (relayed(&ada).await, relayed(&carol).await);
    says("approval-relayed").assert(&own.text);
    says("approval-shell").and(":\n│ echo ran\n").assert(&adas.text);
    bob.ask("/approve", says("approval-admins-only")).await;

    assert_eq!(result_after(&bot, &bob, || carol.press(&carols, says("button-approve"))).await, "ran");
    for (chat, card) in [(&bob, &own), (&ada, &adas), (&carol, &carols)] {
        closed(chat, card, &says("approval-approved").and("Carol").and(":\n│ echo ran")).await;
    }
    ada.press(&adas, says("button-reject"));
    ada.expect(says("approval-closed")).await;
    ada.ask("/approve", says("approval-none")).await;
}

#[tokio::test]
async fn an_admin_decides_by_command_after_a_restart_and_a_former_admin_cannot() {
    let (mut bot, ada, carol) = with_admins().await;
    let (bob, group) = (bot.private(BOB), bot.group().by(BOB));
    card(&bot, &bob, "Run it", shell()).await;
    let (first, carols) = (relayed(&ada).await, relayed(&carol).await);
    card(&bot, &group, "Run it here too", shell()).await;
    let second = relayed(&ada).await;
    bot.home.configure(&listing("admins", &[ADA]));
    restart(&mut bot, &ada).await;

    carol.press(&carols, says("button-approve"));
    carol.expect(says("approval-admins-only")).await;
    let id = Regex::new("[0-9a-f]{12}").unwrap().find(&second.text).unwrap().as_str();
    ada.ask("/approve", says("approval-which").and(id)).await;
    Matcher::from("not there").assert(&result_after(&bot, &group, || ada.say(format!("/reject {id} not there"))).await);
    closed(&ada, &second, &says("approval-rejected")).await;

    assert_eq!(result_after(&bot, &bob, || ada.say("/approve")).await, "ran");
    closed(&ada, &first, &says("approval-approved")).await;
}

#[tokio::test]
async fn with_no_admin_to_reach_the_call_is_rejected_at_once() {
    let bot = start(GATED).await;
    let bob = bot.private(BOB);
    Matcher::from("none can be reached").assert(&unasked(&bot, &bob, "Run it", shell()).await);
    bob.expect(says("approval-no-admin").and("shell")).await;

    // A model that keeps asking ends its goal, and holds nothing up.
    bot.model.chat(shell()).chat(shell());
    blocked_goal(&bob).await;
    bob.echo("Never mind").await;
    assert_eq!((bob.count(says("approval-request")), bot.model.asked(Purpose::Judge).len()), (0, 0));
}

#[tokio::test]
async fn a_remote_gateways_shell_is_rejected_until_an_admin_can_be_asked() {
    let (bot, backend) = Backend::with_bot(Flavour::November, "").await;
    let (bob, bash) = (bot.private(BOB), || Script::new().approval(&[("bash", json!({"command": "ls"}))]));
    let decision = || backend.last_run().body["command"]["resume"]["responses"][0]["option_id"].clone();
    backend.script(bash());
    bob.ask("List them", "resumed:").await;
    assert_eq!((decision(), bob.count(says("approval-no-admin"))), (json!("reject"), 1));

    bot.chat.ask("/start", says("welcome")).await;
    backend.script(bash());
    bob.ask("List them", says("approval-relayed")).await;
    bot.chat.press(&relayed(&bot.chat).await, says("button-approve"));
    bob.expect("resumed:").await;
    assert_eq!(decision(), "approve");
}

#[tokio::test]
async fn a_group_goes_on_beside_its_members_approvals_and_each_still_works() {
    let mut bot = start(GATED).await;
    let (ada, bob, carol) = (bot.group(), bot.group().by(BOB), bot.group().by(CAROL));
    let bobs = card(&bot, &bob, "Six sevens", sum()).await;
    bob.ask(to_bot("Thank you"), says("held-for-approval")).await;
    talk(&ada, "Good morning").await;
    assert!(!bot.model.last(Purpose::Chat).mentions("Six sevens"));
    let carols = card(&bot, &carol, "Nine nines", Reply::tool("calculator", json!({"expression": "9*9"}))).await;
    restart(&mut bot, &ada).await;
    ada.ask("/approve", says("approval-which").and("Bob").and("Carol")).await;

    assert_eq!(decide(&bot, &bob, &bobs, "button-approve").await, "42");
    bob.expect(Matcher::from("echo:").and("Thank you")).await;
    assert_eq!(result_after(&bot, &carol, || carol.say("/approve")).await, "81");
    closed(&carol, &carols, &says("approval-approved")).await;

    let history = bot.model.last(Purpose::Chat);
    assert_eq!(history.texts("user"), ["Ada: Good morning", "Bob: Six sevens", "Bob: Thank you", "Carol: Nine nines"]);
    assert_eq!(history.tool_results(), ["42", "81"]);
    assert!(bot.model.refusals.all().is_empty());
}

#[tokio::test]
async fn on_a_remote_gateway_an_approval_that_others_wait_behind_expires_sooner() {
    let (bot, backend) = Backend::with_bot(Flavour::November, "").await;
    let (bob, carol) = (bot.group().by(BOB), bot.group().by(CAROL));
    let expiry = async || bot.api().get(&console(&bob)).await.ok()["approvals"][0]["expires_at"].to_string();
    backend.script(Script::new().approval(&[("fetch", json!({}))]));
    bob.ask(to_bot("Fetch it"), says("approval-request")).await;
    // A card that arrives late moves the expiry, before the next reply is sent.
    bob.ask("/help", says("command-goal-from-chat")).await;
    let usual = expiry().await;
    bob.ask(to_bot("Thank you"), says("held-for-approval")).await;
    assert_eq!(expiry().await, usual);

    carol.ask(to_bot("Good morning"), says("approval-hurried")).await;
    assert!(expiry().await < usual);
    bob.ask("/approve", "resumed:").await;
    carol.expect(Matcher::from("echo:").and("Good morning")).await;
}

#[tokio::test]
async fn a_relayed_approvals_time_runs_only_once_an_admin_has_been_shown_it() {
    let bot = start(&format!("{GATED}\n[agent]\napproval_timeout = '3s'")).await;
    let (ada, bob) = (bot.private(ADA), bot.private(BOB));
    ada.ask("/start", says("welcome")).await;
    let to_ada = bot.telegram.faults.on("sendMessage").when(|call| call.int("chat_id") == Some(ADA.id));
    let on_its_way = to_ada.hold_before();
    card(&bot, &bob, "Run it", shell()).await;
    on_its_way.reached().await;
    outlast_expiry(&bot.home).await;

    let shown_at = chrono::Utc::now().timestamp_millis();
    on_its_way.release();
    relayed(&ada).await;
    bob.expect(says("approval-expired")).await;
    assert!(expiry_of_approval(&bot.home).await >= shown_at + 3000);
}
