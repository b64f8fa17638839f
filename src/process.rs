//! This program as its own child, for work that must be stoppable or limited. Roles are no part of the command line.

use std::{env, ffi::OsString, io};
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
