//! The lines are a run's record, its thread's state, and then the run's events, each as `name id data`.
#![no_main]

use goalpost::internals::gateway_events::{Anchor, RunRecord, State, StreamReader, conclude, goal};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let sent = Anchor::Sent { id: "key".to_owned(), text: "hello".to_owned(), is_stored: true };
    follow(text, sent);
    follow(text, Anchor::Resumed { id: "key".to_owned() });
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
