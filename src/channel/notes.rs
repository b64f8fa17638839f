//! What an adapter must remember about a chat across restarts. `/forget` erases it.

use crate::{
    chat::Address,
    store::{Store, StoreError},
};
use serde::{Serialize, de::DeserializeOwned};
use std::sync::OnceLock;

/// Until it is attached, as under `doctor`, it keeps nothing.
#[derive(Default)]
pub struct Notes(OnceLock<Store>);

impl Notes {
    pub fn attach(&self, store: &Store) {
        self.0.get_or_init(|| store.clone());
    }

    /// One that cannot be read as a `T` counts as none.
    pub async fn get<T: DeserializeOwned>(&self, address: &Address, key: &str) -> Result<Option<T>, StoreError> {
        let Some(store) = self.0.get() else { return Ok(None) };
        store.chat_note(&address.conversation(), key).await
    }

    /// Nothing else removes a note, so the keys are a few fixed words.
    pub async fn set<T: Serialize + Sync>(&self, address: &Address, key: &str, value: &T) -> Result<(), StoreError> {
        let Some(store) = self.0.get() else { return Ok(()) };
        store.save_chat_note(&address.conversation(), key, value).await
    }
}
