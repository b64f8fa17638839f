//! `/project`

use super::Commands;
use crate::{
    access,
    chat::*,
    config::{LEAVING_WORDS, ProjectSettings},
    i18n::t,
    manager::exchange::{Then, button},
    store::{Job, Lane, Result, ThreadProject},
};

const MAX_BUTTONS: usize = 20;

impl Commands<'_> {
    fn may_work_in(&self, project: &ProjectSettings) -> bool {
        self.may(access::Action::Use(project.audience()))
    }

    pub(super) async fn pick_project(&mut self, argument: &str) -> Result<Then> {
        let (lang, services, word) = (self.lang(), self.exchange.services(), fold(argument));
        if !self.exchange.gateway().works_here() {
            return Ok(self.exchange.refuse(t!(lang, "project-remote")));
        }
        if argument.is_empty() {
            return Ok(self.list_projects());
        }
        let (projects, current) = (&services.settings.projects, self.project_name());
        let chosen = projects.get_key_value(argument).or_else(|| projects.iter().find(|(name, _)| fold(name) == word));
        // Those who may not use a project do not learn that it exists.
        let chosen = chosen.filter(|(_, project)| self.may_work_in(project));
        let done = match (chosen, &current) {
            (Some((name, _)), _) => t!(lang, "project-entered", name = name.as_str()),
            (None, _) if !LEAVING_WORDS.contains(&word.as_str()) => {
                return Ok(self.exchange.refuse(t!(lang, "project-unknown")));
            }
            (None, Some(name)) => t!(lang, "project-left", name = name.as_str()),
            (None, None) => return Ok(self.exchange.whisper(t!(lang, "project-not-in"))),
        };
        if chosen.map(|(name, _)| name) == current.as_ref() {
            return Ok(self.exchange.say(done));
        }
        if let Some(refusal) = self.why_thread_cannot_move() {
            return Ok(self.exchange.refuse(refusal));
        }
        self.exchange.step.release_folder().await?;
        let thread = self.exchange.step.conversation.bind();
        thread.project = chosen.map(|(name, project)| ThreadProject::new(name.clone(), project.path.real.clone()));
        thread.has_been_in_project = true;
        // Leave to use a tool was given for other files.
        thread.grants.retain(|grant| !grant.approves);
        Ok(self.exchange.say(done))
    }

    fn why_thread_cannot_move(&self) -> Option<String> {
        let (lang, conversation) = (self.lang(), self.conversation());
        let current = self.project_name().and_then(|name| self.exchange.settings().projects.get_key_value(&name));
        match current {
            // The thread's history holds what was read there.
            Some((name, project)) if !self.may_work_in(project) => {
                Some(t!(lang, "project-denied", person = &*self.actor.sender.name, name = name.as_str()))
            }
            _ if conversation.has_work() || !conversation.pauses().is_empty() => Some(t!(lang, "busy")),
            _ if !self.may_change_goal() => Some(t!(lang, "not-yours")),
            _ => None,
        }
    }

    fn list_projects(&mut self) -> Then {
        let (lang, services, current) = (self.lang(), self.exchange.services(), self.project_name());
        let usable = services.settings.projects.iter().filter(|(_, project)| self.may_work_in(project));
        let names: Vec<_> = usable.map(|(name, _)| name).collect();
        if names.is_empty() {
            return self.exchange.whisper(t!(lang, "projects-none"));
        }
        let lines =
            names.iter().map(|name| format!("• {name}{}", if Some(*name) == current.as_ref() { " ←" } else { "" }));
        let text = [t!(lang, "projects")].into_iter().chain(lines).collect::<Vec<_>>().join("\n");
        let buttons = names.into_iter().map(|name| button(name.clone(), Action::Project(name.clone())));
        self.exchange.offer(text, buttons.take(MAX_BUTTONS).collect())
    }

    pub(super) fn project_name(&self) -> Option<String> {
        self.conversation().project().map(|project| project.name.clone())
    }

    /// The line of `/status`.
    pub(super) fn project_status(&self) -> Option<String> {
        let (lang, conversation, name) = (self.lang(), self.conversation(), self.project_name()?);
        let next = conversation.next_turn(Lane::Work).filter(|_| conversation.running().is_none());
        Some(if next.is_some_and(|turn| turn.has_started && matches!(turn.job, Job::Ask { .. })) {
            t!(lang, "status-project-waiting", name = name)
        } else {
            t!(lang, "status-project", name = name)
        })
    }
}
