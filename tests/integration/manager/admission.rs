//! A message that nothing is in the way of is stored in the same step that begins its turn.

use super::*;

#[tokio::test]
async fn a_message_whose_turn_cannot_begin_is_stored_by_itself_and_answered_once() {
    let bot = Bot::start().await;
    // Until the scheduler runs, every message is stored by itself.
    bot.chat.echo("first").await;
    // The worker's part of the step writes a turn, and admission's part does not.
    bot.home.break_table("turns", "conversation LIKE 'api:%'").await;

    let message = json!({"content": "second", "stream": true});
    let mut events =
        Events::open(bot.api().request("POST", "/api/v1/sessions/main:test:one/chat").json(&message)).await;
    assert_eq!((bot.home.count("queued_messages").await, runs(&bot)), (1, 1));

    bot.home.mend_table("turns").await;
    assert_eq!(events.until("message").await.json["content"], "echo: second");
    assert_eq!(events.until("done").await.json["finish_reason"], "stop");
    assert_eq!((bot.home.count("queued_messages").await, runs(&bot)), (0, 2));
}
