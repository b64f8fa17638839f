//! How moments are written, and how waits grow.

use std::time::Duration;

use goalpost::internals::timing::{Time, backoff};

#[test]
fn a_moment_is_stored_in_milliseconds_and_written_with_three_decimals() {
    for (millis, written) in [
        (0, "1970-01-01T00:00:00.000Z"),
        (-1, "1969-12-31T23:59:59.999Z"),
        (1_709_164_800_000, "2024-02-29T00:00:00.000Z"),
        (1_709_164_800_120, "2024-02-29T00:00:00.120Z"),
        (i64::MAX, "1970-01-01T00:00:00.000Z"),
    ] {
        assert_eq!(Time(millis).rfc3339(), written);
        assert_eq!(serde_json::to_string(&Time(millis)).unwrap(), millis.to_string());
    }
}

#[test]
fn a_wait_doubles_up_to_its_ceiling() {
    for (failures, millis) in [(0, 250), (1, 250), (2, 500), (5, 4000), (6, 5000), (u32::MAX, 5000)] {
        let wait = backoff(Duration::from_millis(250), failures, Duration::from_secs(5));
        assert_eq!(wait, Duration::from_millis(millis), "after {failures}");
    }
}

#[test]
fn the_starter_is_told_the_time_where_a_text_speaks_of_it() {
    use goalpost::internals::timing::speaks_of_time;
    for text in ["What time is it?", "by Friday", "at 9:30", "in 2 hours", "at 5pm", "现在几点", "下周一前", "三天后"]
    {
        assert!(speaks_of_time(text), "{text}");
    }
    for text in ["Put three dessert ideas in menu.md", "I know the update", "请想三道聚会甜点"] {
        assert!(!speaks_of_time(text), "{text}");
    }
}
