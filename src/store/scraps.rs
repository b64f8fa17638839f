//! When SQLite moves rows between pages, it can leave copies in the gap between a page's row pointers and its rows.
//! `secure_delete` misses those. Here the gap is blanked as a page is written to a database's file, a backup's too,
//! so only the log can hold a copy.

use libsqlite3_sys::{
    SQLITE_CANTOPEN, SQLITE_IOERR_WRITE, SQLITE_OK, SQLITE_OPEN_MAIN_DB, sqlite3_file, sqlite3_io_methods, sqlite3_vfs,
    sqlite3_vfs_find, sqlite3_vfs_register,
};
use std::{
    ffi::{c_char, c_int, c_void},
    ops::Range,
    ptr,
    sync::OnceLock,
};

const PAGE: usize = super::disk::PAGE_BYTES as usize;
/// The second page is a pointer map, and so is one in every so many after it. Its first byte can be a tree page's.
const MAP_PERIOD: i64 = PAGE as i64 / 5 + 1;
/// Other pages begin with a page's number, whose first byte can be a tree page's in a file of twice this size.
const LARGEST_FILE: i64 = 64 << 30;

type Open = unsafe extern "C" fn(*mut sqlite3_vfs, *const c_char, *mut sqlite3_file, c_int, *mut c_int) -> c_int;

static SYSTEM_OPEN: OnceLock<Open> = OnceLock::new();
/// The system's methods for a file, and the same with [`write`].
static METHODS: OnceLock<(&sqlite3_io_methods, sqlite3_io_methods)> = OnceLock::new();

/// Holds for each database that is opened from now on.
pub(super) fn blank_gaps() {
    // SAFETY: the default file system is static. Its copy is never freed, and differs only in its name and `xOpen`.
    unsafe {
        if let Some(system) = sqlite3_vfs_find(ptr::null()).as_ref()
            && system.xOpen.is_some_and(|system_open| SYSTEM_OPEN.set(system_open).is_ok())
        {
            let ours = sqlite3_vfs { zName: c"goalpost".as_ptr(), xOpen: Some(open), ..*system };
            sqlite3_vfs_register(Box::into_raw(Box::new(ours)), 1);
        }
    }
}

unsafe extern "C" fn open(
    vfs: *mut sqlite3_vfs,
    name: *const c_char,
    file: *mut sqlite3_file,
    flags: c_int,
    granted: *mut c_int,
) -> c_int {
    let Some(system_open) = SYSTEM_OPEN.get() else { return SQLITE_CANTOPEN };
    // SAFETY: the arguments are SQLite's own. A file that has opened has static methods, and is not yet in use.
    unsafe {
        let outcome = system_open(vfs, name, file, flags, granted);
        if outcome == SQLITE_OK
            && flags & SQLITE_OPEN_MAIN_DB != 0
            && let Some(found) = (*file).pMethods.as_ref()
        {
            let (system, ours) = METHODS.get_or_init(|| (found, sqlite3_io_methods { xWrite: Some(write), ..*found }));
            if ptr::eq(found, *system) {
                (*file).pMethods = ours;
            }
        }
        outcome
    }
}

unsafe extern "C" fn write(file: *mut sqlite3_file, bytes: *const c_void, length: c_int, offset: i64) -> c_int {
    let Some(&(&sqlite3_io_methods { xWrite: Some(system_write), xFileSize: Some(measure), .. }, _)) = METHODS.get()
    else {
        return SQLITE_IOERR_WRITE;
    };
    let mut size = 0;
    // SAFETY: SQLite passes an open file of these methods, and `length` bytes. The copy has as many.
    unsafe {
        if length as usize == PAGE
            && let page = &*bytes.cast::<[u8; PAGE]>()
            && let Some(gap) = gap_of(page, offset)
            && measure(file, &mut size) == SQLITE_OK
            && size < LARGEST_FILE
        {
            let mut copy = *page;
            copy[gap].fill(0);
            return system_write(file, copy.as_ptr().cast(), length, offset);
        }
        system_write(file, bytes, length, offset)
    }
}

/// `None` unless it is a page of a table or an index. The first page is left out: it holds only the schema.
fn gap_of(page: &[u8; PAGE], offset: i64) -> Option<Range<usize>> {
    if offset % PAGE as i64 != 0 || offset / PAGE as i64 % MAP_PERIOD == 1 {
        return None;
    }
    let header = match page[0] {
        2 | 5 => 12,
        10 | 13 => 8,
        _ => return None,
    };
    let number_at = |at: usize| usize::from(u16::from_be_bytes([page[at], page[at + 1]]));
    let gap = header + 2 * number_at(3)..number_at(5);
    page.get(gap.clone()).map(|_| gap)
}
