//! How fast the starter model writes, as `goalpost chat` logs it. A model that is not in the cache is fetched first.

use std::{fs, process::Stdio, time::Duration};

use anyhow::{Context, Result, ensure};
use tokio::{process::Command, time::timeout};

use crate::{
    figures::{heading, row},
    gateway::{goalpost_binary, state_folder},
};

const QUESTIONS: &str = "Why is the sky blue?\nHow is bread made?\nWhat does a compiler do?\n";
const FIELDS: [&str; 4] = ["tokens_per_second", "tokens", "prompt_tokens", "prompt_seconds"];

pub async fn run() -> Result<()> {
    let home = state_folder()?;
    fs::write(home.path().join("goalpost.toml"), "[model]\nprovider = \"starter\"\nmax_output_tokens = 96\n")?;
    fs::write(home.path().join("questions"), QUESTIONS)?;
    let mut chat = Command::new(goalpost_binary());
    chat.arg("chat").env("GOALPOST_HOME", home.path()).env("RUST_LOG", "goalpost=debug").kill_on_drop(true);
    chat.stdin(fs::File::open(home.path().join("questions"))?).stdout(Stdio::null());
    let output = timeout(Duration::from_secs(600), chat.output()).await.context("the chat took too long")??;

    let log = String::from_utf8_lossy(&output.stderr);
    let answers: Vec<_> = log.lines().filter_map(figures).collect();
    ensure!(!answers.is_empty(), "the starter model wrote nothing:\n{log}");
    heading(&["Answer", "Tokens per second", "Tokens written", "Tokens read", "Seconds to read them"]);
    for (number, figures) in (1..).zip(&answers) {
        row(&format!("{number}"), figures);
    }
    Ok(())
}

fn figures(line: &str) -> Option<Vec<f64>> {
    let field = |name: &str| line.split(' ').find_map(|word| word.strip_prefix(name)?.strip_prefix('=')?.parse().ok());
    FIELDS.into_iter().map(field).collect()
}
