//! What a run does, step by step.

use serde_json::{Value, json};

use super::{
    Backend,
    stream::Run,
    world::{Thread, fresh, message},
};
use crate::support::Barrier;

type Act = Box<dyn FnOnce(&mut Thread, &Run) + Send>;

enum Step {
    Act(Act),
    Hold(Barrier),
}

/// A string converts to a run that says it. A run that reaches its end succeeds, and has then met the thread's goal.
#[derive(Default)]
pub struct Script {
    steps: Vec<Step>,
    /// Since the graph was last entered.
    tool_calls: u64,
    pub(super) drops_input: bool,
}

impl From<&str> for Script {
    fn from(text: &str) -> Self {
        Self::new().say(text)
    }
}

impl Script {
    pub fn new() -> Self {
        Self::default()
    }

    /// A run that fails before its message is in the thread, which so still ends in the previous answer.
    pub fn stillborn() -> Self {
        Self { drops_input: true, ..Self::new().fail_quietly() }
    }

    /// One answer, streamed word by word.
    pub fn say(self, text: &str) -> Self {
        let answer = message("ai", text);
        self.deltas(&answer["id"], text).add(answer)
    }

    /// One answer, whose stream stops between its two parts until the barrier is released.
    pub fn say_around(self, start: &str, barrier: &Barrier, end: &str) -> Self {
        let answer = message("ai", format!("{start}{end}"));
        self.deltas(&answer["id"], start).hold(barrier).deltas(&answer["id"], end).add(answer)
    }

    /// Adds any message to the thread, and streams it whole.
    pub fn raw(self, message: Value) -> Self {
        let event = json!([message, {}]);
        self.act(move |_, run| run.emit("messages", &event)).add(message)
    }

    pub fn tool(mut self, name: &str, arguments: Value, output: &str) -> Self {
        self.tool_calls += 1;
        let (call, so_far) = (call(name, arguments), self.tool_calls);
        self.calls(std::slice::from_ref(&call)).raw(result(&call, output)).act(move |_, run| {
            if !run.has_steps_for(so_far) {
                run.emit("error", &json!({"name": "GraphRecursionError", "message": "out of steps"}));
                run.end("error");
            }
        })
    }

    /// Writes a file and presents it.
    pub fn present(self, path: &str, content: &str) -> Self {
        let file = (path.to_owned(), content.as_bytes().to_vec());
        self.act(|thread, _| thread.files.extend([file])).tool(
            "present_files",
            json!({"filepaths": [path]}),
            "Presented",
        )
    }

    pub fn hold(mut self, barrier: &Barrier) -> Self {
        self.steps.push(Step::Hold(barrier.clone()));
        self
    }

    /// Closes the streams that are open. The run goes on.
    pub fn cut(self) -> Self {
        self.act(|_, run| run.cut())
    }

    /// Closes the streams, and loses the events so far and one more, so that whoever rejoins finds a gap.
    pub fn overflow(self) -> Self {
        self.act(|_, run| {
            run.cut();
            run.emit("custom", &Value::Null);
            run.drop_events();
        })
    }

    /// Replaces all the thread's messages by a summary.
    pub fn summarise(self, summary: &str) -> Self {
        let summary = summary.to_owned();
        self.act(|thread, _| (thread.messages, thread.summary) = (Vec::new(), Some(summary)))
    }

    /// DeerFlow's question. It ends the run.
    pub fn clarify(self, question: &str, options: &[&str]) -> Self {
        let call = call("ask_clarification", json!({"question": question, "options": options}));
        let option = |(index, label)| json!({"id": format!("option-{}", index + 1), "label": label, "value": label});
        let options: Vec<_> = options.iter().enumerate().map(option).collect();
        let mut asked = result(&call, &format!("❓ {question}"));
        asked["artifact"] =
            json!({"human_input": {"request_id": "clarification:1", "question": question, "options": options}});
        self.calls(&[call]).raw(asked).stand_down("no_durable_end_of_turn")
    }

    /// A graph's `interrupt(value)` inside a tool. It ends the run.
    pub fn interrupt(self, tool: &str, arguments: Value, value: Value) -> Self {
        self.calls(&[call(tool, arguments)]).pause(value)
    }

