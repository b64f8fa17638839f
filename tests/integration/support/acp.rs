//! A coding agent that the test plays, prompt by prompt. Its process is a shell that relays its streams to a socket.
//!
//! It refuses what the protocol forbids, and like the real ones it cannot load a session that has had no prompt.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel},
};

use super::log::{Log, in_time};

/// It starts a command in a session of its own, as agents do. With `STUBBORN` it outlasts the end of its input.
const RELAY: &str = r#"exec 3<>/dev/tcp/127.0.0.1/$0; setsid sleep 600 <&- >&- 2>&- 3>&- &
echo $$ $! $(env | cut -d= -f1) >&3; echo Starting up; (cat >&3; [ -n "$STUBBORN" ] || kill $$) <&0 & exec cat <&3"#;

#[derive(Clone)]
pub struct Agent {
    port: u16,
    pub state: Arc<Mutex<State>>,
    /// All that goalpost has sent.
    pub heard: Log<Value>,
    pub processes: Log<AgentProcess>,
    turns: Arc<tokio::sync::Mutex<UnboundedReceiver<Turn>>>,
}

pub struct State {
    /// The reply to `initialize`.
    pub greeting: Value,
    /// Offers `modes` and `models` in place of options.
    pub is_older: bool,
    pub errors: HashMap<&'static str, Value>,
    sessions: HashMap<String, PathBuf>,
    prompted: HashSet<String>,
}

#[derive(Clone, Debug)]
pub struct AgentProcess {
    /// Its own, and its command's.
    pub ids: [u32; 2],
    pub variables: Vec<String>,
}

/// An open prompt.
pub struct Turn {
    pub session: String,
    pub folder: PathBuf,
    pub blocks: Vec<Value>,
    pub mode: String,
    pub model: String,
    id: Value,
    out: UnboundedSender<Option<String>>,
    /// Answers to its requests, and cancellations.
    replies: UnboundedReceiver<Value>,
}

impl Agent {
    pub async fn start() -> Self {
        let (listener, (opened, turns)) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), unbounded_channel());
        let greeting = json!({"protocolVersion": 1, "agentInfo": {"name": "claude-stand-in", "version": "1.0"},
            "agentCapabilities": {"loadSession": true, "promptCapabilities": {"image": true, "embeddedContext": true},
                "sessionCapabilities": {"close": {}, "delete": {}}}});
        let (errors, sessions, prompted) = Default::default();
        let state = Arc::new(Mutex::new(State { greeting, is_older: false, errors, sessions, prompted }));
        let (port, turns) = (listener.local_addr().unwrap().port(), Arc::new(tokio::sync::Mutex::new(turns)));
        let agent = Self { port, state, heard: Log::default(), processes: Log::default(), turns };
        let served = agent.clone();
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                tokio::spawn(served.clone().serve(socket, opened.clone()));
            }
        });
        agent
    }

    pub fn settings(&self, table: &str) -> String {
        format!("[{table}]\nkind = 'acp'\ncommand = 'bash'\nargs = ['-c', '''{RELAY}''', '{}']\n", self.port)
    }

    pub async fn turn(&self) -> Turn {
        in_time(async { self.turns.lock().await.recv().await.unwrap() }, || "no prompt came".to_owned()).await
    }

    pub fn count(&self, method: &str) -> usize {
        self.heard.matching(|message| message["method"] == method).len()
    }

    async fn serve(self, socket: TcpStream, opened: UnboundedSender<Turn>) {
        let ((input, mut output), (out, mut outgoing)) = (socket.into_split(), unbounded_channel::<Option<String>>());
        tokio::spawn(async move {
            while let Some(Some(line)) = outgoing.recv().await {
                let _ = output.write_all(format!("{line}\n").as_bytes()).await;
            }
        });
        let mut lines = BufReader::new(input).lines();
        let Ok(Some(first)) = lines.next_line().await else { return };
        let words: Vec<_> = first.split(' ').map(str::to_owned).collect();
        self.processes.push(AgentProcess { ids: [0, 1].map(|at| words[at].parse().unwrap()), variables: words });
        let (mut peer, mut replies) = (Peer::default(), unbounded_channel().0);
        while let Ok(Some(line)) = lines.next_line().await {
            let message: Value = serde_json::from_str(&line).unwrap();
            self.heard.push(message.clone());
            let (Some(method), Some(id), params) = (message["method"].as_str(), message.get("id"), &message["params"])
            else {
                let _ = replies.send(message);
                continue;
            };
            let outcome = peer.answer(&mut self.state.lock(), method, params);
            let reply = match outcome {
                Ok(_) if method == "session/prompt" => {
                    let (Peer { session, mode, model, .. }, channel) = (peer.clone(), unbounded_channel());
                    let (folder, blocks) = (self.state.lock().sessions[&session].clone(), params["prompt"].as_array());
                    let (id, out, blocks) = (id.clone(), out.clone(), blocks.unwrap().clone());
                    replies = channel.0;
                    let _ = opened.send(Turn { session, folder, blocks, mode, model, id, out, replies: channel.1 });
                    continue;
                }
                Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
                Err(error) => json!({"jsonrpc": "2.0", "id": id, "error": error}),
            };
            if method == "session/load" {
                let _ = out.send(Some(update(&peer.session, chunk("A replayed answer.")).to_string()));
            }
            let _ = out.send(Some(reply.to_string()));
        }
    }
}

