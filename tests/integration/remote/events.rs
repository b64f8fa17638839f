//! Properties of the functions that read a backend's events and states.

use goalpost::internals::{Progress, gateway_events::*};
use proptest::{
    collection::{btree_map, vec},
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};

const WORDS: &[&str] = &[
    "messages",
    "values",
    "type",
    "id",
    "content",
    "text",
    "name",
    "args",
    "tool_calls",
    "tool_call_id",
    "additional_kwargs",
    "human",
    "ai",
    "tool",
    "key",
    "key__user",
    "tasks",
    "interrupts",
    "value",
    "kind",
    "hitl_approval",
    "actions",
    "action_requests",
    "question",
    "options",
    "yes",
    "no",
    "ask_clarification",
    "present_files",
    "filepaths",
    "hide_from_ui",
    "latest_available_event_id",
    "error",
    "gap",
    "end",
    "<think>",
    "\n",
    "",
];
const STATUSES: &[&str] = &["success", "error", "interrupted", "timeout", "running"];

/// Any JSON, made mostly of the words that the readers look for.
fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        select(WORDS).prop_map(Value::from),
        any::<bool>().prop_map(Value::from),
        any::<u64>().prop_map(Value::from),
        ".{0,6}".prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 48, 6, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            btree_map(select(WORDS), inner, 0..8).prop_map(|fields| json!(fields))
        ]
    })
}

fn reader() -> StreamReader {
    StreamReader::new(Anchor::Sent { id: "key".to_owned(), text: "our words".to_owned(), is_stored: true })
}

fn record(status: &str) -> RunRecord {
    RunRecord::read(&json!({"run_id": "run", "status": status})).unwrap()
}

proptest! {
    #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn whatever_arrives_the_position_fits_a_header(events in vec((select(WORDS), any_json(), "(?s).{0,8}"), 0..8)) {
        let mut reader = reader();
        for (name, data, id) in events {
            reader.read(name, &data.to_string(), Some(&id), &mut drop);
            prop_assert!(reqwest::header::HeaderValue::from_str(reader.position()).is_ok_and(|value| !value.is_empty()));
        }
    }

    #[test]
    fn any_interrupt_pauses_and_can_be_answered(messages in vec(any_json(), 0..5), value in any_json()) {
        let state = State::read(&json!({"values": {"messages": messages}, "interrupts": [{"id": "i", "value": value}]}));
        prop_assert!(state.transcript().awaits.is_some());
        let Ending::Paused(interrupt) = conclude(&record("success"), &state, reader()).ending else {
            return Err(TestCaseError::fail("it did not pause"));
        };
        for response in [Response::Approved, Response::Rejected { reason: None }, Response::Answered { text: String::new(), option: Some(9) }] {
            prop_assert!(resumption(&interrupt, &response).is_some());
        }
    }

    #[test]
    fn another_turns_answer_is_never_ours(status in select(STATUSES), ours_is_there: bool, later_turn: bool) {
        let turn = |id| [json!({"type": "human", "id": id, "content": id}), json!({"type": "ai", "content": "THEIRS"})];
        let mut messages = turn("earlier").to_vec();
        messages.extend(ours_is_there.then(|| json!({"type": "human", "id": "key", "content": "our words"})));
        messages.extend(turn("later").into_iter().filter(|_| later_turn));
        let conclusion = format!("{:?}", conclude(&record(status), &State::of_values(&json!({"messages": messages})), reader()));
        prop_assert!(!conclusion.contains("THEIRS"), "{conclusion}");
    }

    #[test]
    fn a_preview_is_the_final_text_however_it_is_cut(
        mut messages in vec(vec("[ab好 \n]{1,3}", 1..4), 1..5),
        noise in select(&["human", "tool", "system", "remove"][..]),
    ) {
        messages.push(vec!["The end".to_owned()]);
        let (mut reader, mut shown) = (reader(), String::new());
        let mut show = |progress| match progress {
            Progress::Text(text) => shown += &text,
            _ => shown.clear(),
        };
        for (id, deltas) in messages.iter().enumerate() {
            for delta in deltas {
                for message in [json!({"type": "AIMessageChunk", "id": id.to_string(), "content": delta}), json!({"type": noise, "id": "n", "content": "NOISE"})] {
                    reader.read("messages", &json!([message, {}]).to_string(), None, &mut show);
                }
            }
        }
        let mut texts: Vec<_> = messages.iter().map(|deltas| deltas.concat().trim().to_owned()).collect();
        texts.retain(|text| !text.is_empty());
        texts.dedup();
        prop_assert_eq!(shown, texts.join("\n\n"));
    }
}

#[test]
fn the_rest_of_a_message_is_not_previewed_after_a_gap() {
    let (mut reader, mut shown) = (reader(), Vec::new());
    let delta = |id, text| json!([{"type": "AIMessageChunk", "id": id, "content": text}, {}]).to_string();
    assert_eq!(reader.read("gap", r#"{"latest_available_event_id": "5-410"}"#, None, &mut drop), Flow::Ended);
    assert_eq!(reader.position(), "5-410");
    for data in [delta("a", "mid-thought"), delta("b", "Fresh")] {
        reader.read("messages", &data, None, &mut |progress| shown.push(progress));
    }
    assert_eq!(shown, [Progress::Text("Fresh".to_owned())]);
}
