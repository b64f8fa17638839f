use encoding_rs::{BIG5, EUC_JP, EUC_KR, GBK, SHIFT_JIS};

use super::*;

const SCAN: &str = "q 612 0 0 792 0 0 cm /Picture Do Q\n";

/// One line in a font that has no ToUnicode.
fn in_cid_font(cmap: &str, collection: &str, codes: &[u8]) -> String {
    let font = format!(
        "<< /Type /Font /Subtype /Type0 /BaseFont /Song /Encoding /{cmap} /DescendantFonts [<< /Type /Font \
         /Subtype /CIDFontType0 /BaseFont /Song /CIDSystemInfo << /Registry (Adobe) /Ordering ({collection}) >> >>] >>"
    );
    let hex: Vec<_> = codes.iter().map(|byte| format!("{byte:02x}")).collect();
    pdf_with(&font, &[(&format!("BT /F1 12 Tf 72 600 Td <{}> Tj ET", hex.concat()), "")])
}

fn in_utf16(text: &str) -> String {
    in_cid_font("UniGB-UCS2-H", "GB1", &text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>())
}

/// A table without lines, drawn a column at a time.
fn table(rows: &[[&str; 4]]) -> String {
    let mut drawing = String::new();
    for column in 0..4 {
        for (row, cells) in rows.iter().enumerate().filter(|(_, cells)| !cells[column].is_empty()) {
            // Headings stand to the left of their amounts, as a spreadsheet prints them.
            let indent = if cells[column].starts_with(char::is_numeric) { 50 } else { 0 };
            drawing += &at(72 + 110 * column + indent, 600 - 14 * row, cells[column]);
        }
    }
    drawing
}

#[tokio::test]
async fn a_pdf_is_read_line_by_line_to_the_edge_of_the_page() {
    let bot = Bot::start().await;
    let drawing = [at(72, 30, "420"), at(72, 44, "Total due"), at(72, 700, "Invoice")].concat();
    assert_eq!(text_of(&bot, "invoice.pdf", pdf(&[&drawing])).await, "Invoice\n\nTotal due\n420");
}

#[tokio::test]
async fn chinese_japanese_and_korean_are_read_in_their_predefined_encodings() {
    let bot = Bot::start().await;
    let cases = [
        ("GBK-EUC-H", "GB1", GBK, "每月 租金"),
        ("GBKp-EUC-H", "GB1", GBK, "每月租金"),
        ("GB-EUC-H", "GB1", GBK, "每月租金"),
        ("B5pc-H", "CNS1", BIG5, "烏龍茶"),
        ("90msp-RKSJ-H", "Japan1", SHIFT_JIS, "見積書を"),
        ("EUC-H", "Japan1", EUC_JP, "見積書を"),
        ("KSCms-UHC-HW-H", "Korea1", EUC_KR, "계약서"),
    ];
    for (cmap, collection, encoding, text) in cases {
        let file = in_cid_font(cmap, collection, &encoding.encode(text).0);
        assert_eq!(text_of(&bot, &format!("{cmap}.pdf"), file).await, text, "{cmap}");
    }
    assert_eq!(text_of(&bot, "unicode.pdf", in_utf16("付款期限")).await, "付款期限");
}

#[tokio::test]
async fn a_font_in_the_standard_encoding_is_read() {
    let bot = Bot::start().await;
    let font = HELVETICA.replace(">>", "/Encoding /StandardEncoding >>");
    let file = pdf_with(&font, &[(&at(72, 600, r"The \256rst berth"), "")]);
    assert_eq!(text_of(&bot, "letter.pdf", file).await, "The first berth");
}

#[tokio::test]
async fn radicals_become_their_characters_and_nothing_else_changes() {
    let bot = Bot::start().await;
    let file = in_utf16("\u{2f49}\u{2f08}\u{2ea0}\u{2ed4}，m²");
    assert_eq!(text_of(&bot, "receipt.pdf", file).await, "月人民门，m²");
}

#[tokio::test]
async fn text_that_cannot_be_decoded_is_said_to_be_missing() {
    let bot = Bot::start().await;
    let file = in_cid_font("Identity-H", "Identity", &[0, 1, 0, 2]);
    assert_has(&text_of(&bot, "glyphs.pdf", file).await, "Some text of page 1 is missing");
}

#[tokio::test]
async fn a_table_keeps_its_rows_and_its_empty_cells_from_page_to_page() {
    let bot = Bot::start().await;
    let first = table(&[
        ["Details", "Debit", "Credit", "Balance"],
        ["Rent", "900.00", "", "4100.00"],
        ["Refund", "", "250.00", "4350.00"],
    ]);
    let second = table(&[["Interest", "", "1.50", "4351.50"], ["Wages", "", "800.00", "5151.50"]]);
    let expected = "[Page 1]\n\
        | Details | Debit | Credit | Balance |\n\
        | Rent | 900.00 |  | 4100.00 |\n\
        | Refund |  | 250.00 | 4350.00 |\n\n\
        [Page 2]\n\
        | Interest |  | 1.50 | 4351.50 |\n\
        | Wages |  | 800.00 | 5151.50 |";
    assert_eq!(text_of(&bot, "statement.pdf", pdf(&[&first, &second])).await, expected);
}

