//! A running goalpost. It is killed when dropped, and its log is printed if the test has failed.

use std::{
    ops::{Deref, DerefMut},
    process::Stdio,
};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};
use serde_json::Value;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::{Child, Command},
};

use super::{api::Api, home::Home};
use crate::support::{
    log::{Watched, in_time},
    matcher::Matcher,
};

#[derive(Debug)]
pub struct Output {
    /// `None` if a signal ended the process.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Asserts exit code 0, and gives stdout.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self.stdout
    }

    /// Asserts an orderly failure, which a panic is not, and gives stderr.
    #[track_caller]
    pub fn failure(self) -> String {
        assert!(!matches!(self.code, None | Some(0 | 101)), "expected an error: {self:#?}");
        self.stderr
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.success()).unwrap()
    }
}

#[derive(Default)]
struct Captured {
    bytes: Vec<u8>,
    ended: bool,
}

#[derive(Clone, Default)]
struct Pipe(Watched<Captured>);

impl Pipe {
    fn capture(mut source: impl AsyncRead + Unpin + Send + 'static) -> Self {
        let pipe = Self::default();
        let captured = pipe.0.clone();
        tokio::spawn(async move {
            let mut buffer = vec![0; 8192];
            while let Ok(length @ 1..) = source.read(&mut buffer).await {
                captured.update(|captured| captured.bytes.extend_from_slice(&buffer[..length]));
            }
            captured.update(|captured| captured.ended = true);
        });
        pipe
    }

    fn text(&self) -> String {
        self.0.read(|captured| String::from_utf8_lossy(&captured.bytes).into_owned())
    }

    /// The first whole line that matches, or `None` if the pipe ends without one.
    async fn line(&self, expected: &Matcher) -> Option<String> {
        let found = self.0.until(|captured| {
            let text = String::from_utf8_lossy(&captured.bytes);
            let mut lines = text.split_inclusive('\n').filter(|line| line.ends_with('\n') || captured.ended);
            let line = lines.find(|line| expected.matches(line.trim_end())).map(|line| line.trim_end().to_owned());
            (line.is_some() || captured.ended).then_some(line)
        });
        in_time(found, || format!("a line of {expected}")).await
    }

    async fn ended(&self) {
        self.0.until(|captured| captured.ended.then_some(())).await;
    }
}

pub struct Process {
    child: Child,
    name: String,
    stdout: Pipe,
    stderr: Pipe,
    /// Keeps the folder for as long as the process may use it.
    _home: Home,
}

impl Process {
    pub(super) fn start(mut command: Command, name: String, home: Home) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn().unwrap();
        let stdout = Pipe::capture(child.stdout.take().unwrap());
        let stderr = Pipe::capture(child.stderr.take().unwrap());
        Self { child, name, stdout, stderr, _home: home }
    }

    pub fn id(&self) -> u32 {
        self.child.id().expect("the process is running")
    }

    /// Its stderr so far.
    pub fn log(&self) -> String {
        self.stderr.text()
    }

    pub fn stdout(&self) -> String {
        self.stdout.text()
    }

    /// Waits for a line of stderr, past or future.
    pub async fn logged(&self, expected: impl Into<Matcher>) -> String {
        self.line(&self.stderr, expected.into()).await
    }

    /// Waits for a line of stdout, past or future.
    pub async fn printed(&self, expected: impl Into<Matcher>) -> String {
        self.line(&self.stdout, expected.into()).await
    }

    pub async fn input(&mut self, text: &str) {
        let stdin = self.child.stdin.as_mut().expect("stdin is open");
        // A process that has ended without reading shows in its output.
        let _ = in_time(stdin.write_all(text.as_bytes()), || "goalpost to read its input".to_owned()).await;
    }

    /// Closes stdin, and waits for the process to end.
    pub async fn finish(&mut self) -> Output {
        let status = in_time(self.child.wait(), || "goalpost to exit".to_owned()).await.unwrap();
        for pipe in [&self.stdout, &self.stderr] {
            in_time(pipe.ended(), || "goalpost's children to close its output".to_owned()).await;
        }
        Output { code: status.code(), stdout: self.stdout(), stderr: self.log() }
    }

    /// `kill -9`, and waits until it is gone.
    pub async fn kill(&mut self) {
        self.child.kill().await.unwrap();
    }

    /// SIGTERM. Follow it with [`Process::finish`].
    pub fn terminate(&self) {
        self.signal(Signal::TERM);
    }

    /// SIGHUP.
    pub fn hang_up(&self) {
        self.signal(Signal::HUP);
    }

    /// SIGSTOP, and waits for it to take effect: on a busy machine, threads work on for a while.
    pub fn freeze(&self) {
        self.signal(Signal::STOP);
        waitid(WaitId::Pid(self.pid()), WaitIdOptions::STOPPED).unwrap();
    }

    /// SIGCONT.
    pub fn thaw(&self) {
        self.signal(Signal::CONT);
    }

    async fn line(&self, pipe: &Pipe, expected: Matcher) -> String {
        if let Some(line) = pipe.line(&expected).await {
            return line;
        }
        // The reason is in the log's last lines, which may not have been read yet.
        in_time(self.stderr.ended(), || "the end of the log".to_owned()).await;
        panic!("goalpost ended without a line of {expected}")
    }

    fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    fn pid(&self) -> Pid {
        Pid::from_raw(self.id() as i32).unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("---- goalpost {} ----\n{}{}", self.name, self.stdout(), self.log());
        }
    }
}

/// A `serve` that is listening. Dereferences to its [`Process`].
pub struct Server {
    /// `http://127.0.0.1:PORT`
    pub url: String,
    process: Process,
}

impl Server {
    pub(super) async fn listening(process: Process) -> Self {
        let line = process.printed("listening on ").await;
        let url = line.strip_prefix("listening on ").expect("serve says where it listens").to_owned();
        Self { url, process }
    }

    pub fn api(&self) -> Api {
        Api::new(&self.url)
    }
}

impl Deref for Server {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.process
    }
}

impl DerefMut for Server {
    fn deref_mut(&mut self) -> &mut Process {
        &mut self.process
    }
}
