//! As little of the Bot API as a gateway needs. It checks nothing and keeps nothing, so that it costs little.

use std::{
    collections::{HashMap, VecDeque, hash_map::Entry},
    convert::Infallible,
    sync::{
        Arc, LazyLock, OnceLock,
        atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use axum::{
    Json, Router,
    body::{Body, Bytes},
    extract::{Path, RawQuery, State},
    routing::{any, get},
};
use futures_util::stream;
use parking_lot::Mutex;
use regex::bytes::Regex;
use serde_json::{Value, json};
use tokio::sync::{Notify, oneshot};

use crate::support::{Matcher, anything};

pub const TOKEN: &str = "900001:benchmark-token-of-no-real-bot-00000";
/// The admin of benches/start-goalpost.
pub const ADMIN: i64 = 1;
const PREVIEW_ENDING: &str = "\n\n…";

/// Shared by all stand-ins, so that a gateway that is started again never sees an id twice.
static NEXT_ID: AtomicU64 = AtomicU64::new(1);
static ANSWER_MARK: LazyLock<Regex> = LazyLock::new(|| Regex::new("done([0-9]+)x").expect("a valid pattern"));

#[derive(PartialEq, Eq, Hash)]
enum Awaited {
    AnswerTo(u64),
    MessageIn(i64),
}

#[derive(Default)]
pub struct Telegram {
    pub first_poll: OnceLock<Instant>,
    pub previews: AtomicUsize,
    updates: Mutex<VecDeque<Value>>,
    arrival: Notify,
    waiters: Mutex<HashMap<Awaited, (Matcher, oneshot::Sender<Instant>)>>,
}

impl Telegram {
    pub fn routes(self: Arc<Self>) -> Router {
        Router::new().route("/{bot}/{method}", any(call)).route("/file/{bot}/{size}", get(download)).with_state(self)
    }

    /// Sends a message with a mark, which the model answers with one of its own. Tells when that reached the chat.
    pub fn ask(&self, chat: i64, text: &str) -> oneshot::Receiver<Instant> {
        let id = NEXT_ID.fetch_add(1, Relaxed);
        self.offer(id, message(id, chat, &format!("{text} ask{id}x")));
        self.wait_for(Awaited::AnswerTo(id), anything())
    }

    /// As [`Self::ask`], with a file whose id is its size.
    pub fn send_file(&self, chat: i64, mime: &str, bytes: usize) -> oneshot::Receiver<Instant> {
        let id = NEXT_ID.fetch_add(1, Relaxed);
        let mut message = message(id, chat, &format!("Here it is. ask{id}x"));
        message["caption"] = message.as_object_mut().and_then(|fields| fields.remove("text")).into();
        message["document"] = file(&bytes.to_string());
        message["document"]["mime_type"] = mime.into();
        self.offer(id, message);
        self.wait_for(Awaited::AnswerTo(id), anything())
    }

    /// Sends a message as it is, and waits for nothing.
    pub fn say(&self, chat: i64, text: &str) {
        let id = NEXT_ID.fetch_add(1, Relaxed);
        self.offer(id, message(id, chat, text));
    }

    /// Tells when the chat's next matching message came. Previews do not count.
    pub fn expect(&self, chat: i64, expected: Matcher) -> oneshot::Receiver<Instant> {
        self.wait_for(Awaited::MessageIn(chat), expected)
    }

    /// The stand-ins share the caller's thread, so nothing is answered before the caller next awaits.
    fn offer(&self, id: u64, message: Value) {
        self.updates.lock().push_back(json!({"update_id": id, "message": message}));
        self.arrival.notify_waiters();
    }

    fn wait_for(&self, awaited: Awaited, expected: Matcher) -> oneshot::Receiver<Instant> {
        let (sender, receiver) = oneshot::channel();
        self.waiters.lock().insert(awaited, (expected, sender));
        receiver
    }

    fn saw(&self, awaited: Awaited, text: &str) {
        let (at, mut waiters) = (Instant::now(), self.waiters.lock());
        if let Entry::Occupied(waiter) = waiters.entry(awaited)
            && waiter.get().0.matches(text)
        {
            let _ = waiter.remove().1.send(at);
        }
    }

    async fn poll(&self, offset: i64, seconds: i64) -> Value {
        self.first_poll.get_or_init(Instant::now);
        self.updates.lock().retain(|update| update["update_id"].as_i64() >= Some(offset));
        let arrival = self.arrival.notified();
        let is_empty = self.updates.lock().is_empty();
        if is_empty {
            let _ = tokio::time::timeout(Duration::from_secs(seconds.unsigned_abs()), arrival).await;
        }
        self.updates.lock().iter().take(100).cloned().collect()
    }

    fn show(&self, parameters: &Value, body: &[u8]) -> Value {
        let (chat, text) = (integer(&parameters["chat_id"]), parameters["text"].as_str().unwrap_or_default());
        if text.ends_with(PREVIEW_ENDING) {
            self.previews.fetch_add(1, Relaxed);
        } else {
            self.saw(Awaited::MessageIn(chat), text);
            if let Some(id) = marked(&ANSWER_MARK, body) {
                self.saw(Awaited::AnswerTo(id), text);
            }
        }
        let mut sent = message(NEXT_ID.fetch_add(1, Relaxed), chat, text);
        sent["from"] = me();
        sent
    }
}

/// The number in the last `mark` of a request. Letters and digits survive every encoding and markup.
pub fn marked(mark: &Regex, body: &[u8]) -> Option<u64> {
    str::from_utf8(&mark.captures_iter(body).last()?[1]).ok()?.parse().ok()
}

async fn call(
    State(telegram): State<Arc<Telegram>>,
    Path((_, method)): Path<(String, String)>,
    RawQuery(query): RawQuery,
    body: Bytes,
) -> Json<Value> {
    let parameters: Value = serde_json::from_slice(&body).unwrap_or_else(|_| {
        let form = query.as_ref().map_or(&*body, String::as_bytes);
        url::form_urlencoded::parse(form).into_owned().collect()
    });
    let result = match method.to_ascii_lowercase().as_str() {
        "getupdates" => telegram.poll(integer(&parameters["offset"]), integer(&parameters["timeout"])).await,
        "getme" => me(),
        "getfile" => file(parameters["file_id"].as_str().unwrap_or_default()),
        "getwebhookinfo" => json!({"url": "", "has_custom_certificate": false, "pending_update_count": 0}),
        "getmycommands" => json!([]),
        "sendmessage" | "sendrichmessage" | "senddocument" | "editmessagetext" => telegram.show(&parameters, &body),
        "sendmessagedraft" => {
            telegram.previews.fetch_add(1, Relaxed);
            json!(true)
        }
        _ => json!(true),
    };
    Json(json!({"ok": true, "result": result}))
}

async fn download(Path((_, size)): Path<(String, usize)>) -> Body {
    static BLOCK: [u8; 1 << 16] = [b'x'; 1 << 16];
    let block = move |start: usize| Ok::<_, Infallible>(Bytes::from_static(&BLOCK[..BLOCK.len().min(size - start)]));
    Body::from_stream(stream::iter((0..size).step_by(BLOCK.len()).map(block)))
}

fn file(size: &str) -> Value {
    json!({"file_id": size, "file_unique_id": size, "file_size": size.parse::<u64>().ok(), "file_path": size})
}

fn integer(parameter: &Value) -> i64 {
    parameter.as_i64().or_else(|| parameter.as_str()?.parse().ok()).unwrap_or(0)
}

fn message(id: u64, chat: i64, text: &str) -> Value {
    let mut message = json!({
        "message_id": id,
        "date": chrono::Utc::now().timestamp(),
        "chat": {"id": chat, "type": "private", "first_name": "User"},
        "from": {"id": chat, "is_bot": false, "first_name": "User", "language_code": "en"},
        "text": text,
    });
    if text.starts_with('/') {
        let length = text.find(' ').unwrap_or(text.len());
        message["entities"] = json!([{"type": "bot_command", "offset": 0, "length": length}]);
    }
    message
}

fn me() -> Value {
    json!({
        "id": 900_001, "is_bot": true, "first_name": "Bench", "username": "bench_bot",
        "can_join_groups": true, "can_read_all_group_messages": true, "supports_inline_queries": false,
        "can_connect_to_business": false, "has_main_web_app": false,
    })
}
