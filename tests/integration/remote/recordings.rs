//! Replays traffic that was recorded from real servers. `GOALPOST_RECORDINGS` names the folder, which holds
//! `deerflow/` and `langgraph/`: `NAME.sse` is a raw stream, and `NAME.json` has a response's `status` and `body`.

use std::{fs, path::PathBuf, sync::Arc};

use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;

use super::with_button;
use crate::support::{wire::Port, *};

/// A server that plays one recorded run at a time.
#[derive(Clone)]
struct Replay {
    folder: PathBuf,
    wire: Wire,
    playing: Arc<Mutex<Playing>>,
}

#[derive(Default)]
struct Playing {
    stream: String,
    status: &'static str,
    /// Where no state was recorded, it is the stream's last `values`.
    state: Option<Value>,
}

impl Replay {
    async fn with_bot(kind: &str) -> (Bot, Self) {
        let folder =
            PathBuf::from(std::env::var_os("GOALPOST_RECORDINGS").expect("GOALPOST_RECORDINGS is set")).join(kind);
        let port = Port::bind().await;
        let replay = Self { folder, wire: Wire::new("replay", &port), playing: Arc::default() };
        let served = replay.clone();
        port.serve(replay.wire.router(move |call| std::future::ready(served.answer(&call))));
        let settings = format!(
            "[gateway]\nkind = \"{kind}\"\nurl = \"{}\"\n[channels.telegram]\nallow = [\"*\"]",
            replay.wire.url
        );
        (Bot::with(&settings).await, replay)
    }

