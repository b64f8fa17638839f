//! `/api/v1/memories`

use super::*;

const MEMORIES: &str = "/api/v1/memories";

fn facts(page: &Value) -> Vec<&str> {
    page["data"].as_array().unwrap().iter().map(|memory| memory["fact"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn facts_are_listed_in_pages_filtered_and_deleted() {
    let bot = Bot::start().await;
    remember(&bot, &bot.chat, "Likes Green tea").await;
    remember(&bot, &bot.group(), "Gives 100% on Fridays").await;
    remember(&bot, &bot.private(BOB), "喜欢绿茶").await;
    let api = bot.api();
    let list = async |query: &str| api.get(&format!("{MEMORIES}?{query}")).await.ok();

    let first = list("limit=2").await;
    assert_eq!(facts(&first), ["喜欢绿茶", "Gives 100% on Fridays"]);
    let second = list(&format!("limit=2&cursor={}", first["next_cursor"].as_str().unwrap())).await;
    assert_eq!((facts(&second), &second["has_more"]), (vec!["Likes Green tea"], &json!(false)));

    for (query, expected) in [
        (format!("chat=telegram:{}", ADA.id), vec!["Likes Green tea"]),
        (format!("author=telegram:{}", ADA.id), vec!["Gives 100% on Fridays", "Likes Green tea"]),
        ("q=green".to_owned(), vec!["Likes Green tea"]),
        ("q=%25".to_owned(), vec!["Gives 100% on Fridays"]),
        ("q=绿茶".to_owned(), vec!["喜欢绿茶"]),
    ] {
        assert_eq!(facts(&list(&query).await), expected, "{query}");
    }

    let path = format!("{MEMORIES}/{}", second["data"][0]["id"].as_str().unwrap());
    api.delete(&path).await.with_status(204);
    assert_eq!(api.delete(&path).await.with_status(404)["detail"]["error"], "MEMORY_NOT_FOUND");
    assert!(!in_new_thread(&bot, &bot.chat).await.mentions("Green tea"));
    for (query, status) in [("q=%00", 422), ("limit=0", 422), ("cursor=7_%00", 404)] {
        api.get(&format!("{MEMORIES}?{query}")).await.with_status(status);
    }
}
