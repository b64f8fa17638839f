//! The channels of DeerFlow that are taken over, and how each differs there from ours of the same name.

pub struct Platform {
    pub name: &'static str,
    /// The last part of a chat's key is a thread, or the channel again. Else it is the message that began an exchange.
    pub has_threads: bool,
    /// The switch without which DeerFlow answers all that is said in a group.
    pub mention_switch: Option<&'static str>,
    /// DeerFlow's switches, each with our key for it.
    pub switches: &'static [(&'static str, &'static str)],
}

pub static PLATFORMS: [Platform; 2] = [
    Platform { name: "telegram", has_threads: false, mention_switch: None, switches: &[] },
    Platform {
        name: "discord",
        has_threads: true,
        mention_switch: Some("mention_only"),
        switches: &[("thread_mode", "open_threads")],
    },
];

impl Platform {
    pub fn named(name: &str) -> Option<&'static Self> {
        PLATFORMS.iter().find(|platform| platform.name == name)
    }
}
