//! A goalpost that has a terminal for its input and output. It is killed when dropped.

use std::time::Duration;

use pty_process::{Command, Pty, Size};
use rustix::termios::{LocalModes, tcgetattr};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    process::Child,
};

use crate::support::log::in_time;

pub struct Terminal {
    child: Child,
    pty: Pty,
    /// All that was shown, with its control sequences.
    shown: Vec<u8>,
    /// How much of it the test has waited for.
    seen: usize,
}

impl Terminal {
    pub const UP: &str = "\x1b[A";
    pub const DOWN: &str = "\x1b[B";
    pub const CTRL_C: &str = "\x03";
    pub const CTRL_D: &str = "\x04";

    pub(super) fn open(command: Command) -> Self {
        let (pty, far_end) = pty_process::open().unwrap();
        pty.resize(Size::new(50, 200)).unwrap();
        let child = command.env("TERM", "xterm").kill_on_drop(true).spawn(far_end).unwrap();
        Self { child, pty, shown: Vec::new(), seen: 0 }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.shown).into_owned()
    }

    /// Waits for `text`, after whatever was last waited for.
    pub async fn shows(&mut self, text: &str) {
        loop {
            if let Some(at) = self.shown[self.seen..].windows(text.len()).position(|part| part == text.as_bytes()) {
                return self.seen += at + text.len();
            }
            assert!(self.read().await, "goalpost ended without showing {text:?}");
        }
    }

    /// Waits for `prompt`, and types.
    pub async fn answer(&mut self, prompt: &str, keys: &str) {
        self.shows(prompt).await;
        // A prompt may be shown before keys are read one by one. Until then, the terminal itself would echo them.
        let takes_keys = async {
            while tcgetattr(&self.pty).unwrap().local_modes.contains(LocalModes::ICANON) {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        in_time(takes_keys, || format!("goalpost to take keys at {prompt:?}")).await;
        self.press(keys).await;
    }

    pub async fn press(&mut self, keys: &str) {
        self.pty.write_all(keys.as_bytes()).await.unwrap();
    }

    pub async fn exit_code(&mut self) -> Option<i32> {
        while self.read().await {}
        in_time(self.child.wait(), || "goalpost to exit".to_owned()).await.unwrap().code()
    }

    /// False at the end, which Linux reports as an error.
    async fn read(&mut self) -> bool {
        matches!(in_time(self.pty.read_buf(&mut self.shown), || "the terminal's output".to_owned()).await, Ok(1..))
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("---- the terminal ----\n{}", self.text().replace('\x1b', "^["));
        }
    }
}
