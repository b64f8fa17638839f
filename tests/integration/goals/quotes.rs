use goalpost::internals::goals::{asked_for, has_quote};

#[test]
fn a_quote_is_found_however_a_model_has_copied_it() {
    for (text, quote, is_found) in [
        ("**Total:**   1,204.50\r\n", "Total: 1,204.50", true),
        ("| tea | 42 |\n| jam | 7 |", "tea, 42", true),
        ("1. Elm Park\n2. Rose Garden", "Elm Park\nRose Garden", true),
        ("a\tb\n1\t2", "a,b\\n1,2", true),
        ("It rains all day, and then it clears.", "It rains [...] it clears", true),
        ("它整天下雨，然后放晴。", "它整天下雨……放晴", true),
        ("See [the map](https://maps.test/1) first", "See the map first", true),
        ("It’s ＯＫ — really", "it's OK - really", true),
        ("The answer is 42.", "42", true),
        ("The answer is 1420.", "42", false),
        ("It rains, and then it clears.", "it clears ... It rains", false),
        ("18 mismatches", "20 mismatches", false),
        ("anything", "", false),
        ("anything", "…", false),
    ] {
        assert_eq!(has_quote(text, quote), is_found, "{quote:?} in {text:?}");
    }
}

#[test]
fn a_file_is_asked_for_only_where_a_text_wants_it_made() {
    for (text, name) in [
        ("Save three ideas to gifts.txt.", Some("gifts.txt")),
        ("menu.md is written", Some("menu.md")),
        ("想三个点子，存到 gifts.txt。", Some("gifts.txt")),
        ("把结果保存为差异.xlsx并发给我", Some("差异.xlsx")),
        ("Explain closures in Node.js", None),
        ("Summarise https://docs.test/guide.pdf", None),
        ("Go to docs.test/guide.pdf", None),
        ("The summary covers README.md", None),
    ] {
        assert_eq!(asked_for(text).next(), name, "{text}");
    }
}
