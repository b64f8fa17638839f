use super::*;

fn pdf(line: &str) -> String {
    pdf_that_draws(&format!("BT /F1 12 Tf 72 700 Td ({line}) Tj ET"))
}

/// The drawing can call itself, as `/Again`.
fn pdf_that_draws(drawing: &str) -> String {
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> /XObject << /Again 4 0 R >> >> >>",
        &format!("<< /Length {} >>\nstream\n{drawing}\nendstream", drawing.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ];
    let (mut body, mut index) = ("%PDF-1.4\n".to_owned(), "xref\n0 6\n0000000000 65535 f \n".to_owned());
    for (number, object) in (1..).zip(objects) {
        index += &format!("{:010} 00000 n \n", body.len());
        body += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{body}{index}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", body.len())
}

fn crc32(bytes: &[u8]) -> u32 {
    let round = |crc: u32, _| crc >> 1 ^ (0xEDB8_8320 * (crc & 1));
    !bytes.iter().fold(!0, |crc, byte| (0..8).fold(crc ^ u32::from(*byte), round))
}

/// An archive without compression.
fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let (long, short) = (|number: usize| (number as u32).to_le_bytes(), |number: usize| (number as u16).to_le_bytes());
    let (mut body, mut index) = (Vec::new(), Vec::new());
    for (name, content) in files.iter().map(|(name, content)| (name.as_bytes(), content.as_bytes())) {
        let (sum, size) = (crc32(content).to_le_bytes(), long(content.len()));
        let header = [&[20, 0, 0, 0, 0, 0, 0, 0, 33, 0][..], &sum, &size, &size, &short(name.len()), &[0, 0]].concat();
        index.extend([&b"PK\x01\x02\x14\0"[..], &header, &[0; 10], &long(body.len()), name].concat());
        body.extend([&b"PK\x03\x04"[..], &header, name, content].concat());
    }
    let count = short(files.len());
    [&body[..], &index, b"PK\x05\x06\0\0\0\0", &count, &count, &long(index.len()), &long(body.len()), &[0, 0]].concat()
}

/// Style 1 is a date.
fn workbook(rows: &str) -> Vec<u8> {
    zip(&[
        (
            "xl/workbook.xml",
            r#"<workbook xmlns:r="r"><sheets><sheet name="Sales" sheetId="1" r:id="a"/></sheets></workbook>"#,
        ),
        (
            "xl/_rels/workbook.xml.rels",
            r#"<Relationships><Relationship Id="a" Target="worksheets/one.xml"/></Relationships>"#,
        ),
        ("xl/styles.xml", r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#),
        ("xl/worksheets/one.xml", &format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ])
}

#[tokio::test]
async fn a_pdf_is_read_as_text() {
    let bot = Bot::start().await;
    upload(&bot, "invoice.pdf", pdf("Total due 420 euros")).await;
    assert_eq!(read(&bot, "invoice.pdf").await, "Total due 420 euros");
}

#[tokio::test]
async fn a_workbook_is_read_as_rows_however_far_apart_they_are() {
    let bot = Bot::start().await;
    let rows = r#"<row r="1"><c r="A1" t="inlineStr"><is><t>杭州</t></is></c><c r="C1"><v>21.5</v></c></row>
        <row r="1048576"><c r="B1048576" s="1"><v>45292</v></c></row>"#;
    upload(&bot, "sales.xlsx", workbook(rows)).await;
    assert_eq!(read(&bot, "sales.xlsx").await, "## Sales\n杭州\t\t21.5\n\t2024-01-01");
}

#[tokio::test]
async fn a_csv_is_read_as_excel_saves_it() {
    let bot = Bot::start().await;
    let table = "城市,温度\r\n杭州,21";
    let utf16 = format!("\u{feff}{table}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let marked = format!("\u{feff}{table}").into_bytes();
    for (name, content) in
        [("gbk.csv", encoding_rs::GBK.encode(table).0.to_vec()), ("utf16.csv", utf16), ("bom.csv", marked)]
    {
        upload(&bot, name, content).await;
        assert_eq!(read(&bot, name).await, table);
    }
}

#[tokio::test]
async fn html_is_read_as_text_or_as_its_source() {
    let bot = Bot::start().await;
    let page = "<html><script>track()</script><p>Fish &amp; chips</p></html>";
    write(&bot, "menu.html", page).await;
    assert_eq!(read(&bot, "menu.html").await.trim(), "Fish & chips");
    assert_eq!(call(&bot, "read_file", json!({"path": "menu.html", "raw": true})).await, page);
}

#[tokio::test]
async fn a_damaged_or_binary_file_gives_an_error() {
    let bot = Bot::start().await;
    let without_font = pdf("Hello").replace("/F1 5", "/F2 5");
    let files = [
        ("cut.pdf", b"%PDF-1.4\n1 0 obj".to_vec(), "cannot be read"),
        ("font.pdf", without_font.into_bytes(), "cannot be read"),
        ("code.zip", zip(&[("a.txt", "a")]), "no readable XLSX"),
        ("data.bin", vec![1, 0, 2, 0], "not text"),
    ];
    for (name, content, error) in files {
        upload(&bot, name, content).await;
        assert_has(&read(&bot, name).await, error);
    }
}

#[tokio::test]
async fn a_pdf_that_overflows_its_parsers_stack_fails_only_that_call() {
    let bot = Bot::start().await;
    upload(&bot, "endless.pdf", pdf_that_draws("/Again Do")).await;
    assert_has(&read(&bot, "endless.pdf").await, "too deeply nested");
}

#[tokio::test]
async fn a_long_file_is_read_in_pages() {
    let bot = Bot::with("[tools]\noutput_chars = 600").await;
    upload(&bot, "long.txt", "前".repeat(500) + &"后".repeat(300)).await;
    assert_eq!(read(&bot, "long.txt").await, "前".repeat(500) + "\n[800 characters in all. Read on with offset 500.]");
    assert_eq!(call(&bot, "read_file", json!({"path": "long.txt", "offset": 500})).await, "后".repeat(300));
}

#[tokio::test]
async fn a_character_that_was_cut_in_half_does_not_garble_the_rest() {
    let bot = Bot::start().await;
    upload(&bot, "log.txt", &"请把这份日志看一遍".as_bytes()[..25]).await;
    assert_has(&read(&bot, "log.txt").await, "请把这份日志看一");
}
