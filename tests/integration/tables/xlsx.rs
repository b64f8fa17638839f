use super::{assert_fails, formatted, lines, sheets, text, workbook_text, zipped};
use crate::support::{Bot, Matcher, Post, Purpose, Reply, json};
use goalpost::internals::tables::{self, Cell, read};
use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};

fn book(fill: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    fill(workbook.add_worksheet());
    workbook.save_to_buffer().unwrap()
}

/// As a script writes one, with the sheet's XML given.
fn raw_book(rows: &str) -> Vec<u8> {
    raw_book_with_styles("", rows)
}

fn raw_book_with_styles(styles: &str, rows: &str) -> Vec<u8> {
    let schema = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |kind: &str, target: &str| {
        format!(r#"<Relationships><Relationship Id="a" Type="{schema}/{kind}" Target="{target}"/></Relationships>"#)
    };
    let listed = r#"<sheets><sheet name="Data" sheetId="1" r:id="a"/></sheets>"#;
    zipped(&[
        ("_rels/.rels", &link("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", &link("worksheet", "/xl/worksheets/data.xml")),
        ("xl/workbook.xml", &format!(r#"<workbook xmlns:r="{schema}">{listed}</workbook>"#)),
        ("xl/styles.xml", &format!("<styleSheet>{styles}</styleSheet>")),
        ("xl/worksheets/data.xml", &format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ])
}

#[test]
fn a_format_gives_its_meaning_and_never_rounds() {
    let custom = |code: &str| Format::new().set_num_format(code);
    let built_in = |id: u8| Format::new().set_num_format_index(id);
    let mut cases = vec![
        (46082.0, built_in(14), text("2026-03-01")),
        (46082.75, built_in(22), text("2026-03-01 18:00:00")),
        (46082.0, custom(r#"yyyy"年"m"月"d"日""#), text("2026-03-01")),
        (0.375, built_in(20), text("09:00:00")),
        (-3.0, built_in(14), Cell::Number(-3.0)),
        (1.5625, custom("[h]:mm"), text("37:30:00")),
        (-1.5625, built_in(46), text("-37:30:00")),
        (1.5, built_in(9), formatted(1.5, "150%")),
        (0.07, built_in(10), formatted(0.07, "7%")),
        (-0.12345, custom("0.0%;[Red]-0.0%"), formatted(-0.12345, "-12.345%")),
        (12.5, custom(r#"0.0"%""#), formatted(12.5, "12.5%")),
        (1040.0, custom("00000"), text("01040")),
        (123456.0, custom("00000"), text("123456")),
        (600042.0, custom(r"[$-411]000\-0000"), text("060-0042")),
        (7.0, custom(r#""No. "0000"#), text("No. 0007")),
        (7.0, custom(&"0".repeat(70_000)), Cell::Number(7.0)),
        (10.5, custom("00000"), Cell::Number(10.5)),
        (1234.5678, built_in(4), Cell::Number(1234.5678)),
        (1234.5678, custom("\"¥\"#,##0"), Cell::Number(1234.5678)),
        (12.0, custom("0.00"), Cell::Number(12.0)),
        (6.22202123456789e18, Format::new(), text("6222021234567890000")),
    ];
    cases.extend((27..=31).chain(50..=58).map(|id| (46082.0, built_in(id), text("2026-03-01"))));
    let workbook = book(|sheet| {
        for (row, (value, format, _)) in (0..).zip(&cases) {
            sheet.write_number_with_format(row, 0, *value, format).unwrap();
        }
    });
    let expected: Vec<_> = cases.into_iter().map(|(_, _, cell)| vec![cell]).collect();
    assert_eq!(sheets(&workbook)[0].rows, expected);
}

#[test]
fn long_integers_errors_and_missing_results_are_shown() {
    let workbook = raw_book(
        r#"<row r="1"><c r="A1"><v>6222021234567890123</v></c><c r="B1"><v>9007199254740991</v></c>
        <c r="C1" t="e"><f>1/0</f><v>#DIV/0!</v></c><c r="D1"><f>SUM(B1:B1)</f><v></v></c>
        <c r="E1"><f>1-1</f><v>0</v></c><c r="F1" t="str"><f>T(1)</f><v></v></c><c r="G1" t="b"><v>1</v></c></row>"#,
    );
    let expected = [
        text("6222021234567890123"),
        Cell::Number(9_007_199_254_740_991.0),
        text("#DIV/0!"),
        text("=SUM(B1:B1) (no stored value)"),
        Cell::Number(0.0),
        Cell::Empty,
        Cell::Bool(true),
    ];
    assert_eq!(sheets(&workbook)[0].rows, [expected]);
}

#[test]
fn the_zero_that_a_script_stores_for_a_formula_is_no_result() {
    let workbook = book(|sheet| {
        sheet.write_number(0, 0, 0).unwrap();
        sheet.write_formula(0, 1, "=A1+2").unwrap();
        sheet.write_formula(0, 2, Formula::new("=A1+3").set_result("3")).unwrap();
    });
    assert_eq!(lines(&sheets(&workbook)[0].rows), ["0¦=A1+2 (no stored value)¦3"]);
}

#[test]
fn a_merged_value_is_on_each_row_that_it_covers() {
    let workbook = book(|sheet| {
        sheet.merge_range(0, 0, 0, 2, "Stores", &Format::new()).unwrap();
        sheet.write_row(1, 0, ["Region", "Store", "Rent"]).unwrap();
        sheet.merge_range(2, 0, 3, 0, "North", &Format::new()).unwrap();
        sheet.write_column(2, 1, ["Leeds", "York", "Online"]).unwrap();
        sheet.merge_range(2, 2, 3, 2, "", &Format::new()).unwrap();
        sheet.write_number(2, 2, 900).unwrap();
    });
    let records = sheets(&workbook).remove(0).into_records(None);
    assert_eq!(records.columns, ["Region", "Store", "Rent"]);
    assert_eq!(lines(&records.rows), ["North¦Leeds¦900", "North¦York¦900 (merged)", "¦Online¦"]);
}

#[test]
fn a_hidden_sheet_is_named_so_and_comes_last() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().set_name("Rates").unwrap().set_hidden(true).write_number(0, 0, 7).unwrap();
    workbook.add_worksheet().set_name("Notes").unwrap().set_active(true);
    assert_eq!(workbook_text(&workbook.save_to_buffer().unwrap()), "## Notes\n(empty)\n\n## Rates (hidden)\n7");
}

#[test]
fn a_far_cell_is_read_and_a_far_column_is_refused() {
    let corners = r#"<row r="1"><c r="A1"><v>1</v></c></row><row r="1048576"><c r="XFD1048576"><v>2</v></c></row>"#;
    let sheet = sheets(&raw_book(corners)).remove(0);
    assert_eq!(sheet.rows.iter().map(Vec::len).sum::<usize>(), 1 + 16_384);
    assert_eq!(lines(&sheet.into_records(None).rows), ["¦2"]);

    let rows: Vec<_> = (1..=400).map(|row| format!(r#"<row r="{row}"><c r="XFD{row}"><v>1</v></c></row>"#)).collect();
    assert_fails(read(&raw_book(&rows.concat()), tables::Format::Workbook), "too large");
}

#[test]
fn what_is_no_workbook_is_said_to_be_none() {
    let whole = book(|_| {});
    assert_fails(read(&whole[..whole.len() / 2], tables::Format::Workbook), "cannot be read");
    assert_fails(read(b"a,b\n1,2\n", tables::Format::Workbook), "not an XLSX, XLS or ODS");
}

/// Parsed for each style, the format would be more than the reader's memory.
#[tokio::test]
async fn a_long_format_that_many_styles_share_is_parsed_once() {
    let format = format!(r#"<numFmts><numFmt numFmtId="164" formatCode="{}"/></numFmts>"#, "0".repeat(255));
    let styles = format!("{format}<cellXfs>{}</cellXfs>", r#"<xf numFmtId="164"/>"#.repeat(100_000));
    let workbook = raw_book_with_styles(&styles, r#"<row r="1"><c r="A1" s="99999"><v>4711</v></c></row>"#);

    let bot = Bot::start().await;
    bot.model.chat(Reply::tool("read_file", json!({"path": "styles.xlsx"}))).chat("Read.");
    bot.chat.ask(Post::text("read this").document("styles.xlsx", workbook), "Read.").await;
    Matcher::from("00004711").assert(bot.model.last(Purpose::Chat).tool_results()[0]);
}
