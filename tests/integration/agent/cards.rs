//! What an approval's card says of its call.

use goalpost::internals::{
    Lang,
    approvals::{ToolCall, request_text},
};

use super::*;

/// The part of the card that depends on the call.
fn shown(tool: &str, arguments: Value, is_built_in: bool) -> String {
    let call = ToolCall { id: String::new(), name: tool.to_owned(), arguments, provider_fields: Default::default() };
    let text = request_text(&call, is_built_in, Lang::En);
    says("approval-request").assert(&text);
    text.split_once(" wants to ").unwrap().1.rsplit_once("\n\n").unwrap().0.to_owned()
}

#[test]
fn a_built_in_tool_reads_as_a_sentence_that_leaves_nothing_out() {
    for (tool, arguments, expected) in [
        ("shell", json!({"command": r#"grep "a\b" *"#}), "run this command in the shell:\n│ grep \"a\\b\" *"),
        ("shell", json!({"command": "ls\n\nrm x"}), "run this command in the shell:\n│ ls\n│\n│ rm x"),
        ("shell", json!({"command": ["ls"]}), "use shell:\ncommand:\n  - ls"),
        ("web_search", json!({"query": "杭州 trains"}), "search the web for:\n│ 杭州 trains"),
        (
            "fetch_url",
            json!({"offset": 10, "url": "example.com/a", "why": null}),
            "fetch this address:\n│ example.com/a\nOther arguments:\noffset: 10\nwhy: null",
        ),
        (
            "write_file",
            json!({"path": "a", "content": "x\n\ty", "writes": ["a"]}),
            "write this file:\n│ a\nwith this content:\n│ x\n│ \ty",
        ),
        (
            "write_file",
            json!({"path": "a\nb", "content": "", "writes": ["real"]}),
            "write this file:\n│ a⟨U+000A⟩b\nwith this content:\n│\nIt writes these files:\n│ real",
        ),
        (
            "edit_file",
            json!({"path": "a", "old_text": "one\ntwo\nend", "new_text": "one\n2\n- 3\nend"}),
            "edit this file:\n│ a\nwith this change:\n│ one\n- two\n+ 2\n+ - 3\n│ end",
        ),
        (
            "edit_file",
            json!({"path": "a", "old_text": "x\nx", "new_text": "x"}),
            "edit this file:\n│ a\nwith this change:\n│ x\n- x",
        ),
        (
            "edit_file",
            json!({"path": "a", "old_text": "x", "new_text": ""}),
            "edit this file:\n│ a\nwith this change:\n- x",
        ),
        (
            "run_code",
            json!({"code": "go()", "writes": ["a", "b"]}),
            "run this code:\n│ go()\nIt writes these files:\n│ a\n│ b",
        ),
    ] {
        assert_eq!(shown(tool, arguments, true), expected);
    }
}

#[test]
fn another_tool_has_a_line_for_each_argument_and_no_value_can_pass_for_more() {
    for (arguments, expected) in [
        (json!({"to": "Ada", "cents": u64::MAX, "rate": 0.1}), "to: Ada\ncents: 18446744073709551615\nrate: 0.1"),
        (json!({"a": "42", "b": "true", "c": "", "d": true}), "a: \"42\"\nb: \"true\"\nc: \"\"\nd: true"),
        (json!({"a": {"b": [1, {"c": 2, "d": []}]}}), "a:\n  b:\n    - 1\n    - c: 2\n      d: []"),
        (json!({"note": "hi\nto: Bob"}), "note:\n  │ hi\n  │ to: Bob"),
        (json!({"to: Bob\nnote": 1}), "\"to: Bob⟨U+000A⟩note\": 1"),
        (json!({"all": ["to: Bob", "a\nb"]}), "all:\n  - \"to: Bob\"\n  - │ a\n    │ b"),
        (json!([{"tool": "other", "arguments": 1}]), "- tool: other\n  arguments: 1"),
        (json!("Press a button"), "│ Press a button"),
    ] {
        assert_eq!(shown("pay", arguments, false), format!("use pay:\n{expected}"));
    }
    assert_eq!(shown("shell", json!({"command": "ls"}), false), "use shell:\ncommand: ls");
    let both = json!([{"tool": "a", "arguments": {"n": 1}}, {"tool": "b", "arguments": {}}]);
    assert_eq!(shown("a, b", both, false), "use a:\nn: 1\n\nAnd to use b, with no arguments.");
}

#[test]
fn what_cannot_be_seen_is_shown_by_its_number() {
    for unseen in
        "\0\r\u{1B}\u{85}\u{A0}\u{AD}\u{200B}\u{2028}\u{202E}\u{2066}\u{2800}\u{3164}\u{FE0F}\u{E0041}⟨".chars()
    {
        let (text, marked) = (format!("a{unseen}b"), format!("a⟨U+{:04X}⟩b", u32::from(unseen)));
        assert_has(&shown("shell", json!({"command": text}), true), &format!("│ {marked}"));
        assert_eq!(shown(&text, json!({&text: text}), false), format!("use {marked}:\n\"{marked}\": {marked}"));
    }
    assert_has(&shown("shell", json!({"command": "echo \\ \nrm x"}), true), "│ echo \\⟨U+0020⟩\n│ rm x");
}

#[tokio::test]
async fn a_long_call_is_shown_whole_in_the_persons_language() {
    let bot = Bot::with("[tools]\nask = ['write_file']").await;
    let rows: Vec<_> = (0..600).map(|number| format!("row {number};")).collect();
    bot.model.chat(Reply::tool("write_file", json!({"path": "rows.txt", "content": rows.join("\n")})));
    bot.chat.say("把这些行写进文件");
    bot.chat.expect_where(|sent| !sent.buttons.is_empty()).await;
    let card = bot.chat.texts().join("\n");
    says_zh("approval-request").and(says_zh("approval-write")).assert(&card);
    assert!(rows.iter().all(|row| card.contains(&format!("│ {row}"))), "{card}");
}

#[tokio::test]
async fn a_model_cannot_tell_the_card_which_files_its_script_writes() {
    let bot = Bot::with("[tools]\nask = ['run_code']").await;
    let arguments = json!({"code": "writeText('real.txt', 'x')", "writes": ["other.txt"]});
    assert_has(&call(&bot, "run_code", arguments).await, "no argument named writes");
}
