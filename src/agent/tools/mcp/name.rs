//! The names of a server's tool: the one that the model sees, and those that the settings may use.

use crate::{agent::tools::names::SEPARATOR, model::tool_name, store::blob_id};

/// The most that every provider takes.
const LONGEST: usize = 64;
/// A name that had to be changed ends in this and a hash, which set it apart from every other.
const MARK: &str = "_h";
const HASH_DIGITS: usize = 8;

#[derive(Clone)]
pub struct RemoteName {
    pub server: String,
    /// As its server knows it.
    pub own: String,
    /// As the model sees it. It follows from the two above alone, so nothing else can change it.
    pub offered: String,
    /// With `_` for what does not fit, and no hash. Several tools may share it.
    pub flattened: String,
}

impl RemoteName {
    pub fn new(server: &str, own: &str) -> Self {
        let whole = format!("{server}{SEPARATOR}{own}");
        let flattened = tool_name(&whole);
        // Otherwise `a__b` with `c` would read as `a` with `b__c`.
        let splits_back = whole.find(SEPARATOR) == Some(server.len());
        let offered = if flattened == whole && splits_back && starts_well(&whole) && !looks_marked(&whole) {
            whole
        } else {
            let lead = if starts_well(&flattened) { "" } else { "_" };
            let stem: String = lead.chars().chain(flattened.chars()).take(LONGEST - MARK.len() - HASH_DIGITS).collect();
            let hash = blob_id(format!("{server}/{own}").as_bytes());
            format!("{stem}{MARK}{}", &hash[..HASH_DIGITS])
        };
        Self { server: server.to_owned(), own: own.to_owned(), offered, flattened }
    }

    /// Whether an entry in a list of the settings stands for this tool.
    pub fn answers_to(&self, entry: &str) -> bool {
        [self.server.as_str(), self.offered.as_str(), self.flattened.as_str()].contains(&entry)
            || after_server(entry, &self.server) == Some(self.own.as_str())
    }

    /// Gives the model the tool's own name, where the offered one has lost some of it.
    pub fn describe(&self, description: &str) -> String {
        if self.offered.contains(&self.own) { description.to_owned() } else { format!("({}) {description}", self.own) }
    }
}

/// Whether an entry in a list of the settings has the form of one of this server's tools.
pub fn could_be_of(entry: &str, server: &str) -> bool {
    let without_lead = entry.strip_prefix('_').filter(|_| !starts_well(server));
    after_server(without_lead.unwrap_or(entry), server).is_some()
}

fn after_server<'a>(entry: &'a str, server: &str) -> Option<&'a str> {
    entry.strip_prefix(server)?.strip_prefix(SEPARATOR)
}

fn starts_well(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

/// Such a name could be the very one that another tool was given.
fn looks_marked(name: &str) -> bool {
    let is_hash = |end: &str| end.len() == HASH_DIGITS && end.bytes().all(|byte| byte.is_ascii_hexdigit());
    name.rsplit_once(MARK).is_some_and(|(_, end)| is_hash(end))
}
