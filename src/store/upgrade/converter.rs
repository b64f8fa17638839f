//! Old records are reshaped as JSON and then read as today's types, so that a damaged part costs only itself.

use crate::{
    chat::Sender,
    store::{Dialect, Unreadable},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use sqlx::AnyConnection;

/// Converts the records of one conversation.
pub(super) struct Converter<'a> {
    pub connection: &'a mut AnyConnection,
    pub dialect: Dialect,
    /// In a group: stands for a member whose id was not recorded.
    pub unknown_member: Option<Sender>,
    /// The first in the record at hand.
    error: Option<serde_json::Error>,
    pub unreadable: Vec<Unreadable>,
}

impl<'a> Converter<'a> {
    pub fn new(connection: &'a mut AnyConnection, dialect: Dialect) -> Self {
        Self { connection, dialect, unknown_member: None, error: None, unreadable: Vec::new() }
    }

    /// Null if it is not JSON.
    pub fn parse(&mut self, record: &[u8]) -> Value {
        self.note(serde_json::from_slice(record)).unwrap_or_default()
    }

    pub fn read<T: DeserializeOwned>(&mut self, part: &Value) -> Option<T> {
        self.note(T::deserialize(part))
    }

    fn note<T>(&mut self, read: serde_json::Result<T>) -> Option<T> {
        match read {
            Ok(value) => Some(value),
            Err(error) => {
                self.error.get_or_insert(error);
                None
            }
        }
    }

    /// Keeps the record as it was found, if any part of it could not be read.
    pub fn end_record(&mut self, kind: &'static str, record: &[u8]) {
        if let Some(error) = self.error.take() {
            self.unreadable.push(Unreadable::new(kind, String::from_utf8_lossy(record).into_owned(), &error));
        }
    }
}

/// Unlike indexing, this does not panic where `record` is no object.
pub(super) fn set(record: &mut Value, field: &str, value: impl Serialize) {
    if let Some(fields) = record.as_object_mut() {
        fields.insert(field.to_owned(), json!(value));
    }
}

/// Removes a field. Null if there was none.
pub(super) fn take(record: &mut Value, field: &str) -> Value {
    record.as_object_mut().and_then(|fields| fields.shift_remove(field)).unwrap_or_default()
}

/// SQL for a column's bytes, since damaged text would fail the whole query.
pub(super) fn bytes_of(column: &str, dialect: Dialect) -> String {
    match dialect {
        Dialect::Sqlite => format!("CAST({column} AS BLOB)"),
        Dialect::Postgres => format!("convert_to({column}, 'UTF8')"),
    }
}
