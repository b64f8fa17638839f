//! The lines are a run's record, its thread's state, and then the run's events, each as `name id data`.
//! To a coding agent's reader, each line is a message.
#![no_main]

use goalpost::internals::{
    Lang,
    approvals::request_text,
    coding_agents::{Call, Fault, Folders, Frame, Opened, Permission, Reach, Stop, Update},
    gateway_events::{Anchor, RunRecord, State, StreamReader, conclude, goal},
};
use serde::Deserialize;
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let sent = Anchor::Sent { id: "key".to_owned(), text: "hello".to_owned(), is_stored: true };
    follow(text, sent);
    follow(text, Anchor::Resumed { id: "key".to_owned() });
    coding_agent(text);
});

fn follow(text: &str, anchor: Anchor) {
    let mut lines = text.lines();
    let [record, state] = [lines.next(), lines.next()]
        .map(|line| serde_json::from_str::<Value>(line.unwrap_or_default()).unwrap_or_default());
    let mut reader = StreamReader::new(anchor);
    for line in lines {
        let mut fields = line.splitn(3, ' ');
        let (name, id, data) = (fields.next(), fields.next(), fields.next());
        reader.read(name.unwrap_or_default(), data.unwrap_or_default(), id, &mut drop);
        // It is sent back in a header.
        assert!(!reader.position().is_empty() && reader.position().bytes().all(|byte| byte.is_ascii_graphic()));
    }
    goal(&state["values"]["goal"]);
    let state = State::read(&state);
    state.transcript();
    state.blocking_approval();
    if let Some(record) = RunRecord::read(&record) {
        conclude(&record, &state, reader);
    }
}

fn coding_agent(text: &str) {
    let mut call = Call::default();
    for frame in text.lines().filter_map(|line| serde_json::from_str::<Frame>(line).ok()) {
        if let Some(error) = frame.error {
            Fault::from(error).failure();
        }
        if let Ok(Opened { config_options, modes, models, .. }) = Opened::deserialize(&frame.result) {
            config_options.iter().chain(&modes).chain(&models).for_each(|selector| drop(selector.values()));
        }
        if let Ok(stop) = Stop::deserialize(&frame.result) {
            stop.usage();
        }
        if let Ok(Update::ToolCall(newer)) = Update::deserialize(&frame.params["update"]) {
            call.update(newer);
        } else if let Ok(Permission { mut tool_call, .. }) = Permission::deserialize(&frame.params) {
            tool_call.fill_in_from(&call);
            call.update(tool_call);
        }
        describe(&call);
    }
}

/// What counts as harmless stays in its folder, and nothing on the card can hide.
fn describe(call: &Call) {
    let folders = Folders { work: "/project".into(), own: "/thread".into() };
    let described = folders.describe(call);
    if described.reach != Reach::Host {
        let folder = if described.reach == Reach::Attachments { &folders.own } else { &folders.work };
        assert!(!described.paths.is_empty());
        assert!(described.paths.iter().all(|path| path.starts_with(folder) && path.iter().all(|name| name != "..")));
    }
    let card = request_text(&described.call, true, Lang::En);
    assert!(!card.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')), "{card:?}");
}
