//! Envelopes, their acknowledgements, and what is read in them.

use super::*;
use crate::{
    channels::{readiness, runs, times_heard},
    support::sockets::Frame,
};
use goalpost::internals::platforms::slack::{Envelope, Event as SlackEvent};

#[test]
fn an_event_without_its_chat_or_its_person_is_not_read() {
    let message = json!({"event": {"type": "message", "ts": "1.000001", "channel": "C1", "user": "U1"}});
    let joining = json!({"event": {"type": "member_joined_channel", "channel": "C1", "user": "bot", "inviter": "U1"}});
    let press =
        json!({"type": "block_actions", "channel": {"id": "C1"}, "user": {"id": "U1"}, "message": {"ts": "1.000001"}});
    for (kind, payload, fields) in [
        ("events_api", message, ["/event/channel", "/event/user"]),
        ("events_api", joining, ["/event/channel", "/event/inviter"]),
        ("interactive", press, ["/channel/id", "/user/id"]),
        ("slash_commands", json!({"channel_id": "C1", "user_id": "U1"}), ["/channel_id", "/user_id"]),
    ] {
        let is_read = |payload: &Value| {
            let envelope: Envelope = serde_json::from_value(json!({"type": kind, "payload": payload})).unwrap();
            SlackEvent::read(&envelope, "bot").is_some()
        };
        assert!(is_read(&payload), "{payload}");
        for field in fields {
            let mut lacking = payload.clone();
            *lacking.pointer_mut(field).unwrap() = Value::Null;
            assert!(!is_read(&lacking), "{lacking}");
        }
    }
}

#[tokio::test]
async fn an_event_is_acknowledged_only_once_it_is_stored_and_others_are_not_held_up() {
    let (bot, slack) = start("").await;
    bot.home.sql("ALTER TABLE inbox RENAME TO inbox_away").await;
    bot.chat.say("meanwhile");
    bot.server().logged(says("channel-store-failed")).await;
    bot.private(BOB.bot()).say("beep");
    slack.sockets.frames.wait_for(|frame| matches!(frame, Frame::Text(_))).await;
    assert_eq!(slack.unconfirmed_events(), Some(1));
    bot.home.sql("ALTER TABLE inbox_away RENAME TO inbox").await;
    bot.chat.expect("echo: meanwhile").await;
    slack.all_confirmed().await;
    assert_eq!(runs(&bot), 1);
}

#[tokio::test]
async fn a_name_that_never_comes_holds_up_no_message() {
    let (bot, slack) = start("").await;
    slack.faults.on("users.info").always().hang();
    slack.slash(&bot.chat, "status");
    assert!(bot.chat.expect(says("status-idle")).await.ephemeral);
    // A command's envelope comes only once, so its first acknowledgement was in time.
    slack.all_confirmed().await;
}

#[tokio::test]
async fn a_connection_is_renewed_and_what_fell_between_is_read() {
    let (bot, slack) = start("").await;
    bot.chat.echo("before").await;
    let opening = slack.faults.on("apps.connections.open").hold_before();
    let first = slack.sockets.connection(1).await;
    slack.disconnect("refresh_requested");
    opening.reached().await;
    assert!(slack.sockets.live().is_some(), "the old socket stays until there is a new one");
    slack.outlast_downtime();
    bot.chat.say("between");
    opening.release();
    bot.chat.expect("echo: between").await;
    first.closed().await;
    assert_eq!(times_heard(&bot, "before"), 1);
}

#[tokio::test]
async fn socket_mode_that_is_switched_off_is_named() {
    let (bot, slack) = start("").await;
    slack.disconnect("link_disabled");
    bot.server().logged(says("slack-socket-mode-off")).await;
    readiness(&bot.api(), 503).await;
}

#[tokio::test]
async fn after_downtime_every_chat_and_thread_is_read_and_nothing_runs_twice() {
    let (mut bot, slack) = prepare("").await;
    bot.chat.say("before the first start");
    slack.outlast_downtime();
    bot.serve().await;
    let old = open_thread(&bot, &slack, "old topic").await;
    bot.kill().await;
    bot.home.sql("DELETE FROM inbox").await;
    slack.outlast_downtime();
    old.say("in the old thread");
    let other = slack.channel(401);
    let new = slack.thread(&other, other.say(Post::mention("new topic")).id);
    new.say("in the new thread");
    for number in 0..20 {
        other.by(BOB).say(format!("chatter {number}"));
    }
    bot.private(CAROL).say("for the first time");
    slack.faults.on("conversations.history").inject(Fault::Answer(slack.facts().rate_limit));
    bot.serve().await;

    old.expect("in the old thread").await;
    new.expect("in the new thread").await;
    bot.private(CAROL).expect("echo: for the first time").await;
    bot.chat.echo("ping").await;
    let asked = bot.model.asked(Purpose::Chat);
    assert!(asked.iter().all(|prompt| !prompt.mentions("before the first start") && !prompt.mentions("chatter")));
    old.echo("and now").await;
    assert_eq!(bot.model.last(Purpose::Chat).texts("user").len(), 3);
}

