use goalpost::internals::{Refusal, is_public_address, permitted_addresses};
use std::net::SocketAddr;

use super::*;
use crate::support::searxng::Searxng;

async fn fetch(bot: &Bot, url: String) -> String {
    call(bot, "fetch_url", json!({"url": url})).await
}

#[test]
fn only_addresses_on_the_public_internet_pass_the_guard() {
    let private = "0.0.0.0 0.1.2.3 10.1.2.3 100.64.0.1 100.100.100.200 127.0.0.1 127.9.9.9 168.63.129.16 169.254.169.254 \
        172.16.0.1 172.31.255.255 192.0.0.192 192.0.2.1 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 \
        :: ::1 ::127.0.0.1 ::ffff:10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2001::1 2001:db8::1 2002:7f00:1:: fc00::1 \
        fd00:ec2::254 fe80::1 fec0::1 ff02::1";
    let public = "1.1.1.1 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 198.20.0.1 223.255.255.255 \
        ::ffff:8.8.8.8 64:ff9b::808:808 2001:4860::8888 2002:808:808:: 2606:4700::1111";
    for (addresses, expected) in [(private, false), (public, true)] {
        for address in addresses.split_whitespace() {
            assert_eq!(is_public_address(address.parse().unwrap()), expected, "{address}");
        }
    }
}

#[test]
fn a_proxys_fake_addresses_pass_only_for_names_and_only_when_accepted() {
    let list = |addresses: &str| -> Vec<SocketAddr> {
        addresses.split(' ').map(|address| SocketAddr::new(address.parse().unwrap(), 443)).collect()
    };
    for (found, is_name, is_accepted, expected) in [
        ("198.18.0.7", true, false, Err(Refusal::FakeIp)),
        ("198.18.0.7", true, true, Ok("198.18.0.7")),
        ("198.19.255.1 fc00::7 10.0.0.1", true, true, Ok("198.19.255.1")),
        ("198.18.0.7", false, true, Err(Refusal::Private)),
        ("::ffff:198.18.0.7", false, true, Err(Refusal::Private)),
        ("1.1.1.1 10.0.0.1", true, true, Err(Refusal::Private)),
        ("198.20.0.1", true, false, Ok("198.20.0.1")),
    ] {
        assert_eq!(permitted_addresses(list(found), is_name, is_accepted), expected.map(list), "{found}");
    }
    assert_has(&Refusal::FakeIp.to_string(), "fake_ip = true");
}

#[tokio::test]
async fn a_page_that_names_its_encoding_only_in_a_tag_is_read_in_it() {
    // Detection alone would take the euro sign for Windows-1252's currency sign.
    let page = || encoding_rs::ISO_8859_15.encode("<meta charset=iso-8859-15><p>Café: 3 €</p>").0.to_vec();
    let site = site(move |_| ([("content-type", "text/html")], page())).await;
    let bot = Bot::with(&format!("{AUTO}{}", reaching(&site))).await;
    assert_has(&fetch(&bot, site.url.clone()).await, "Café: 3 €");
    upload(&bot, "menu.html", page()).await;
    assert_has(&read(&bot, "menu.html").await, "Café: 3 €");
}

#[tokio::test]
async fn a_page_is_read_as_text_through_a_redirect_and_in_its_own_encoding() {
    let site = site(|call| match &*call.path {
        "/old" => Canned::new(301, "").header("location", "/new").into_response(),
        _ => (
            [("content-type", "text/html; charset=Big5")],
            encoding_rs::BIG5.encode("<p>臺北 <b>21</b></p>").0.to_vec(),
        )
            .into_response(),
    })
    .await;
    let bot = Bot::with(&format!("{AUTO}{}", reaching(&site))).await;
    let text = fetch(&bot, format!("{}/old", site.url)).await;
    assert!(text.contains("臺北") && text.contains("21") && !text.contains('<'), "{text}");
}

#[tokio::test]
async fn a_private_address_is_refused_by_number_by_name_and_after_a_redirect() {
    let inner = site(|_| "for staff only").await;
    let location = inner.url.clone();
    let outer = site(move |_| Canned::new(302, "").header("location", &location)).await;
    let bot = Bot::with(&format!("{AUTO}{}", reaching(&outer))).await;
    for url in [inner.url.clone(), format!("http://localhost:{}", inner.address.port()), outer.url.clone()] {
        assert_has(&fetch(&bot, url).await, "is a private address");
    }
    assert_has(&fetch(&bot, format!("file://{}", bot.home.path("goalpost.toml").display())).await, "Only http");
    assert_eq!((outer.calls.all().len(), inner.calls.all().len()), (1, 0));
}

