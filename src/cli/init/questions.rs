//! The kinds of question. They block, and nothing else runs meanwhile.

use super::choices::reference;
use crate::{
    cli::{
        output::{explain, note},
        signals::Interrupts,
    },
    i18n::{Lang, t},
    net,
};
use anyhow::Result;
use dialoguer::{Confirm, Input, Password, Select, console::Term};
use std::io::ErrorKind;

const MENU_ROWS: usize = 15;

/// Ctrl-C during `questions` gives `None`.
pub async fn guarded<T>(questions: impl Future<Output = Result<Option<T>>>) -> Result<Option<T>> {
    // Left to end the process, Ctrl-C in a menu would leave the terminal without its cursor.
    let mut interrupts = Interrupts::listen()?;
    let answers = tokio::select! {
        answers = questions => answers,
        () = interrupts.next() => Ok(None),
    };
    Term::stderr().show_cursor()?;
    answers.or_else(|error| match error.downcast_ref() {
        Some(dialoguer::Error::IO(cause)) if cause.kind() == ErrorKind::Interrupted => {
            note("");
            Ok(None)
        }
        _ => Err(error),
    })
}

/// `None` if the question is to be asked again. An answer that fails only its live check may be kept.
pub async fn settle(check: impl AsyncFn(bool) -> Result<String>, is_live: bool, lang: Lang) -> Result<Option<String>> {
    let Ok(table) = check(false).await.inspect_err(|error| note(&explain(error))) else { return Ok(None) };
    let works = !is_live || check(true).await.inspect_err(|error| note(&explain(error))).is_ok();
    Ok((works || confirm(t!(lang, "cli-init-ask-keep"))?).then_some(table))
}

pub fn confirm(question: String) -> Result<bool> {
    Ok(Confirm::new().with_prompt(question).default(false).wait_for_newline(true).interact()?)
}

/// Asked again, it opens on the last choice, so that a retyped key does not go to another service.
#[derive(Default)]
pub struct Menu {
    chosen: usize,
}

impl Menu {
    pub fn choose<T: Copy>(&mut self, question: String, options: &[T], label: impl Fn(T) -> String) -> Result<T> {
        let labels = options.iter().copied().map(label);
        self.chosen =
            Select::new().with_prompt(question).items(labels).default(self.chosen).max_length(MENU_ROWS).interact()?;
        Ok(options[self.chosen])
    }
}

pub fn text(question: String, default: Option<&str>) -> Result<Option<String>> {
    let input = Input::<String>::new().with_prompt(question).allow_empty(true);
    let input = if let Some(default) = default { input.default(default.to_owned()) } else { input };
    Ok(filled(&input.interact_text()?))
}

pub fn secret(question: String, variable: Option<&str>, lang: Lang) -> Result<Option<String>> {
    let question = match variable.and_then(reference) {
        Some(variable) => t!(lang, "cli-init-or-variable", question = question, variable = variable),
        None => question,
    };
    hidden(question)
}

pub fn hidden(question: String) -> Result<Option<String>> {
    Ok(filled(&Password::new().with_prompt(question).with_mask('*').allow_empty_password(true).interact()?))
}

fn filled(answer: &str) -> Option<String> {
    Some(answer.trim().to_owned()).filter(|answer| !answer.is_empty())
}

/// The proxy that was last given. It is offered again, for the next server that needs one.
#[derive(Default)]
pub struct Proxies(Option<String>);

impl Proxies {
    pub fn ask(&mut self, question: String) -> Result<Option<String>> {
        let input = Input::<String>::new().with_prompt(question).allow_empty(true);
        self.0 = filled(&input.with_initial_text(self.0.clone().unwrap_or_default()).interact_text()?);
        Ok(self.0.clone())
    }

    /// Most people need none. So it asks only once one has been given, or when a try has failed.
    pub fn ask_if_likely(&mut self, question: String, url: Option<&str>, has_failed: bool) -> Result<Option<String>> {
        let is_likely = (has_failed || self.0.is_some()) && !url.is_some_and(net::is_local);
        if is_likely { self.ask(question) } else { Ok(None) }
    }
}
