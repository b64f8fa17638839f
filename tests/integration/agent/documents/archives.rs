use super::*;

fn book(more: &[(&str, &str)]) -> Vec<u8> {
    let package = r#"<package><manifest><item id="a" href="a%20b.xhtml"/><item id="z" href="../text/z.xhtml"/>
        <item id="m" href="lost.xhtml"/></manifest>
        <spine><itemref idref="z"/><itemref idref="a"/><itemref idref="m"/></spine></package>"#;
    let files = [
        ("META-INF/container.xml", r#"<container><rootfile full-path="book/content.opf"/></container>"#),
        ("book/content.opf", package),
        ("book/a b.xhtml", r#"<html><body><p>The end.</p><img src="map.png"/></body></html>"#),
        ("text/z.xhtml", "<html><head><title/></head><body><p>The beginning.</p></body></html>"),
    ];
    zip(&[&files[..], more].concat())
}

#[tokio::test]
async fn a_book_is_read_in_the_order_of_its_spine() {
    let bot = Bot::start().await;
    let text = text_of(&bot, "story.epub", book(&[])).await;
    assert_in_order(&text, &["The beginning.", "The end.", "[Picture, not read]", "book/lost.xhtml is missing"]);
    let locks = r#"<encryption><CipherReference URI="text/z.xhtml"/></encryption>"#;
    assert_has(&text_of(&bot, "bought.epub", book(&[("META-INF/encryption.xml", locks)])).await, "DRM");
}

#[tokio::test]
async fn a_zip_is_listed_and_each_entry_read_as_what_it_is() {
    let bot = Bot::start().await;
    let name = "第三季度销售情况的总结报告.txt";
    let (local_name, invoice) = (encoding_rs::GBK.encode(name).0, pdf(&[&at(72, 600, "Invoice 7")]));
    let file = zip_of(&[
        Entry::new(&local_name, b"Sales rose"),
        Entry::new(br"bills\May.pdf", invoice.as_bytes()),
        Entry { is_locked: true, ..Entry::new(b"pay.txt", b"cipher") },
    ]);
    let listing = text_of(&bot, "papers.zip", file).await;
    assert_in_order(&listing, &["papers.zip/", name, "bills/May.pdf", "pay.txt (6 bytes, needs a password)"]);
    assert_eq!(read(&bot, &format!("papers.zip/{name}")).await, "Sales rose");
    assert_eq!(read(&bot, "papers.zip/bills/May.pdf").await, "Invoice 7");
    assert_has(&read(&bot, "papers.zip/pay.txt").await, "needs a password");
    assert_has(&read(&bot, "papers.zip/June.pdf").await, "has no entry June.pdf");
}

#[tokio::test]
async fn zips_inside_zips_are_read_to_a_limit() {
    let bot = Bot::start().await;
    let wrap = |inner: Vec<u8>, _| zip_of(&[Entry::new(b"in.zip", &inner), Entry::new(b"a.txt", b"Found")]);
    upload(&bot, "out.zip", (0..3).fold(zip(&[("a.txt", "Too deep")]), wrap)).await;
    assert_has(&read(&bot, "out.zip/in.zip").await, "out.zip/in.zip/");
    assert_eq!(read(&bot, "out.zip/in.zip/in.zip/a.txt").await, "Found");
    assert_has(&read(&bot, "out.zip/in.zip/in.zip/in.zip/a.txt").await, "only 3 deep");
}

#[tokio::test]
async fn a_zip_or_a_document_past_a_limit_is_refused() {
    let bot = Bot::start().await;
    let declaring = |name: &str, declared_size: usize| {
        zip_of(&[Entry { declared_size, ..Entry::new(name.as_bytes(), b"<more>than it declares</more>") }])
    };
    let names: Vec<_> = (0..10_001).map(|number| number.to_string()).collect();
    let many: Vec<_> = names.iter().map(|name| (name.as_str(), "")).collect();
    let files = [
        ("many.zip", zip(&many), "10001 entries, and at most 10000"),
        ("huge.zip", declaring("a.txt", 300 << 20), "300 MiB, and at most 256"),
        ("huge.docx", declaring("word/document.xml", 300 << 20), "300 MiB, and at most 256"),
        ("false.xlsx", declaring("xl/workbook.xml", 4), "The file is damaged"),
        ("false.pptx", declaring("ppt/presentation.xml", 4), "The file is damaged"),
    ];
    for (name, content, error) in files {
        assert_has(&text_of(&bot, name, content).await, error);
    }
    upload(&bot, "false.zip", declaring("a.txt", 4)).await;
    assert_has(&read(&bot, "false.zip/a.txt").await, "The file is damaged");
}

/// Each cell repeats a megabyte from the one above.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_document_that_takes_all_its_readers_memory_fails_only_that_call() {
    let bot = Bot::start().await;
    let first = format!("<tr><tc>{}</tc></tr>", "<p><r><t>&long;</t></r></p>".repeat(100));
    let rest = "<tr><tc><tcPr><vMerge/></tcPr></tc></tr>".repeat(1000);
    let source = format!(r#"<!DOCTYPE tbl [<!ENTITY long "{}">]><tbl>{first}{rest}</tbl>"#, "x".repeat(10_000));
    assert_has(&text_of(&bot, "endless.docx", zip(&[("word/document.xml", &source)])).await, "512 MiB of memory");
    assert_eq!(text_of(&bot, "next.pdf", pdf(&[&at(72, 600, "Still here")])).await, "Still here");
}
