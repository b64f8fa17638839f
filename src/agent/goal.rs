//! What is particular to a run that works on a goal: its brief, waiting, and making way for a correction.

use super::{run::Runner, tools::Output};
use crate::{chat::*, gateway::Ending, store::Result};

impl Runner<'_> {
    /// The goal that this run works on.
    pub fn goal(&self) -> Option<&Goal> {
        self.thread.pursued_goal().filter(|_| self.request.run.authority.serves_goal)
    }

    /// As [`Self::goal`], unless a subagent is at work.
    pub fn own_goal(&self) -> Option<&Goal> {
        self.goal().filter(|_| self.notes.frames.is_empty())
    }

    pub fn zone(&self) -> Zone {
        let own = self.request.journal.origin.zone.as_ref().or(self.goal().and_then(|goal| goal.zone.as_ref()));
        own.cloned().unwrap_or_else(|| self.request.settings.now().zone())
    }

    pub fn goal_brief(&self) -> Option<String> {
        let goal = self.own_goal()?;
        Some(match goal.state {
            GoalState::Waiting(until, _) => format!(
                "Your goal waits until {}, and will go on by itself: {}\nOnly answer the message. To move that time, call wait.",
                self.zone().stamp(until),
                goal.plan.objective
            ),
            _ => brief(&goal.plan),
        })
    }

    /// The run ends once the model's other calls of this step are made.
    pub fn wait(&mut self, until: &str, reason: Option<String>) -> Output {
        let zone = self.zone();
        match zone.read_until(until, Time::now()) {
            Ok(until) => {
                self.notes.wait = Some((until, reason.filter(|reason| !reason.trim().is_empty())));
                format!("The goal waits until {}. You will be told when that time has come.", zone.stamp(until)).into()
            }
            Err(problem) => Output::failure(problem),
        }
    }

    /// Why the run ends before the model's next step, if it does.
    pub async fn break_off(&mut self) -> Result<Option<Ending>> {
        let has_queue = std::mem::take(&mut self.has_queue);
        if self.own_goal().is_none() {
            return Ok(None);
        }
        if let Some((until, reason)) = self.notes.wait.clone() {
            return Ok(Some(Ending::Waiting { until, reason }));
        }
        if !has_queue {
            return Ok(None);
        }
        let mut step = self.request.journal.step().await?;
        let is_steered = step.has_steering_message(&self.request.settings.now()).await?;
        step.commit().await.map(|()| is_steered.then_some(Ending::Yielded))
    }
}

/// It leaves out which criteria are met, so that it stays the same while the goal runs.
pub fn brief(plan: &Plan) -> String {
    // Until new criteria are written, those of an earlier objective would mislead.
    let current = plan.criteria.iter().filter(|criterion| criterion.is_given || !plan.lacks_criteria);
    let criteria = current.filter(|criterion| criterion.text != plan.objective).map(|it| format!("\n- {}", it.text));
    let checks = plan.checks.iter().filter(|check| check.set_by.is_some());
    let checks = checks.map(|check| format!("\n- This command exits 0: {}", check.command));
    format!(
        "You are working on a goal. Do the work itself now, with your tools where it needs them: a file exists only once \
         a tool has saved it. The work will be checked for this:\n- {}{}",
        plan.objective,
        criteria.chain(checks).collect::<String>()
    )
}
