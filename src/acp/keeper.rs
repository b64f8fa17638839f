//! The process between goalpost and a program. When its input closes, as it does when goalpost is killed, it ends the
//! program and all that this has started.

use crate::{config::GatewaySettings, process};
use anyhow::{Context, Result};
use std::{
    env,
    ffi::OsString,
    io::{self, Read, Write},
    path::Path,
    process::{Child, Command, ExitCode, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

const ROLE: &str = "--keep-program";
/// An agent saves its session when its input closes.
const GRACE: Duration = Duration::from_secs(2);
/// A shell's status for a program that it cannot find.
const NOT_STARTED: u8 = 127;

/// All that a program inherits: what it needs to find its tools, its login and the network.
const INHERITED: &str = "PATH HOME USER LOGNAME SHELL LANG LC_ALL LC_CTYPE TZ TMPDIR \
    XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME XDG_STATE_HOME XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS \
    CARGO_HOME RUSTUP_HOME GOPATH JAVA_HOME VIRTUAL_ENV CLAUDE_CONFIG_DIR CODEX_HOME \
    HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS \
    SYSTEMROOT COMSPEC PATHEXT USERPROFILE APPDATA LOCALAPPDATA TEMP TMP";

/// `program` under a keeper, with all three streams piped. Closing its input is what ends it.
pub fn command(program: &str, folder: &Path, settings: &GatewaySettings) -> io::Result<tokio::process::Command> {
    let mut command = process::in_role(ROLE)?;
    command.arg(program).current_dir(folder).kill_on_drop(false).env_clear();
    command.envs(INHERITED.split(' ').filter_map(|name| Some((name, env::var_os(name)?))));
    command.envs(settings.proxy.iter().flat_map(|proxy| [("HTTP_PROXY", &proxy.0), ("HTTPS_PROXY", &proxy.0)]));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    // Ctrl-C in the server's terminal must not end the keeper before it has tidied up.
    #[cfg(unix)]
    command.process_group(0);
    Ok(command)
}

/// The exit code, if [`command`] started this process.
pub fn act_as_keeper() -> Option<ExitCode> {
    let status = keep(&process::role_argument(ROLE)?).unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "{error:#}");
        NOT_STARTED
    });
    Some(status.into())
}

fn keep(program: &OsString) -> Result<u8> {
    // Agents put their commands in sessions of their own, which no signal to a group reaches.
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    let not_started = || format!("cannot run {}", program.display());
    // npm installs a `.cmd` file, which only a search finds.
    #[cfg(windows)]
    let program = which::which(program).with_context(not_started)?;
    let mut command = Command::new(program);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.args(env::args_os().skip(3)).stdin(Stdio::piped()).spawn().with_context(not_started)?;
    let (id, mut input) = (child.id(), child.stdin.take().context("it has no input")?);

    // Reading is apart from writing, so that a program that has stopped reading cannot hide the input's end.
    let ((relay, relayed), (end, ended)) = (mpsc::channel::<Vec<u8>>(), mpsc::channel());
    let give_up = end.clone();
    thread::spawn(move || relayed.iter().try_for_each(|bytes| input.write_all(&bytes)));
    thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(count @ 1..) = io::stdin().read(&mut buffer) {
            let _ = relay.send(buffer[..count].to_vec());
        }
        drop(relay);
        thread::sleep(GRACE);
        give_up.send(None)
    });
    thread::spawn(move || end.send(wait_for(child)));
    let status = ended.recv()?;
    kill_tree(id);
    Ok(status.and_then(|status| u8::try_from(status).ok()).unwrap_or(1))
}

/// Reaps the orphans that it adopts meanwhile.
#[cfg(unix)]
fn wait_for(child: Child) -> Option<i32> {
    use rustix::process::{Pid, WaitOptions, wait};
    loop {
        let (id, status) = rustix::io::retry_on_intr(|| wait(WaitOptions::empty())).ok()??;
        if id == Pid::from_child(&child) {
            return status.exit_status();
        }
    }
}

#[cfg(not(unix))]
fn wait_for(mut child: Child) -> Option<i32> {
    child.wait().ok()?.code()
}

/// An error means that the process has gone already.
#[cfg(unix)]
fn kill_tree(leader: u32) {
    use rustix::process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, waitpid};
    let _ = Pid::from_raw(leader.cast_signed()).map(|group| kill_process_group(group, Signal::KILL));
    // Each child that dies leaves its own children to this process. One that belongs to another user cannot be ended.
    loop {
        let children = children().filter_map(Pid::from_raw);
        let killed: Vec<_> = children.filter(|child| kill_process(*child, Signal::KILL).is_ok()).collect();
        if killed.is_empty() {
            return;
        }
        for child in killed {
            let _ = waitpid(Some(child), WaitOptions::empty());
        }
    }
}

#[cfg(not(unix))]
fn kill_tree(leader: u32) {
    let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &leader.to_string()]).output();
}

/// None where there is no /proc.
#[cfg(unix)]
fn children() -> impl Iterator<Item = i32> {
    let parent = format!("\nPPid:\t{}\n", std::process::id());
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(move |entry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        String::from_utf8_lossy(&std::fs::read(entry.path().join("status")).ok()?).contains(&parent).then_some(id)
    })
}
