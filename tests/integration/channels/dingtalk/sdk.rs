//! The stand-in against DingTalk's own Python SDK, which tests/clients/dingtalk_sdk.py drives.

use super::*;
use std::{env, path::Path};
use tokio::process::Command;

#[tokio::test]
#[ignore = "needs Python"]
async fn real_dingtalk_sdk_understands_the_stand_in_and_is_understood() {
    let dingtalk = DingTalk::start().await;
    let python = env::var_os("GOALPOST_TEST_PYTHON").expect("GOALPOST_TEST_PYTHON names a Python interpreter");
    let mut command = Command::new(python);
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/clients/dingtalk_sdk.py"));
    command.args([DingTalk::CLIENT_ID, DingTalk::SECRET]).env("DINGTALK_OPENAPI_ENDPOINT", &dingtalk.wire.url);
    let _driver = command.kill_on_drop(true).spawn().unwrap();
    dingtalk.listening(0).await;

    let (private, group) = (dingtalk.private(ADA), dingtalk.usual_group());
    private.ask("你好", exactly("Ada in 1: 你好")).await;
    assert_eq!(group.ask(Post::mention("@424242"), exactly("Ada in 2: @424242")).await.mentions, [ADA.id]);
    private.ask(Post::default().photo("a fox"), exactly("Ada in 1: a fox")).await;
    private.ask(Post::text("compare").photo("one").photo("two"), exactly("Ada in 1: compare one two")).await;
    private.ask(Post::default().document("a.txt", "notes"), exactly("Ada in 1: notes")).await;
    for (chat, post) in [(&private, Post::text("card")), (&group, Post::mention("card"))] {
        let card = chat.ask(post, exactly("finished")).await;
        assert_eq!(card.edits, ["begun", "growing"]);
        assert!(dingtalk.is_finished_card(&card));
    }
    dingtalk.acknowledgements(7).await;
    assert_eq!(dingtalk.unconfirmed_events(), Some(0));

    let data = json!({"opaque": "123"});
    assert_eq!(dingtalk.acknowledged(&dingtalk.push("ping", &data)).await, data);
    dingtalk.push("disconnect", &json!({"reason": "connection is expired"}));
    dingtalk.listening(1).await;
    private.ask("again", exactly("Ada in 1: again")).await;
    assert!(dingtalk.wire.refusals.all().is_empty());
}