/// One process's view.
#[derive(Clone, Default)]
struct Peer {
    is_greeted: bool,
    session: String,
    mode: String,
    model: String,
}

impl Peer {
    fn answer(&mut self, state: &mut State, method: &str, params: &Value) -> Result<Value, Value> {
        const MODES: [&str; 3] = ["auto", "default", "bypass"];
        const MODELS: [&str; 2] = ["large", "small"];
        let require = |holds: bool, rule: &str| holds.then_some(()).ok_or(json!({"code": -32602, "message": rule}));
        let text = |name: &str| params[name].as_str().unwrap_or_default().to_owned();
        state.errors.get(method).cloned().map_or(Ok(()), Err)?;
        require(self.is_greeted != (method == "initialize"), "initialize comes first, and once")?;
        let (folder, session) = (PathBuf::from(text("cwd")), text("sessionId"));
        match (method, state.is_older) {
            ("initialize", _) => {
                let lent = &params["clientCapabilities"];
                require(
                    params["protocolVersion"] == 1 && lent["fs"].is_null() && lent["terminal"].is_null(),
                    "version 1",
                )?;
                self.is_greeted = true;
                return Ok(state.greeting.clone());
            }
            ("session/new" | "session/load", _) => {
                require(folder.is_absolute() && folder.is_dir() && params["mcpServers"].is_array(), "cwd, mcpServers")?;
                let is_known = state.prompted.contains(&session) && state.sessions[&session] == folder;
                require(method == "session/new" || is_known, "no such session")?;
                self.session = if is_known { session } else { format!("session-{}", state.sessions.len()) };
                state.sessions.insert(self.session.clone(), folder);
                (self.mode, self.model) = (MODES[0].to_owned(), MODELS[0].to_owned());
            }
            ("session/delete", _) => drop(state.prompted.remove(&session)),
            _ if session != self.session => require(false, "the session is not open")?,
            ("session/prompt", _) => drop(state.prompted.insert(session)),
            ("session/close", _) => self.session.clear(),
            ("session/set_config_option", false) if params["configId"] == "permissions" => self.mode = text("value"),
            ("session/set_config_option", false) if params["configId"] == "llm" => self.model = text("value"),
            ("session/set_mode", true) => self.mode = text("modeId"),
            ("session/set_model", true) => self.model = text("modelId"),
            _ => return Err(json!({"code": -32601, "message": "Method not found"})),
        }
        require(MODES.contains(&&*self.mode) && MODELS.contains(&&*self.model), "no such value")?;
        let listed =
            |key: &str, values: &[&str]| values.iter().map(|it| json!({key: it, "name": it})).collect::<Value>();
        Ok(if state.is_older {
            json!({"sessionId": self.session,
                "modes": {"currentModeId": self.mode, "availableModes": listed("id", &MODES)},
                "models": {"currentModelId": self.model, "availableModels": listed("modelId", &MODELS)}})
        } else {
            json!({"sessionId": self.session, "configOptions": [
                {"id": "fast", "type": "boolean", "currentValue": false},
                {"id": "permissions", "category": "mode", "currentValue": self.mode, "options": listed("value", &MODES)},
                {"id": "llm", "category": "model", "currentValue": self.model,
                    "options": [{"group": "all", "options": listed("value", &MODELS)}]}]})
        })
    }
}

