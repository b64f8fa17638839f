//! Puts an agent's permission request to the policy.

use super::{
    calls::{Described, Reach},
    patch::name_in,
    session::Session,
    turn::{Problem, Turn},
    wire::Permission,
};
use crate::{
    access::{Action, Approver, Policy, Rank, Reason, Ruling, Tool},
    agent::SHELL_TOOL,
    chat::{Ask, ToolCall},
    config::ApprovalMode,
    store::Result,
};
use std::path::Path;

impl Turn<'_> {
    /// Answers the request, or gives what a person must be asked.
    pub(super) async fn weigh(
        &mut self,
        session: &mut Session,
        mut permission: Permission,
    ) -> Result<Option<Ask>, Problem> {
        let described = self.folders.describe(self.transcriber.note_request(std::mem::take(&mut permission.tool_call)));
        // For the grants as they are now.
        self.save().await?;
        let (call, ruling) = self.rule(described).await?;
        let was_approved =
            self.approved.take_if(|it| (&it.name, &it.arguments) == (&call.name, &call.arguments)).is_some();
        match ruling {
            Ruling::NeedsApproval(approver) if !was_approved => {
                session.waiting = Some((permission, std::mem::take(&mut self.transcriber)));
                return Ok(Some(Ask::Approval { call, admin_only: approver == Approver::Admin }));
            }
            Ruling::Refused(_) => {
                self.rejected = Some((call, None));
                session.connection.decide(permission, false).await?;
            }
            _ => session.connection.decide(permission, true).await?,
        }
        Ok(None)
    }

    /// Also gives the call as it is to be shown.
    async fn rule(&self, described: Described) -> Result<(ToolCall, Ruling)> {
        let (Described { mut call, mut reach, paths, shown_as_new }, folders) = (described, self.folders.clone());
        let on_disk = tokio::task::spawn_blocking(move || {
            let is_link =
                |part: &Path| !folders.work.starts_with(part) && !folders.own.starts_with(part) && part.is_symlink();
            let taken = shown_as_new.iter().filter(|path| path.metadata().is_ok_and(|file| file.len() > 0));
            let overwritten: Vec<_> = taken.map(|path| name_in(&folders.work, path)).collect();
            (paths.iter().flat_map(|path| path.ancestors()).any(is_link), overwritten)
        });
        let (has_link, overwritten) = on_disk.await.unwrap_or((true, Vec::new()));
        if reach != Reach::Host && has_link {
            (call.name, reach) = (call.name.replace("_file", "_other_file"), Reach::Host);
        }
        if !overwritten.is_empty() {
            call.arguments["overwrites"] = overwritten.into();
        }
        let (request, settings) = (self.request, self.request.settings.now());
        let policy = Policy { settings: &settings, place: &request.place };
        let (requester, rights) =
            request.journal.store.run_rights(policy, &request.run.authority, &self.thread).await?;
        let people = || rights.steered_by.iter().chain([&requester]);

        let gateway = settings.all_gateways().find(|(id, _)| *id == self.thread.on_gateway.gateway);
        let project =
            self.thread.project.as_ref().map(|entered| {
                settings.projects.get(&entered.name).filter(|project| project.path.real == entered.folder)
            });
        let mut audiences =
            [gateway.map(|(_, it)| it.audience())].into_iter().chain(project.map(|it| it.map(|it| it.audience())));
        if !audiences.all(|it| it.is_some_and(|audience| policy.allows(&requester, Action::Use(audience)))) {
            return Ok((call, Ruling::Refused(Reason::NotListed)));
        }
        let names = |list: &[String], name: &str| list.iter().any(|listed| listed == "*" || listed == name);
        if names(&settings.tools.disabled, &call.name) {
            return Ok((call, Ruling::Refused(Reason::Rejected)));
        }
        let is_manual =
            request.preferences.approval_mode.unwrap_or(settings.agent.approval_mode) == ApprovalMode::Manual;
        let is_gated = match reach {
            Reach::Attachments => false,
            // An agent asks for a file in its folder only where its settings guard that one.
            Reach::Reads => is_manual,
            Reach::Edits => is_manual && project.flatten().is_none_or(|project| project.ask_to_write),
            // In any mode, since no sandbox stands behind it.
            Reach::Host => is_manual || people().any(|person| person.rank < Rank::Admin),
        };
        let reserved = &settings.access.admin_tools;
        let needs_admin = reach == Reach::Host;
        let is_reserved = names(reserved, &call.name) || needs_admin && names(reserved, SHELL_TOOL);
        let tool = Tool { name: &call.name, alias: None, site: None, is_gated, needs_admin, is_reserved };
        let ruling = policy.rule(&requester, Action::Call(tool, &rights));
        Ok((call, ruling))
    }

    /// A mode can stop the agent from asking, so a chosen one holds only for those who may choose it.
    pub(super) async fn chosen_mode(&self) -> Result<Option<String>> {
        let (request, settings) = (self.request, self.request.settings.now());
        let Some(mode) = &request.preferences.mode else { return Ok(None) };
        let policy = Policy { settings: &settings, place: &request.place };
        let (requester, rights) =
            request.journal.store.run_rights(policy, &request.run.authority, &self.thread).await?;
        let mut people = rights.steered_by.iter().chain([&requester]);
        Ok(people.all(|person| policy.allows(person, Action::ChooseMode)).then(|| mode.clone()))
    }
}
