//! What `read_file` makes of each format.

mod archives;
mod make;
mod office;
mod pdf;
mod samples;

use super::*;
use make::*;

async fn text_of(bot: &Bot, name: &str, content: impl AsRef<[u8]>) -> String {
    upload(bot, name, content).await;
    read(bot, name).await
}

fn has_in_order(text: &str, parts: &[&str]) -> bool {
    parts.iter().try_fold(text, |rest, part| Some(rest.split_once(*part)?.1)).is_some()
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    assert!(has_in_order(text, parts), "{parts:?} are not in this order in:\n{text}");
}

#[track_caller]
fn assert_row(text: &str, cells: &[&str]) {
    assert!(text.lines().any(|line| has_in_order(line, cells)), "no line has {cells:?} in:\n{text}");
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
        assert_eq!(text_of(&bot, name, content).await, table);
    }
}

#[tokio::test]
async fn a_big_csv_is_first_shown_as_its_shape() {
    let bot = Bot::start().await;
    let rows: Vec<_> = (1..=5000).map(|number| format!("order-{number},{number}")).collect();
    let text = text_of(&bot, "orders.csv", format!("order,amount\n{}", rows.join("\n"))).await;
    assert_has(&text, "amount");
    assert_has(&text, "run_code");
    assert!(!text.contains("order-250"), "{text}");
}

#[tokio::test]
async fn html_is_read_as_text_or_as_its_source() {
    let bot = Bot::start().await;
    let page = "<html><script>track()</script><p>Fish &amp; chips</p></html>";
    write(&bot, "menu.html", page).await;
    assert_eq!(read(&bot, "menu.html").await.trim(), "Fish & chips");
    assert_eq!(call(&bot, "read_file", json!({"path": "menu.html", "raw": true})).await, page);
    assert_eq!(text_of(&bot, "export.xls", page).await.trim(), "Fish & chips");
}

#[tokio::test]
async fn a_file_that_cannot_be_read_gives_the_reason() {
    let bot = Bot::start().await;
    let files = [
        ("cut.pdf", b"%PDF-1.4\n1 0 obj".to_vec(), "The PDF cannot be read"),
        ("cut.docx", zip(&[("word/document.xml", "<a/>")])[..40].to_vec(), "damaged or cut short"),
        ("letter.odt", zip(&[("mimetype", "application/vnd.oasis.opendocument.text")]), "as DOCX"),
        ("mail.msg", compound(&[("/Subject", b"Hello")]), "no Word, PowerPoint or Excel file"),
        ("scan.tiff", b"II*\0\x08\0".to_vec(), "This is a picture"),
        ("data.bin", vec![1, 0, 2, 0], "not text"),
    ];
    for (name, content, error) in files {
        assert_has(&text_of(&bot, name, content).await, error);
    }
}

#[tokio::test]
async fn a_text_that_mentions_a_pdfs_header_is_still_text() {
    let bot = Bot::start().await;
    let note = "Each such file starts with %PDF-1.4 or the like.";
    assert_eq!(text_of(&bot, "note.txt", note).await, note);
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
    assert_has(&text_of(&bot, "log.txt", &"请把这份日志看一遍".as_bytes()[..25]).await, "请把这份日志看一");
}
