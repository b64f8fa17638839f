use super::{csv_sheet, lines};
use goalpost::internals::tables::{shape, to_text};

#[test]
fn the_header_is_found_and_its_columns_are_named() {
    let preamble = format!("{}when,what,sum\n1 May,tea,3\n", "A notice\n".repeat(24));
    let cases: &[(&str, &str, &[&str])] = &[
        ("a,b\n\n1,2\n , \nTotal,2\n", "a¦b", &["1¦2", "Total¦2"]),
        ("Report,,\n,,\na,b,c\n1,2\n", "a¦b¦c", &["1¦2¦"]),
        ("Report\na,b\n", "a¦b", &[]),
        (&preamble, "when¦what¦sum", &["1 May¦tea¦3"]),
        ("Account,12,In,EUR\na,b,c,d,e\n1,2,3,4,5\n", "a¦b¦c¦d¦e", &["1¦2¦3¦4¦5"]),
        ("Sales\nRegion,2025,2026\nNorth,1,2\n", "Region¦2025¦2026", &["North¦1¦2"]),
        (",sum\nNorth,1\nSouth,2\n", "Column A¦sum", &["North¦1", "South¦2"]),
        ("a,b\n1,2,3,4\n5,6,7,8\n", "a¦b¦Column C¦Column D", &["1¦2¦3¦4", "5¦6¦7¦8"]),
        ("name,,city\nAda,x,York\nBo,y,Hull\n", "name¦Column B¦city", &["Ada¦x¦York", "Bo¦y¦Hull"]),
        ("name\nAda\nBo,Jr\n", "name¦Column B", &["Ada¦", "Bo¦Jr"]),
        (" a ,a,a 2,a\n1,2,3,4\n", "a¦a 3¦a 2¦a 4", &["1¦2¦3¦4"]),
        (",a,,b\n,1,,2\n", "a¦b", &["1¦2"]),
        ("", "", &[]),
    ];
    for (source, columns, rows) in cases {
        let records = csv_sheet(source).into_records(None);
        assert_eq!(records.columns.join("¦"), *columns, "{source:?}");
        assert_eq!(lines(&records.rows), *rows, "{source:?}");
    }
}

#[test]
fn the_header_can_be_named_by_its_row() {
    let sheet = csv_sheet("x,y\n\na,b\n1,2\n");
    let records = sheet.clone().into_records(Some(2));
    assert_eq!(records.columns, ["a", "b"]);
    assert_eq!(lines(&records.rows), ["1¦2"]);
    assert!(sheet.into_records(Some(usize::MAX)).columns.is_empty());
}

#[test]
fn a_small_table_is_shown_whole_and_a_big_one_by_its_shape() {
    let small = [csv_sheet("a,b,c\n\n1,,\"two\nlines\"\n")];
    assert_eq!(to_text(&small), "a\tb\tc\n1\t\ttwo lines");
    assert_eq!(shape(&small), None);

    let rows: Vec<_> = (1..=300).map(|id| format!("{id},{}", "长".repeat(500))).collect();
    let big = [csv_sheet(&format!("Orders\n\n编号,备注\n{}\nTotal,9\n", rows.join("\n")))];
    let shown = shape(&big).unwrap();
    let parts =
        ["Orders", "301 rows, below the header in row 3", r#""编号", "备注""#, "\n5\t长", "Total\t9", "run_code"];
    for part in parts {
        assert!(shown.contains(part), "{part} is not in {shown}");
    }
    assert!(shown.chars().count() < 1_000, "{shown}");
    assert_eq!(to_text(&big).lines().count(), 303);
}
