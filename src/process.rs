//! This program as its own child, for work that must be stoppable or limited. Roles are no part of the command line.

use std::{env, ffi::OsString, io, process::Stdio};
use tokio::process::Command;

/// The child ends when it is dropped.
pub fn in_role(role: &str) -> io::Result<Command> {
    // On Linux this is the running program even after an upgrade has replaced its file.
    let mut command =
        Command::new(if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { env::current_exe()? });
    command.arg(role).kill_on_drop(true);
    Ok(command)
}

/// The argument after `role`, if this process was started in that role.
pub fn role_argument(role: &str) -> Option<OsString> {
    let mut arguments = env::args_os().skip(1);
    arguments.next().filter(|first| first == role)?;
    arguments.next()
}

/// A child for untrusted input, with its input and output piped and no environment. It must call [`is_child`] first.
pub fn limited_child(role: &str, memory_bytes: u64) -> io::Result<Command> {
    let mut command = in_role(role)?;
    command.arg(memory_bytes.to_string()).env_clear();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    // Ctrl-C in the server's terminal is for the server, which may still want the result.
    #[cfg(unix)]
    command.process_group(0);
    Ok(command)
}

/// Whether [`limited_child`] started this process in `role`. If so, its limits hold from here on.
pub fn is_child(role: &str) -> bool {
    let memory_bytes = role_argument(role).and_then(|argument| argument.to_str()?.parse().ok());
    memory_bytes.map(limit_resources).is_some()
}

#[cfg(unix)]
fn limit_resources(memory_bytes: u64) {
    use rustix::process::{Resource, Rlimit, setrlimit};
    /// This ends a child whose server was killed.
    const CPU_SECONDS: u64 = 300;

    for (resource, limit) in [(Resource::Data, memory_bytes), (Resource::Cpu, CPU_SECONDS), (Resource::Core, 0)] {
        // This fails where the limit is lower already.
        let _ = setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) });
    }
}

#[cfg(not(unix))]
fn limit_resources(_memory_bytes: u64) {}
