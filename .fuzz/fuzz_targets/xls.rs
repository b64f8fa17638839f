//! The input is the records of an XLS, which are put in their container.
#![no_main]

use cfb::CompoundFile;
use goalpost::internals::tables::{Cell, Format, read, shape, to_text};
use std::{
    io::{Cursor, Write},
    panic,
};

libfuzzer_sys::fuzz_target!(init: pass_over_calamine(), |records: &[u8]| {
    let file = container(records);
    let Ok(Ok(sheets)) = panic::catch_unwind(|| read(&file, Format::Workbook)) else { return };
    assert!(!sheets.is_empty());
    assert!(sheets.iter().flat_map(|sheet| &sheet.rows).all(|row| row.last() != Some(&Cell::Empty)));
    let _ = (to_text(&sheets), shape(&sheets));
    sheets.into_iter().for_each(|sheet| drop(sheet.into_records(None)));
});

/// It panics on some records that are cut short, which the document reader survives. Any other panic ends the run.
fn pass_over_calamine() {
    let abort = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !info.location().is_some_and(|place| place.file().contains("calamine")) {
            abort(info);
        }
    }));
}

fn container(records: &[u8]) -> Vec<u8> {
    let mut file = CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    let mut stream = file.create_stream("Workbook").unwrap();
    stream.write_all(records).unwrap();
    stream.flush().unwrap();
    drop(stream);
    file.flush().unwrap();
    file.into_inner().into_inner()
}
