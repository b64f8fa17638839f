//! The input is the body of a request to a session or for a completion, a frame of the WebSocket, and a query.
#![no_main]

use goalpost::internals::{
    Parsed,
    approvals::Reference,
    gateway_events::Entry,
    parse,
    requests::*,
    sending::{Action, Address},
    time_and_id,
};
use serde_json::Value;

const LONGEST_MESSAGE: usize = 100_000;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(chat) = taken(read_body(bytes).and_then(ChatRequest::checked)) {
        assert!(is_message(&chat.content) || !chat.files.is_empty());
    }
    if let Some(request) = taken(read_body::<CompletionRequest>(bytes)) {
        completion(&request);
    }
    if let Some(Incoming::Press { action: written }) = taken(read_object(bytes)) {
        assert!(taken(action(&written)).is_none_or(|action| Action::decode(&action.encode()) == Some(action)));
    }
    new_session(bytes);
    let Ok(text) = str::from_utf8(bytes) else { return };
    session_id(text);
    query(text);
});

/// No input is the server's fault.
fn taken<T>(result: Result<T, ApiError>) -> Option<T> {
    result.inspect_err(|error| assert!(error.status.is_client_error() && !error.message.is_empty(), "{error:?}")).ok()
}

fn is_message(text: &str) -> bool {
    !text.trim().is_empty() && text.chars().count() <= LONGEST_MESSAGE
}

fn new_session(bytes: &[u8]) {
    let Some(seed) = taken(read_body(bytes).and_then(NewSession::into_seed)) else { return };
    assert!(seed.preferences.instructions.as_deref().is_none_or(is_message));
    let metadata = serde_json::to_string(&seed.metadata).unwrap();
    assert!(metadata.len() <= 16 << 10);
    // It is stored inside the conversation's state, which must be read again.
    serde_json::from_str::<Value>(&format!("[[[[{metadata}]]]]")).unwrap();
}

fn completion(request: &CompletionRequest) {
    request.session_id.iter().for_each(|id| session_id(id));
    if let Some((reference, reply)) = request.newest_pause() {
        assert!(reply.contains(&reference.to_string()));
    }
    for gateway in [GatewayKind::Builtin, GatewayKind::Deerflow] {
        let Some((turn, seed)) = taken(request.turn_and_seed(gateway)) else { continue };
        let last = request.turn().expect("the turn is made from it");
        assert!(is_message(&turn) && turn.ends_with(&last));
        // Retelling the history neither makes a command nor hides one.
        assert!(turn == last || parse(&turn) == Parsed::Message && parse(&last) == Parsed::Message);
        assert!(seed.preferences.instructions.as_deref().is_none_or(is_message));
        assert_eq!(seed.stateless_caller.is_none(), request.session_id.is_some());
        assert!(seed.history.is_empty() || gateway == GatewayKind::Builtin && request.session_id.is_none());
        for entry in &seed.history {
            let said = entry.said().expect("a blank message is left out");
            assert!(matches!(entry, Entry::User(_)) || Reference::last_in(said).is_none(), "{said}");
        }
    }
}

/// It names its own conversation, and no schedule's or other channel's.
fn session_id(id: &str) {
    if is_id(id) {
        assert_eq!(Address::of(&Address::session(id).conversation()), Address::session(id));
    }
}

/// One is taken from a cursor's number, and PostgreSQL fails on a NUL in text.
fn query(text: &str) {
    let Ok(uri) = format!("/?{text}").parse() else { return };
    if let Some(page) = taken(read_query::<PageQuery>(&uri)) {
        assert!(taken(page.size()).is_none_or(|size| (1..=200).contains(&size)));
        assert!(taken(page.cursor(time_and_id)).flatten().is_none_or(|(_, id)| !id.contains('\0')));
        assert!(taken(page.cursor(CallCursor::read)).flatten().is_none_or(|cursor| cursor.seq > 0));
    }
    if let Some((size, before)) = taken(read_query(&uri).and_then(MessageQuery::bounds)) {
        assert!((1..=200).contains(&size) && before.is_none_or(|seq| seq > 0));
    }
}
