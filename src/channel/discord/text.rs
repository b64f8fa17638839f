//! A message's words, as Markdown. What people type is that already, so their formatting is left as it is.

use super::wire::{Body, Component, Embed, Message, Poll, User};
use jiff::Timestamp;
use regex::{Captures, Regex};
use std::sync::LazyLock;

/// Code comes first, since Discord shows a tag in it as it is written.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    let tags = r"<@!?(?<user>[0-9]+)>|<t:(?<time>-?[0-9]+)(?::[a-zA-Z])?>|<a?(?<emoji>:[0-9a-zA-Z_]+:)[0-9]+>";
    Regex::new(&format!("(?s)```.*?```|`[^`]+`|{tags}")).expect("the pattern is valid")
});

/// `text`, with the people, times and emoji that Discord shows for its tags. A model can do nothing with `<@200>`.
pub fn readable(text: &str, mentioned: &[User]) -> String {
    let shown = |tag: &Captures<'_>| {
        if let Some(id) = tag.name("user") {
            let user = mentioned.iter().find(|user| id.as_str().parse::<u64>() == Ok(user.id.get()))?;
            return Some(format!("@{}", user.display_name()));
        }
        if let Some(seconds) = tag.name("time") {
            return Some(Timestamp::from_second(seconds.as_str().parse().ok()?).ok()?.to_string());
        }
        Some(tag.name("emoji")?.as_str().to_owned())
    };
    TAG.replace_all(text, |tag: &Captures<'_>| shown(tag).unwrap_or_else(|| tag[0].to_owned())).into_owned()
}

/// All that a message shows, and what it forwards.
pub fn whole(message: &Message) -> String {
    with_forwards(of_body(&message.body), message)
}

/// `own` words, and after them what `message` forwards.
pub fn with_forwards(own: String, message: &Message) -> String {
    let forwards = message.message_snapshots.iter().map(|snapshot| of_body(&snapshot.message));
    let forwards = forwards.filter(|text| !text.is_empty()).map(|text| format!("Forwarded:\n{}", as_quote(&text)));
    join(std::iter::once(own).chain(forwards), "\n\n")
}

pub fn of_body(body: &Body) -> String {
    let mut parts = vec![body.content.clone()];
    parts.extend(body.embeds.iter().map(of_embed));
    parts.extend(body.components.iter().map(of_component));
    parts.extend(body.poll.as_ref().map(of_poll));
    readable(&join(parts, "\n\n"), &body.mentions)
}

/// The parts that are not blank.
pub fn join(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    parts.into_iter().filter(|part| !part.trim().is_empty()).collect::<Vec<_>>().join(separator)
}

fn of_embed(Embed { author, title, url, description, fields, footer }: &Embed) -> String {
    let mut lines: Vec<String> = author.iter().map(|author| author.name.clone()).collect();
    lines.push(if title.is_empty() || url.is_empty() { title.clone() } else { format!("[{title}]({url})") });
    lines.push(description.clone());
    lines.extend(fields.iter().map(|field| join([field.name.clone(), field.value.clone()], ": ")));
    lines.extend(footer.iter().map(|footer| footer.text.clone()));
    join(lines, "\n")
}

fn of_component(component: &Component) -> String {
    let mut lines = vec![component.content.clone()];
    lines.extend(component.components.iter().map(of_component));
    join(lines, "\n")
}

fn of_poll(poll: &Poll) -> String {
    let answers = poll.answers.iter().map(|answer| format!("- {}", answer.poll_media.text));
    join(std::iter::once(poll.question.text.clone()).chain(answers), "\n")
}

fn as_quote(text: &str) -> String {
    join(text.lines().map(|line| format!("> {line}")), "\n")
}
