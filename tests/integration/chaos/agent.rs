//! The model behind the built-in agent. It echoes the crowd, works on goals, and keeps only what the checks need.

use std::{collections::BTreeMap, sync::Arc};

use fastrand::Rng;
use parking_lot::Mutex;

use super::{
    job::{Job, Request, last_history},
    upsets::upset_reply,
};
use crate::support::{
    crowd::{self, Run, THE_END},
    *,
};

pub struct Agent {
    random: Mutex<Rng>,
    /// By person, their messages in each request.
    talks: Mutex<BTreeMap<usize, Vec<Vec<String>>>>,
    jobs: Mutex<BTreeMap<Job, Vec<Request>>>,
}

impl Agent {
    pub fn play(model: &Model, random: &mut Rng) -> Arc<Self> {
        let agent =
            Arc::new(Self { random: Mutex::new(random.fork()), talks: Mutex::default(), jobs: Mutex::default() });
        let (talker, writer, verifier) = (agent.clone(), agent.clone(), agent.clone());
        model.otherwise(Purpose::Chat, move |prompt| talker.answer(prompt));
        model.otherwise(Purpose::Criteria, move |_| {
            writer.upset(Reply::json(json!({"criteria": ["Every round is reported"], "limits": []})))
        });
        model.otherwise(Purpose::Judge, move |prompt| {
            let record = prompt.last_user_text();
            verifier.upset(Job::named_in(record).expect("the verifier is told the objective").verdict(record))
        });
        agent
    }

    /// A run calls its model again after a fault or a kill, but puts its message in the history only once.
    pub fn runs(&self) -> Vec<Run> {
        let mut runs = Vec::new();
        for histories in self.talks.lock().values() {
            let history = last_history(histories.iter().map(Vec::as_slice)).unwrap_or_else(|breach| panic!("{breach}"));
            for (person, messages) in history.iter().filter_map(|text| crowd::messages_in(text)) {
                runs.push(Run { person, messages, may_have_failed: true, has_failed: false });
            }
        }
        runs
    }

    pub fn requests_for(&self, job: Job) -> Vec<Request> {
        self.jobs.lock().get(&job).cloned().unwrap_or_default()
    }

    fn answer(&self, prompt: &Prompt) -> Reply {
        let said = prompt.last_user_text();
        if let Some(job) = Job::named_in(said) {
            let history = job.history(prompt);
            let reply = job.work(&history);
            self.jobs.lock().entry(job).or_default().push(Request { at: prompt.call.at, history });
            return self.upset(reply);
        }
        let (person, _) = crowd::messages_in(said).expect("the agent is asked only about messages and goals");
        let history: Vec<_> = prompt.texts("user").into_iter().map(str::to_owned).collect();
        self.talks.lock().entry(person).or_default().push(history);
        self.upset(Reply::text(said)).then(THE_END)
    }

    fn upset(&self, reply: Reply) -> Reply {
        upset_reply(reply, &mut self.random.lock())
    }
}
