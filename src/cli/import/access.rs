//! Who may talk after the import. To DeerFlow an empty list means everyone; to us it means nobody.

use super::{bindings::Key, installation::Installation, platforms::Platform};
use crate::i18n::{Lang, t};
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Access {
    pub allow: BTreeSet<String>,
    pub groups: BTreeSet<String>,
    pub remarks: Vec<String>,
}

impl Access {
    pub fn of(source: &Installation, platform: &Platform, lang: Lang) -> Self {
        let settings = &source.config["channels"][platform.name];
        let chats = source.bindings.iter().filter_map(|(key, binding)| Some((Key::read(key)?, binding)));
        let chats: Vec<_> = chats.filter(|(key, _)| key.platform.name == platform.name).collect();
        let seen: BTreeSet<_> = chats.iter().filter_map(|(_, binding)| source.resolve(&binding.user_id)).collect();
        let (users, servers) = (source.list(&settings["allowed_users"]), source.list(&settings["allowed_guilds"]));

        let mut access = Self::default();
        if !servers.is_empty() {
            access.groups.extend(servers);
            access.remarks.push(t!(lang, "import-access-servers", servers = join(&access.groups)));
        } else if !users.is_empty() {
            access.allow.extend(users);
            access.remarks.push(t!(lang, "import-access-listed", users = join(&access.allow)));
            let unlisted = &seen - &access.allow;
            access
                .remarks
                .extend((!unlisted.is_empty()).then(|| t!(lang, "import-access-lost", users = join(&unlisted))));
        } else {
            access.groups.extend(chats.iter().filter_map(|(key, _)| key.group()));
            access.allow = seen;
            access.remarks.push(t!(
                lang,
                "import-access-was-open",
                users = join(&access.allow),
                groups = join(&access.groups)
            ));
        }
        if platform.deerflow.mention_switch.is_some_and(|switch| settings[switch] != true) {
            access.remarks.push(t!(lang, "import-needs-mention"));
        }
        access
    }
}

fn join(ids: &BTreeSet<String>) -> String {
    if ids.is_empty() { "-".to_owned() } else { Vec::from_iter(ids.iter().map(String::as_str)).join(", ") }
}
