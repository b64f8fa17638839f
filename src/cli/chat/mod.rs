//! `goalpost chat`

mod bookmark;
mod keyboard;
mod talk;

use super::{client::Client, init::settle_model, output::note, screen::Screen};
use crate::{
    app::{self, Options},
    config::{Home, Secret, Settings, Span},
    i18n::{Lang, t},
    model::{Models, Profile},
};
use anyhow::Result;
use bookmark::Bookmark;
use keyboard::Keyboard;
use std::{
    net::{Ipv4Addr, SocketAddr},
    process::ExitCode,
    time::Duration,
};

/// Whoever leaves a chat wants their prompt back. An unfinished turn goes on after the next start.
const DRAIN: Span = Span(Duration::from_millis(500));

#[derive(Default, clap::Args)]
pub struct ChatArgs {
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

pub async fn run(args: ChatArgs, (home, settings): (Home, Settings), lang: Lang) -> Result<ExitCode> {
    let server = app::find_server(&home);
    let settings = if server.is_some() { Some(settings) } else { settle_model(&home, settings, lang).await? };
    let Some(mut settings) = settings else { return Ok(ExitCode::FAILURE) };
    settings.server.drain = DRAIN;
    let talk = async |server: SocketAddr, token: Secret| {
        let client = Client::new(server, token, args.session.as_deref().unwrap_or("chat"), lang)?;
        let screen = Screen::new(home.clone(), settings.clone(), lang).with_buttons();
        let bookmark = Bookmark::open(&home, &client.session).await;
        talk::run(client, screen, bookmark, Keyboard::open()?, lang).await
    };
    if let Some(server) = server {
        note(&t!(lang, "cli-attached", address = server.to_string()));
        mention_starter(&Models::new(&settings)?, lang);
        return talk(server, home.api_token(&settings)?).await;
    }

    let options = Options { listen: Some((Ipv4Addr::LOCALHOST, 0).into()), channels: false };
    let running = app::start(home.clone(), settings.clone(), options).await?;
    let outcome = async {
        if let Some(starter) = mention_starter(&running.manager.services().models, lang) {
            starter.prepare().await?;
        }
        talk(running.address, running.token.clone()).await
    };
    let outcome = outcome.await;
    running.stop().await;
    outcome
}

fn mention_starter(models: &Models, lang: Lang) -> Option<&Profile> {
    models
        .get(None)
        .map(AsRef::as_ref)
        .filter(|model: &&Profile| model.is_starter())
        .inspect(|_| note(&t!(lang, "cli-starter")))
}
