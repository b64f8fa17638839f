//! A bug in a turn. The binary has none to set off, so the real manager runs here on a channel that has one.

use std::sync::Arc;

use goalpost::internals::{managing::*, sending::*};
use tokio_util::sync::CancellationToken;

use crate::{
    delivery::desk::{CAPABILITIES, Office},
    support::{Model, Purpose, says},
};

fn manager(office: &Office, model: &Model) -> Arc<Manager> {
    let open_to_all = "[channels.telegram]\ntoken = \"1:unused\"\nallow = [\"*\"]";
    let settings = Arc::new(Settings::parse(&(model.settings() + open_to_all)).unwrap());
    let (models, audit) = (Arc::new(Models::new(&settings).unwrap()), Audit::new(&settings));
    let (home, store) = (Home::at(office.home.path("")).unwrap(), office.store.clone());
    let gateway = Arc::new(Agent::new(settings.clone(), &home, store.clone(), models.clone(), audit.clone()).unwrap());
    let channels = [(office.desk.id(), office.desk.clone() as Arc<dyn Channel>)].into();
    let delivery = office.delivery.clone();
    Manager::new(Parts { settings, store, channels, delivery, gateway, models, transcriber: None, audit })
}

fn inbound(office: &Office, message: Message) -> Inbound {
    Inbound {
        event_id: message.text.clone(),
        address: office.address.clone(),
        scopes: Vec::new(),
        sender: Sender {
            id: UserId::new("telegram:1"),
            name: "Ada".into(),
            handle: None,
            roles: Vec::new(),
            lang: None,
        },
        message_id: None,
        addressed: true,
        can_whisper: false,
        content: Content::Message(message),
    }
}

#[tokio::test]
async fn a_turn_that_panics_is_set_aside_with_a_reply_and_the_chat_goes_on() {
    let (office, model) = (Office::named("telegram", CAPABILITIES).await, Model::start().await);
    let manager = manager(&office, &model);
    tokio::spawn(manager.clone().run(CancellationToken::new()));
    office.run();
    let file =
        Attachment { source: "1".into(), name: "a.txt".into(), mime: "text/plain".into(), size: None, is_voice: false };

    manager.admit(inbound(&office, Message { attachments: vec![file], ..Message::text("read this") })).await.unwrap();
    office.desk.calls.wait_for(|call| says("failure-internal").matches(call)).await;
    manager.admit(inbound(&office, Message::text("still there?"))).await.unwrap();

    office.saw("send 2 echo: still there?").await;
    assert_eq!(model.asked(Purpose::Chat).len(), 1);
}
