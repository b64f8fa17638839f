//! Whether the words after a time are still about time. Taken for the task, they would leave it at the wrong hour.

use super::{
    Timing,
    clock::{take_clock, take_part},
    days::{Days, take_days},
    words::{Words, phrase},
};
use crate::chat::Zone;
use jiff::civil::Date;

/// Whether the time goes on, past what was read as `timing`. It never does past a colon.
pub(super) fn goes_on(mut words: Words, timing: &Timing, today: Date) -> bool {
    words.skip(phrase!("[,;、(—&/+~ -]+"));
    let qualifies = match timing {
        Timing::Once(_) => words.begins_with(phrase!("(?:daily|weekly|monthly|yearly|annually)%END|每[天日周月年]")),
        Timing::Cron(_) => false,
        Timing::Every { .. } => {
            take_part(&mut Words(words.0)).is_some() || words.begins_with(phrase!("[0-9]{1,2} ?- ?[0-9]|的?第"))
        }
    };
    if qualifies || is_condition(words) || is_zone(words) || is_moment(words, today) {
        return true;
    }
    let is_linked = words.skip(phrase!(
        "(?:(?:and|or|to|on|in|at|by|of|for|from|past|after|before|around|between|during|through|next|every|each) )+\
         |[和或跟到至从]|连续|持续"
    ));
    is_linked && (is_moment(words, today) || is_amount(words) || take_part(&mut words).is_some())
}

/// Whether a task names a time of day, anywhere.
pub(super) fn names_time_of_day(words: Words) -> bool {
    words.begins_with(phrase!(
        ".*?(?:[0-9]:[0-9]{2}|[0-9] ?[ap]\\.?m%END|o'clock|(?:[0-9二两三四五六七八九十]|十一) ?点\
         |%END(?:noon|midnight|at (?:[0-9]{1,2}|%COUNT|night)|in the (?:afternoon|evening)\
         |(?:before|after) (?:breakfast|lunch|dinner|work))%END\
         |中午|下午|晚上|早晚|半夜|深夜|[上下]班[前后]|[饭睡][前后])"
    ))
}

fn is_condition(words: Words) -> bool {
    words.begins_with(phrase!(
        "(?:except|excluding|but not|until|till|starting|this week|(?:of|in) %MONTH|the [0-9]{1,2}(?:st|nd|rd|th))%END\
         |次|除了|直到|[^ ]{0,6}除外|差[0-9一二三五十]|[之以]前|前[^台端往]"
    ))
}

fn is_zone(mut words: Words) -> bool {
    words.begins_with(phrase!(
        "(?:utc|gmt|[ecmp][sd]t|[ep]t|ces?t|[bij]st)%END|(?:africa|america|asia|australia|europe|pacific)/"
    )) || words
        .take(phrase!("(?:in )?[a-z]+(?: [a-z]+)?? time%END|[^ ]{2,5}?时间"))
        .is_some_and(|found| Zone::parse(found[0].trim().trim_start_matches("in ")).is_some())
}

/// A time of day, or a day. 今日新闻 and "daily standup" are tasks.
fn is_moment(mut words: Words, today: Date) -> bool {
    let is_day = !words.begins_with(phrase!("[今明]"))
        && take_days(&mut Words(words.0), today).is_some_and(|(days, _)| !matches!(days, Days::Daily));
    take_part(&mut words);
    is_day || take_clock(&mut words).is_some()
}

/// After a word such as "for", "next" or "past".
fn is_amount(words: Words) -> bool {
    words.begins_with(phrase!(
        "(?:the )?(?:[0-9]{1,2}(?:st|nd|rd|th)?|%COUNT|%TENS|other|hour|day|week|weekend|month|year)%END|:[0-9]\
         |(?:[0-9]+ ?|an? )%UNIT%END|%NUMBER ?个?(?:分钟|小时|天|周|月|次)"
    ))
}
