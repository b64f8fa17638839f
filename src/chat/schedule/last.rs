//! A time that follows its task, as in "call mum tomorrow at 9". Only English puts it there.

use super::{
    ScheduleRefusal, Timing,
    rest::names_time_of_day,
    when::take_when,
    words::{Words, phrase},
};
use crate::chat::{Time, Zone};

/// No time is longer.
const MOST_WORDS: usize = 20;

/// Gives the task before it too.
pub(super) fn read_last_when<'a>(
    words: Words<'a>,
    zone: &Zone,
    now: Time,
) -> Result<(Words<'a>, Timing), ScheduleRefusal> {
    let text = words.0.trim_end_matches([' ', '.', '!']);
    let spaces: Vec<_> = text.rmatch_indices(' ').take(MOST_WORDS).map(|(at, _)| at).collect();
    for at in spaces.into_iter().rev() {
        let (task, mut rest) = (Words(text[..at].trim_end_matches([' ', ','])), Words(&text[at..]));
        if !opens_time(rest) {
            continue;
        }
        match take_when(&mut rest, zone, now) {
            Err(ScheduleRefusal::NoTime) => {}
            _ if speaks_of_time(task) => break,
            Ok(_) if !rest.0.trim().is_empty() => break,
            read => return read.map(|timing| (task, timing)),
        }
    }
    Err(ScheduleRefusal::NoTime)
}

/// "Boil eggs 10 minutes" and "say good morning" end in no time.
fn opens_time(words: Words) -> bool {
    words.begins_with(phrase!(
        "(?:at|in|on|every|each|next|this) |(?:today|tonight|tomorrow|hourly|daily)%END|%WEEKDAY (?:at |[0-9])"
    ))
}

/// Then the time may have begun earlier, or be what the task is about, as in "list what is due tomorrow".
fn speaks_of_time(task: Words) -> bool {
    names_time_of_day(task)
        || task.begins_with(phrase!(
            ".*?(?:%END(?:%WEEKDAY|%MONTH|today|tonight|tomorrow|morning|afternoon|evening|night|week(?:day|end)\
             |second|minute|hour|day|week|fortnight|month|year|every|each|next|(?:hour|dai|week|month|year)ly\
             |[0-9]{1,2}(?:st|nd|rd|th)|[0-9]+ ?%UNIT)s?%END|[0-9][/.-][0-9]|[每今明周月号天]|星期|礼拜)"
        ))
        || task.begins_with(phrase!(
            ".*?%END(?:before|after|by|until|till|from|since|for|of|to|about|due|and|or|not|except|than|starting\
             |the|a|my|our|once|twice|times|[0-9]+)$"
        ))
}