    /// November DeerFlow's approval of these calls. It ends the run.
    pub fn approval(self, tools: &[(&str, Value)]) -> Self {
        let calls: Vec<_> = tools.iter().map(|(name, arguments)| call(name, arguments.clone())).collect();
        let action = |call: &Value| json!({"tool_call_id": call["id"], "tool_name": call["name"], "args_summary": "…", "request_id": fresh()});
        self.calls(&calls).pause(
            json!({"kind": "hitl_approval", "version": 1, "actions": calls.iter().map(action).collect::<Value>()}),
        )
    }

    /// DeerFlow's way: the provider's words as an answer, and no `error` event.
    pub fn model_error(self, words: &str) -> Self {
        let mut fallback = message("ai", words);
        fallback["additional_kwargs"] =
            json!({"deerflow_error_fallback": true, "error_type": "BadRequestError", "error_reason": "generic"});
        self.raw(fallback).fail_quietly()
    }

    /// An `error` event with this exception's name, and a path on the server.
    pub fn crash(self, name: &str) -> Self {
        let error = json!({"name": name, "error": name, "message": "in /srv/agent/graph.py"});
        self.act(move |_, run| run.emit("error", &error)).fail_quietly()
    }

    /// Ends with the status `error`, and nothing in the stream.
    pub fn fail_quietly(self) -> Self {
        self.act(|_, run| run.end("error"))
    }

    /// DeerFlow's goal loop goes round once more, inside this run.
    pub fn continuation(mut self) -> Self {
        self.tool_calls = 0;
        let mut nudge = message("human", "<goal_continuation>Keep going.</goal_continuation>");
        nudge["additional_kwargs"] = json!({"hide_from_ui": true, "deerflow_goal_continuation": true});
        self.raw(nudge).act(|thread, _| {
            thread.goal["continuation_count"] = json!(thread.goal["continuation_count"].as_u64().unwrap() + 1);
        })
    }

    /// The run succeeds, and DeerFlow's goal loop gives up for this reason.
    pub fn stand_down(self, reason: &str) -> Self {
        let evaluation = json!({"satisfied": false, "stand_down_reason": reason});
        self.act(|thread, run| {
            if thread.goal.is_object() {
                thread.goal["last_evaluation"] = evaluation;
            }
            run.end("success");
        })
    }

    /// The run succeeds and leaves the goal as it is, as when DeerFlow's evaluator is broken.
    pub fn unjudged(self) -> Self {
        self.act(|_, run| run.end("success"))
    }

    fn pause(self, value: Value) -> Self {
        self.act(|thread, _| thread.interrupt = Some(value)).unjudged()
    }

    fn calls(self, calls: &[Value]) -> Self {
        let mut asking = message("ai", "");
        asking["tool_calls"] = json!(calls);
        self.raw(asking)
    }

    fn deltas(self, id: &Value, text: &str) -> Self {
        let delta = |word| json!([{"type": "AIMessageChunk", "id": id, "content": word}, {"langgraph_node": "model"}]);
        let deltas: Vec<_> = text.split_inclusive(' ').map(delta).collect();
        self.act(move |_, run| deltas.iter().for_each(|delta| run.emit("messages", delta)))
    }

    fn add(self, message: Value) -> Self {
        self.act(|thread, run| {
            thread.push(message);
            run.emit("values", &thread.values());
        })
    }

    fn act(mut self, act: impl FnOnce(&mut Thread, &Run) + Send + 'static) -> Self {
        self.steps.push(Step::Act(Box::new(act)));
        self
    }

    pub(super) async fn play(self, backend: Backend, thread: String, run: Run) {
        let succeed = |thread: &mut Thread, run: &Run| {
            thread.goal = Value::Null;
            run.end("success");
        };
        for step in self.act(succeed).steps {
            match step {
                Step::Hold(barrier) => barrier.pass().await,
                Step::Act(act) => match backend.world.lock().threads.get_mut(&thread) {
                    Some(thread) if run.is_active() => act(thread, &run),
                    _ => return,
                },
            }
        }
    }
}

fn call(name: &str, arguments: Value) -> Value {
    json!({"name": name, "args": arguments, "id": format!("call_{}", fresh()), "type": "tool_call"})
}

pub(super) fn result(call: &Value, output: &str) -> Value {
    json!({"type": "tool", "id": fresh(), "name": call["name"], "tool_call_id": call["id"], "content": output, "status": "success"})
}
