//! What reaches the user of a file that the agent wrote or changed.

use super::*;

const ROSTER: &str = "姓名,部门,工资\r\n张伟,市场部,9800\r\n王芳,财务部,8700\r\n李娜,研发部,7600\r\n";

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[tokio::test]
async fn an_edit_keeps_the_encoding_and_all_the_other_text() {
    type Encode = fn(&str) -> Vec<u8>;
    let bot = Bot::start().await;
    let french = "Prénom;Société;Montant\r\nHélène;Crédit Général;9800\r\nFrançois;Café de l'Été;12\r\n";
    let files: [(&str, &str, Encode); 4] = [
        ("gbk.csv", ROSTER, |text| encoding_rs::GBK.encode(text).0.into_owned()),
        ("western.csv", french, |text| encoding_rs::WINDOWS_1252.encode(text).0.into_owned()),
        ("utf16.csv", ROSTER, utf16),
        ("marked.txt", ROSTER, |text| format!("\u{feff}{text}").into_bytes()),
    ];
    for (name, text, encode) in files {
        upload(&bot, name, encode(text)).await;
        call(&bot, "edit_file", json!({"path": name, "old_text": "9800", "new_text": "9900"})).await;
        assert_eq!(sent_file(&bot, name).await, encode(&text.replace("9800", "9900")), "{name}");
    }
}

#[tokio::test]
async fn a_file_that_would_not_survive_an_edit_is_left_alone() {
    let bot = Bot::start().await;
    for (name, content) in
        [("broken.txt", &b"\xEF\xBB\xBFone \xFF"[..]), ("data.bin", b"one\0"), ("a.pdf", b"%PDF-1.4 one")]
    {
        upload(&bot, name, content).await;
        let edit = json!({"path": name, "old_text": "one", "new_text": "three"});
        assert_has(&call(&bot, "edit_file", edit).await, "left as it is");
        assert_eq!(sent_file(&bot, name).await, content);
    }
}

#[tokio::test]
async fn a_csv_reaches_the_user_with_one_byte_order_mark_whichever_tool_wrote_it() {
    let bot = Bot::with(&format!("{AUTO}[tools]\nshell = true\nsandbox = \"none\"")).await;
    write(&bot, "名单.csv", "姓名").await;
    write(&bot, "marked.CSV", "\u{feff}姓名").await;
    call(&bot, "run_code", json!({"code": "writeText('script.csv', '姓名')"})).await;
    call(&bot, "shell", json!({"command": "printf 姓名 | tee shell.csv > data.json; printf a,b > ascii.csv"})).await;
    for name in ["名单.csv", "marked.CSV", "script.csv", "shell.csv"] {
        assert_eq!(sent_file(&bot, name).await, "\u{feff}姓名".as_bytes(), "{name}");
    }
    assert_eq!(sent_file(&bot, "data.json").await, "姓名".as_bytes());
    assert_eq!(sent_file(&bot, "ascii.csv").await, b"a,b");
}

#[tokio::test]
async fn text_is_not_saved_under_the_name_of_a_format_that_is_not_text() {
    let bot = Bot::start().await;
    for (name, advice) in [("costs.XLSX", "writeTable"), ("a.docx", ".md"), ("a.pdf", ".html"), ("a.png", "writeChart")]
    {
        assert_has(&write(&bot, name, "Item,Cost").await, advice);
    }
    let code = "writeText('fine.txt', 'x'); writeText('a.docx', 'x')";
    assert_has(&call(&bot, "run_code", json!({"code": code})).await, "Nothing was written");
    assert_has(&call(&bot, "list_files", json!({})).await, "no files");
}

#[tokio::test]
async fn a_scripts_files_are_kept_all_or_none() {
    let bot = Bot::with("[tools]\nworkspace_files = 2").await;
    let code = "for (const name of 'abc') writeText(name, 'x')";
    assert_has(&call(&bot, "run_code", json!({"code": code})).await, "quota of 2 files");
    assert_has(&call(&bot, "list_files", json!({})).await, "no files");
    assert_has(&bot.model.last(Purpose::Chat).system, "run_code");
}

#[tokio::test]
async fn a_big_table_is_first_shown_as_its_shape() {
    let bot = Bot::start().await;
    let rows: String = (1..=5000).map(|number| format!("order{number},{number}\n")).collect();
    upload(&bot, "orders.csv", format!("id,amount\n{rows}")).await;
    let shape = read(&bot, "orders.csv").await;
    assert!(shape.contains("run_code") && shape.contains("amount") && !shape.contains("order2500"), "{shape}");
    let last = call(&bot, "read_file", json!({"path": "orders.csv", "start_line": 5001})).await;
    assert_eq!(last, "order5000,5000\n[Lines 5001 to 5001 of 5001.]");
    assert_has(&call(&bot, "read_file", json!({"path": "orders.csv", "offset": 10})).await, "order500,");
}
