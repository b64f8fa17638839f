use super::{assert_fails, workbook_text, zipped};
use goalpost::internals::tables::{Format, read};

fn book(rows: &[String], manifest: &str) -> Vec<u8> {
    let table = format!(r#"<table:table table:name="Data">{}</table:table>"#, rows.concat());
    zipped(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", &format!("<manifest:manifest>{manifest}</manifest:manifest>")),
        ("content.xml", &format!("<office:document-content>{table}</office:document-content>")),
    ])
}

fn row(repeated: u32, cells: &[String]) -> String {
    format!(r#"<table:table-row table:number-rows-repeated="{repeated}">{}</table:table-row>"#, cells.concat())
}

fn cell(kind: &str, attributes: &str, shown: &str) -> String {
    format!(r#"<table:table-cell office:value-type="{kind}" {attributes}><text:p>{shown}</text:p></table:table-cell>"#)
}

fn gap(repeated: u32) -> String {
    format!(r#"<table:table-cell table:number-columns-repeated="{repeated}"/>"#)
}

#[test]
fn an_ods_keeps_its_dates_formats_and_merged_cells() {
    let first = [
        cell("string", r#"table:number-rows-spanned="2""#, "North"),
        cell("date", r#"office:date-value="2026-03-01""#, "1/3/26"),
        cell("date", r#"office:date-value="2026-03-01T18:00:00""#, "1/3/26"),
        cell("time", r#"office:time-value="PT37H30M00S""#, "37:30"),
        cell("float", r#"office:value="812.456""#, "812"),
        gap(16_000),
    ];
    let second = [
        "<table:covered-table-cell/>".to_owned(),
        cell("percentage", r#"office:value="0.125" table:number-columns-repeated="2""#, "13%"),
        cell("float", r#"office:value="1040""#, "01040"),
        cell("float", r#"office:value="6222021234567890123""#, "6.22E+18"),
        r#"<table:table-cell table:formula="of:=SUM([.E1:.E2])"/>"#.to_owned(),
    ];
    let rows = [row(3, &[gap(5)]), row(1, &first), row(1, &second), row(1_000_000, &[gap(16_384)])];
    let expected = "## Data\nNorth\t2026-03-01\t2026-03-01 18:00:00\t37:30:00\t812.456\n\
        North\t12.5%\t12.5%\t01040\t6222021234567890123\t=SUM([.E1:.E2]) (no stored value)";
    assert_eq!(workbook_text(&book(&rows, "")), expected);
}

#[test]
fn far_corners_are_refused_before_a_grid_is_built() {
    let one = || cell("float", r#"office:value="1""#, "1");
    let rows = [row(1, &[one()]), row(1_000_000, &[gap(1)]), row(1, &[gap(90), one()])];
    assert_fails(read(&book(&rows, ""), Format::Workbook), "too large");
}

/// Each has two values six million cells apart, and few enough for the grid, so only the check before it can refuse.
#[test]
fn no_way_of_writing_far_corners_gets_past_the_check() {
    let one = || cell("float", r#"office:value="1""#, "1");
    let corners = |between: &str, last: String| [row(1, &[one()]), between.to_owned(), row(1, &[gap(5), last])];
    let empty_rows = |attributes: &str| format!("<table:table-row {attributes}>{}</table:table-row>", gap(1));
    let inside = |inner: &str| row(1_000_000, &[format!("<table:table-cell>{inner}</table:table-cell>")]);
    let far = row(1_000_000, &[gap(1)]);
    for (rows, cause) in [
        (corners(&inside("<table:table-row/>"), one()), "inside another"),
        (corners(&inside("<table:table/>"), one()), "inside another"),
        (corners(&inside("<other:table-row/>"), one()), "too large"),
        (
            corners(&empty_rows(r#"other:number-rows-repeated="1" table:number-rows-repeated="1000000""#), one()),
            "too large",
        ),
        (corners(&empty_rows(r#"table:number-rows-repeated="9999999999""#), one()), "too large"),
        (corners(&far, r#"<table:table-cell office:value="1"/>"#.to_owned()), "too large"),
    ] {
        assert_fails(read(&book(&rows, ""), Format::Workbook), cause);
    }
}

#[test]
fn a_password_is_named() {
    let manifest = "<manifest:file-entry><manifest:encryption-data/></manifest:file-entry>";
    assert_fails(read(&book(&[], manifest), Format::Workbook), "needs a password");
}
