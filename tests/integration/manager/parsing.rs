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
