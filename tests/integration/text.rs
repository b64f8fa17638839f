//! Bytes into text, and back.

use encoding_rs::{BIG5, Encoding, GBK, ISO_8859_15, SHIFT_JIS, UTF_8, WINDOWS_1251, WINDOWS_1252};
use goalpost::internals::text::{Editable, decode, decode_page, decode_typed, fold, read_duration};
use std::time::Duration;

const FRENCH: &str = "Nom;Ville;Solde\r\nHélène;Orléans;980,50 €\r\n";
const CHINESE: &str = "姓名,部门,工资\r\n张伟,财务部,8500\r\n";
const JAPANESE: &str = "会議は来週の月曜日に開かれます。\n";

fn saved(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    encoding.encode(text).0.into_owned()
}

fn marked(text: &str) -> Vec<u8> {
    format!("\u{FEFF}{text}").into_bytes()
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(order).collect()
}

#[test]
fn text_is_read_and_an_edit_is_saved_in_the_files_own_encoding() {
    let check = |text: &str, save: &dyn Fn(&str) -> Vec<u8>| {
        assert_eq!(decode(&save(text)), text);
        let file = Editable::read(&save(text)).expect(text);
        assert_eq!(file.text, text);
        let edited = format!("{text}42\n{text}");
        assert_eq!(file.encode(&edited), save(&edited), "{text}");
    };
    for (text, encoding) in [
        ("", UTF_8),
        (CHINESE, UTF_8),
        (CHINESE, GBK),
        (FRENCH, WINDOWS_1252),
        (JAPANESE, SHIFT_JIS),
        ("訂單編號,客戶名稱\n1,臺北貿易有限公司\n", BIG5),
        ("Счёт оплачен вовремя\n", WINDOWS_1251),
    ] {
        check(text, &|text| saved(text, encoding));
    }
    check(CHINESE, &marked);
    check(CHINESE, &|text| utf16(text, u16::to_le_bytes));
    check(CHINESE, &|text| utf16(text, u16::to_be_bytes));
}

#[test]
fn a_long_file_is_judged_by_its_first_words_beyond_ascii() {
    let late = "1,2\n".repeat(100_000) + CHINESE;
    assert!(decode(&saved(&late, GBK)) == late);
    // The sample ends inside a character.
    let long = "请".repeat(90_000);
    assert!(decode(long.as_bytes()) == long);
}

#[test]
fn an_edit_that_does_not_fit_the_encoding_is_saved_as_marked_utf8() {
    // Shift_JIS would write the yen sign as a backslash.
    for (text, encoding, added) in [(FRENCH, WINDOWS_1252, "张伟"), (CHINESE, GBK, "🙂"), (JAPANESE, SHIFT_JIS, "¥")]
    {
        let edited = format!("{text}{added}");
        assert_eq!(Editable::read(&saved(text, encoding)).unwrap().encode(&edited), marked(&edited));
    }
}

#[test]
fn what_would_lose_bytes_cannot_be_edited() {
    for bytes in
        [&"请把这份日志看一遍".as_bytes()[..25], b"\xEF\xBB\xBFcaf\xE9 noir", b"\xFF\xFEa\0\0\xD8", b"\x01\0\x02\0"]
    {
        assert!(Editable::read(bytes).is_none(), "{bytes:?}");
    }
}

#[test]
fn a_page_is_read_by_its_mark_its_header_its_tag_and_then_detection() {
    let late = format!("<style>{}</style><meta charset=l9>", "p {} ".repeat(500));
    for (head, header, encoding) in [
        ("<meta charset=gbk>", Some("ISO-8859-15"), ISO_8859_15),
        ("<meta charset='iso-8859-15'/>", Some("no-such"), ISO_8859_15),
        ("<META CONTENT='text/html; Charset=ISO-8859-15' HTTP-EQUIV=Content-Type>", None, ISO_8859_15),
        ("<!-- <meta charset=gbk> --><link charset=gbk><meta charset=no-such><meta charset=l9>", None, ISO_8859_15),
        ("<script>write('<meta charset=gbk>')</script><meta charset=l9>", None, ISO_8859_15),
        (late.as_str(), None, ISO_8859_15),
        ("<meta charset=utf-16>", None, UTF_8),
        ("<meta name=description content='a; charset=gbk'>", None, UTF_8),
        ("<meta http-equiv=content-type content='text/html; charset'>", None, WINDOWS_1252),
    ] {
        let page = format!("{head}<p>{FRENCH}");
        assert_eq!(decode_page(&saved(&page, encoding), header), page);
    }
    let page = format!("<meta charset=gbk>{FRENCH}");
    assert_eq!(decode_page(&marked(&page), Some("big5")), page);
}

#[test]
fn a_typed_file_is_utf8_or_has_a_mark() {
    for bytes in [saved(CHINESE, UTF_8), marked(CHINESE), utf16(CHINESE, u16::to_be_bytes)] {
        assert_eq!(decode_typed(&bytes).unwrap(), CHINESE);
    }
    assert_eq!(decode_typed("a \u{FFFD}\rb".as_bytes()).unwrap(), "a \u{FFFD}\nb");
    for bytes in [saved(CHINESE, GBK), saved(FRENCH, WINDOWS_1252), b"a\0=\x001\0".to_vec()] {
        assert!(decode_typed(&bytes).unwrap_err().to_string().contains("UTF-8"));
    }
}

#[test]
fn an_accent_compares_alike_however_it_is_composed() {
    assert_eq!(fold("CAFE\u{301}"), fold("café"));
    assert_ne!(fold("cafe"), fold("café"));
}

#[test]
fn a_length_of_time_too_long_to_hold_is_refused() {
    for (written, millis) in [
        ("1h 30m", Some(5_400_000)),
        ("1m23.456000000s", Some(83_456)),
        ("3153600000s", Some(3_153_600_000_000)),
        ("18446744073709551615s1000ms", None),
        ("18446744073709551615.5s 500ms", None),
        ("18 446 744 073 709 551 615s 1000ms", None),
        ("18446744073709551615s 1000ms -18446744073709551615s", None),
    ] {
        assert_eq!(read_duration(written), millis.map(Duration::from_millis), "{written}");
    }
}
