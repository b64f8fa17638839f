//! `goalpost send`

use super::{
    client::{Client, Kind},
    exit_code, output,
    screen::Screen,
};
use crate::{
    app,
    config::{Home, Settings},
    i18n::{Lang, t},
    text::decode,
};
use anyhow::{Context, Result, ensure};
use std::{
    io::{self, Read},
    process::ExitCode,
};

#[derive(clap::Args)]
pub struct SendArgs {
    #[arg(long, value_name = "ID", default_value = "default", hide_default_value = true)]
    session: String,
    #[arg(long)]
    no_stream: bool,
    #[arg(long)]
    json: bool,
    #[arg(long)]
    stdin: bool,
    #[arg(required_unless_present = "stdin", allow_negative_numbers = true)]
    message: Vec<String>,
}

pub async fn run(args: SendArgs, (home, settings): (Home, Settings), lang: Lang) -> Result<ExitCode> {
    let server = app::find_server(&home);
    let server = server.with_context(|| t!(lang, "cli-no-server", home = home.file("").display().to_string()))?;
    let client = Client::new(server, home.api_token(&settings)?, &args.session, lang)?;
    let mut text = args.message.join(" ");
    if args.stdin {
        text = format!("{text}\n\n{}", read_input(settings.limits.message_chars, lang)?);
    }
    let text = text.trim();
    ensure!(!text.is_empty(), t!(lang, "cli-empty-message"));

    if args.json {
        let (reply, finish) = client.ask(text).await?;
        output::say(&reply.to_string());
        return Ok(exit_code(finish.is_success()));
    }
    let mut events = client.say(text).await?;
    let mut screen = Screen::new(home, settings, lang);
    loop {
        let event = events.next().await.inspect_err(|_| screen.end_answer())?.kind;
        if args.no_stream && matches!(event, Kind::TextDelta { .. } | Kind::Status { .. }) {
            continue;
        }
        if let Some(finish) = screen.show(event, &client).await {
            return Ok(exit_code(finish.is_success()));
        }
    }
}

fn read_input(limit: usize, lang: Lang) -> Result<String> {
    let (mut bytes, most_bytes) = (Vec::new(), limit.saturating_mul(char::MAX.len_utf8()));
    io::stdin().take((most_bytes as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= most_bytes, t!(lang, "cli-input-too-long", limit = limit));
    Ok(decode(&bytes))
}
