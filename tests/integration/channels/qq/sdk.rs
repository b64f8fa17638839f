//! The stand-in against qq-botpy, Tencent's own SDK. The bot is tests/clients/qq_sdk.py.

use super::*;
use std::{env, path::Path};
use tokio::process::Command;

#[tokio::test]
#[ignore = "needs Python"]
async fn real_qq_botpy_understands_the_stand_in_and_is_understood() {
    let qq = Qq::start().await;
    let python = env::var_os("GOALPOST_TEST_PYTHON").expect("GOALPOST_TEST_PYTHON names a Python interpreter");
    let mut command = Command::new(python);
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/clients/qq_sdk.py"));
    let _bot = command.args([qq.url.as_str(), Qq::APP_ID, Qq::SECRET]).kill_on_drop(true).spawn().unwrap();
    qq.hide_discussion();
    qq.listening(0).await;

    let (chat, group) = (qq.private(ADA), qq.usual_group());
    chat.ask("你好", exactly("heard 你好")).await;
    chat.ask(Post::default().document("a.txt", "four"), exactly("heard a.txt of 4 bytes: four")).await;
    let asked = group.ask(Post::mention("hello"), exactly("**424242** said hello")).await;
    group.by(BOB).press(&asked, "Yes");
    group.expect(exactly("515151 pressed yes")).await;
    qq.called("PUT /interactions/*").await;
    qq.close(4009);
    chat.ask("in the gap", exactly("heard in the gap")).await;
    assert_eq!((frames(&qq, 2).len(), frames(&qq, 6).len()), (1, 1));
    assert!(qq.refusals.all().is_empty());
}
