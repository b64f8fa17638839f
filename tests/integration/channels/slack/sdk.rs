//! Slack's own SDK against the stand-in. Its side is tests/clients/slack_client.py.

use super::*;
use std::{env, path::Path};
use tokio::process::Command;

#[tokio::test]
#[ignore = "needs Python"]
async fn real_slack_sdk_understands_the_stand_in_and_is_understood() {
    let slack = Slack::start().await;
    let python = env::var_os("GOALPOST_TEST_PYTHON").expect("GOALPOST_TEST_PYTHON names a Python interpreter");
    let mut command = Command::new(python);
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/clients/slack_client.py"));
    // Without the environment it knows of no proxy.
    command.args([slack.url.as_str(), Slack::BOT_TOKEN, Slack::APP_TOKEN]).env_clear().kill_on_drop(true);
    let mut driver = command.spawn().unwrap();
    slack.listening(0).await;

    let (chat, group) = (slack.private(ADA), slack.usual_group());
    let answer = chat.ask("a < b", "Ada wrote a &lt; b").await;
    chat.press(&answer, "Go");
    chat.changed(&answer, |sent| sent.text == "pressed go" && sent.buttons.is_empty()).await;
    assert!(chat.expect("for you alone").await.ephemeral);

    slack.disconnect("refresh_requested");
    slack.listening(1).await;
    let returned = chat.ask(Post::default().document("notes.txt", "all is well"), "your file").await;
    assert_eq!(returned.files[0].text(), "all is well");
    slack.slash(&group, "status");
    assert!(group.expect("ran status").await.ephemeral);

    let mention = group.say(Post::mention("hello"));
    let thread = slack.thread(&group, mention.id);
    assert_eq!(thread.expect("in the thread").await.mentions, [Slack::EVERYONE]);
    assert_eq!(group.expect_reaction(&mention).await, "eyes");
    slack.all_confirmed().await;
    assert!(slack.refusals.all().is_empty());

    chat.say("finish");
    assert!(in_time(driver.wait(), || "the driver to end".to_owned()).await.unwrap().success());
}
