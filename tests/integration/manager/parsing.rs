use goalpost::internals::{COMMANDS, Command, Parsed, Verb, parse};
use proptest::{prelude::*, test_runner::RngSeed};

fn command(verb: Verb, argument: &str) -> Parsed {
    Parsed::Command(Command { verb, argument: argument.to_owned() })
}

#[test]
fn from_chat_is_read_however_it_is_typed() {
    for typed in [
        "/goal from-chat",
        "/GOAL From-Chat",
        "  /goal   from chat ",
        "/goal from_chat",
        "/goal_from_chat",
        "/goal fromchat",
        "/goal from–chat",
        "/goal from — chat",
        "/goal --from-chat",
        "／goal\u{3000}from－chat",
        "、goal from-chat",
        "／ｇｏａｌ from-chat。",
    ] {
        assert_eq!(parse(typed), command(Verb::GoalFromChat, ""), "{typed}");
    }
    assert_eq!(parse("/goal from chat Keep  it\nshort"), command(Verb::GoalFromChat, "Keep  it\nshort"));
}

#[test]
fn an_objective_that_begins_with_a_reserved_word_is_an_objective() {
    for objective in ["clear the backlog", "pause the ads", "status page for the API", "from Oslo to Bergen"] {
        assert_eq!(parse(&format!("/goal {objective}")), command(Verb::GoalSet, objective));
    }
    assert_eq!(parse("/goal set clear"), command(Verb::GoalSet, "clear"));
    for word in ["clear", "reset", "OFF"] {
        assert_eq!(parse(&format!("/goal {word}")), command(Verb::GoalClear, ""));
    }
}

#[test]
fn an_objective_may_begin_with_a_commands_word_and_is_kept_whole() {
    for objective in [
        "Set up a rota",
        "set up a rota",
        "Set reminders for the team",
        "Budget the trip",
        "budget 500 euros for the trip",
        "Draft a letter",
        "draft a letter",
        "List the cheapest ferries",
        "list ferries",
        "Check the invoices for errors",
        "check whether the shop is open",
        "Add up the receipts",
        "edit my essay",
        "drop the old tables",
        "resume the migration",
        "stop the spam",
        "Finish it",
        "one",
        "help me move house",
        "show me the ferries",
        "继续写小说",
        "取消明天的会议",
        "列出 最便宜的渡轮",
    ] {
        assert_eq!(parse(&format!("/goal {objective}")), command(Verb::GoalSet, objective));
    }
}

#[test]
fn the_words_that_people_try_do_what_they_mean() {
    for (verb, argument, typings) in [
        (
            Verb::GoalPause,
            "",
            &[
                "stop",
                "Stop!",
                "stop it",
                "pause, please",
                "暂停",
                "暂停。",
                "暂停一下",
                "pause for now",
                "停止目标",
                "“暂停”",
            ][..],
        ),
        (Verb::GoalClear, "", &["cancel", "cancel the goal.", "取消", "取消吧！"]),
        (Verb::GoalResume, "", &["continue", "go on", "continue...", "继续", "请继续～"]),
        (Verb::GoalStatus, "", &["show", "status?", "状态", "状态？", "."]),
        (Verb::GoalList, "", &["list", "LIST,", "列表"]),
        (Verb::GoalDone, "", &["done", "完成"]),
        (Verb::Help, "goal", &["help", "--help", "?", "帮助"]),
        (Verb::GoalAdd, "a total row", &["add a total row", "Add: a total row", "添加 a total row"]),
        (Verb::GoalDrop, "#2", &["drop #2", "Drop #2"]),
        (Verb::GoalResume, "3", &["resume 3"]),
        (Verb::GoalCheck, "cargo test", &["check cargo test"]),
        (Verb::GoalSet, "the table is laid", &["set: the table is laid"]),
        (Verb::GoalDraft, "only the menu", &["draft only the menu"]),
        (Verb::GoalBudget, "turns many", &["budget turns many"]),
    ] {
        for typed in typings {
            assert_eq!(parse(&format!("/goal {typed}")), command(verb, argument), "{typed}");
        }
    }
    for (typed, meant) in [("stauts", "goal status"), ("stpo!", "goal stop"), ("cancle", "goal cancel")] {
        let parsed = parse(&format!("/goal {typed}"));
        assert!(matches!(parsed, Parsed::Unknown { suggestion: Some(found), .. } if found == meant), "{typed}");
    }
}

#[test]
fn paths_and_ordinary_text_are_messages() {
    for text in ["/etc/hosts is empty", "/tmp is full", "/main.rs fails", "、然后呢", "、other", "/", "/ 2", "a /new"]
    {
        assert_eq!(parse(text), Parsed::Message, "{text}");
    }
}

#[test]
fn a_slip_gets_a_suggestion_and_does_not_become_a_goal() {
    for (typed, meant) in
        [("/stpo", "stop"), ("/gaol", "goal"), ("/goal from-caht", "goal from-chat"), ("/goal claer", "goal clear")]
    {
        assert!(matches!(parse(typed), Parsed::Unknown { suggestion: Some(found), .. } if found == meant), "{typed}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_command_is_read_in_any_case_and_spacing(
        index in 0..COMMANDS.len(), slash in "[/／、]", space in "[ \u{3000}\u{a0}]{1,3}", upper: bool,
    ) {
        let spec = &COMMANDS[index];
        let words = if upper { spec.words().to_uppercase() } else { spec.words() };
        prop_assert_eq!(parse(&format!("{space}{slash}{}{space}", words.replace(' ', &space))), command(spec.verb, ""));
    }

    #[test]
    fn an_argument_is_always_the_users_own_text(text in "[/／、]?(goal|new|goal from)?[ _-]?\\PC{0,30}") {
        if let Parsed::Command(Command { argument, .. }) = parse(&text) {
            prop_assert!(text.contains(&argument));
        }
    }
}
