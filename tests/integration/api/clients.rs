//! Real clients, from tests/clients. `GOALPOST_TEST_PYTHON` names a Python that has tests/requirements.txt.

use std::{env, path::Path, time::Duration};

use tokio::{process::Command, time::timeout};

use super::*;

const DEADLINE: Duration = Duration::from_secs(600);

pub(super) async fn run(script: &str, bot: &Bot) {
    let python = env::var_os("GOALPOST_TEST_PYTHON").expect("GOALPOST_TEST_PYTHON names a Python interpreter");
    let mut command = Command::new(python);
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/clients").join(script));
    command.args([bot.server().url.as_str(), Api::TOKEN]).kill_on_drop(true);
    let output = timeout(DEADLINE, command.output()).await.expect("the script ends in time").unwrap();
    assert!(output.status.success(), "{script} failed:\n{}", String::from_utf8_lossy(&output.stderr));
}

#[tokio::test]
#[ignore = "needs Python"]
async fn clients_the_official_openai_library_works() {
    let bot = Bot::start().await;
    bot.model.otherwise(Purpose::Chat, |prompt| match prompt.last_user_text() {
        "fail" => Reply::error(400, "no"),
        _ => Reply::deltas(&["You ", "said: ", &prompt.texts("user").join(", ")]),
    });

    run("openai_client.py", &bot).await;
    // Once whole and once streamed: the library has not retried by itself.
    assert_eq!(bot.model.prompts.matching(|prompt| prompt.last_user_text() == "fail").len(), 2);
}
