use super::*;

fn paragraph(properties: &str, text: &str) -> String {
    format!("<p><pPr>{properties}</pPr><r><t>{text}</t></r></p>")
}

fn docx(body: &str) -> Vec<u8> {
    zip(&[("word/document.xml", &word_part(body))])
}

#[tokio::test]
async fn a_contracts_clauses_have_the_numbers_that_word_shows() {
    let bot = Bot::start().await;
    let level = |depth: usize, format: &str, pattern: &str, more: &str| {
        format!(r#"<lvl ilvl="{depth}"><start val="1"/><numFmt val="{format}"/><lvlText val="{pattern}"/>{more}</lvl>"#)
    };
    let levels = [
        level(0, "chineseCounting", "第%1条", ""),
        level(1, "decimal", "%1.%2", "<isLgl/>"),
        level(2, "lowerRoman", "(%3)", ""),
    ];
    let numbering = format!(
        r#"<abstractNum abstractNumId="7">{}</abstractNum><num numId="1"><abstractNumId val="7"/></num>
        <num numId="2"><abstractNumId val="7"/><lvlOverride ilvl="0"><startOverride val="21"/></lvlOverride></num>"#,
        levels.concat()
    );
    let styles = r#"<style styleId="1"><name val="heading 1"/><pPr><numPr><numId val="1"/></numPr></pPr></style>
        <style styleId="Clause"><basedOn val="1"/></style>"#;
    let item = |list: usize, depth: usize, text: &str| {
        paragraph(&format!(r#"<numPr><ilvl val="{depth}"/><numId val="{list}"/></numPr>"#), text)
    };
    let clause = |text: &str| paragraph(r#"<pStyle val="Clause"/>"#, text);
    let body = [
        clause("期限"),
        item(1, 1, "Start"),
        item(1, 1, "End"),
        item(1, 2, "Notice"),
        clause("费用"),
        item(1, 1, "Rent"),
        item(2, 0, "附则"),
    ];
    let file = zip(&[
        ("word/document.xml", &word_part(&body.concat())),
        ("word/numbering.xml", &word_part(&numbering)),
        ("word/styles.xml", &word_part(styles)),
    ]);
    let expected = "# 第一条 期限\n1.1 Start\n1.2 End\n(i) Notice\n# 第二条 费用\n2.1 Rent\n第二十一条 附则";
    assert_eq!(text_of(&bot, "contract.docx", file).await, expected);
}

#[tokio::test]
async fn a_word_table_keeps_each_cell_under_its_heading() {
    let bot = Bot::start().await;
    let cell = |properties: &str, text: &str| format!("<tc><tcPr>{properties}</tcPr>{}</tc>", paragraph("", text));
    let rows = [
        [cell(r#"<gridSpan val="2"/>"#, "Service"), cell("", "Fee")].concat(),
        [cell(r#"<vMerge val="restart"/>"#, "Roof"), cell("", "Tiles"), cell("", "480")].concat(),
        [cell("<vMerge/>", ""), cell("", ""), cell("", "75")].concat(),
    ];
    let text = text_of(&bot, "fees.docx", docx(&format!("<tbl><tr>{}</tr></tbl>", rows.join("</tr><tr>")))).await;
    assert_eq!(text, "| Service |  | Fee |\n| Roof | Tiles | 480 |\n| Roof |  | 75 |");
}

#[tokio::test]
async fn all_around_a_word_documents_text_is_read_or_named() {
    let bot = Bot::start().await;
    let body = r#"<p><r><t>The fee is </t></r><del><r><delText>100</delText></r></del><ins><r><t>200</t></r></ins>
        <r><footnoteReference id="1"/><commentReference id="0"/></r></p><p><r><drawing><blip/></drawing></r></p>"#;
    let file = zip(&[
        ("word/document.xml", &word_part(body)),
        ("word/header1.xml", &word_part(&paragraph("", "Draft"))),
        ("word/footnotes.xml", &word_part(&format!(r#"<footnote id="1">{}</footnote>"#, paragraph("", "Before tax")))),
        (
            "word/comments.xml",
            &word_part(&format!(r#"<comment id="0" author="Bob">{}</comment>"#, paragraph("", "Too high"))),
        ),
    ]);
    let text = text_of(&bot, "offer.docx", file).await;
    assert_in_order(&text, &["The fee is 200[footnote 1][comment 0]", "[Picture, not read]", "Draft"]);
    assert_in_order(&text, &["[footnote 1] Before tax", "[comment 0] Bob: Too high", "tracked changes"]);
}

#[tokio::test]
async fn slides_are_read_in_their_order_with_the_speakers_notes() {
    let bot = Bot::start().await;
    let slide = |text: &str| {
        format!(
            r#"<p:sld xmlns:p="p" xmlns:a="a"><p:cSld><p:spTree><p:sp><p:nvSpPr><p:nvPr><p:ph type="body"/></p:nvPr></p:nvSpPr>
            <p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp></p:spTree></p:cSld></p:sld>"#
        )
    };
    let order = r#"<p:presentation xmlns:p="p" xmlns:r="r"><p:sldIdLst><p:sldId id="257" r:id="b"/><p:sldId id="256" r:id="a"/></p:sldIdLst></p:presentation>"#;
    let slides = relationships(&[("a", "slide", "slides/slide1.xml"), ("b", "slide", "slides/slide2.xml")]);
    let file = zip(&[
        ("[Content_Types].xml", "<Types/>"),
        ("ppt/presentation.xml", order),
        ("ppt/_rels/presentation.xml.rels", &slides),
        ("ppt/slides/slide1.xml", &slide("Closing")),
        ("ppt/slides/slide2.xml", &slide("Opening")),
        ("ppt/slides/_rels/slide2.xml.rels", &relationships(&[("n", "notesSlide", "../notesSlides/notesSlide2.xml")])),
        ("ppt/notesSlides/notesSlide2.xml", &slide("Thank the hosts")),
        ("ppt/diagrams/data1.xml", "<dataModel><t><p><t>Plan</t></p></t></dataModel>"),
    ]);
    assert_in_order(&text_of(&bot, "talk.pptx", file).await, &["Opening", "Thank the hosts", "Closing", "Plan"]);
}

#[tokio::test]
async fn a_workbook_is_read_as_rows_however_far_apart_they_are() {
    let bot = Bot::start().await;
    let sheet = r#"<worksheet><sheetData>
        <row r="1"><c r="A1" t="inlineStr"><is><t>杭州</t></is></c><c r="C1"><v>21.5</v></c></row>
        <row r="1048576"><c r="B1048576" s="1"><v>45292</v></c></row></sheetData></worksheet>"#;
    let book = r#"<workbook xmlns:r="r"><sheets><sheet name="Sales" sheetId="1" r:id="a"/></sheets></workbook>"#;
    let file = zip(&[
        ("_rels/.rels", &relationships(&[("a", "officeDocument", "xl/workbook.xml")])),
        ("xl/workbook.xml", book),
        ("xl/_rels/workbook.xml.rels", &relationships(&[("a", "worksheet", "worksheets/one.xml")])),
        ("xl/styles.xml", r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#),
        ("xl/worksheets/one.xml", sheet),
    ]);
    let text = text_of(&bot, "sales.xlsx", file).await;
    assert_in_order(&text, &["Sales", "杭州", "2024-01-01"]);
    assert_row(&text, &["杭州", "21.5"]);
}

#[tokio::test]
async fn an_office_file_that_needs_a_password_says_so() {
    let bot = Bot::start().await;
    let package = compound(&[("/EncryptionInfo", b"key"), ("/EncryptedPackage", b"cipher")]);
    let manifest = "<manifest:manifest><manifest:encryption-data/></manifest:manifest>";
    let open =
        zip(&[("mimetype", "application/vnd.oasis.opendocument.spreadsheet"), ("META-INF/manifest.xml", manifest)]);
    // Each starts as its format does, and has its mark of encryption.
    let word = [&b"\xEC\xA5\xC1\0"[..], &[0; 6], b"\0\x01", &[0; 64]].concat();
    let excel = [&b"\x09\x08\x10\0"[..], &[0; 16], b"\x2F\0\x36\0", &[0; 54]].concat();
    let user = [&[0_u8; 12][..], b"\xDF\xC4\xD1\xF3", &[0; 16]].concat();
    let files = [
        ("new.docx", package.clone()),
        ("new.xlsx", package.clone()),
        ("new.pptx", package),
        ("open.ods", open),
        ("old.doc", compound(&[("/WordDocument", &word)])),
        ("old.xls", compound(&[("/Workbook", &excel)])),
        ("old.ppt", compound(&[("/Current User", &user), ("/PowerPoint Document", b"cipher")])),
    ];
    for (name, content) in files {
        let text = text_of(&bot, name, content).await;
        assert!(text.contains("needs a password"), "{name}: {text}");
    }
}
