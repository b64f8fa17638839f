//! A line is a turn.

use super::{bookmark::Bookmark, keyboard::Keyboard};
use crate::{
    cli::{
        client::{Client, Events, Finish, Kind},
        exit_code,
        output::{explain, note, say},
        screen::Screen,
        signals::Interrupts,
    },
    i18n::{Lang, t},
};
use anyhow::Result;
use std::{collections::VecDeque, process::ExitCode};

/// What a shell expects of a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

struct Talk {
    client: Client,
    screen: Screen,
    /// Messages that wait for an approval: each one's request, and its last event so far.
    held: VecDeque<(String, String)>,
    bookmark: Bookmark,
}

pub async fn run(
    client: Client,
    screen: Screen,
    bookmark: Bookmark,
    keyboard: Keyboard,
    lang: Lang,
) -> Result<ExitCode> {
    let mut talk = Talk { client, screen, held: VecDeque::new(), bookmark };
    if keyboard.is_terminal() {
        note(&t!(lang, "cli-welcome"));
        talk.with_person(&keyboard).await
    } else {
        talk.with_pipe(&keyboard).await
    }
}

impl Talk {
    async fn with_person(&mut self, keyboard: &Keyboard) -> Result<ExitCode> {
        while let Some(line) = self.next_line(keyboard).await? {
            if matches!(line.trim(), "/quit" | "/exit") {
                break;
            }
            let mut interrupts = Interrupts::listen()?;
            tokio::select! {
                biased;
                () = interrupts.next() => self.stop(&mut interrupts).await,
                outcome = self.turn(line.trim()) => self.report(outcome),
            };
            say("");
        }
        Ok(ExitCode::SUCCESS)
    }

    /// A goal that has waited, or a turn that was cut off last time, goes on while the prompt is open.
    async fn next_line(&mut self, keyboard: &Keyboard) -> Result<Option<String>> {
        let mut line = std::pin::pin!(keyboard.line());
        tokio::select! {
            line = &mut line => line,
            _ = self.show_later_events() => line.await,
        }
    }

    async fn show_later_events(&mut self) -> Result<()> {
        let Some(last_event) = self.bookmark.last_event() else { return Ok(()) };
        let (mut events, mut is_beside_prompt) = (self.client.follow(last_event).await?, true);
        loop {
            let event = events.next().await?;
            if !matches!(event.kind, Kind::Done { .. } | Kind::Other) && std::mem::take(&mut is_beside_prompt) {
                say("");
            }
            self.show(event.kind, events.last_id.as_deref()).await;
        }
    }

    async fn show(&mut self, event: Kind, last_id: Option<&str>) -> Option<Finish> {
        // The other events that print are not stored, and so never come again.
        let is_printed = matches!(event, Kind::Message(_) | Kind::Error { .. });
        let finish = self.screen.show(event, &self.client).await;
        self.bookmark.move_to(last_id, is_printed).await;
        finish
    }

    async fn with_pipe(&mut self, keyboard: &Keyboard) -> Result<ExitCode> {
        let (mut interrupts, mut all_succeeded) = (Interrupts::listen()?, true);
        loop {
            let line = tokio::select! {
                () = interrupts.next() => return Ok(INTERRUPTED.into()),
                line = keyboard.line() => line?,
            };
            let Some(line) = line else { return Ok(exit_code(all_succeeded)) };
            tokio::select! {
                () = interrupts.next() => {
                    self.stop(&mut interrupts).await;
                    return Ok(INTERRUPTED.into());
                }
                outcome = self.turn(line.trim()) => all_succeeded &= self.report(outcome),
            }
        }
    }

    /// Whether it succeeded.
    async fn turn(&mut self, line: &str) -> Result<bool> {
        if line.is_empty() {
            return Ok(true);
        }
        let events = match self.screen.choose(line) {
            Some(button) => self.client.press(&button).await?,
            None => self.client.say(line).await?,
        };
        let mut succeeded = self.watch(events, None).await?;
        while !self.held.is_empty() && !self.client.awaits_approval().await? {
            let Some((request, last_id)) = self.held.pop_front() else { break };
            let events = self.client.follow(&last_id).await?;
            succeeded &= self.watch(events, Some(&request)).await?;
        }
        Ok(succeeded)
    }

    /// Ends the run that is being watched. A further Ctrl-C stops waiting for that.
    async fn stop(&mut self, interrupts: &mut Interrupts) -> bool {
        self.screen.end_answer();
        tokio::select! {
            () = interrupts.next() => false,
            outcome = self.turn("/stop") => self.report(outcome),
        }
    }

    async fn watch(&mut self, mut events: Events, only: Option<&str>) -> Result<bool> {
        loop {
            let event = events.next().await?;
            if only.is_some() && event.request_id.as_deref() != only {
                continue;
            }
            let Some(finish) = self.show(event.kind, events.last_id.as_deref()).await else { continue };
            if finish == Finish::Held {
                self.held.extend(event.request_id.zip(events.last_id));
            }
            return Ok(finish.is_success());
        }
    }

    fn report(&mut self, outcome: Result<bool>) -> bool {
        outcome.unwrap_or_else(|error| {
            self.screen.end_answer();
            note(&explain(&error));
            false
        })
    }
}
