use super::{assert_fails, csv_sheet, lines, text};
use goalpost::internals::tables::{Format, read};

#[test]
fn a_csv_is_read_as_it_was_saved() {
    let cases: &[(&str, &[&str])] = &[
        ("a,b\n1,2\n", &["a¦b", "1¦2"]),
        ("\u{feff}a\tb\r\n1,5\t2\r\n", &["a¦b", "1,5¦2"]),
        ("a|b\r1|2\r", &["a¦b", "1¦2"]),
        ("Name;Sum\nAda;1,50\nBo;2,75\n", &["Name¦Sum", "Ada¦1,50", "Bo¦2,75"]),
        ("Sales, March\nName;Sum\nAda;1,50\n", &["Sales, March", "Name¦Sum", "Ada¦1,50"]),
        ("name,tags\nAda,x;y;z\nBo,u;v;w\n", &["name¦tags", "Ada¦x;y;z", "Bo¦u;v;w"]),
        ("note\nyes; later\nno\n", &["note", "yes; later", "no"]),
        ("sep=^\r\na^b,c\r\n1^2,3\r\n", &["a¦b,c", "1¦2,3"]),
        ("a,b\n1,\"x;1\ny;2\nz;3\nw;\"\"4\"\"\"\n", &["a¦b", "1¦x;1\ny;2\nz;3\nw;\"4\""]),
        ("item,size\ndisk,5\" wide\nbox,2\n", &["item¦size", "disk¦5\" wide", "box¦2"]),
        ("a,b,c\n1\n,,\n1,2,3,4\nTotal,,3\n", &["a¦b¦c", "1", "", "1¦2¦3¦4", "Total¦¦3"]),
        ("\nTitle\n\n\na,b\n", &["", "Title", "", "", "a¦b"]),
        ("Title\r\n\r\na,b\r\n1,2\r\n", &["Title", "", "a¦b", "1¦2"]),
        ("id,order\n=\"007\",2026030122001400\t\n", &["id¦order", "007¦2026030122001400"]),
        ("", &[]),
    ];
    for (source, rows) in cases {
        assert_eq!(lines(&csv_sheet(source).rows), *rows, "{source:?}");
    }
}

#[test]
fn cells_stay_strings() {
    let cells = ["6222021234567890123", "01040", "1.50", "TRUE", " x "];
    assert_eq!(csv_sheet(&cells.join(",")).rows, [cells.map(text)]);
}

#[test]
fn a_chinese_export_is_decoded() {
    let source = "姓名,部门\n王建国,财务部\n李秀英,人力资源部\n张伟,市场营销部\n";
    let sheets = read(&encoding_rs::GBK.encode(source).0, Format::Csv).unwrap();
    assert_eq!(sheets, [csv_sheet(source)]);
}

#[test]
fn a_quote_that_never_closes_does_not_swallow_the_rest() {
    assert_fails(read(b"a,b\n1,\"open\n2,x\n3,y\n", Format::Csv), "quote opens in row 2");
}
