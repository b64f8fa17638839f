//! How fast the starter model reads and writes, beside the same model on Ollama. One that is not cached is fetched first.

use std::{fs, process::Stdio, time::Duration};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::json;
use tokio::{process::Command, time::timeout};

use crate::{
    figures::{heading, row},
    gateway::{goalpost_binary, state_folder},
};

const ANSWER_TOKENS: usize = 96;
const SYSTEM: &str = "You are a helpful assistant.";
/// Each prompt is this many characters of a page, and a request whose answer cannot be copied from it.
const PROMPTS: [(&str, usize); 2] =
    [(include_str!("../../../docs/commands.md"), 600), (include_str!("../../../docs/architecture.md"), 5_000)];

/// Tokens read, and tokens a second in reading and in writing.
type Speeds = [f64; 3];

/// `ollama` is a server's address and the model's name there.
pub async fn run(ollama: Option<(String, String)>) -> Result<()> {
    heading(&["Engine", "Tokens read", "Read per second", "Written per second"]);
    for (page, chars) in PROMPTS {
        let page: String = page.replace('\n', " ").chars().take(chars).collect();
        let prompt = format!("{page} Now forget that, and tell a long story about a lighthouse.");
        row("goalpost", &on_goalpost(&prompt).await?);
        if let Some((url, model)) = &ollama {
            row("Ollama", &on_ollama(url, model, &prompt).await?);
        }
    }
    Ok(())
}

/// As `goalpost chat` logs them. It has no tools, so that both engines read the same.
async fn on_goalpost(prompt: &str) -> Result<Speeds> {
    let home = state_folder()?;
    let model = format!("[model]\nprovider = \"starter\"\nmax_output_tokens = {ANSWER_TOKENS}");
    fs::write(
        home.path().join("goalpost.toml"),
        format!("{model}\n[agent]\nprompt = \"{SYSTEM}\"\n[tools]\ndisabled = [\"*\"]"),
    )?;
    fs::write(home.path().join("prompt"), prompt)?;
    let mut chat = Command::new(goalpost_binary());
    chat.arg("chat").env("GOALPOST_HOME", home.path()).env("RUST_LOG", "goalpost=debug").kill_on_drop(true);
    chat.stdin(fs::File::open(home.path().join("prompt"))?).stdout(Stdio::null());
    let output = timeout(Duration::from_secs(3600), chat.output()).await.context("the chat took too long")??;
    let log = String::from_utf8_lossy(&output.stderr);
    let field = |name: &str| {
        let value =
            log.split_whitespace().find_map(|word| word.strip_prefix(name)?.strip_prefix('=')?.parse::<f64>().ok());
        value.with_context(|| format!("the starter model wrote nothing:\n{log}"))
    };
    let read = field("tokens_read")?;
    Ok([read, read / field("reading_seconds")?, field("tokens_written")? / field("writing_seconds")?])
}

/// Its times are in nanoseconds, and leave out loading the model.
#[derive(Deserialize)]
struct OllamaReply {
    prompt_eval_count: f64,
    prompt_eval_duration: f64,
    eval_count: f64,
    eval_duration: f64,
}

async fn on_ollama(url: &str, model: &str, prompt: &str) -> Result<Speeds> {
    let messages = json!([{"role": "system", "content": SYSTEM}, {"role": "user", "content": prompt}]);
    let options = json!({"temperature": 0, "num_predict": ANSWER_TOKENS, "num_ctx": 8192});
    // Unloading it afterwards keeps one prompt out of the next one's cache.
    let body = json!({"model": model, "messages": messages, "options": options, "stream": false, "keep_alive": 0});
    let sent = reqwest::Client::new().post(format!("{url}/api/chat")).json(&body).send().await?;
    let reply: OllamaReply = sent.error_for_status()?.json().await?;
    let read = reply.prompt_eval_count;
    Ok([read, read / reply.prompt_eval_duration * 1e9, reply.eval_count / reply.eval_duration * 1e9])
}
