//! Any message, as it is and behind the beginnings that lead deep into the parser.
#![no_main]

use goalpost::internals::{
    Parsed,
    adapting::prefix,
    goals::{Budget, read_budget, read_numbers},
    parse,
};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for start in ["", "/", "、", "/goal ", "/goal_", "／goal from"] {
        let message = format!("{start}{text}");
        let parsed = parse(&message);
        assert_eq!(parsed, parse(&format!(" {message}\u{3000}\n")));
        match parsed {
            Parsed::Command(command) => assert_eq!(command.argument, command.argument.trim()),
            Parsed::Unknown { suggestion: Some(words), .. } => {
                assert!(matches!(parse(&format!("/{words}")), Parsed::Command(_)));
            }
            _ => {}
        }
    }
    budget(text);
    prefixed(text);
    assert!(read_numbers(text).is_none_or(|numbers| !numbers.is_empty()));
});

/// Where a client keeps the slash for itself, the prefix takes its place, and nothing else changes.
fn prefixed(text: &str) {
    assert!(prefix::read(text, '!').is_none_or(|command| matches!(parse(&command), Parsed::Command(_))));
    for shown in [prefix::in_phrases(text, '!'), prefix::in_own_text(text, '!')] {
        assert_eq!(shown.replace('!', "/"), text.replace('!', "/"));
    }
}

fn budget(text: &str) {
    let old = Budget { continuations: 1, tokens: Some(1), time: None };
    let Some(new) = read_budget(text, old) else { return };
    let retyped = format!("turns {} tokens {}", new.continuations, new.tokens.expect("no limit is lifted"));
    assert_eq!(read_budget(&retyped, Budget { time: new.time, ..old }), Some(new));
}
