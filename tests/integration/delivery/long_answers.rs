//! Answers that are too long to be parsed in one piece.

use goalpost::internals::sending::{DISCORD_MARKDOWN, render};

fn texts(source: &str) -> Vec<String> {
    render(source, true, DISCORD_MARKDOWN, 2000).into_iter().map(|part| part.text).collect()
}

#[test]
fn a_very_long_code_block_stays_code_to_its_end() {
    let code: Vec<_> = (0..3000).map(|line| format!("*a* = b({line});")).collect();
    let shown = texts(&format!("```rust\n{}\n```\n\n__Done__", code.join("\n"))).join("\n");
    let lines = shown.lines().filter(|line| !line.is_empty() && !line.starts_with("```"));
    assert!(lines.eq(code.iter().map(String::as_str).chain(["**Done**"])));
}

#[test]
fn a_very_long_table_stays_a_table_to_its_end() {
    let rows: String = (1000..4000).map(|row| format!("|{row}|x|\n")).collect();
    let shown = texts(&format!("Rooms:\n|Room|B|\n|-|-|\n{rows}")).join("\n");
    assert!(shown.lines().filter(|line| line.ends_with('x')).eq((1000..4000).map(|row| format!("{row} | x"))));
}

#[test]
fn a_very_long_answer_keeps_its_numbers_and_styles() {
    let items: String = (1..3000).map(|item| format!("{item}. __Aa__\n")).collect();
    assert!(texts(&items).join("\n").lines().eq((1..3000).map(|item| format!("{item}. **Aa**"))));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn an_enormous_answer_of_any_shape_takes_little_memory() {
    use super::{fixture::private_chat, settled};
    use crate::support::{ADA, Bot};
    use goalpost::internals::sending::{Lang, Outbound};

    let bot = Bot::start().await;
    bot.chat.echo("hi").await;
    let peak_megabytes = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", bot.server().id())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        line.trim().trim_end_matches(" kB").parse::<u64>().unwrap() >> 10
    };
    let before = peak_megabytes();
    let address = private_chat("telegram", &ADA.id.to_string());
    let conversation = address.conversation();
    let wide_table = format!("{}\n{}\n", "|a".repeat(200), "|-".repeat(200));
    let shapes = [("", "a\n"), ("", "*a* "), ("|a|\n|-|\n", "|a|\n"), (&*wide_table, "a\n"), ("", "> ")];
    for (index, (start, unit)) in shapes.into_iter().enumerate() {
        let text = start.to_owned() + &unit.repeat((1 << 20) / unit.len());
        let answer = Outbound { is_markdown: true, ..Outbound::plain(address.clone(), Lang::En, text) };
        let (position, body) = (100 + index, serde_json::to_string(&answer).unwrap());
        let owe = format!(
            "BEGIN;
             INSERT INTO outbox (conversation, position, created_at) VALUES ('{conversation}', {position}, 0);
             INSERT INTO outbox_bodies VALUES ('{conversation}', {position}, '{body}');
             COMMIT"
        );
        bot.home.sql(&owe).await;
        settled(&bot.home).await;
        assert_eq!(bot.chat.messages().iter().filter(|sent| !sent.files.is_empty()).count(), index + 1, "{unit:?}");
        let growth = peak_megabytes().saturating_sub(before);
        assert!(growth < 60, "{unit:?} took {growth} MB");
    }
}

#[tokio::test]
async fn an_answer_too_large_for_a_file_is_cut_with_a_notice() {
    use super::fixture::{CAPABILITIES, Fixture};
    use goalpost::internals::sending::{Capabilities, Outbound};

    let fixture = Fixture::new(Capabilities { upload_limit: 1000, ..CAPABILITIES }).await;
    fixture.owe(Outbound { is_markdown: true, ..fixture.plain(&"word ".repeat(2000)) }).await;
    let calls = fixture.flush().await;
    assert_eq!(calls.len(), 21);
    crate::support::says("delivery-rest-cut").assert(&calls[20]);
}
