//! A conversation's two queues, as turns.

use super::{
    authority::OldRun,
    converter::{Converter, set, take},
    history::OpenTurn,
};
use crate::{
    chat::GatewayId,
    store::{Lane, Result, Turn},
};
use serde_json::{Value, json};

impl Converter<'_> {
    /// Takes the queues out of `state`. Messages that wait stay turns, and so go before any that arrive later.
    pub async fn turns(&mut self, state: &mut Value) -> Result<Vec<Turn>> {
        let mut turns: Vec<Turn> = Vec::new();
        for (name, lane) in [("work", Lane::Work), ("errands", Lane::Background)] {
            let queue = take(state, name);
            for mut turn in self.read::<Vec<Value>>(&queue["turns"]).unwrap_or_default() {
                let mut job = take(&mut turn, "job");
                self.reshape_job(&mut job, &turn["origin"], &state["thread"]).await?;
                // With its claim, a turn in mid-run is taken up again as after any crash.
                let owner = queue["claim"]["owner"].as_str().filter(|_| queue["claim"]["key"] == turn["key"]);
                let has_started = owner.is_some() || job.get("run").or(job.get("judge")).is_some();
                let is_forward = |message: &Value| !message["forwarded_from"].is_null();
                let answers_forwards = job["chat"]["messages"].as_array().is_some_and(|all| all.iter().all(is_forward));
                set(&mut turn, "lane", lane);
                set(&mut turn, "position", turns.len() + 1);
                set(&mut turn, "owner", owner);
                set(&mut turn, "has_started", has_started);
                set(&mut turn, "answers_forwards", answers_forwards);
                set(&mut turn, "job", job);
                turns.extend(self.read::<Turn>(&turn));
            }
        }
        Ok(turns)
    }

    async fn reshape_job(&mut self, job: &mut Value, origin: &Value, thread: &Value) -> Result<()> {
        let Some((kind, job)) = job.as_object_mut().and_then(|job| job.iter_mut().next()) else { return Ok(()) };
        let authors = [&origin["sender"]];
        match kind.as_str() {
            "ask" if job["input"].get("resume").is_some() => self.reshape_run(job, origin, thread).await?,
            "run" => {
                // A run that `/new` stopped is on a thread that the conversation has left.
                let thread = if job["thread"] == thread["id"] { thread } else { &Value::Null };
                self.reshape_run(job, origin, thread).await?;
            }
            "synthesize" | "await_goal" => {
                if let Some(brief) = job.get_mut("brief") {
                    set(brief, "authors", authors);
                }
                if let Some(made_at) = job["baseline"].get("backend").cloned() {
                    set(job, "baseline", json!({"gateway": made_at}));
                }
            }
            "save_goal" => set(job, "authors", authors),
            "erase" => {
                for thread in job.get_mut("threads").and_then(Value::as_array_mut).into_iter().flatten() {
                    set(thread, "gateway", GatewayId::default());
                }
            }
            "erase_memory" => set(job, "gateway", GatewayId::default()),
            _ => {}
        }
        Ok(())
    }

    /// For a run, and for a decision that is about to become one.
    async fn reshape_run(&mut self, job: &mut Value, origin: &Value, thread: &Value) -> Result<()> {
        let (view, goal, resume) = (&thread["view"], &thread["goal"], &job["input"]["resume"]);
        let (id, head) = (job.get("thread").unwrap_or(&thread["id"]), job.get("after").unwrap_or(&view["head"]));
        let OpenTurn { span, has_answer } = OpenTurn::find(&mut *self.connection, id, head, &view["floor"]).await?;
        // A goal runs as its owner's, whoever set it going.
        let is_goals = job["mode"].get("goal_start").or(job["mode"].get("continuation")).is_some();
        let run = OldRun {
            requester: goal.get("owner").filter(|_| is_goals).unwrap_or(&origin["sender"]),
            is_admin: &origin["is_admin"],
            notes: [&job["notes"], &resume["interrupt"]["token"]],
            has_answer: !resume.is_null() && (has_answer || resume["response"].get("answered").is_some()),
            goal,
        };
        let authority = run.authority(self.unknown_member.as_ref());
        if let Some(resume) = job.pointer_mut("/input/resume") {
            set(resume, "authority", &authority);
            set(resume, "span", span);
        }
        set(job, "authority", authority);
        Ok(())
    }
}
