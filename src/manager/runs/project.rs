//! What a run needs before it works in a project: everyone's right to, and the folder to itself.

use super::Runs;
use crate::{
    access::{self, Actor},
    chat::*,
    manager::exchange::Exchange,
    store::*,
};
use std::time::Duration;

const SHORTEST_WAIT: Duration = Duration::from_millis(300);
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// Says why `actor` cannot work in the thread's project, if it has one and they cannot.
pub(super) fn project_refusal(exchange: &mut Exchange, actor: &Actor) -> Option<Finish> {
    let name = exchange.step.conversation.project()?.name.clone();
    let text = match exchange.settings().projects.get(&name) {
        None => exchange.advise("project-gone", &[("name", name.as_str())]),
        Some(project) if exchange.allows(actor, access::Action::Use(project.audience())) => return None,
        Some(_) => exchange.advise("project-denied", &[("person", &*actor.sender.name), ("name", name.as_str())]),
    };
    exchange.say(text);
    Some(Finish::Refused)
}

/// As [`project_refusal`], for all the others whose words the run would follow.
pub(super) async fn steerer_refusal(
    exchange: &mut Exchange,
    requester: &Sender,
    input: &Input,
    mode: RunMode,
) -> Result<Option<Finish>> {
    let conversation = &exchange.step.conversation;
    let mut others = Vec::new();
    add_others(&mut others, requester, &conversation.preferences.instructed_by);
    match input {
        Input::Prompt(prompt) => add_others(&mut others, requester, &prompt.authors),
        Input::Resume { authority, .. } => add_others(&mut others, requester, authority.people()),
    }
    let is_served =
        |goal: &&Goal| goal.owner.id == requester.id && (mode.goal_revision().is_some() || goal.state.is_active());
    if let Some(goal) = conversation.goal().filter(is_served) {
        add_others(&mut others, requester, goal.steered_by.iter().chain(&goal.written_by));
    }
    for person in &others {
        let actor = exchange.identify(person).await?;
        if let Some(finish) = project_refusal(exchange, &actor) {
            return Ok(Some(finish));
        }
    }
    Ok(None)
}

/// Gives the thread its project's folder, as the settings have it now, unless someone else is at work there.
pub(super) async fn claim_folder(exchange: &mut Exchange) -> Result<Option<Holder>> {
    let services = exchange.services();
    let Some(Thread { id, project: Some(project), .. }) = &mut exchange.step.conversation.thread else {
        return Ok(None);
    };
    let Some(settings) = services.settings.projects.get(&project.name) else { return Ok(None) };
    project.folder.clone_from(&settings.path.real);
    let id = id.clone();
    exchange.step.claim_folder(&id, &settings.path.real).await
}

impl Runs<'_> {
    /// The turn holds no task while it waits, and begins afresh when it is due.
    pub(super) async fn wait_for_folder(self, mut exchange: Exchange, job: Job, holder: Holder) -> Result<()> {
        let journal = self.worker.journal;
        if exchange.step.is_first(&format!("folder-wait:{}", journal.key)).await? {
            let key = if holder.awaits_approval { "project-held-for-approval" } else { "project-in-use" };
            exchange.say(exchange.advise(key, &[("person", &*holder.person.name)]));
        }
        journal.turn(&mut exchange.step)?.job = job;
        let wait = (Time::now().since(journal.origin.admitted_at) / 4).clamp(SHORTEST_WAIT, LONGEST_WAIT);
        exchange.put_off(journal, Time::now() + wait).await
    }
}