#[tokio::test]
async fn a_table_that_lies_on_its_side_is_read_by_row() {
    let bot = Bot::start().await;
    let rows = table(&[["Item", "Origin", "Grade", "Stock"], ["Figs", "Turkey", "", "None"]]);
    let text = text_of(&bot, "landscape.pdf", pdf(&[&format!("0 1 -1 0 700 0 cm\n{rows}")])).await;
    assert_eq!(text, "| Item | Origin | Grade | Stock |\n| Figs | Turkey |  | None |");
}

#[tokio::test]
async fn prose_is_read_a_column_at_a_time() {
    let bot = Bot::start().await;
    let mut drawing = at(72, 700, "A headline that is long enough to run across both of the columns under it");
    for line in 0..4 {
        drawing += &at(72, 600 - 12 * line, &format!("left {line} is all about the library and its books"));
        drawing += &at(320, 600 - 12 * line, &format!("right {line} is all about the pool and its roof"));
    }
    let text = text_of(&bot, "news.pdf", pdf(&[&drawing])).await;
    assert_in_order(&text, &["A headline", "left 0", "left 3", "right 0", "right 3"]);
}

#[tokio::test]
async fn the_fields_and_notes_of_every_page_are_read() {
    let bot = Bot::start().await;
    let first = "<< /Subtype /Widget /T (f1) /TU (Name) /V <FEFF738B5EFA56FD> >> \
        << /Subtype /Widget /T (Fee) /V (5 \\240) >> << /Subtype /Widget /T (Phone) /DV (none given) >>";
    let second = "<< /Subtype /Widget /Parent << /T (Size) /V /Large >> >> << /Subtype /Widget /T (Agreed) /V /Off >> \
        << /Subtype /Widget /T (City) /V (2) /Opt [[(1) (Bergen)] [(2) (Oslo)]] >> \
        << /Subtype /FreeText /Contents (Paid in cash) >>";
    let text = text_of(&bot, "form.pdf", pdf_with(HELVETICA, &[("", first), ("", second)])).await;
    assert_in_order(&text, &["f1 (Name): 王建国", "Fee: 5 €", "Phone: (empty)", "[Page 2]"]);
    assert_in_order(&text, &["[Page 2]", "Size: Large", "Agreed: (not selected)", "City: Oslo", "Paid in cash"]);
}

#[tokio::test]
async fn each_page_that_is_a_scan_or_has_pictures_is_named() {
    let bot = Bot::start().await;
    let stamped = format!("{SCAN}{}", at(400, 600, "RECEIVED"));
    let recognised = format!("{SCAN}3 Tr {}", at(72, 600, "Terms"));
    let illustrated = format!("q 300 0 0 200 50 50 cm /Picture Do Q {}", at(72, 600, "Floor plan"));
    let file = pdf(&[&at(72, 600, "Cover"), SCAN, &stamped, &recognised, &illustrated]);
    let text = text_of(&bot, "lease.pdf", file).await;
    assert_in_order(&text, &["[Page 1]\nCover", "Page 2 is a scan or", "Page 3 is a scan or", "RECEIVED"]);
    assert_in_order(&text, &["may have mistakes", "Terms", "Page 5 has pictures", "Floor plan"]);
}

/// These were encrypted with pypdf. All have an owner's password, and the last a user's too.
#[tokio::test]
async fn an_encrypted_pdf_is_read_unless_it_needs_a_password() {
    let bot = Bot::start().await;
    let files: [(&str, &[u8], &str); 4] = [
        ("rc4-128.pdf", include_bytes!("encrypted/rc4-128.pdf"), "Hail is covered"),
        ("aes-128.pdf", include_bytes!("encrypted/aes-128.pdf"), "Hail is covered"),
        ("aes-256.pdf", include_bytes!("encrypted/aes-256.pdf"), "Hail is covered"),
        ("locked.pdf", include_bytes!("encrypted/locked.pdf"), "needs a password"),
    ];
    for (name, content, expected) in files {
        assert_has(&text_of(&bot, name, content).await, expected);
    }
}

#[tokio::test]
async fn the_header_need_not_be_at_the_first_byte() {
    let bot = Bot::start().await;
    let file = pdf(&[&at(72, 600, "Seat 9A")]);
    for (name, before) in [("ticket.pdf", "\r\n"), ("download", "Warning: headers already sent\n")] {
        assert_eq!(text_of(&bot, name, format!("{before}{file}")).await, "Seat 9A");
    }
}

#[tokio::test]
async fn a_pdf_of_too_many_pages_is_refused() {
    let bot = Bot::start().await;
    assert_has(&text_of(&bot, "tome.pdf", pdf(&[""; 2001])).await, "2001 pages, and at most 2000");
}
