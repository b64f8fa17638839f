use goalpost::internals::{
    gateway_events::Entry,
    goals::{Budget, Criterion, Edit, Goal, Plan, Sender, Time, asked_for, has_quote},
    replies::{Answer, Case, Situation, Sources, WrittenAmendment, WrittenVerdict, read_json, read_plan},
    timing::Zone,
};
use serde_json::json;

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
        ("18 mismatches", "8 mismatches", false),
        ("18 mismatches, then 8 mismatches", "8 mismatches", true),
        ("Total: 100", "Total: 10", false),
        ("Total: 100", "Total: 10…", true),
        ("It weighs 15 kg", "weighs 1.5 kg", false),
        ("It weighs 1.5 kg net", "5 kg net", false),
        ("It weighs 1.5 kg", "1.5", true),
        ("It weighs 1.5 kg", "5", false),
        ("Total: 42.00", "42", true),
        ("| 100 | 1001 |", "1001", true),
        ("Total: 1204.50", "Total: 1,204.5", true),
        ("Total: 42.00", "Total: 42", true),
        ("tea,42,100", "tea | 42", true),
        ("共有１８处差异", "8处差异", false),
        ("anything", "", false),
        ("anything", "…", false),
    ] {
        assert_eq!(has_quote(text, quote), is_found, "{quote:?} in {text:?}");
    }
}

#[test]
fn a_quote_is_kept_so_that_it_is_found_again() {
    let work = "1. Elm Park\n2. Rose Garden\nBoth are open.";
    let budget = Budget { continuations: 1, tokens: None, time: None };
    let goal = Goal::new(Plan::of("Name two parks"), Sender::operator(None), budget);
    let situation = Situation { now: Time(0), zone: Zone::UTC, platform: String::new(), person: String::new() };
    let entries = [Entry::Assistant(Answer::text(work))];
    let sources = Sources::of(&Case { goal: &goal, situation: &situation, earlier: &[], entries: &entries }, &[]);
    for (quote, kept) in [
        ("Elm  Park\n", "Elm Park"),
        ("Rose Garden\nBoth are open", "Rose Garden Both are open"),
        ("Elm Park\r\n\r\nRose Garden", "Elm Park … Rose Garden"),
    ] {
        let reply = json!({"criteria": [{"met": true, "quote": quote}], "status": "met"}).to_string();
        let (verdict, _) = read_json::<WrittenVerdict>(&reply).unwrap().weigh(&goal.plan, &sources, &entries);
        assert_eq!(verdict.plan.criteria[0].evidence.as_deref(), Some(kept));
        assert!(has_quote(work, kept));
    }
}

#[test]
fn an_amendment_is_read_whole_or_not_at_all_and_drops_a_criterion_once() {
    let criteria = [Criterion::new("Acme", false), Criterion::new("Bolt", false)];
    for (reply, edits) in [
        (r#"{"kind": "change", "drop": [2, 2, 0, 3, 2]}"#, Some(vec![Edit::Drop("Bolt".to_owned())])),
        (r#"For {}: {"kind": "change", "add": ["Cog"]}"#, Some(vec![Edit::Add(Criterion::new("Cog", false))])),
        (r#"{"kind": "change", "add": [{"text": "Cog"}, {"te"#, None),
    ] {
        let written = read_json::<WrittenAmendment>(reply);
        let made = written.map(|it| it.edits("Price them", &criteria, Zone::UTC.date(Time(0)), false));
        assert_eq!(made, edits, "{reply}");
    }
}

#[test]
fn a_proposed_check_is_its_command_alone() {
    for (written, command) in
        [(" `make test` ", Some("make test")), ("` make test `", Some("make test")), ("` `", None)]
    {
        let plan = read_plan(&json!({"objective": "Mend it", "check": written}).to_string()).unwrap();
        assert_eq!(plan.checks.first().map(|check| &*check.command), command, "{written}");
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
