use super::{assert_fails, formatted, sheets, text};
use goalpost::internals::tables::{Cell, Format, Records, read, with_bom_if_csv, write};
use proptest::{prelude::*, test_runner::RngSeed};
use std::io::{Cursor, read_to_string};

fn table(name: &str, columns: &[&str], rows: Vec<Vec<Cell>>) -> (String, Records) {
    (name.to_owned(), Records { columns: columns.iter().map(|name| (*name).to_owned()).collect(), rows })
}

fn part(workbook: &[u8], name: &str) -> String {
    read_to_string(zip::ZipArchive::new(Cursor::new(workbook)).unwrap().by_name(name).unwrap()).unwrap()
}

#[test]
fn text_in_a_csv_is_not_run_or_rounded_by_excel() {
    let cases = [
        (text("=1+1"), "\"'=1+1\""),
        (text("+86 10"), "'+86 10"),
        (text("-2+3"), "'-2+3"),
        (text("@ada"), "'@ada"),
        (text("\tx"), "\"'\tx\""),
        (text("\rx"), "\"'\rx\""),
        (text("6222021234567890123"), "\"6222021234567890123\t\""),
        (text("01040"), "\"01040\t\""),
        (text("-12.50"), "-12.50"),
        (text("0.5"), "0.5"),
        (text("13800000000"), "13800000000"),
        (text("'tis \"so\""), "\"'tis \"\"so\"\"\""),
        (Cell::Number(-1234.5), "-1234.5"),
        (formatted(-0.07, "-7%"), "-7%"),
        (Cell::Bool(true), "TRUE"),
    ];
    for (cell, field) in cases {
        let written = write("a.csv", &[table("", &["a", "@b"], vec![vec![cell]])]).unwrap();
        assert_eq!(String::from_utf8(written).unwrap(), format!("a,'@b\r\n{field},\r\n"));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(48) })]

    #[test]
    fn what_is_written_reads_back_the_same(
        path in prop::sample::select(vec!["a.csv", "a.tsv", "a.xlsx"]),
        values in prop::collection::vec("[-=+@'\",;|\t\r\n 01a名]{1,5}|0[0-9]{1,19}\t?|=\"0[0-9]\"", 1..20),
    ) {
        let rows: Vec<_> = values.iter().map(|value| vec![text("x"), text(value)]).collect();
        let written = write(path, &[table("", &["名;称", "b"], rows.clone())]).unwrap();
        let format = if path == "a.xlsx" { Format::Workbook } else { Format::Csv };
        let records = read(&written, format).unwrap().remove(0).into_records(None);
        prop_assert_eq!(records, table("", &["名;称", "b"], rows).1);
    }
}

#[test]
fn a_csv_that_needs_a_bom_has_one() {
    let cases: [(&str, &[u8], &[u8]); 7] = [
        ("名单.CSV", "姓名".as_bytes(), "\u{feff}姓名".as_bytes()),
        ("a.tsv", "é".as_bytes(), "\u{feff}é".as_bytes()),
        ("a.csv", "\u{feff}é".as_bytes(), "\u{feff}é".as_bytes()),
        ("a.csv", "\u{feff}\u{feff}é".as_bytes(), "\u{feff}é".as_bytes()),
        ("a.csv", b"a,b", b"a,b"),
        ("a.csv", b"\xD0\xD5\xC3\xFB", b"\xD0\xD5\xC3\xFB"),
        ("a.json", "é".as_bytes(), "é".as_bytes()),
    ];
    for (path, content, expected) in cases {
        assert_eq!(with_bom_if_csv(path, content.to_vec()), expected, "{path}");
    }
    assert_eq!(write("a.csv", &[table("", &["姓名"], vec![])]).unwrap(), "\u{feff}姓名\r\n".as_bytes());
}

#[test]
fn a_workbook_keeps_each_cells_type() {
    let row = vec![
        text("=1+1"),
        text("6222021234567890123"),
        Cell::Empty,
        Cell::Number(-1234.5678),
        Cell::Number(123_456_789_012.0),
        formatted(0.125, "12.5%"),
        Cell::Bool(false),
    ];
    let tables = [table("差异", &["a", "b", "c", "d", "e", "f", "g"], vec![row.clone()]), table("", &["z"], vec![])];
    let written = write("out/a.XLSX", &tables).unwrap();
    let read_back = sheets(&written);
    assert_eq!([&read_back[0].name, &read_back[1].name], ["差异", "Sheet2"]);
    assert_eq!(read_back[0].rows[1], row);

    let sheet = part(&written, "xl/worksheets/sheet1.xml");
    assert!(!sheet.contains("<f>") && sheet.contains(r#"min="2" max="2" width="21"#), "{sheet}");
    assert!(part(&written, "xl/styles.xml").contains("<b/>"));
}

#[test]
fn what_cannot_be_written_is_named() {
    let empty = |name: &str| table(name, &["a"], vec![]);
    let holding = |cell: Cell| table("", &["sum"], vec![vec![cell]]);
    let cases = [
        ("a.xls", vec![empty("")], "End the name in .xlsx"),
        ("a.xlsx", vec![], "no sheet"),
        ("a.csv", vec![empty("a"), empty("b")], "only one sheet"),
        ("a.xlsx", vec![empty("2026/03")], "cannot be named \"2026/03\""),
        ("a.xlsx", vec![empty("May"), empty("may")], "Two sheets"),
        ("a.csv", vec![holding(Cell::Number(f64::NAN))], "\"sum\" is NaN in row 1"),
        ("a.xlsx", vec![holding(text(&"x".repeat(32_768)))], "row 2, column 1 is longer"),
        ("a.xlsx", vec![table("", &["a"], vec![Vec::new(); 1_048_576])], "1048575 rows"),
        ("a.xlsx", vec![table("", &["a"].repeat(16_385), vec![])], "16384 columns"),
    ];
    for (path, tables, cause) in cases {
        assert_fails(write(path, &tables), cause);
    }
}