#[tokio::test]
async fn a_page_that_fails_loops_or_is_too_large_gives_an_error() {
    let site = site(|call| match &*call.path {
        "/loop" => Canned::new(302, "").header("location", "/loop"),
        "/large" => Canned::new(200, "x".repeat(2000)),
        _ => Canned::new(404, "gone"),
    })
    .await;
    let bot = Bot::with(&format!("{AUTO}{}[limits]\nfile_bytes = 1000", reaching(&site))).await;
    for (path, error) in [("missing", "404"), ("loop", "redirects more than 5"), ("large", "larger than 1000")] {
        assert_has(&fetch(&bot, format!("{}/{path}", site.url)).await, error);
    }
}

#[tokio::test]
async fn a_call_that_hangs_times_out_and_the_run_goes_on() {
    let site = site(|_| "never sent").await;
    site.faults.on("*").hang();
    let bot = Bot::with(&format!("{AUTO}{}timeout = \"1s\"", reaching(&site))).await;
    assert_has(&fetch(&bot, site.url.clone()).await, "timed out after 1s");
}

#[tokio::test]
async fn each_search_service_is_asked_in_its_own_way() {
    const KEY: &str = "search-key-12345";
    const QUERY: &str = "杭州 trains & buses";
    let service = site(|call| {
        let hit = |field: &str| json!([{"title": "Timetable", "url": "https://rail.example", field: "Every hour"}]);
        let is_asked = |parameter| call.text(parameter) == Some(QUERY);
        if call.is("GET /res/v1/web/search") && is_asked("q") && call.header("x-subscription-token") == Some(KEY) {
            Canned::new(200, json!({"web": {"results": hit("description")}}))
        } else if call.is("GET /search") && is_asked("q") && call.text("format") == Some("json")
            || call.is("POST /search")
                && is_asked("query")
                && call.header("authorization") == Some(&format!("Bearer {KEY}"))
        {
            Canned::new(200, json!({"results": hit("content")}))
        } else {
            Canned::new(403, "no")
        }
    })
    .await;
    for provider in ["searxng", "brave", "tavily"] {
        let bot = Bot::with(&format!(
            "[tools.search]\nprovider = \"{provider}\"\nurl = \"{}\"\napi_key = \"{KEY}\"",
            service.url
        ))
        .await;
        assert_eq!(
            call(&bot, "web_search", json!({"query": QUERY})).await,
            "Timetable\nhttps://rail.example\nEvery hour"
        );
        let refusal = call(&bot, "web_search", json!({"query": "anything else"})).await;
        assert_has(&refusal, "answered 403");
        assert_has(&refusal, if provider == "searxng" { "search.formats" } else { "api_key" });
    }
}

async fn search(bot: &Bot) -> String {
    call(bot, "web_search", json!({"query": "ferries"})).await
}

#[tokio::test]
async fn a_searxng_that_serves_only_html_is_logged_with_its_remedy() {
    let service = Searxng::as_installed().await;
    let bot = Bot::with(&service.settings()).await;
    assert_has(&search(&bot).await, "answered 403");
    bot.server().logged("add json to search.formats").await;
    service.allow_json();
    assert_eq!(search(&bot).await, "Nothing was found.");
}

#[tokio::test]
async fn failed_engines_are_a_failure_unless_another_found_something() {
    let service = Searxng::as_installed().await;
    service.allow_json().block("duckduckgo", "CAPTCHA").block("brave", "too many requests");
    let bot = Bot::with(&service.settings()).await;
    Matcher::from("The search failed")
        .and("duckduckgo (CAPTCHA), brave (too many requests)")
        .assert(&search(&bot).await);
    bot.server().logged("duckduckgo (CAPTCHA)").await;
    service.index("Timetable", "https://ferry.example", "Every hour");
    assert_eq!(search(&bot).await, "Timetable\nhttps://ferry.example\nEvery hour");
}

#[tokio::test]
async fn a_reply_that_is_no_list_of_results_is_not_taken_for_an_empty_one() {
    let service = Searxng::as_installed().await;
    let bot = Bot::with(&service.settings()).await;
    for (status, body, complaint) in [
        (200, json!("<html>Sign in</html>"), "cannot be read"),
        (200, json!({"error": "no such route"}), "cannot be read"),
        (429, json!("Too Many Requests"), "limiter"),
    ] {
        service.wire.faults.on("GET /search").answer(status, body);
        assert_has(&search(&bot).await, complaint);
    }
}

#[tokio::test]
async fn a_search_service_without_an_address_stops_the_start() {
    assert_has(&refusal_of("[tools.search]\nprovider = \"searxng\"").await, "needs the url");
}
