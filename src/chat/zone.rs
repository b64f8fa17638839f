//! Time zones. Their rules are compiled in, so no lookup reads the disk.

use super::{Time, zone_names};
use jiff::{
    Timestamp, ZonedDateTime,
    civil::{Date, DateTime},
    tz::TimeZone,
};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use std::fmt;

/// A zone of the IANA database, or a fixed offset. It is shown and stored as its name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Zone(TimeZone);

impl Zone {
    pub const UTC: Self = Self(TimeZone::UTC);

    /// An IANA name, a city, an offset or an abbreviation, as people type them. `None` if it is unknown or ambiguous.
    pub fn parse(text: &str) -> Option<Self> {
        zone_names::find(text).map(Self)
    }

    /// UTC if the machine does not say. It reads the disk.
    pub fn of_machine() -> Self {
        let Ok(zone) = TimeZone::try_system() else { return Self::UTC };
        // A container may have the rules without their name.
        zone.iana_name().map_or_else(|| Self(zone.clone()), |name| Self::parse(name).unwrap_or(Self::UTC))
    }

    /// For models: `Fri 2027-01-01 17:23 Asia/Shanghai`.
    pub fn stamp(&self, at: Time) -> String {
        format!("{} {}", self.local(at).strftime("%a %Y-%m-%d %H:%M"), self.name(at))
    }

    /// For people: `2027-01-01 17:23`.
    pub fn show(&self, at: Time) -> String {
        self.local(at).strftime("%Y-%m-%d %H:%M").to_string()
    }

    pub fn date(&self, at: Time) -> Date {
        self.local(at).date()
    }

    /// When the clocks show `local`, in order: twice as summer time ends. A time that they skip is moved on with them.
    pub(super) fn moments(&self, local: DateTime) -> Vec<Time> {
        let moment = self.0.to_ambiguous_timestamp(local);
        [moment.compatible(), moment.later()].into_iter().flatten().map(Time::from).collect()
    }

    pub(super) fn zoned(&self, at: Time) -> ZonedDateTime {
        timestamp(at).to_zoned_datetime(self.0.clone())
    }

    fn local(&self, at: Time) -> DateTime {
        self.0.to_datetime(timestamp(at))
    }

    /// A zone that has no name goes by its offset at that moment.
    fn name(&self, at: Time) -> String {
        if let Some(name) = self.0.iana_name() {
            return name.to_owned();
        }
        let minutes = self.0.to_offset(timestamp(at)).seconds() / 60;
        format!("UTC{}{:02}:{:02}", if minutes < 0 { '-' } else { '+' }, minutes.abs() / 60, minutes.abs() % 60)
    }
}

fn timestamp(at: Time) -> Timestamp {
    Timestamp::from_millisecond(at.0).unwrap_or_default()
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name(Time::now()))
    }
}

impl Serialize for Zone {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Zone {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::parse(&name).ok_or_else(|| D::Error::custom(format!("unknown time zone `{name}`")))
    }
}
