use super::*;

async fn search(bot: &Bot, arguments: Value) -> String {
    call(bot, "search_files", arguments).await
}

#[tokio::test]
async fn a_search_reads_any_encoding_and_its_line_numbers_are_read_files() {
    let bot = Bot::start().await;
    let table = "姓名,部门,城市\r\n张伟,市场部,北京\r\n王芳,财务部,杭州\r\n李娜,研发部,上海\r\n";
    upload(&bot, "gbk.csv", encoding_rs::GBK.encode(table).0).await;
    let utf16: Vec<_> = "\u{feff}first\n财务部 pays".encode_utf16().flat_map(u16::to_le_bytes).collect();
    upload(&bot, "utf16.txt", utf16).await;
    write(&bot, "page.html", "<html>\n<body>\n\n<p class=x>财务部</p>").await;
    let found = "gbk.csv:3: 王芳,财务部,杭州\npage.html:4: <p class=x>财务部</p>\nutf16.txt:2: 财务部 pays";
    assert_eq!(search(&bot, json!({"query": "财务部"})).await, found);
    for (path, line, text) in [("gbk.csv", 3, "王芳"), ("page.html", 4, "<p class=x>"), ("utf16.txt", 2, "财务部 pays")]
    {
        let shown = call(&bot, "read_file", json!({"path": path, "start_line": line, "end_line": line})).await;
        assert!(shown.starts_with(text) && shown.lines().count() == 2, "{shown}");
    }
}

#[tokio::test]
async fn a_query_is_plain_text_unless_it_is_called_a_regex_and_a_path_narrows_it() {
    let bot = Bot::start().await;
    write(&bot, "src/a.rs", "fn Total(x)\nlet axb = 1;").await;
    write(&bot, "docs/[id]/b.md", "total a.b").await;
    let (first, second, other) = ("src/a.rs:1: fn Total(x)", "src/a.rs:2: let axb = 1;", "docs/[id]/b.md:1: total a.b");
    for (arguments, expected) in [
        (json!({"query": "a.b"}), other),
        (json!({"query": "Total"}), first),
        (json!({"query": "^let a.b", "regex": true}), second),
        (json!({"query": "total", "path": "src"}), first),
        (json!({"query": "total", "path": "*.MD"}), other),
        (json!({"query": "total", "path": "docs/[id]/*.{md,txt}"}), other),
        (json!({"pattern": "total", "path": "/workspace/src/a.rs"}), first),
        (json!({"query": "a.rs"}), "src/a.rs (its name matches)"),
        (json!({"query": "absent"}), "No matches."),
    ] {
        assert_eq!(search(&bot, arguments.clone()).await, expected, "{arguments}");
    }
    Matcher::from(first).and("no valid regex").assert(&search(&bot, json!({"query": "total(", "regex": true})).await);
    assert_has(&search(&bot, json!({"query": "x", "path": "nowhere"})).await, "no file to search");
    assert_has(&search(&bot, json!({"query": "x", "path": "../*"})).await, "outside the workspace");
    assert_has(&search(&bot, json!({"query": ""})).await, "Give a query");
}

#[tokio::test]
async fn documents_are_searched_and_what_was_not_is_named() {
    let bot = Bot::start().await;
    call(&bot, "run_code", json!({"code": "writeTable('sales.xlsx', [{city: 'Oslo'}, {city: 'Bergen'}])"})).await;
    upload(&bot, "cut.pdf", "%PDF-1.4\n1 0 obj").await;
    upload(&bot, "data.bin", b"Bergen\0").await;
    let found = search(&bot, json!({"query": "bergen"})).await;
    Matcher::from("[Not searched, not text: data.bin]").and("[Not searched, unreadable: cut.pdf]").assert(&found);
    let line: usize = found.strip_prefix("sales.xlsx:").expect(&found).split(':').next().unwrap().parse().unwrap();
    assert!(call(&bot, "read_file", json!({"path": "sales.xlsx", "start_line": line})).await.starts_with("Bergen"));
}

#[tokio::test]
async fn what_a_search_shows_is_bounded() {
    let bot = Bot::start().await;
    write(&bot, "long.txt", &format!("{}needle{}", "前".repeat(5000), "后".repeat(5000))).await;
    let found = search(&bot, json!({"query": "needle"})).await;
    assert!(found.contains("前needle后") && found.chars().count() < 300, "{found}");

    call(&bot, "run_code", json!({"code": "for (let n = 0; n < 6; n++) writeText(n + '.log', 'hit\\n'.repeat(500))"}))
        .await;
    let found = search(&bot, json!({"query": "hit"})).await;
    Matcher::from("0.log: 500 lines match in all").and("1.log:1: hit").and("There are more matches").assert(&found);
    assert_eq!(found.lines().count(), 101);
}

#[tokio::test]
async fn a_range_of_lines_says_where_it_ends_and_how_to_go_on() {
    let bot = Bot::with("[tools]\noutput_chars = 120").await;
    write(&bot, "a.txt", &format!("one\ntwo\nthree\nfour\n{}\nsix", "x".repeat(50))).await;
    let long = format!("{}\n[Line 5 goes on. Read on with raw true and offset 39.]", "x".repeat(20));
    for (start, end, expected) in [
        (2, 3, "two\nthree\n[Lines 2 to 3 of 6.]"),
        (0, 1, "one\n[Lines 1 to 1 of 6.]"),
        (3, 0, "three\nfour\n[Lines 3 to 4 of 6. Read on with start_line 5.]"),
        (5, 5, &long),
        (6, 99, "six\n[Lines 6 to 6 of 6.]"),
        (7, 9, "The text has only 6 lines"),
        (3, 2, "end_line is before start_line"),
    ] {
        assert_eq!(
            call(&bot, "read_file", json!({"path": "a.txt", "start_line": start, "end_line": end})).await,
            expected
        );
    }
}
