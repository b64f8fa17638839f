//! The limit on open files. Each run holds a few sockets, and a shell's usual limit is 256 or 1,024.

/// Raises the soft limit as far as is allowed and useful, and gives the limit now in force. `None` if there is none.
#[cfg(unix)]
pub fn raise_limit() -> Option<u64> {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    // Child processes inherit it, and some close every possible descriptor. macOS may refuse more than 10,240.
    const WANTED: [u64; 2] = [65_536, 10_240];

    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let current = current?;
    let mut higher =
        WANTED.into_iter().map(|wanted| wanted.min(maximum.unwrap_or(wanted))).filter(|limit| *limit > current);
    let raised = higher.find(|limit| setrlimit(Resource::Nofile, Rlimit { current: Some(*limit), maximum }).is_ok());
    Some(raised.unwrap_or(current))
}

#[cfg(not(unix))]
pub fn raise_limit() -> Option<u64> {
    None
}

/// A run takes a connection to its model or gateway, and at times two more: to its platform, and for a tool.
pub fn most_runs(limit: u64) -> usize {
    const KEPT_FOR_THE_REST: u64 = 96;
    usize::try_from(limit.saturating_sub(KEPT_FOR_THE_REST) / 3).unwrap_or(usize::MAX)
}
