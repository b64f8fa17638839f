//! Example turns, put before a thread. With its tools alone, SmolLM3 prints calls as text, asks the user their own
//! question back, and answers Chinese in English. Rules in the system prompt do not mend that.

use crate::{chat::Entry, i18n::Lang, model::Request};
use goalpost_engine::{Call, Message};
use serde_json::json;

struct Script {
    /// A request, the file's text, and the report.
    file: [&'static str; 3],
    sum: [&'static str; 2],
    talk: [[&'static str; 2]; 3],
}

const ENGLISH: Script = Script {
    file: [
        "Think of two colours, and save them in example.md.",
        "# Colours\n\n1. Red: warm and bold\n2. Blue: cool and calm\n",
        "I saved two colours, red and blue, in example.md.",
    ],
    sum: ["What is 37 times 412?", "37 times 412 is 15244."],
    talk: [
        ["I need an indoor hobby.", "You could try drawing, baking or chess. Which sounds most like you?"],
        ["Which ocean is the largest?", "The Pacific, which covers about a third of the Earth."],
        [
            "Those were only examples. Our real chat begins now.",
            "Understood. Tell me what you need, and I will keep it in mind.",
        ],
    ],
};

const CHINESE: Script = Script {
    file: [
        "想两种颜色，存到 example.md。",
        "# 颜色\n\n1. 红色：热烈醒目\n2. 蓝色：清爽沉静\n",
        "我已把红色和蓝色存到 example.md。",
    ],
    sum: ["37 乘 412 是多少？", "37 乘 412 等于 15244。"],
    talk: [
        ["我想找个室内的爱好。", "可以试试画画、烘焙或下棋。你对哪个最感兴趣？"],
        ["最大的海洋是哪个？", "是太平洋，约占地球表面积的三分之一。"],
        ["以上只是示例，现在正式开始。", "好的。请告诉我你的需要，我会记住的。"],
    ],
};

/// Only tools that are on offer are shown.
pub fn primer(request: &Request) -> Vec<Message> {
    if request.tools.is_empty() {
        return Vec::new();
    }
    let is_chinese = |entry: &Entry| matches!(entry, Entry::User(prompt) if Lang::written_in(&prompt.text).is_some());
    let Script { file, sum, talk } = if request.entries.iter().any(is_chinese) { CHINESE } else { ENGLISH };
    let user = |text: &str| Message::User(text.to_owned());
    let answer = |text: &str| Message::Assistant(text.to_owned(), Vec::new());
    let written = format!("Wrote {} bytes to example.md.", file[1].len());
    let mut turns = Vec::new();
    for (asked, name, arguments, result, report) in [
        (file[0], "write_file", json!({"path": "example.md", "content": file[1]}), written, file[2]),
        (sum[0], "calculator", json!({"expression": "37 * 412"}), "15244".to_owned(), sum[1]),
    ] {
        if request.tools.iter().any(|tool| tool.name == name) {
            let call = Message::Assistant(String::new(), vec![Call { name: name.to_owned(), arguments }]);
            turns.extend([user(asked), call, Message::Result(result), answer(report)]);
        }
    }
    turns.extend(talk.into_iter().flat_map(|[asked, said]| [user(asked), answer(said)]));
    turns
}
