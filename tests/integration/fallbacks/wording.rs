//! Another command prefix, and what a platform cannot do.

use super::*;
use goalpost::internals::adapting::prefix;

#[tokio::test]
async fn commands_are_read_and_shown_with_the_channels_prefix() {
    let scene = Scene::new(Capabilities { command_prefix: '!', ..BARE }).await;
    let help = scene.ask("!help", "Caveat: General").await;
    assert!(help.contains("!goal from-chat") && !help.contains("/goal") && !help.contains("/help"), "{help}");
    scene.ask("！forget", "send !forget confirm").await;
    scene.ask("!important: try /new", "important: try /new").await;
    scene.model.chat(Reply::hang());
    let saved = scene.ask("/goal Explain /stop", says("goal-saved")).await;
    Matcher::from("Explain /stop").and("Send !goal").assert(&saved);
}

#[test]
fn only_commands_get_the_prefix() {
    for (text, shown) in [
        ("/new, /goal clear or（/help）", "!new, !goal clear or（!help）"),
        ("3/10 in /tmp and /newer", "3/10 in /tmp and /newer"),
        ("https://status.test/help and ./new", "https://status.test/help and ./new"),
    ] {
        assert_eq!(prefix::in_own_text(text, '!'), shown);
    }
    assert_eq!(prefix::in_phrases("没有 /tmp，试试 /new", '!'), "没有 /tmp，试试 /new");
    assert_eq!(prefix::in_phrases("随时发送 /goal 查看进展。", '!'), "随时发送 !goal 查看进展。");
}

#[tokio::test]
async fn listening_is_refused_where_the_bot_can_never_overhear() {
    let scene = Scene::new(BARE).await;
    let address = Address { is_group: true, ..scene.fixture.address.clone() };
    scene.answer_to(Inbound { address, ..scene.event("/listen on") }, says("channel-cannot-overhear")).await;
}
