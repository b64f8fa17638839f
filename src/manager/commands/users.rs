//! `/pair`, `/users` and `/revoke`.

use super::Commands;
use crate::{
    access,
    chat::*,
    config::Listed,
    i18n::t,
    manager::exchange::Then,
    store::{Job, Person, Result},
};

impl Commands<'_> {
    pub(super) fn pair(&mut self, code: &str, approve: bool) -> Then {
        self.in_background(Job::Pair { code: clip(code, 32), approve })
    }

    /// Those let in by a code, on the channels that the sender manages.
    async fn managed_people(&mut self) -> Result<Vec<(UserId, Person)>> {
        let mut people = self.exchange.step.store().paired_people().await?;
        people.retain(|(id, _)| self.may(access::Action::ManagePeople(&id.channel())));
        Ok(people)
    }

    pub(super) async fn users(&mut self) -> Result<Then> {
        if self.exchange.origin.address.is_group && !self.exchange.can_whisper {
            return Ok(self.exchange.refuse(t!(self.lang(), "users-in-private")));
        }
        let (lang, people, services) = (self.lang(), self.managed_people().await?, self.exchange.services());
        let list = |entries: &[Listed]| entries.iter().map(|entry| &*entry.0).collect::<Vec<_>>().join(", ");
        let mut lines = Vec::new();
        for (channel, settings) in services.settings.channels.iter() {
            if !self.may(access::Action::ManagePeople(&channel)) {
                continue;
            }
            lines.push(t!(lang, "users", channel = &*channel));
            lines
                .extend((!settings.admins.is_empty()).then(|| t!(lang, "users-admins", list = list(&settings.admins))));
            lines.extend((!settings.allow.is_empty()).then(|| t!(lang, "users-allowed", list = list(&settings.allow))));
            lines
                .extend((!settings.groups.is_empty()).then(|| t!(lang, "users-groups", list = list(&settings.groups))));
            lines.extend(people.iter().filter(|(id, _)| id.channel() == channel).map(|(id, person)| {
                let (name, id) = (person.name.replace(char::is_control, " "), id.local());
                match person.standing.is_admin {
                    true => t!(lang, "users-admin", name = name, id = id),
                    false => t!(lang, "users-paired", name = name, id = id),
                }
            }));
        }
        lines.push(if lines.is_empty() { t!(lang, "users-no-channel") } else { t!(lang, "users-help") });
        Ok(self.exchange.whisper(lines.join("\n")))
    }

    /// By id, with or without the channel, by `@name`, or by name. An id goes first, since anyone can choose a name.
    pub(super) async fn revoke(&mut self, argument: &str) -> Result<Then> {
        let (lang, people, typed) = (self.lang(), self.managed_people().await?, fold(argument));
        // A mention may arrive as `<@id>`.
        let bare = typed.trim_matches(['<', '>', '@', '!']);
        let has_id = |(id, _): &&(UserId, Person)| fold(id) == typed || fold(id.local()) == bare;
        let has_name = |(_, person): &&(UserId, Person)| {
            person.handle.iter().chain([&person.name]).any(|name| !bare.is_empty() && fold(name) == bare)
        };
        let mut found: Vec<_> = people.iter().filter(has_id).collect();
        if found.is_empty() {
            found.extend(people.iter().filter(has_name));
        }
        Ok(match &found[..] {
            [(user, _)] => self.in_background(Job::Revoke { user: user.clone() }),
            [] => self.exchange.refuse(t!(lang, "revoke-unknown")),
            several => {
                let ids: Vec<_> = several.iter().map(|(id, _)| &**id).collect();
                self.exchange.refuse(t!(lang, "revoke-which", ids = ids.join(", ")))
            }
        })
    }
}
