//! Allowing fetches from one site.

use goalpost::internals::approvals::{Action, Decision, PauseId, Site, ToolCall, read_decision};

use super::*;

/// A bot that can reach two sites. The first redirects `/away` to the second, and `/moved` within itself.
async fn two_sites() -> (Bot, Wire, Wire) {
    let far = site(|_| "the far page").await;
    let away = format!("{}/landing", far.url);
    let near = site(move |call| match &*call.path {
        "/away" => Canned::new(302, "").header("location", &away),
        "/moved" => Canned::new(302, "").header("location", "/"),
        _ => Canned::new(200, "the near page"),
    })
    .await;
    (Bot::with(&format!("[tools]\nprivate_hosts = ['{}', '{}']", near.address, far.address)).await, near, far)
}

async fn card(bot: &Bot, chat: &Chat, url: &str) -> Sent {
    bot.model.chat(Reply::tool("fetch_url", json!({"url": url})));
    chat.ask(Post::mention("Fetch it"), says("approval-request").and(url)).await
}

/// Gives the result that the model read.
async fn decide(bot: &Bot, chat: &Chat, command: &str) -> String {
    let answer = fresh_answer();
    bot.model.chat(answer.as_str());
    chat.ask(command, &answer).await;
    last_result(bot)
}

async fn unasked(bot: &Bot, site: &Wire, path: &str) -> String {
    call(bot, "fetch_url", json!({"url": format!("{}/{path}", site.url)})).await
}

#[test]
fn a_site_is_the_host_that_the_fetch_connects_to() {
    let site_of = |tool: &str, url: &str| {
        let (name, arguments) = (tool.to_owned(), json!({"url": url}));
        let call = ToolCall { id: String::new(), name, arguments, provider_fields: Default::default() };
        Site::of_call(&call).map(|site| site.to_string())
    };
    for (url, expected) in [
        (" Example.COM/a ", Some("example.com")),
        ("http://example.com:80/", Some("example.com")),
        ("https://example.com:443", Some("example.com")),
        ("https://example.com:8443", Some("example.com:8443")),
        ("https://www.example.com", Some("www.example.com")),
        ("https://example.com.evil.net", Some("example.com.evil.net")),
        ("https://example.com@evil.net", Some("evil.net")),
        ("https://evil.net\\@example.com", Some("evil.net")),
        ("https://evil.net#@example.com", Some("evil.net")),
        ("https://bücher.example", Some("xn--bcher-kva.example")),
        ("ftp://example.com", None),
        ("https://", None),
    ] {
        assert_eq!(site_of("fetch_url", url).as_deref(), expected, "{url}");
    }
    assert_eq!(site_of("box__fetch_url", "https://example.com"), None);
}

#[test]
fn the_decision_can_be_typed_in_either_language_and_fits_a_button() {
    for word in ["site", "Site.", "网站", "站点。"] {
        assert_eq!(read_decision(true, word.to_owned()), (Decision::AllowSite, None), "{word}");
    }
    assert_eq!(read_decision(true, "site is fine".to_owned()).0, Decision::Approve);
    assert_eq!(read_decision(false, "site".to_owned()), (Decision::Reject, Some("site".to_owned())));
    assert!(Action::Decide(PauseId::new("0123456789ab"), Decision::AllowSite).encode().len() <= 64);
}

#[tokio::test]
async fn the_button_allows_that_site_alone_across_a_restart_and_until_a_new_thread() {
    let (mut bot, near, far) = two_sites().await;
    let first = card(&bot, &bot.chat, &near.url).await;
    bot.model.chat("Fetched");
    bot.chat.press(&first, says("button-allow-site").and(near.address.to_string()));
    bot.chat.expect("Fetched").await;
    bot.restart().await;
    assert_eq!(unasked(&bot, &near, "moved").await, "the near page");

    card(&bot, &bot.chat, &format!("http://{}@{}", near.address, far.address)).await;
    bot.chat.ask("/new", says("new-thread")).await;
    card(&bot, &bot.chat, &near.url).await;
    assert!(far.calls.all().is_empty());
}

#[tokio::test]
async fn a_redirect_off_an_allowed_site_is_told_to_the_model_and_asked_about() {
    let (bot, near, far) = two_sites().await;
    let landing = format!("{}/landing", far.url);
    card(&bot, &bot.chat, &format!("{}/away", near.url)).await;
    assert_has(&decide(&bot, &bot.chat, "/approve 网站").await, &landing);
    assert_has(&unasked(&bot, &near, "away").await, &landing);
    card(&bot, &bot.chat, &landing).await;
    assert!(far.calls.all().is_empty());

    assert_eq!(decide(&bot, &bot.chat, "/approve always").await, "the far page");
    assert_eq!(unasked(&bot, &near, "away").await, "the far page");
}

#[tokio::test]
async fn a_fetch_that_is_approved_once_follows_its_redirect() {
    let (bot, near, _far) = two_sites().await;
    card(&bot, &bot.chat, &format!("{}/away", near.url)).await;
    assert_eq!(decide(&bot, &bot.chat, "/approve").await, "the far page");
}

#[tokio::test]
async fn one_members_site_is_not_anothers() {
    let (bot, near, _far) = two_sites().await;
    let bob = bot.group().by(BOB);
    card(&bot, &bob, &near.url).await;
    assert_eq!(decide(&bot, &bob, "/approve site").await, "the near page");
    card(&bot, &bot.group().by(CAROL), &near.url).await;
}

#[tokio::test]
async fn another_tool_has_no_site_and_goes_on_waiting() {
    let bot = Bot::with("[tools]\nask = ['calculator']").await;
    bot.model.chat(Reply::tool("calculator", json!({"expression": "6*7", "url": "https://example.com"})));
    assert_eq!(bot.chat.ask("Work it out", says("approval-request")).await.buttons.len(), 4);
    bot.chat.ask("/approve site", says("approval-no-site")).await;
    assert_eq!(decide(&bot, &bot.chat, "/approve").await, "42");
}
