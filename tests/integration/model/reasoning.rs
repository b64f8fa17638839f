//! A model's private reasoning stays private.

use goalpost::internals::{Progress, ReasoningFilter, strip_reasoning};

use super::*;

fn filtered(deltas: &[&str]) -> Vec<Progress> {
    let (mut filter, mut steps) = (ReasoningFilter::default(), Vec::new());
    deltas.iter().for_each(|delta| filter.push(delta, &mut |step| steps.push(step)));
    filter.finish(&mut |step| steps.push(step));
    steps
}

fn shown(steps: &[Progress]) -> String {
    steps.iter().fold(String::new(), |so_far, step| match step {
        Progress::Text(text) => so_far + text,
        _ => String::new(),
    })
}

#[test]
fn reasoning_is_dropped_however_it_is_marked() {
    for (written, answer) in [
        ("<think>\nhm\n</think>\n\nYes.", "Yes."),
        ("<THINKING>hm</THINKING>Yes.", "Yes."),
        ("checking units</think>It is 12 km.", "It is 12 km."),
        ("One. <think>hm</think>Two.", "One. Two."),
        ("<think>hm</think>Yes.</think>", "Yes."),
        ("<think>cut off by the limit", ""),
        ("<think>a stray ` mark</think>Yes.", "Yes."),
        ("<think>keep `</think>` as it is</think>Yes.", "Yes."),
        ("<think>```\nunclosed fence\n</think>Yes.", "Yes."),
        ("a stray ` mark\n</think>Yes.", "Yes."),
        ("<<think>hm</think>", "<"),
    ] {
        assert_eq!(strip_reasoning(written), answer, "{written:?}");
    }
}

#[test]
fn tags_that_are_quoted_or_merely_mentioned_survive() {
    for answer in [
        "Close it with `</think>`.",
        "Write ``a ` then </think>`` there.",
        "```xml\n<think>\nhm\n</think>\n```\nLike so.",
        "~~~\n</think>\n~~~",
        r#"{"objective": "Strip \"<think>\" and </think> from logs", "criteria": ["no </think>"]}"#,
        "Some models begin with a <think> tag.",
        "1 < 2, and <b>so</b> on <thi",
    ] {
        assert_eq!(strip_reasoning(answer), answer);
        assert_eq!(strip_reasoning(&format!("<think>hm</think>{answer}")), answer);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn where_deltas_are_cut_makes_no_difference(
        text in "(<think>|</think>|</thinking>|<|</|`|```|~~~|\\{|\\}|\"|\\\\|\n| |a|思){0,24}",
        cuts in cuts(),
    ) {
        prop_assert_eq!(shown(&filtered(&pieces(&text, &cuts))), strip_reasoning(&text));
    }

    #[test]
    fn no_part_of_a_marked_block_is_ever_sent(thought in "[A-Z \n<`{\"]{0,30}", answer in "[a-z][a-z 。\n]{0,30}", cuts in cuts()) {
        let steps = filtered(&pieces(&format!("<think>{thought}</think>\n{answer}"), &cuts));
        prop_assert!(!steps.contains(&Progress::Restart));
        prop_assert_eq!(shown(&steps), answer);
    }
}

#[tokio::test]
async fn neither_the_stream_nor_the_history_keeps_reasoning() {
    for provider in PROVIDERS {
        let talk = Talk::with(provider, "").await;
        talk.model.chat(Reply::reasoning("private one").then("<th").then("ink>private two</thi").then("nk>Five."));
        let marked = talk.say("How many?").await;
        assert_eq!((marked.answer(), marked.streamed().as_str()), ("Five.", "Five."));
        assert!(!marked.mentions("private"));

        talk.model.chat(Reply::deltas(&["checking units", "</think>", "It is 12 km."]));
        let unopened = talk.say("How far?").await;
        assert_eq!((unopened.answer(), unopened.streamed().as_str()), ("It is 12 km.", "It is 12 km."));

        talk.say("Thanks").await;
        assert_eq!(talk.model.last(Purpose::Chat).texts("assistant"), ["Five.", "It is 12 km."]);
    }
}
