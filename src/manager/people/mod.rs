//! Letting people in, shutting them out, and reaching the admins.

mod admins;
mod pairing;
mod withdrawal;

pub(super) use admins::{Admins, report_unreadable};
pub(super) use pairing::pair;
pub(super) use withdrawal::{check_access, end_work_if_shut_out, end_work_of, has_work, queue_access_checks, revoke};

use crate::{audit::Audit, store::Store};

/// It needs no running server, so the command line uses it too.
#[derive(Clone, Copy)]
pub struct People<'a> {
    store: &'a Store,
    audit: &'a Audit,
}

impl<'a> People<'a> {
    pub fn new(store: &'a Store, audit: &'a Audit) -> Self {
        Self { store, audit }
    }
}
