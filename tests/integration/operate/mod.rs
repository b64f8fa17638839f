//! What an operator does in a terminal.

mod backup;
mod chat;
mod connections;
mod doctor;
mod goals;
mod init;
mod lifecycle;
mod migrate;
mod people;
mod pruning;
mod reload;
mod secrets;
mod send;
mod settings;

use crate::support::*;

/// A home with a scripted model and no channel.
pub async fn home_with_model(settings: &str) -> (Home, Model) {
    let model = Model::start().await;
    (Home::new(&[&model.settings(), settings]).await, model)
}

/// Like [`home_with_model`], on SQLite whatever database the tests are run on.
async fn sqlite_home() -> (Home, Model) {
    let (home, model) = (Home::empty(), Model::start().await);
    home.configure(&format!("[server]\nlisten = \"127.0.0.1:0\"\ntoken = \"{}\"\n{}", Api::TOKEN, model.settings()));
    (home, model)
}

/// Asserts exit code 1 with a single error, which is the last line, and gives that line.
#[track_caller]
fn the_error(output: Output) -> String {
    assert_eq!(output.code, Some(1), "{output:#?}");
    let errors: Vec<_> =
        output.stderr.lines().filter(|line| line.starts_with("error: ") || line.contains("ERROR")).collect();
    assert_eq!(errors, [output.stderr.lines().last().unwrap_or_default()], "{output:#?}");
    errors[0].to_owned()
}

#[track_caller]
fn assert_private(path: &std::path::Path) {
    let mode = std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap());
    assert_eq!(mode & 0o077, 0, "{} has mode {mode:o}", path.display());
}