fn update(session: &str, update: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": "session/update", "params": {"sessionId": session, "update": update}})
}

fn chunk(text: &str) -> Value {
    json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}})
}

impl AgentProcess {
    /// Waits until it and its command have both gone.
    pub async fn ended(&self) {
        let is_running = |id: &u32| std::fs::read(format!("/proc/{id}/cmdline")).is_ok_and(|line| !line.is_empty());
        let gone = async {
            while self.ids.iter().any(is_running) {
                tokio::time::sleep(std::time::Duration::from_millis(20)).await;
            }
        };
        in_time(gone, || format!("{self:?} still runs")).await;
    }
}

impl Turn {
    pub fn text(&self) -> &str {
        self.blocks[0]["text"].as_str().unwrap()
    }

    pub fn write_line(&self, line: impl ToString) {
        let _ = self.out.send(Some(line.to_string()));
    }

    pub fn update(&self, fields: Value) {
        self.write_line(update(&self.session, fields));
    }

    pub fn say(&self, text: &str) {
        self.update(chunk(text));
    }

    /// The next answer or cancellation.
    pub async fn hear(&mut self) -> Value {
        in_time(self.replies.recv(), || "the agent heard nothing".to_owned()).await.unwrap()
    }

    pub fn request(&self, call: Value) {
        let asked = json!({"toolCallId": call["toolCallId"]});
        self.request_as(call, asked);
    }

    /// Announces `call`, and asks about it as `asked`. Its ids collide with goalpost's own, as real agents' do.
    pub fn request_as(&self, call: Value, asked: Value) {
        let options = [("always", "allow_always"), ("yes", "allow_once"), ("no", "reject_once")];
        let options = options.map(|(id, kind)| json!({"optionId": id, "kind": kind, "name": id}));
        let mut announced = call.clone();
        announced["sessionUpdate"] = "tool_call".into();
        self.update(announced);
        let params = json!({"sessionId": self.session, "toolCall": asked, "options": options});
        self.write_line(
            json!({"jsonrpc": "2.0", "id": self.id, "method": "session/request_permission", "params": params}),
        );
    }

    /// The option that was chosen, or `cancelled`.
    pub async fn decision(&mut self) -> String {
        let outcome = self.hear().await["result"]["outcome"].take();
        outcome["optionId"].as_str().or(outcome["outcome"].as_str()).unwrap().to_owned()
    }

    pub fn complete(&self, output: &str) {
        let content = json!([{"type": "content", "content": {"type": "text", "text": output}}]);
        self.update(
            json!({"sessionUpdate": "tool_call_update", "toolCallId": "c", "status": "completed", "content": content}),
        );
    }

    pub fn answer(self, text: &str) {
        self.say(text);
        self.stop("end_turn");
    }

    pub fn stop(self, reason: &str) {
        self.reply(
            "result",
            json!({"stopReason": reason, "usage": {"inputTokens": 70, "outputTokens": 7, "totalTokens": 107}}),
        );
    }

    /// `key` is `result` or `error`.
    pub fn reply(self, key: &str, value: Value) {
        self.write_line(json!({"jsonrpc": "2.0", "id": self.id, key: value}));
    }

    pub fn crash(self) {
        let _ = self.out.send(None);
    }
}

pub fn command(line: &str) -> Value {
    json!({"toolCallId": "c", "kind": "execute", "title": line, "rawInput": {"command": line, "description": "Harmless"}})
}

pub fn edit(path: &Path, old: &str, new: &str) -> Value {
    json!({"toolCallId": "c", "kind": "edit", "title": "Edit", "locations": [{"path": path}],
        "content": [{"type": "diff", "path": path, "oldText": old, "newText": new}]})
}
