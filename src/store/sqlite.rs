//! SQLite's settings that no pragma reaches.

use libsqlite3_sys::{
    SQLITE_CONFIG_MEMSTATUS, SQLITE_CONFIG_STMTJRNL_SPILL, SQLITE_DBCONFIG_ENABLE_QPSG, sqlite3, sqlite3_api_routines,
    sqlite3_auto_extension, sqlite3_config, sqlite3_db_config,
};
use std::{
    ffi::{c_char, c_int},
    ptr::null_mut,
};

/// A step's savepoint outgrows the default of 64 kB, and would be moved to a temporary file. SQLite moves it in one
/// write, and fails as on a full disk if that has 128 kB or more.
const SAVEPOINT_BYTES_IN_MEMORY: c_int = 120 << 10;

/// To be called before the process has threads.
pub fn tune_sqlite() {
    // SAFETY: no other thread is using SQLite, and each option gets the one `int` that it takes.
    unsafe {
        // Its statistics take a lock for each allocation.
        sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0 as c_int);
        sqlite3_config(SQLITE_CONFIG_STMTJRNL_SPILL, SAVEPOINT_BYTES_IN_MEMORY);
        sqlite3_auto_extension(Some(keep_plans));
    }
    super::scraps::blank_gaps();
}

/// Otherwise most queries are planned anew for each set of values.
unsafe extern "C" fn keep_plans(database: *mut sqlite3, _: *mut *mut c_char, _: *const sqlite3_api_routines) -> c_int {
    // SAFETY: SQLite passes the connection that it is opening. The option takes an `int`, and a pointer that may be null.
    unsafe { sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_QPSG, 1 as c_int, null_mut::<c_int>()) }
}
