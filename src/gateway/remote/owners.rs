//! DeerFlow's users, each with threads and a memory of its own.

use super::Remote;
use crate::{
    gateway::{Gateway, Outcome, Refusal},
    store::BackendThread,
};

impl Remote {
    /// Making a thread that exists moves it. Making one that is gone would hide its loss, so it is looked at first.
    pub(super) async fn move_thread(&self, thread: &BackendThread, owner: &str) -> Outcome<()> {
        let moved = BackendThread { owner: Some(owner.to_owned()), ..thread.clone() };
        match self.state(thread).await.map(drop) {
            Ok(()) => self.create_thread(&moved).await,
            // An earlier try may have moved it.
            Err(Refusal::ThreadMissing) => {
                self.state(&moved).await.map_or_else(Outcome::Refused, |_| Outcome::Done(()))
            }
            Err(refusal) => Outcome::Refused(refusal),
        }
    }
}
