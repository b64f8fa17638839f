//! Whether a text speaks of time. A small model is thrown by a date that has nothing to do with its task.

use regex::Regex;
use std::sync::LazyLock;

static TIME_WORD: LazyLock<Regex> = LazyLock::new(|| {
    let english = "now|time|date|when|today|tonight|tomorrow|yesterday|ago|until|deadline|due|soon|late|old|age|noon|midnight|\
        morning|afternoon|evening|night|o'clock|remind|schedule|daily|hourly|(minute|hour|day|week|weekend|month|quarter|year)(s|ly)?|\
        (mon|tues|wednes|thurs|fri|satur|sun|week)days?|january|february|march|april|june|july|august|september|october|november|december";
    let chinese = "现在|时间|时候|日期|今|明天|后天|昨|早上|上午|中午|下午|晚|周|星期|礼拜|月|年|小时|分钟|提醒|截止|每天|几[点号]|[0-9一二两三四五六七八九十][点号日天岁]";
    let figures = r"[0-9]:[0-9]{2}|[0-9] ?[ap]m(?-u:\b)|[0-9]{4}-[0-9]{2}";
    Regex::new(&format!(r"(?i)(?-u:\b)({english})(?-u:\b)|{chinese}|{figures}")).expect("a valid pattern")
});

pub fn speaks_of_time(text: &str) -> bool {
    TIME_WORD.is_match(text)
}
