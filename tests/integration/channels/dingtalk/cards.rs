//! Previews and goals' cards, which are off unless the settings ask for them.

use super::*;
use goalpost::internals::{
    managing::{Sender, UserId},
    sending::Stage,
};

fn staged(stage: Stage, text: &str) -> Outgoing {
    Outgoing { stage, ..outgoing(text) }
}

#[tokio::test]
async fn by_default_nothing_is_spent_on_progress() {
    let capabilities = adapter("").await.0.capabilities();
    assert_eq!((capabilities.can_edit, capabilities.preview_every), (false, None));
    assert_eq!(adapter("cards = true").await.0.capabilities().preview_every, None);
}

#[tokio::test]
async fn an_answer_is_previewed_and_shows_once() {
    let ((bot, _), halfway) = (start("previews = true").await, Barrier::new());
    bot.model.chat(Reply::text("So far").hold(&halfway).then(" so good"));
    bot.chat.say("how is it going");
    bot.chat.expect_preview("So far").await;
    halfway.release();
    bot.chat.until(|all| all.len() == 1 && all[0].text == "So far so good").await;
}

#[tokio::test]
async fn a_goals_card_is_edited_to_its_end() {
    let ((bot, dingtalk), working) = (start("cards = true").await, Barrier::new());
    let met = json!({"criteria": [{"met": true, "quote": "The Danube"}], "status": "met", "progress": true});
    bot.model.chat(Reply::text("The Danube.").after(&working)).judge(Reply::json(met));
    bot.chat.ask("/goal Name a river", says("goal-saved")).await;
    let card = bot.chat.expect_where(|sent| sent.silent).await;
    working.release();
    bot.chat.expect(says("goal-met")).await;
    bot.chat.changed(&card, |sent| !sent.edits.is_empty()).await;
    assert!(dingtalk.is_finished_card(&card) && dingtalk.wire.refusals.all().is_empty());
}

#[tokio::test]
async fn a_preview_grows_and_is_finished_or_recalled() {
    let (channel, dingtalk) = adapter("previews = true").await;
    for chat in [dingtalk.private(ADA), dingtalk.usual_group()] {
        let (address, long) = (address_of(&chat), "长".repeat(1100));
        let id = channel.send(&address, &staged(Stage::Preview, "one")).await.unwrap();
        channel.edit(&address, &id, &staged(Stage::Preview, "one two")).await.unwrap();
        channel.edit(&address, &id, &staged(Stage::Preview, &long)).await.unwrap();
        assert!(!dingtalk.is_finished_card(&chat.messages()[0]));
        assert!(matches!(channel.edit(&address, &id, &outgoing(&long)).await, Err(SendError::TooLong)));
        channel.edit(&address, &id, &outgoing("2*3\nsix")).await.unwrap();
        let shown = chat.messages().remove(0);
        assert_eq!((shown.text.as_str(), shown.edits.len()), ("2\\*3<br>\nsix", 2));
        assert!(dingtalk.is_finished_card(&shown));
        channel.delete(&address, &id).await.unwrap();
        assert!(chat.messages().is_empty() && channel.delete(&address, &id).await.is_err());
    }
}

#[tokio::test]
async fn a_card_in_a_group_notifies_whom_it_mentions() {
    let (channel, dingtalk) = adapter("cards = true").await;
    let (group, id) = (dingtalk.usual_group(), UserId::new(format!("dingtalk:{}", BOB.id)));
    let bob = Sender { id, name: "Bob".to_owned(), handle: None, roles: Vec::new(), lang: None };
    let post = Outgoing { mention: Some(bob), ..staged(Stage::Card, "May I?") };
    channel.send(&address_of(&group), &post).await.unwrap();
    assert_eq!(group.expect("@Bob\n\nMay I?").await.mentions, [BOB.id]);
}

#[tokio::test]
async fn without_its_permission_a_card_is_a_message_and_holds_nothing_up() {
    let (channel, dingtalk) = adapter("previews = true").await;
    let chat = dingtalk.private(ADA);
    let (address, post) = (address_of(&chat), staged(Stage::Card, "working"));
    let card = channel.send(&address, &post).await.unwrap();
    dingtalk.withhold("Card.Instance.Write");
    assert!(matches!(channel.edit(&address, &card, &post).await, Err(SendError::Refused(_))));
    assert!(matches!(channel.send(&address, &staged(Stage::Preview, "so far")).await, Err(SendError::Unsupported)));
    let message = channel.send(&address, &post).await.unwrap();
    assert!(matches!(channel.edit(&address, &message, &post).await, Err(SendError::MessageGone)));
    assert_eq!(chat.texts(), ["working", "working"]);
}
