//! Lines from a terminal, with editing, or from a pipe.

use crate::{chat::COMMANDS, text::decode};
use anyhow::Result;
use parking_lot::Mutex;
use rustyline::{
    CompletionType, Config, Context, Editor, Helper, completion::Completer, error::ReadlineError,
    highlight::Highlighter, hint::Hinter, history::DefaultHistory, validate::Validator,
};
use std::{
    cell::Cell,
    io::{self, BufRead, IsTerminal},
    sync::Arc,
};

type LineEditor = Editor<Typing, DefaultHistory>;

/// History stays in memory: a file of it would outlive `/forget`.
pub struct Keyboard(Option<Arc<Mutex<LineEditor>>>);

impl Keyboard {
    pub fn open() -> Result<Self> {
        if !io::stdin().is_terminal() {
            return Ok(Self(None));
        }
        let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List).build();
        let mut editor = LineEditor::with_config(config)?;
        editor.set_helper(Some(Typing::default()));
        Ok(Self(Some(Arc::new(Mutex::new(editor)))))
    }

    pub fn is_terminal(&self) -> bool {
        self.0.is_some()
    }

    /// `None` once the user has left, or the pipe has ended.
    pub async fn line(&self) -> Result<Option<String>> {
        let editor = self.0.clone();
        tokio::task::spawn_blocking(move || editor.map_or_else(piped_line, |editor| typed_line(&mut editor.lock())))
            .await?
    }
}

fn piped_line() -> Result<Option<String>> {
    let mut line = Vec::new();
    Ok((io::stdin().lock().read_until(b'\n', &mut line)? > 0).then(|| decode(&line)))
}

fn typed_line(editor: &mut LineEditor) -> Result<Option<String>> {
    loop {
        let line = editor.readline("> ");
        let had_text = editor.helper().is_some_and(|typing| typing.has_text.take());
        match line {
            Ok(line) => return Ok(Some(line)),
            Err(ReadlineError::Interrupted) if had_text => {}
            Err(ReadlineError::Interrupted | ReadlineError::Eof) => return Ok(None),
            Err(error) => return Err(error.into()),
        }
    }
}

#[derive(Default)]
struct Typing {
    has_text: Cell<bool>,
}

impl Hinter for Typing {
    type Hint = String;

    /// Gives no hint. It is the one call that shows a line while it is typed.
    fn hint(&self, line: &str, _: usize, _: &Context<'_>) -> Option<String> {
        self.has_text.set(!line.is_empty());
        None
    }
}

impl Completer for Typing {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<String>)> {
        let commands = COMMANDS.iter().map(|command| format!("/{}", command.words()));
        Ok((0, commands.filter(|command| command.starts_with(&line[..cursor])).collect()))
    }
}

impl Highlighter for Typing {}
impl Validator for Typing {}
impl Helper for Typing {}