#[tokio::test]
async fn a_new_message_goes_behind_what_its_chat_missed() {
    let (mut bot, slack) = start("").await;
    bot.kill().await;
    slack.outlast_downtime();
    bot.chat.say("missed");
    slack.faults.on("users.conversations").hang();
    bot.serve().await;
    bot.chat.echo("new").await;
    let heard = bot.model.last(Purpose::Chat).texts("user").join(" ");
    assert_eq!(heard.split_whitespace().collect::<Vec<_>>(), ["missed", "new"]);
}

#[tokio::test]
async fn tags_and_escapes_are_read_as_people_see_them() {
    let (bot, _) = start("").await;
    bot.private(BOB).echo("hello").await;
    for (written, read) in [
        ("a &lt; b &amp;&amp; c &amp;gt; &lt;@U515151&gt;", "a < b && c &gt; <@U515151>"),
        ("ask <@U515151> or <@U7> in <#C400|general>", "ask @Bob or @U7 in #general"),
        ("<!here> <!subteam^S1|@ops> <!date^1^{date}|1 Jan>", "@here @ops 1 Jan"),
        (
            "see <https://a.test/?x=1&amp;y=2> and <https://b.test|this>",
            "see https://a.test/?x=1&y=2 and [this](https://b.test)",
        ),
        ("run <http://main.py|main.py> for <mailto:a@b.test|a@b.test>", "run main.py for a@b.test"),
    ] {
        bot.chat.ask(Post::default().field("text", written), "echo:").await;
        assert_eq!(bot.model.last(Purpose::Chat).last_user_text(), read);
    }
}

#[tokio::test]
async fn every_message_that_is_shared_at_once_is_read_under_its_authors_name() {
    let (bot, _) = start("").await;
    let shared = json!([
        {"is_msg_unfurl": true, "author_id": "U515151", "author_name": "Bob", "text": "Paris in May"},
        {"is_msg_unfurl": true, "author_id": "U626262", "author_name": "Carol", "text": "Oslo in June"},
    ]);
    bot.chat.ask(Post::text("which is cheaper?").field("attachments", shared), "echo:").await;
    let asked = bot.model.last(Purpose::Chat);
    assert!(asked.last_user_text().contains("> Bob: Paris in May\n> Carol: Oslo in June\n"), "{asked:?}");
}

#[tokio::test]
async fn a_persons_language_is_slacks_and_is_looked_up_once() {
    let (bot, slack) = start("").await;
    let chat = bot.private(BOB.speaking("zh-hans"));
    chat.ask("/status", says_zh("status-idle")).await;
    chat.ask("/help", says_zh("slack-prefix").and("!goal")).await;
    assert_eq!(slack.calls_to("users.info").len(), 1);
}

#[tokio::test]
async fn the_slash_command_is_answered_to_its_sender_and_only_where_the_bot_is() {
    let (bot, slack) = start("").await;
    let group = bot.group();
    slack.slash(&group, "");
    assert!(group.expect(says("command-goal-from-chat").and("!goal")).await.ephemeral);
    slack.slash(&group.by(STRANGER), "status");
    assert!(group.expect(says("not-allowed")).await.ephemeral);
    for outside in [slack.channel(401), bot.private(BOB)] {
        slack.leave(&outside);
        slack.slash(&outside, "goal Count the stars");
        outside.expect(says("slack-not-invited")).await;
    }
    assert_eq!(bot.home.count("goals").await, 0);
}

#[tokio::test]
async fn a_sign_in_page_is_never_taken_for_a_file() {
    let (bot, slack) = start("").await;
    bot.model.chat(Reply::tool("read_file", json!({"path": "page.html"}))).chat("Read.");
    bot.chat.ask(Post::text("read this").document("page.html", "<p>the code is 4711</p>"), "Read.").await;
    assert!(bot.model.last(Purpose::Chat).mentions("4711"));
    slack.withhold("files:read");
    bot.chat.ask(Post::default().document("notes.txt", "secret"), says("file-failed")).await;
    bot.server().logged(says("slack-needs-scopes").and("files:read")).await;
}

#[tokio::test]
async fn a_file_is_fetched_only_from_slack_and_by_its_id_where_it_has_no_address() {
    let ((bot, slack), elsewhere) = (start("").await, Slack::start().await);
    let url = format!("{}/files-pri/F1/download", elsewhere.url);
    let foreign = json!([{"id": "F1", "name": "a.txt", "url_private_download": url}]);
    bot.chat.ask(Post::default().field("files", foreign), says("file-failed")).await;
    assert!(elsewhere.calls.all().is_empty());

    let said = bot.group().say(Post::default().document("notes.txt", "text"));
    let id = &said.events[0]["payload"]["event"]["files"][0]["id"];
    bot.chat.say(Post::text("look").field("files", json!([{"id": id, "file_access": "check_file_info"}])));
    assert!(slack.called("download").await.path.contains(id.as_str().unwrap()));
}
