use super::*;

const ORDERS: &str = "订单,金额,账号\nA1,\"1,234.50\",6222020200112233445\nA2,0.10,007\nA3,,1\n";

async fn run(bot: &Bot, code: &str) -> String {
    call(bot, "run_code", json!({"code": code})).await
}

/// Each expression prints the text beside it, or throws an error that contains what follows a `!`.
async fn check(bot: &Bot, cases: &[(&str, &str)]) {
    let line = |(code, _): &(&str, &str)| {
        format!("try {{ console.log({code}) }} catch (e) {{ console.log('!' + e.message) }} console.log('~~')")
    };
    let printed = run(bot, &cases.iter().map(line).collect::<Vec<_>>().join("\n")).await;
    let results: Vec<_> = printed.split("\n~~").map(str::trim).collect();
    assert_eq!(results.len(), cases.len() + 1, "{printed}");
    for ((code, expected), result) in cases.iter().zip(results) {
        match expected.strip_prefix('!') {
            Some(part) => assert!(result.starts_with('!') && result.contains(part), "{code} gave {result}"),
            None => assert_eq!(result, *expected, "{code}"),
        }
    }
}

async fn received(bot: &Bot, name: &str) -> Vec<u8> {
    call(bot, "send_file", json!({"path": name})).await;
    let find = |all: &[Sent]| all.iter().flat_map(|sent| &sent.files).find(|file| file.name == name).cloned();
    find(&bot.chat.until(|all| find(all).is_some()).await).unwrap().bytes
}

#[tokio::test]
async fn two_exports_become_a_workbook_of_their_mismatches() {
    let bot = Bot::start().await;
    upload(&bot, "orders.csv", ORDERS).await;
    run(&bot, "writeTable('bank.xlsx', [['order', 'paid'], ['A1', 1234.4], ['A2', 0.1], ['A3', null]])").await;
    let code = "const paid = new Map(readTable('bank.xlsx').map(row => [row.order, row.paid]));
        const rows = readTable('orders.csv').map(row => ({...row, gap: Decimal(row.金额 || 0).minus(paid.get(row.订单) || 0)}));
        writeTable('out/mismatches.xlsx', rows.filter(row => !row.gap.isZero()))";
    assert_eq!(run(&bot, code).await, "Wrote out/mismatches.xlsx (1 row).");
    let expected = r#"[{订单: "A1", 金额: "1,234.50", 账号: "6222020200112233445", gap: 0.1}]"#;
    assert_eq!(run(&bot, "readTable('out/mismatches.xlsx')").await, expected);
    assert_has(&run(&bot, "readText('out/mismatches.xlsx')").await, "6222020200112233445");
}

#[tokio::test]
async fn a_script_gives_its_result_however_it_is_written() {
    let bot = Bot::start().await;
    for (code, result) in [
        ("total = 6; total * 7", "42"),
        ("console.log('a', 1); console.error('b'); 3", "a 1\nb"),
        ("const n = await Promise.resolve(2); n + 1", "3"),
        ("console.log('once');\nreturn await {n: 1} // done", "once\n{n: 1}"),
        ("async function main() { await 0; return 'late' } main()", "late"),
        ("Promise.resolve().then(() => console.log('after')); undefined", "after"),
        ("try { await Promise.reject(new Error('no')) } catch { console.log('caught') }", "caught"),
        ("```js\n1 + 1\n```", "2"),
        ("const unused = 1", "The script printed nothing. Use console.log to see a value."),
        ("console.table([{a: 1}, {a: 2, b: 'x'}])", "a\tb\n1\n2\tx"),
    ] {
        assert_eq!(run(&bot, code).await, result, "{code}");
    }
}

#[tokio::test]
async fn any_value_is_printed_and_dates_are_in_utc() {
    let mut bot = Bot::prepare(Channel::Telegram, "").await;
    bot.home.env("TZ", "CST-8");
    bot.serve().await;
    let cases = [
        (
            "{n: 2n ** 70n, 'a b': [Decimal('1.50'), '1', null]}",
            "{n: 1180591620717411303424,\n \"a b\": [1.5, \"1\", null]}",
        ),
        (
            "new Map([['a', 1]]), new Set([1, 2]), /x/g, new RangeError('far')",
            r#"Map [["a", 1]] Set [1, 2] /x/g RangeError: far"#,
        ),
        ("(a => (a.self = a))({})", "{self: [circular]}"),
        ("[{a: 1}, {a: 2}]", "[{a: 1},\n {a: 2}]"),
        (
            "new Date('2026/3/1'), new Date(2026, 2, 1, 9, 30), new Date('no')",
            "2026-03-01 2026-03-01 09:30:00 Invalid Date",
        ),
    ];
    check(&bot, &cases).await;
    assert!(run(&bot, "Array(5000).fill(0)").await.ends_with("0, … 4900 more]"));
}

