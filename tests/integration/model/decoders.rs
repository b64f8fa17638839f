//! The stream decoders, as functions.

use goalpost::internals::{AnthropicDecoder, Decoder, ModelError, OpenAiDecoder, Request};

use super::*;

/// An answer's text, and each call's name and arguments.
type Said = (String, Vec<(String, Value)>);

fn decode<D: Decoder>(events: &[Value]) -> Result<Said, ModelError> {
    let (mut decoder, mut streamed) = (D::default(), String::new());
    for event in events {
        decoder.read(&event.to_string(), &mut |text| streamed.push_str(text))?;
    }
    let draft = decoder.finish();
    assert_eq!(draft.text, streamed);
    let calls = draft.into_reply("model", &Request::default())?.answer.calls;
    for (at, call) in calls.iter().enumerate() {
        assert!(
            call.arguments.is_object() && !call.id.is_empty() && calls[..at].iter().all(|other| other.id != call.id)
        );
    }
    Ok((streamed, calls.into_iter().map(|call| (call.name, call.arguments)).collect()))
}

fn said() -> impl Strategy<Value = Said> {
    let call = ("[ab]", "[a-z{}\"\\\\ 城]{0,8}").prop_map(|(name, value)| (name, json!({"key": {"inner": value}})));
    ("\\PC{0,30}", prop::collection::vec(call, 0..4))
}

/// How a server marks the pieces of its tool calls.
#[derive(Clone, Copy, Debug)]
enum Habit {
    Standard,
    NoIndex,
    NoId,
    NeitherIndexNorId,
    IndexAlwaysZero,
    SameIdForAll,
    RepeatsEverything,
    EmptyStrings,
}

fn call_piece(habit: Habit, number: usize, name: &str, is_first: bool, arguments: &str) -> Value {
    let index = match habit {
        Habit::NoIndex | Habit::NeitherIndexNorId => None,
        Habit::IndexAlwaysZero => Some(0),
        _ => Some(number),
    };
    let (id, name) = match habit {
        Habit::EmptyStrings if !is_first => (Some(String::new()), Some("")),
        _ if !is_first && !matches!(habit, Habit::RepeatsEverything) => (None, None),
        Habit::NoId | Habit::NeitherIndexNorId => (None, Some(name)),
        Habit::SameIdForAll => (Some("call".to_owned()), Some(name)),
        _ => (Some(format!("call_{number}")), Some(name)),
    };
    delta(json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]}))
}

/// JSON made of the protocols' own words, in any shape.
fn jumble() -> impl Strategy<Value = Value> {
    let word = "choices|delta|message|content|tool_calls|function|arguments|name|id|index|usage|finish_reason|\
        reasoning_details|type|text|content_block|content_block_start|content_block_delta|tool_use|input|thinking";
    let leaf = prop_oneof![Just(Value::Null), any::<i64>().prop_map(Value::from), word.prop_map(Value::from)];
    leaf.prop_recursive(6, 64, 5, move |inner| {
        let object = prop::collection::vec((word, inner.clone()), 0..5).prop_map(Value::from_iter);
        prop_oneof![prop::collection::vec(inner, 0..3).prop_map(Value::from), object]
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_openai_reply_is_put_together_whatever_the_servers_habit(said in said(), cuts in cuts()) {
        use Habit::*;
        for habit in [Standard, NoIndex, NoId, NeitherIndexNorId, IndexAlwaysZero, SameIdForAll, RepeatsEverything, EmptyStrings] {
            let mut events: Vec<_> = pieces(&said.0, &cuts).iter().map(|text| delta(json!({"content": text}))).collect();
            for (number, (name, arguments)) in said.1.iter().enumerate() {
                for (at, piece) in pieces(&arguments.to_string(), &cuts).into_iter().enumerate() {
                    events.push(call_piece(habit, number, name, at == 0, piece));
                }
            }
            prop_assert_eq!(decode::<OpenAiDecoder>(&events), Ok(said.clone()), "{:?}", habit);
        }
    }

    #[test]
    fn an_anthropic_reply_is_put_together_wherever_it_is_cut(said in said(), cuts in cuts()) {
        let piece = |index: usize, delta: Value| json!({"type": "content_block_delta", "index": index, "delta": delta});
        let texts = pieces(&said.0, &cuts).into_iter();
        let mut events: Vec<_> = texts.map(|text| piece(0, json!({"type": "text_delta", "text": text}))).collect();
        for (index, (name, arguments)) in (1..).zip(&said.1) {
            let block = json!({"type": "tool_use", "id": format!("toolu_{index}"), "name": name, "input": {}});
            events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
            events.push(json!({"type": "an_event_from_the_future"}));
            for part in pieces(&arguments.to_string(), &cuts) {
                events.push(piece(index, json!({"type": "input_json_delta", "partial_json": part})));
            }
        }
        prop_assert_eq!(decode::<AnthropicDecoder>(&events), Ok(said));
    }

    #[test]
    fn arguments_that_stop_short_are_never_a_call(value in "\\PC{0,12}", cut in any::<Index>()) {
        let whole = json!({"city": value}).to_string();
        let start = &whole[..whole.floor_char_boundary(1 + cut.index(whole.len() - 1))];
        let events = [call_piece(Habit::Standard, 0, "weather", true, start), finish("tool_calls")];
        prop_assert_eq!(decode::<OpenAiDecoder>(&events), Err(ModelError::BrokenToolCall));
    }

    /// `decode` asserts that whatever comes out is sound.
    #[test]
    fn events_of_any_shape_give_a_sound_reply_or_an_error(values in prop::collection::vec(jumble(), 0..6)) {
        let shapes = |value: &Value| {
            let block = json!({"type": "content_block_start", "content_block": value});
            [value.clone(), delta(value.clone()), delta(json!({"tool_calls": [{"function": value}]})), block]
        };
        let events: Vec<_> = values.iter().flat_map(shapes).collect();
        let _ = (decode::<OpenAiDecoder>(&events), decode::<AnthropicDecoder>(&events));
    }
}

#[test]
fn calls_may_be_streamed_side_by_side() {
    let parts = [(0, true, "{\"x\":"), (1, true, "{\"y\":"), (0, false, "1}"), (1, false, "2}")];
    let events = parts.map(|(number, is_first, part)| call_piece(Habit::Standard, number, "f", is_first, part));
    let calls = [json!({"x": 1}), json!({"y": 2})].map(|arguments| ("f".to_owned(), arguments));
    assert_eq!(decode::<OpenAiDecoder>(&events).unwrap().1, calls);
}

#[test]
fn arguments_are_read_in_each_form_that_servers_write() {
    let read = |arguments: Value, reason| {
        let call = delta(json!({"tool_calls": [{"function": {"name": "f", "arguments": arguments}}]}));
        decode::<OpenAiDecoder>(&[call, finish(reason)]).map(|mut said| said.1.remove(0).1)
    };
    assert_eq!(read(json!({"x": 1}), "stop"), Ok(json!({"x": 1})));
    assert_eq!(read(json!(r#""{\"x\":1}""#), "stop"), Ok(json!({"x": 1})));
    assert_eq!(read(json!(""), "stop"), Ok(json!({})));
    assert_eq!(read(json!(""), "length"), Err(ModelError::BrokenToolCall));
    assert_eq!(read(json!("[1]"), "stop"), Err(ModelError::BrokenToolCall));
}
