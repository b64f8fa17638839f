//! A bug in a turn. The binary has none to set off, so the real manager runs here on a channel that has one.

use std::sync::Arc;

use goalpost::internals::{managing::*, sending::*};
use tokio_util::sync::CancellationToken;

use crate::{
    delivery::fixture::{CAPABILITIES, Fixture},
    support::{Model, Purpose, says},
};

/// `more` goes on inside the channel's table.
pub fn manager(fixture: &Fixture, model: &Model, more: &str) -> Arc<Manager> {
    let channel = "[channels.telegram]\ntoken = \"1:unused\"\nallow = [1]";
    let settings = Arc::new(Settings::parse(&format!("{}{channel}\n{more}", model.settings())).unwrap());
    let (models, audit) = (Arc::new(Models::new(&settings).unwrap()), Audit::new(&settings));
    let (home, store) = (Home::at(fixture.home.path("")).unwrap(), fixture.store.clone());
    let gateway = Arc::new(Agent::new(settings.clone(), &home, store.clone(), models.clone(), audit.clone()).unwrap());
    let channels = [(fixture.channel.id(), fixture.channel.clone() as Arc<dyn Channel>)].into();
    let delivery = fixture.delivery.clone();
    let mut gateways = Gateways::default();
    gateways.add(Default::default(), &settings.gateway, gateway);
    let services = Services { settings, models, advisors: Default::default(), gateways, transcriber: None, audit };
    Manager::new(Parts { store, channels, delivery, services, most_runs: 1 })
}

pub fn inbound(fixture: &Fixture, message: Message) -> Inbound {
    Inbound {
        event_id: message.text.clone(),
        address: fixture.address.clone(),
        scopes: Vec::new(),
        parent: None,
        sender: Sender {
            id: UserId::new("telegram:1"),
            name: "Ada".into(),
            handle: None,
            roles: Vec::new(),
            lang: None,
        },
        message_id: None,
        sent_at: None,
        was_waiting: false,
        addressed: true,
        can_whisper: false,
        chat_name: None,
        content: Content::Message(message),
    }
}

#[tokio::test]
async fn a_turn_that_panics_is_set_aside_with_a_reply_and_the_chat_goes_on() {
    let no_previews = Capabilities { preview_every: None, ..CAPABILITIES };
    let (fixture, model) = (Fixture::named("telegram", no_previews).await, Model::start().await);
    let manager = manager(&fixture, &model, "");
    tokio::spawn(manager.clone().run(CancellationToken::new()));
    fixture.run();
    let file =
        Attachment { source: "1".into(), name: "a.txt".into(), mime: "text/plain".into(), size: None, is_voice: false };

    manager.admit(inbound(&fixture, Message { attachments: vec![file], ..Message::text("read this") })).await.unwrap();
    fixture.channel.calls.wait_for(|call| says("failure-internal").matches(call)).await;
    manager.admit(inbound(&fixture, Message::text("still there?"))).await.unwrap();

    fixture.saw("send 2 echo: still there?").await;
    assert_eq!(model.asked(Purpose::Chat).len(), 1);
}