#[tokio::test]
async fn an_error_has_its_line_and_the_output_so_far() {
    let bot = Bot::start().await;
    let result = run(&bot, "console.log('began');\nconst row = {};\n  row.total.toFixed(2);").await;
    assert_eq!(result, "began\nTypeError: cannot read property 'toFixed' of undefined\nLine 3: row.total.toFixed(2);");
    for (code, part) in [
        ("1;\nlet = = 3", "Line 2: let = = 3"),
        ("1;\nreturn readText('none.txt')", "Line 2: return readText('none.txt')"),
        ("async function main() {\nthrow new Error('lost')\n}\nmain(); 1", "Error: lost\nLine 2"),
        ("throw 'plain'", "Thrown: plain"),
        ("await new Promise(() => {})", "nothing will settle"),
        ("const fs = require('fs')", "no modules"),
        ("import fs from 'fs'", "no modules"),
        ("await import('os')", "no modules"),
        ("import pandas as pd\ndf = pd.read_csv('a.csv')", "not Python"),
        ("print(1)", "not Python"),
        ("setTimeout(() => {}, 1)", "no timers"),
    ] {
        assert_has(&run(&bot, code).await, part);
    }
}

#[tokio::test]
async fn a_failed_script_writes_nothing() {
    let bot = Bot::start().await;
    write(&bot, "kept.txt", "old").await;
    for failure in ["throw new Error('no')", "Promise.reject(new Error('no')); 1", "(function f() { f() })()"] {
        let result = run(&bot, &format!("writeText('kept.txt', 'new'); writeText('added.txt', 'x'); {failure}")).await;
        assert_has(&result, "Nothing was written");
    }
    assert_eq!(run(&bot, "console.log(listFiles(), readText('kept.txt'))").await, r#"["kept.txt"] old"#);
}

#[tokio::test]
async fn a_script_reads_its_own_writes_and_only_its_workspace() {
    let bot = Bot::start().await;
    write(&bot, "a.txt", "old").await;
    let cases = [
        ("(writeText('./a.txt', 'new'), readText('/workspace/a.txt', 'utf8'))", "new"),
        ("(writeText('d/b.html', '<p>Hi</p>'), readText('d/b.html'))", "<p>Hi</p>"),
        ("listFiles(), listFiles('d')", r#"["a.txt", "d/b.html"] ["d/b.html"]"#),
        ("readText('../goalpost.toml')", "!outside the workspace"),
        ("writeText('../b.txt', '')", "!outside the workspace"),
        ("readTable('d/b.html')", "!Use readText"),
        ("readText()", "!path"),
        ("writeText('b.json', {})", "!JSON.stringify"),
        ("writeText('b.xlsx', 'a,b')", "!writeTable"),
        ("writeText('big.txt', 'x'.repeat(33 << 20))", "!32 MiB"),
        ("[typeof std, typeof os, typeof fetch, typeof process].join()", "undefined,undefined,undefined,undefined"),
    ];
    check(&bot, &cases).await;
    assert_eq!(read(&bot, "a.txt").await, "new");
    run(&bot, "writeText('names.csv', '姓名')").await;
    assert_eq!(received(&bot, "names.csv").await, "\u{feff}姓名".as_bytes());
}

#[tokio::test]
async fn a_script_that_never_ends_costs_one_call() {
    let bot = Bot::with("[tools]\ntimeout = \"3s\"").await;
    for code in ["for (;;) try { for (;;) {} } catch {}", "/(a+)+$/.test('a'.repeat(60) + 'b')"] {
        let result = run(&bot, &format!("console.log('began');\n{code}")).await;
        assert_has(&result, "began\nThe script ran out of time");
    }
    assert_eq!(run(&bot, "1 + 1").await, "2");
}

#[tokio::test]
async fn a_script_that_grows_without_end_costs_one_call() {
    let bot = Bot::with("[tools]\noutput_chars = 600").await;
    for (code, part) in [
        ("const all = []; for (;;) all.push(new ArrayBuffer(1e8))", "out of memory"),
        ("function again() { return again() + 1 } again()", "call stack"),
        ("for (;;) console.log('x'.repeat(1e5))", "printed too much"),
    ] {
        assert_has(&run(&bot, code).await, part);
    }
    let long = run(&bot, "for (let n = 0; n < 5000; n++) console.log('行', n); writeText('a.txt', 'a')").await;
    assert!(long.starts_with("行 0\n") && long.ends_with("行 4999\nWrote a.txt (1 byte)."), "{long}");
    assert_eq!(long.matches("left out").count(), 1, "{long}");
}

#[tokio::test]
async fn a_sheet_is_chosen_and_named() {
    let bot = Bot::start().await;
    let code = "writeTable('year.xlsx', {North: [{n: 1}, {n: 2}], South: [['n'], [3]], None: []})";
    assert_eq!(run(&bot, code).await, "Wrote year.xlsx (North: 2 rows, South: 1 row, None: 0 rows).");
    assert_has(&run(&bot, "readTable('year.xlsx').length").await, "2\n[Read sheet \"North\" of year.xlsx");
    upload(&bot, "parts.zip", received(&bot, "year.xlsx").await).await;
    upload(&bot, "two.csv", "a,b\nc,d\n1,2\n").await;
    let cases = [
        ("readTable('year.xlsx', 'south')", "[{n: 3}]"),
        ("readTable('year.xlsx', {sheet: 1})", "[{n: 3}]"),
        ("readTable('year.xlsx', {sheet: 'South', header: false})", "[[\"n\"],\n [3]]"),
        ("readTable('year.xlsx', 'None')", "[]"),
        ("readTable('year.xlsx', 'East')", r#"!["North","South","None"]"#),
        ("readTable('year.xlsx', {sheetName: 'South'})", "!no option sheetName"),
        ("readTable('two.csv', {header: 2})", r#"[{c: "1", d: "2"}]"#),
        ("readText('parts.zip/xl/workbook.xml').includes('South')", "true"),
    ];
    check(&bot, &cases).await;
}

#[tokio::test]
async fn a_header_below_other_rows_is_named() {
    let bot = Bot::start().await;
    upload(&bot, "titled.csv", "Sales,,\ncity,year,total\nOslo,2025,1\nRome,2026,2\n").await;
    assert_has(&run(&bot, "readTable('titled.csv').length").await, "2\n[Took row 2 of titled.csv as the header");
}

#[tokio::test]
async fn a_number_that_decimal_commas_make_ambiguous_is_pointed_out() {
    let bot = Bot::start().await;
    upload(&bot, "lager.csv", "Ware;Menge;Preis\nMehl;1.200;-9,50 €\nSalz;80;2,75 €\n").await;
    let result = run(&bot, "readTable('lager.csv').length").await;
    assert_has(&result, "lager.csv has \"-9,50 €\", so Decimal and Number may misread its \"1.200\"");
    upload(&bot, "stock.csv", "item;count;price\nflour;1,200;9.50\nsalt;80;2.75\n").await;
    assert_eq!(run(&bot, "readTable('stock.csv').length").await, "2");
}

#[tokio::test]
async fn a_misspelt_column_is_pointed_out() {
    let bot = Bot::start().await;
    upload(&bot, "orders.csv", ORDERS).await;
    let result = run(&bot, "readTable('orders.csv').filter(row => row.金頟 > 0).length").await;
    assert_eq!(
        result,
        "0\n[orders.csv has no column \"金頟\", so it was undefined. It has [\"订单\",\"金额\",\"账号\"].]"
    );
    let code =
        "const row = await readTable('orders.csv')[2]; row.seen = row.hasOwnProperty('订单'); JSON.stringify(row)";
    assert_eq!(run(&bot, code).await, r#"{"订单":"A3","金额":"","账号":"1","seen":true}"#);
}

#[tokio::test]
async fn every_kind_of_cell_is_written_or_refused() {
    let bot = Bot::start().await;
    let through =
        |cell: &str| format!("(writeTable('t.xlsx', [{{id: 'a', cell: {cell}}}]), [readTable('t.xlsx')[0].cell])");
    let cells = [
        ("Decimal('19.90')", "[19.9]"),
        ("12n", "[12]"),
        ("6222020200112233445n", r#"["6222020200112233445"]"#),
        ("new Date('2026-03-01')", r#"["2026-03-01"]"#),
        ("null", "[null]"),
        ("true", "[true]"),
        ("'=1+1'", r#"["=1+1"]"#),
        ("0 / 0", r#"!rows[0]["cell"]: it is NaN"#),
        ("[1]", "!cannot hold"),
    ]
    .map(|(cell, result)| (through(cell), result));
    let mut cases: Vec<_> = cells.iter().map(|(code, result)| (code.as_str(), *result)).collect();
    cases.extend([
        (
            "(writeTable('t.csv', [{a: 1}, {b: 2, a: 3}]), readTable('t.csv'))",
            "[{a: \"1\", b: \"\"},\n {a: \"3\", b: \"2\"}]",
        ),
        ("writeTable('t.csv', ['a'])", "!rows[0] is not an object"),
        ("writeTable('t.csv', {a: 1})", "!array of objects"),
    ]);
    check(&bot, &cases).await;
    assert_eq!(run(&bot, "writeTable('none.xlsx', [])").await, "Wrote none.xlsx (0 rows).");
}

#[tokio::test]
async fn a_chart_is_a_picture() {
    let bot = Bot::start().await;
    let chart = "{type: 'bar', labels: [2025, 2026], series: [{name: 'Sales', values: ['1,200', Decimal(900)]}]}";
    assert_has(&run(&bot, &format!("writeChart('sales.svg', {chart})")).await, "must end in .png");
    assert_has(&run(&bot, "writeChart('sales.png', {type: 'bar'})").await, "labels must be an array");
    assert_eq!(run(&bot, &format!("writeChart('sales.png', {chart})")).await, "Wrote sales.png (a chart).");
    call(&bot, "send_file", json!({"path": "sales.png"})).await;
    bot.chat.until(|all| all.iter().flat_map(|sent| &sent.files).any(|file| file.bytes.starts_with(b"\x89PNG"))).await;
    bot.chat.echo("thanks").await;
    let photos = bot.telegram.calls_to("sendPhoto");
    assert_eq!((photos.len(), bot.telegram.calls_to("sendDocument").len()), (1, 1));
    assert!(photos[0].files[0].bytes.starts_with(b"\x89PNG"));
}

#[tokio::test]
async fn a_picture_that_is_refused_as_a_photo_arrives_once_as_a_file() {
    let bot = Bot::start().await;
    let refusal = json!({"ok": false, "error_code": 400, "description": "Bad Request: PHOTO_INVALID_DIMENSIONS"});
    bot.telegram.faults.on("sendPhoto").always().answer(400, refusal);
    run(&bot, "writeChart('sales.png', {type: 'bar', labels: ['May'], series: [{values: [1]}]})").await;
    call(&bot, "send_file", json!({"path": "sales.png"})).await;
    bot.chat.echo("thanks").await;
    assert_eq!((bot.telegram.calls_to("sendPhoto").len(), bot.telegram.calls_to("sendDocument").len()), (1, 1));
}

#[tokio::test]
async fn decimals_are_exact_and_read_what_exports_write() {
    let cases = [
        ("new Decimal(0.1).plus(0.2), Decimal(1) instanceof Decimal", "0.3 true"),
        ("Decimal('6222020200112233445').plus(1n).times(10)", "62220202001122334460"),
        ("Decimal(2).div(3), Decimal(-7).mod(2), Decimal(-7).divToInt(2)", "0.6666666666666666666666666667 -1 -3"),
        ("Decimal('1.05').pow(2), Decimal(2).pow(-2), Decimal('1.21').sqrt()", "1.1025 0.25 1.1"),
        ("Decimal('1.005').toFixed(2), Decimal(0).toFixed(2), Decimal(-2.5).round()", "1.01 0.00 -3"),
        ("Decimal('0.125').toDP(2, Decimal.ROUND_HALF_EVEN), Decimal(1234).toSD(2)", "0.12 1200"),
        ("Decimal.sum(['0.1', '0.2']), Decimal.max(1, '10', 9), Decimal.sub(1, '0.9')", "0.3 10 0.1"),
        (
            "Decimal('1.0').eq(1), Decimal(9).cmp(10), Decimal(9) < Decimal(10), Decimal(1) + Decimal(2)",
            "true -1 true 3",
        ),
        ("`${Decimal('1.50')}`, JSON.stringify([Decimal(2)])", r#"1.5 ["2"]"#),
        (
            "['1,234.50', '¥1,200', ' -$5 ', '￥-5', '(7.5)', '12 元', '15%', '.5', '1E+3'].map(Decimal)",
            "[1234.5, 1200, -5, -5, -7.5, 12, 0.15, 0.5, 1000]",
        ),
        ("Decimal('980,50')", "!decimal mark"),
        ("Decimal('1.234,50')", "!decimal mark"),
        ("Decimal('0,125')", "!decimal mark"),
        ("Decimal('1.2万')", "!cannot read"),
        ("Decimal('--5')", "!cannot read"),
        ("Decimal(NaN)", "!cannot read NaN"),
        ("Decimal('')", "!empty cell"),
        ("Decimal(1).plus(undefined)", "!column's name"),
        ("Decimal(1).div(0)", "!Division by zero"),
        ("Decimal('6222020200112233445') * 1", "!lose"),
        ("Decimal.set({precision: 3, rounding: Decimal.ROUND_DOWN}).div(2, 3)", "0.666"),
    ];
    check(&Bot::start().await, &cases).await;
}
