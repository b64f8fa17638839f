//! Settings, with the part that only the kinds of channel can read.

use crate::{
    channel,
    config::{Home, Settings},
};
use anyhow::{Context, Result};

pub fn load_settings(home: &Home) -> Result<Settings> {
    with_channels(Settings::load(home)?).with_context(|| home.settings_file().display().to_string())
}

/// For a subcommand that uses the tables in `needed`, and so can do without the bots' credentials.
pub fn load_settings_for(home: &Home, needed: &[&str]) -> Result<Settings> {
    let mut settings = Settings::load_for(home, needed)?;
    channel::add_from_environment(&mut settings.channels);
    channel::check_keys(&settings).with_context(|| home.settings_file().display().to_string())?;
    Ok(settings)
}

/// Adds the channels that the environment sets up, and checks them all.
pub fn with_channels(mut settings: Settings) -> Result<Settings> {
    channel::add_from_environment(&mut settings.channels);
    channel::check(&settings)?;
    Ok(settings)
}
