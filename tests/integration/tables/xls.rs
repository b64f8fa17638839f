use super::{assert_fails, workbook_text};
use crate::support::{Bot, Matcher, Post, Purpose, Reply, json};
use goalpost::internals::tables::{Format, read};
use std::io::{Cursor, Write};

fn container(name: &str, stream: &[u8]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    let mut entry = file.create_stream(name).unwrap();
    entry.write_all(stream).unwrap();
    entry.flush().unwrap();
    drop(entry);
    file.flush().unwrap();
    file.into_inner().into_inner()
}

/// A record of 16-bit fields, and then bytes.
fn record(kind: u16, fields: &[u16], rest: &[u8]) -> Vec<u8> {
    let head = [kind, (2 * fields.len() + rest.len()) as u16];
    head.iter().chain(fields).flat_map(|field| field.to_le_bytes()).chain(rest.iter().copied()).collect()
}

fn section(kind: u16, records: &[Vec<u8>]) -> Vec<u8> {
    [record(0x0809, &[0x0600, kind], &[0; 12]), records.concat(), record(0x000A, &[], &[])].concat()
}

/// One sheet. Its styles are: general, a date, a percentage, `00000`, a duration, `0.0%` in UTF-16.
fn book(cells: &[Vec<u8>]) -> Vec<u8> {
    book_with_styles(&[], cells)
}

fn book_with_styles(more: &[Vec<u8>], cells: &[Vec<u8>]) -> Vec<u8> {
    let globals = |offset: usize| {
        let mut records =
            vec![record(0x041E, &[164, 5], b"\x0000000"), record(0x041E, &[165, 4], b"\x010\0.\x000\0%\0")];
        records.extend([0, 31, 9, 164, 46, 165].map(|format| record(0x00E0, &[0, format], &[0; 16])));
        records.extend_from_slice(more);
        records.push(record(0x0085, &[offset as u16, (offset >> 16) as u16, 0], b"\x04\0Data"));
        section(0x0005, &records)
    };
    container("Workbook", &[globals(globals(0).len()), section(0x0010, cells)].concat())
}

fn number(row: u16, column: u16, style: u16, value: f64) -> Vec<u8> {
    record(0x0203, &[row, column, style], &value.to_le_bytes())
}

/// `1+2`
fn formula(row: u16, style: u16, result: [u8; 8]) -> Vec<u8> {
    let tokens = [7, 0, 0x1E, 1, 0, 0x1E, 2, 0, 0x03];
    record(0x0006, &[row, 0, style], &[result.as_slice(), &[0; 6], &tokens].concat())
}

#[test]
fn an_xls_keeps_its_dates_formats_and_merged_cells() {
    // In an RK value, an integer is shifted by two bits, and marked by the second.
    let integer = |value: u16| (value << 2) | 2;
    let workbook = book(&[
        number(0, 0, 1, 46082.0),
        number(0, 1, 2, 0.125),
        number(0, 2, 4, 1.5625),
        number(0, 3, 0, 1234.5678),
        record(0x027E, &[1, 1, 3, integer(1040), 0], &[]),
        record(0x00BD, &[1, 2, 0, integer(7), 0, 5, integer(2), 0, 3], &[]),
        formula(2, 2, 3f64.to_le_bytes()),
        record(0x00E5, &[1, 0, 1, 0, 0], &[]),
    ]);
    let expected = "## Data\n2026-03-01\t12.5%\t37:30:00\t1234.5678\n2026-03-01\t01040\t7\t200%\n300%";
    assert_eq!(workbook_text(&workbook), expected);
}

#[test]
fn a_formula_from_a_script_is_shown() {
    let empty_text = [3, 0, 0, 0, 0, 0, 0xFF, 0xFF];
    assert_eq!(workbook_text(&book(&[formula(0, 0, empty_text)])), "## Data\n=1+2 (no stored value)");
}

#[test]
fn a_password_is_named_whatever_the_cipher() {
    let locked = |cipher: u16| container("Workbook", &section(0x0005, &[record(0x002F, &[cipher], &[0; 4])]));
    for workbook in [locked(0), locked(1), container("EncryptedPackage", &[1; 64])] {
        assert_fails(read(&workbook, Format::Workbook), "needs a password");
    }
}

#[test]
fn far_corners_are_refused() {
    assert_fails(read(&book(&[number(0, 0, 0, 1.0), number(65_535, 255, 0, 2.0)]), Format::Workbook), "too large");
}

/// Each range begins on the last row of the one before, so the value gains a mark on every row.
#[test]
fn a_chain_of_merged_cells_cannot_grow_without_end() {
    const ROWS: u16 = 8000;
    let numbers = (0..=ROWS).map(|row| number(row, 0, 0, 1.0));
    let ranges = (0..ROWS).map(|row| record(0x00E5, &[1, row, row + 1, 0, 0], &[]));
    assert_fails(read(&book(&numbers.chain(ranges).collect::<Vec<_>>()), Format::Workbook), "too large");
}

/// A copy of the format for each style would be more than the reader's memory.
#[tokio::test]
async fn a_long_format_that_many_styles_share_is_kept_once() {
    let code = format!("\"{}\"00", "x".repeat(50_000));
    let mut styles = vec![record(0x041E, &[166, code.len() as u16], format!("\0{code}").as_bytes())];
    styles.resize(20_000, record(0x00E0, &[0, 166], &[0; 16]));
    let workbook = book_with_styles(&styles, &[number(0, 0, 0, 1234.5)]);

    let bot = Bot::start().await;
    bot.model.chat(Reply::tool("read_file", json!({"path": "styles.xls"}))).chat("Read.");
    bot.chat.ask(Post::text("read this").document("styles.xls", workbook), "Read.").await;
    Matcher::from("1234.5").assert(bot.model.last(Purpose::Chat).tool_results()[0]);
}
