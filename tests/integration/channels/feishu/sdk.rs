//! The stand-in against a bot that is written with Feishu's own SDK, in tests/clients/feishu_sdk.py.

use super::*;
use std::{env, path::Path};
use tokio::process::Command;

#[tokio::test]
#[ignore = "needs Python"]
async fn real_lark_sdk_understands_the_stand_in_and_passes_its_checks() {
    let feishu = Feishu::start().await;
    let mut command = Command::new(env::var_os("GOALPOST_TEST_PYTHON").expect("GOALPOST_TEST_PYTHON names Python"));
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/clients/feishu_sdk.py"));
    command.args([feishu.url.as_str(), Feishu::APP_ID, Feishu::SECRET]).env_clear().kill_on_drop(true);
    let _bot = command.spawn().unwrap();
    feishu.listening(0).await;

    let (chat, group) = (feishu.private(ADA), feishu.usual_group());
    let said = chat.say("hello");
    assert_eq!(chat.expect(exactly("Ada in p2p: hello")).await.reply_to, Some(said.id));
    assert_eq!(chat.expect_reaction(&said).await, "OneSecond");
    feishu.split_events(100);
    let mention = exactly("Ada in group: @_user_1 你好, mentioning ou_bot, quoting hello");
    group.ask(Post::mention("你好").replying_to(said.id), mention).await;
    let topic = feishu.topic(&chat, &said);
    topic.ask("inside", exactly("Ada in p2p: inside, quoting hello")).await;
    topic.ask("history", exactly("history, text, inside, hello")).await;

    for post in [Post::default().document("notes.txt", "4711"), Post::default().photo(b"\xFF\xD8\xFF\xE0")] {
        chat.say(post);
        let copy = chat.expect_where(|sent| !sent.files.is_empty()).await.files.remove(0);
        assert!(copy.name == "notes.txt" && copy.bytes == b"4711" || copy.bytes == b"\xFF\xD8\xFF\xE0", "{copy:?}");
    }

    let card = chat.ask("card", "Which city?").await;
    chat.press(&card, "Oslo");
    assert!(chat.expect(exactly("Noted")).await.ephemeral);
    chat.changed(&card, |sent| sent.pinned && sent.text == format!("ou_{} chose oslo", ADA.id)).await;
    chat.say(Post::text("recall").replying_to(card.id));
    chat.changed(&card, |sent| sent.deleted).await;
    chat.ask("app", Matcher::from("im:resource").and("card.action.trigger")).await;

    assert!(feishu.acks.all().iter().all(|ack| ack.code == 200));
    assert!(feishu.refusals.all().is_empty());
}
