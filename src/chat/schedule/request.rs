//! What follows `/schedule`: a time, and a task whose first words may say its kind.

use super::{
    ScheduleKind, ScheduleOrder, ScheduleRefusal, Timing,
    last::read_last_when,
    when::take_when,
    words::{Words, phrase, simplify},
};
use crate::chat::{Time, Zone};

#[derive(Clone, Debug, PartialEq)]
pub enum ScheduleRequest {
    New(Box<ScheduleOrder>),
    /// The thread's goal, with its criteria and checks.
    ThisGoal(Timing),
}

pub fn read_schedule(text: &str, zone: &Zone, now: Time) -> Result<ScheduleRequest, ScheduleRefusal> {
    let simple = simplify(text);
    let mut words = Words(&simple);
    let leading = take_kind(&mut words);
    words.skip(phrase!("(?:please |请|帮我|在)+"));
    let (timing, chars_after) = take_time(&mut words, zone, now)?;
    words.skip(phrase!("[,:;、。—]|[.-] "));
    if words.begins_with(phrase!("(?:(?:this|the) goal|这个目标|此目标|当前目标)[.。 ]*$")) {
        return Ok(ScheduleRequest::ThisGoal(timing));
    }
    let kind = leading.or_else(|| take_kind(&mut words)).unwrap_or_default();
    if kind == ScheduleKind::Reminder {
        words.skip(phrase!("(?:to|that|about|of) |[,:]"));
    }
    let length = words.0.chars().count();
    let task: String = text.chars().skip(simple.chars().count() - chars_after - length).take(length).collect();
    Ok(ScheduleRequest::New(ScheduleOrder::new(&task, kind, timing).into()))
}

/// Leaves the task, and also gives the number of characters that follow it.
fn take_time(words: &mut Words, zone: &Zone, now: Time) -> Result<(Timing, usize), ScheduleRefusal> {
    let whole = *words;
    let timing = match take_when(words, zone, now) {
        Err(ScheduleRefusal::NoTime) => {
            let (task, timing) = read_last_when(whole, zone, now)?;
            *words = task;
            return Ok((timing, whole.0[task.0.len()..].chars().count()));
        }
        read => read?,
    };
    // "At 8pm remind me to stretch every day" would run once.
    let goes_on = !timing.repeats()
        && !words.begins_with(phrase!(":"))
        && read_last_when(*words, zone, now).is_ok_and(|(_, last)| last.repeats());
    if goes_on { Err(ScheduleRefusal::PartlyRead) } else { Ok((timing, 0)) }
}

/// "Watch the match" is no watcher, so all but a reminder need their colon.
fn take_kind(words: &mut Words) -> Option<ScheduleKind> {
    let kinds = [
        (
            phrase!(
                "(?:please )?remind (?:me|us|everyone)%END|remind(?:er)? ?:\
                 |(?:请|记得|麻烦)*(?:提醒(?:一下)?(?:我们|我|大家|:)|叫我们?)(?:一下)?"
            ),
            ScheduleKind::Reminder,
        ),
        (phrase!("(?:watch|留意|监控) ?:"), ScheduleKind::Watch),
        (phrase!("(?:goal|目标) ?:"), ScheduleKind::Goal),
    ];
    kinds.into_iter().find_map(|(phrase, kind)| words.skip(phrase).then_some(kind))
}