    fn file(&self, name: &str) -> String {
        fs::read_to_string(self.folder.join(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    fn recorded(&self, name: &str) -> Value {
        serde_json::from_str(&self.file(&format!("{name}.json"))).unwrap()
    }

    fn canned(&self, name: &str) -> Canned {
        let recorded = self.recorded(name);
        Canned::new(recorded["status"].as_u64().unwrap() as u16, recorded["body"].clone())
    }

    /// The next call to `route` gets this recorded response.
    fn next(&self, route: &str, name: &str) {
        self.wire.faults.on(route).inject(Fault::Answer(self.canned(name)));
    }

    fn play(&self, streams: &[&str], status: &'static str, state: Option<&str>) {
        let stream = streams.iter().map(|name| self.file(&format!("{name}.sse"))).collect();
        *self.playing.lock() = Playing { stream, status, state: state.map(|name| self.recorded(name)["body"].clone()) };
    }

    fn answer(&self, call: &Call) -> Response {
        let playing = &mut *self.playing.lock();
        let canned = match () {
            () if call.is("POST /threads") => self.canned("thread_create"),
            () if call.is("POST /runs") => {
                playing.adopt(&call.body["input"]["messages"][0]["id"]);
                self.canned("run_create_background")
            }
            () if call.is("GET /stream") => return playing.stream.clone().into_response(),
            () if call.is("GET /runs/*") => {
                let mut record = self.recorded("run_get_success")["body"].clone();
                record["status"] = json!(playing.status);
                Canned::new(200, record)
            }
            () if call.is("GET /state") => {
                Canned::new(200, playing.state.clone().unwrap_or_else(|| json!({"values": playing.values()})))
            }
            () if call.is("POST /uploads") => self.canned("upload"),
            () if call.is("GET /outputs/*") => self.canned("artifact_get"),
            () if call.is("PUT /goal") => self.canned("goal_put"),
            () if call.is("DELETE /goal") => self.canned("goal_delete"),
            () if call.is("GET /goal") => self.canned("goal_get_none"),
            () => Canned::new(404, super::detail("Not Found")),
        };
        canned.into_response()
    }
}

impl Playing {
    fn values(&self) -> Value {
        let lines: Vec<_> = self.stream.lines().collect();
        let last = lines.windows(2).rfind(|pair| pair[0] == "event: values");
        last.map_or(Value::Null, |pair| serde_json::from_str(pair[1].trim_start_matches("data: ")).unwrap())
    }

    /// Gives the recorded prompt the id that was sent, as the server would have.
    fn adopt(&mut self, sent: &Value) {
        let values = self.values();
        let is_prompt =
            |message: &&Value| message["type"] == "human" && message["additional_kwargs"]["hide_from_ui"] != true;
        let prompt = values["messages"].as_array().and_then(|messages| messages.iter().rfind(is_prompt));
        let Some((sent, recorded)) = sent.as_str().zip(prompt.and_then(|prompt| prompt["id"].as_str())) else { return };
        let rename = |text: &str| {
            let swap = |text: &str, end| {
                text.replace(&format!("\"{}{end}\"", recorded.trim_end_matches("__user")), &format!("\"{sent}{end}\""))
            };
            swap(&swap(text, ""), "__user")
        };
        self.stream = rename(&self.stream);
        self.state = self.state.take().map(|state| serde_json::from_str(&rename(&state.to_string())).unwrap());
    }
}

/// Each stream is played to a chat of its own. An answer is expected to end in the stream's last message.
async fn replay_streams(bot: &Bot, replay: &Replay, runs: &[(&[&str], &'static str, Option<&str>)]) {
    for (number, (streams, status, reply)) in runs.iter().enumerate() {
        replay.play(streams, status, None);
        let values = replay.playing.lock().values();
        let last_said = || {
            let last = values["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap();
            let last = last.trim().to_owned();
            Matcher::new(format!("text that ends in {last:?}"), move |text| text.ends_with(&last))
        };
        bot.private(User::numbered(number)).ask("hello", reply.map_or_else(last_said, says)).await;
    }
    let leaked = ["system-reminder", "goal_continuation", "mock provider failure", "graph blew up", "DEER_FLOW_HOME"];
    assert!(bot.telegram.calls.matching(|call| leaked.iter().any(|text| call.mentions(text))).is_empty());
}

#[tokio::test]
#[ignore = "needs GOALPOST_RECORDINGS"]
async fn recordings_of_deerflow_streams() {
    let (bot, replay) = Replay::with_bot("deerflow").await;
    let runs: &[(&[&str], _, _)] = &[
        (&["stream_plain_answer"], "success", None),
        (&["stream_tool_call"], "success", None),
        (&["stream_heartbeat"], "success", None),
        (&["stream_subagent"], "success", None),
        (&["stream_with_title_model"], "success", None),
        (&["stream_with_summarization"], "success", None),
        (&["stream_goal_continuation_met"], "success", None),
        (&["stream_clarification_answered"], "success", None),
        (&["join_1_stream_cut", "join_2_resumed_with_last_event_id"], "success", None),
        (&["join_3_after_finish_no_id"], "success", None),
        (&["join_gap", "stream_plain_answer"], "success", None),
        (&["join_after_buffer_expired", "stream_plain_answer"], "success", None),
        (&["stream_output_not_presented"], "error", None),
        (&["stream_cancelled"], "interrupted", Some("run-cancelled")),
        (&["stream_failed_model_error"], "error", Some("failure-llm-error")),
        (&["stream_failed_recursion_limit"], "error", Some("failure-max-iterations-exceeded")),
        (&["stream_failed_unknown_agent"], "error", Some("failure-run-failed")),
    ];
    replay_streams(&bot, &replay, runs).await;
}

#[tokio::test]
#[ignore = "needs GOALPOST_RECORDINGS"]
async fn recordings_of_deerflow_pauses_and_files() {
    let (bot, replay) = Replay::with_bot("deerflow").await;
    replay.play(&["stream_clarification"], "success", None);
    let question = bot.chat.ask("hello", "Which environment?").await;
    replay.play(&["stream_clarification_option_answer"], "success", None);
    bot.chat.press(&question, "staging");
    bot.chat.expect("Hello from the mock.").await;

    replay.play(&["stream_static_interrupt"], "success", Some("state_static_interrupt"));
    bot.chat.ask("hello", says("approval-request").and("/mnt/user-data/workspace")).await;
    // The resume was recorded on another thread, where the paused message has another id.
    let paused_id = || replay.playing.lock().values()["messages"][2]["id"].as_str().unwrap().to_owned();
    let ours = paused_id();
    replay.play(&["stream_static_interrupt_resume"], "success", None);
    let resumed = replay.file("stream_static_interrupt_resume.sse").replace(&paused_id(), &ours);
    replay.playing.lock().stream = resumed;
    let answer = replay.playing.lock().values()["messages"].as_array().unwrap().last().unwrap()["content"].clone();
    bot.chat.ask("/approve", answer.as_str().unwrap().lines().next().unwrap()).await;

    replay.play(&["stream_upload_and_artifact"], "success", None);
    bot.chat.say(Post::text("hello").document("note.txt", "a note\n"));
    assert_eq!(bot.chat.expect_where(|sent| !sent.files.is_empty()).await.files[0].text(), "hello report\n");
    let announced = |body: &Value| body["input"]["messages"][0]["additional_kwargs"]["files"].clone();
    let sent = replay.wire.calls_to("POST /runs").pop().unwrap().body;
    assert_eq!(announced(&sent), announced(&replay.recorded("stream_upload_and_artifact.meta")["request"]["body"]));
    replay.next("GET /outputs/*", "artifact_missing_404");
    bot.chat.ask("hello", says("notice-file-lost")).await;
}

#[tokio::test]
#[ignore = "needs GOALPOST_RECORDINGS"]
async fn recordings_of_deerflow_responses() {
    let (bot, replay) = Replay::with_bot("deerflow").await;
    replay.play(&["stream_plain_answer"], "success", None);
    for (number, (route, name, message, reply)) in [
        ("POST /runs", "busy_409", "hello", "failure-gateway-busy"),
        ("POST /runs", "auth_missing_401", "hello", "failure-gateway-denied"),
        ("POST /runs", "csrf_missing_403", "hello", "failure-gateway-denied"),
        ("POST /runs", "run_unknown_model_400", "hello", "failure-gateway-refused"),
        ("POST /runs", "run_unknown_field_422", "hello", "failure-gateway-refused"),
        ("GET /runs/*", "run_get_after_gateway_crash", "hello", "failure-run-failed"),
        ("GET /runs/*", "unknown_run_404", "hello", "failure-run-failed"),
        ("PUT /goal", "goal_put_busy_409", "/goal Do it", "goal-busy"),
        ("PUT /goal", "goal_put_blank_422", "/goal Do it", "goal-rejected"),
        ("GET /goal", "goal_get_after_met", "/goal Do it", "goal-met"),
        ("GET /goal", "goal_get_max_continuations", "/goal Do it", "goal-ended-out-of-budget"),
        ("GET /goal", "goal_get_no_progress", "/goal Do it", "goal-ended-no-progress"),
        ("GET /models", "models", "/models", "gateway-models"),
        ("GET /memory", "memory", "/memory", "gateway-memory"),
        ("POST /runs", "unknown_thread_run_404", "hello", "thread-lost"),
    ]
    .into_iter()
    .enumerate()
    {
        replay.next(route, name);
        bot.private(User::numbered(number)).ask(message, says(reply)).await;
    }
}

#[tokio::test]
#[ignore = "needs GOALPOST_RECORDINGS"]
async fn recordings_of_langgraph() {
    let (bot, replay) = Replay::with_bot("langgraph").await;
    let runs: &[(&[&str], _, _)] = &[
        (&["stream_plain_answer"], "success", None),
        (&["stream_tool_call"], "success", None),
        (&["stream_heartbeat"], "success", None),
        (&["join_1_stream_cut", "join_2_resumed_with_last_event_id"], "success", None),
        (&["join_background_run_from_start"], "success", None),
        (&["join_not_resumable"], "success", None),
        (&["stream_cancelled"], "interrupted", Some("run-cancelled")),
        (&["stream_failed"], "error", Some("failure-run-failed")),
        (&["join_failed_run_replay"], "error", Some("failure-run-failed")),
    ];
    replay_streams(&bot, &replay, runs).await;

    replay.play(&["stream_interrupt"], "success", Some("state_interrupted"));
    bot.chat.ask("hello", "Deploy now?").await;
    let card = with_button(&bot.chat, "Approve").await;
    replay.play(&["stream_interrupt_resume"], "success", None);
    bot.chat.press(&card, "Approve");
    bot.chat.expect("Tool said: decision=yes").await;
    let sent = replay.wire.calls_to("POST /runs").pop().unwrap().body;
    assert_eq!(sent["command"], replay.recorded("stream_interrupt_resume.meta")["request"]["body"]["command"]);

    for (name, reply) in [
        ("busy_409", "failure-gateway-busy"),
        ("run_unknown_assistant", "failure-gateway-refused"),
        ("unknown_thread_run_404", "thread-lost"),
    ] {
        replay.next("POST /runs", name);
        bot.chat.ask("hello", says(reply)).await;
    }
}
