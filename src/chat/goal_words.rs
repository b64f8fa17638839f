//! What follows `/goal`: a command in the words that people try, or an objective, which may begin with the same word.

use super::{
    COMMANDS, Parsed, Verb, first_word, fold, nearest,
    parse::{command, is_dash},
};

/// Each is a command only when it is all that was typed, or is followed by "the goal" or "please".
const ALONE: &[(Verb, &str)] = &[
    (Verb::GoalStatus, "status show view info progress state current 状态 查看 进度 进展 显示 当前"),
    (Verb::GoalPause, "pause stop halt pause-it stop-it 暂停 停止 停 停下 中止"),
    (Verb::GoalResume, "resume continue start go-on unpause retry restart 继续 恢复 开始 重试"),
    (Verb::GoalClear, "clear cancel cancel-it reset off abort delete remove end quit 取消 清除 删除 清空 放弃 结束"),
    (Verb::GoalDone, "done accept finished 完成 完成了 接受 验收"),
    (Verb::GoalList, "list ls history all 列表 历史 列出 全部"),
    (Verb::Help, "help usage 帮助 用法"),
];
const FILLERS: &str = "this the my goal goals for now please";
/// After one of these, the word before it is the verb of a sentence.
const SENTENCE_WORDS: &str =
    "a an the my our your his her their this these those some all every each up out off aside me us if whether that";
const BUDGET_UNITS: &str = "turns turn tokens token time minutes min 轮数 轮 时间 分钟";
const CHINESE: &[(Verb, &str)] = &[
    (Verb::GoalAdd, "添加 增加"),
    (Verb::GoalDrop, "删除 去掉"),
    (Verb::GoalEdit, "修改 编辑"),
    (Verb::GoalResume, "继续"),
    (Verb::GoalBudget, "预算"),
    (Verb::GoalDraft, "草稿"),
];

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// Without the punctuation around it.
fn bare(word: &str) -> String {
    fold(word.trim_matches(|c: char| !c.is_alphanumeric()))
}

pub(super) fn subcommand(word: &str) -> Option<Verb> {
    let word = if word == "fromchat" { "from-chat" } else { word };
    COMMANDS.iter().find(|spec| spec.sub == Some(word)).map(|spec| spec.verb)
}

pub(super) fn read(text: &str) -> Parsed {
    let words: Vec<_> = text.split_whitespace().map(bare).filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        return if text.contains(['?', '？']) { command(Verb::Help, "goal") } else { command(Verb::GoalStatus, "") };
    }
    let meant: Vec<_> = words.iter().map(String::as_str).filter(|word| !is_among(word, FILLERS)).collect();
    let meant = meant.join("-");
    let alone = meant
        .trim_start_matches('请')
        .trim_end_matches(['吧', '啊', '呀'])
        .trim_end_matches("目标")
        .trim_end_matches("一下");
    if let Some((verb, _)) = ALONE.iter().find(|(_, names)| is_among(alone, names)) {
        return command(*verb, if *verb == Verb::Help { "goal" } else { "" });
    }
    let (first, mut rest) = first_word(text);
    let mut word = bare(first);
    if word == "from" {
        let (second, after) = first_word(rest.trim_start_matches(|c: char| is_dash(c) || c.is_whitespace()));
        if bare(second) == "chat" {
            (word, rest) = ("from-chat".to_owned(), after);
        }
    }
    let in_chinese = || CHINESE.iter().find(|(_, names)| is_among(&word, names)).map(|(verb, _)| *verb);
    match subcommand(&word).or_else(in_chinese) {
        Some(verb) if takes(verb, first, rest) => command(verb, rest),
        Some(_) => command(Verb::GoalSet, text),
        None => match slip_for(&word) {
            Some(sub) if words.len() == 1 || sub == "from-chat" && word.len() > 6 => {
                Parsed::Unknown { name: format!("goal {word}"), suggestion: Some(format!("goal {sub}")) }
            }
            _ => command(Verb::GoalSet, text),
        },
    }
}

fn slip_for(word: &str) -> Option<&'static str> {
    let others = ["stop", "cancel", "continue", "show", "help"];
    let names = COMMANDS.iter().filter_map(|spec| spec.sub).chain(others);
    // A slip seldom hits the first letter, and "one" is no slip for "done".
    nearest(word, names.filter(|name| name.chars().next() == word.chars().next()))
}

/// Whether `rest` is the argument of the command `first`, and not the rest of a sentence. A colon says that it is.
fn takes(verb: Verb, first: &str, rest: &str) -> bool {
    let has_colon = first.ends_with([':', '：']);
    let is_capitalised = first.starts_with(char::is_uppercase) && first.ends_with(char::is_lowercase);
    match verb {
        _ if rest.is_empty() => true,
        Verb::GoalFromChat => true,
        Verb::GoalDrop | Verb::GoalResume => read_numbers(rest).is_some(),
        Verb::GoalBudget => is_budget(rest),
        Verb::GoalSet | Verb::GoalDraft | Verb::GoalEdit | Verb::GoalCheck | Verb::GoalAdd if has_colon => true,
        // "/goal add a total row" amends a goal if there is one, which only the manager knows.
        Verb::GoalAdd => !is_capitalised,
        Verb::GoalSet | Verb::GoalDraft | Verb::GoalEdit | Verb::GoalCheck => {
            !(continues_sentence(rest) || is_capitalised && rest.starts_with(char::is_lowercase))
        }
        // "/goal clear the backlog" must not clear anything.
        _ => false,
    }
}

/// Whether an objective begins as a change to another goal would. A capital marks a new sentence.
pub fn may_be_correction(objective: &str) -> bool {
    is_among(first_word(objective).0, "edit drop remove skip pause stop cancel continue resume")
        || ["暂停", "停止", "取消", "继续", "删除", "去掉", "修改"].iter().any(|word| objective.starts_with(word))
}

/// Whether `text` reads as what follows a verb, as "a letter" does.
pub fn continues_sentence(text: &str) -> bool {
    is_among(first_word(text).0, SENTENCE_WORDS)
}

/// A list such as `2`, `#2.` or `1, 3 and 4`.
pub fn read_numbers(text: &str) -> Option<Vec<usize>> {
    let words = text.split(|c: char| c.is_whitespace() || ",，、和".contains(c)).map(bare);
    let words = words.filter(|word| !word.is_empty() && !is_among(word, "and criterion number no"));
    let numbers: Option<Vec<_>> = words.map(|word| word.trim_matches(['第', '条', '项']).parse().ok()).collect();
    numbers.filter(|numbers| !numbers.is_empty())
}

pub fn budget_words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| c.is_whitespace() || "=,，:：".contains(c)).filter(|word| !word.is_empty()).map(fold)
}

/// A mistyped budget is still one, and gets the command's help.
fn is_budget(text: &str) -> bool {
    let words: Vec<_> = budget_words(text).collect();
    let is_number = |word: &String| word.starts_with(|c: char| c.is_ascii_digit());
    let known = words.iter().filter(|word| is_number(word) || is_among(word, BUDGET_UNITS)).count();
    known * 2 >= words.len() && !continues_sentence(text)
}
