//! What QQ's error codes mean. The status says little: a 200 can carry one, and a 401 need not be about the token.

use crate::{
    channel::{
        SendError,
        http::{Answer, CallError},
    },
    chat::clip,
    config::scrub,
    i18n::{Lang, t},
};
use std::time::Duration;

/// A repeat of a reply that has arrived, and messages that are shown once they have been reviewed.
const TAKEN: [i64; 3] = [40_054_005, 304_023, 304_024];
/// Unprompted messages are counted by the minute.
const QUOTA_WAIT: Duration = Duration::from_secs(60);

/// An answer has two, which can differ.
pub fn codes(answer: &Answer) -> impl Iterator<Item = i64> {
    ["err_code", "code"].into_iter().filter_map(move |field| answer.body[field].as_i64()).filter(|code| *code != 0)
}

/// QQ has the message, though it does not name it. It must not be sent again.
pub fn is_taken(answer: &Answer) -> bool {
    codes(answer).any(|code| TAKEN.contains(&code))
}

pub fn check(answer: Answer, lang: Lang) -> Result<Answer, CallError> {
    let first = codes(&answer).next();
    if is_taken(&answer) || answer.status.is_success() && first.is_none() {
        return Ok(answer);
    }
    let message = answer.body["message"].as_str().unwrap_or_default();
    let detail = first.map_or_else(|| message.to_owned(), |code| format!("{code} {message}"));
    let cause = clip(&scrub(&detail), 300);
    // An unlisted address may come with the code of a refused token beside it.
    if codes(&answer).any(|code| code == 11_298) {
        return Err(SendError::Suspended(t!(lang, "qq-address-not-listed")).into());
    }
    let known = codes(&answer).find_map(|code| meaning(code, cause.clone(), &answer, lang));
    Err(known.unwrap_or_else(|| answer.failure(&detail)))
}

fn meaning(code: i64, cause: String, answer: &Answer, lang: Lang) -> Option<CallError> {
    let error = match code {
        11_243 | 11_244 => return Some(CallError::StaleToken(cause)),
        22_009 | 50_002 | 100_001 => return Some(answer.rate_limit("retry-after")),
        40_034_100 => SendError::RateLimited(QUOTA_WAIT),
        11_265 | 40_054_016 => SendError::Suspended(t!(lang, "qq-offline")),
        304_103 | 40_034_005 | 40_034_024..=40_034_027 | 40_034_128 => SendError::TicketSpent,
        40_034_102 | 40_034_105 | 40_034_122 | 40_034_123 | 40_054_013 => SendError::AwaitsMessage,
        304_018 | 850_027 | 40_034_004 | 40_054_006 | 40_093_001 => SendError::NotSent(cause),
        50_055_001 | 50_055_002 => SendError::Unknown(cause),
        304_036 | 40_034_011 | 40_034_124 | 40_034_127 => SendError::BadMarkup,
        304_037 | 305_007 | 40_034_029 => SendError::ButtonsRefused,
        850_031 | 40_054_007 | 40_054_018 => SendError::TooLong,
        304_003 | 40_054_010 => SendError::LinksRefused,
        40_034_006 => SendError::Filtered(cause),
        850_018 | 850_019 | 40_034_101 | 40_054_002..=40_054_004 | 40_093_002 => SendError::Refused(cause),
        _ => return None,
    };
    Some(error.into())
}
