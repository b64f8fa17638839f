//! The console's files and strings, from inside the binary. They hold no data, so the sign-in page can load them.

use super::requests::Language;
use crate::{api::Api, i18n::translate};
use axum::{Json, Router, http::header, response::Html, routing::get};
use fluent::FluentArgs;
use serde::Serialize;
use std::collections::BTreeMap;

macro_rules! assets {
    ($($name:literal,)*) => {
        &[$((concat!("/console/", $name), include_str!(concat!("assets/", $name)))),*]
    };
}

const INDEX: &str = include_str!("assets/index.html");
const ASSETS: &[(&str, &str)] = assets![
    "icon.svg",
    "lib/dom.js",
    "lib/draw.js",
    "lib/fresh.js",
    "lib/route.js",
    "lib/server.js",
    "lib/steady.js",
    "lib/words.js",
    "main.js",
    "parts/audit.js",
    "parts/chat-head.js",
    "parts/composer.js",
    "parts/controls.js",
    "parts/goal.js",
    "parts/layout.js",
    "parts/markdown.js",
    "parts/matches.js",
    "parts/paged.js",
    "parts/panels.js",
    "parts/plots.js",
    "parts/transcript.js",
    "parts/waiting.js",
    "styles/base.css",
    "styles/chat.css",
    "styles/frame.css",
    "styles/pages.css",
    "views/audit.js",
    "views/conversation.js",
    "views/conversations.js",
    "views/goal.js",
    "views/goals.js",
    "views/memories.js",
    "views/people.js",
    "views/person.js",
    "views/schedules.js",
    "views/sign-in.js",
    "views/system.js",
];

/// Read for its keys alone.
const ENGLISH: &str = include_str!("../../../locales/en/console.ftl");

pub fn pages() -> Router<Api> {
    let router =
        Router::<Api>::new().route("/", get(async || Html(INDEX))).route("/console/strings.json", get(strings));
    ASSETS.iter().fold(router, |router, &(path, content)| {
        let kind = match path.rsplit('.').next() {
            Some("js") => "text/javascript; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            _ => "image/svg+xml",
        };
        router.route(path, get(move || async move { ([(header::CONTENT_TYPE, kind)], content) }))
    })
}

#[derive(Serialize)]
struct Strings {
    lang: &'static str,
    strings: BTreeMap<&'static str, String>,
}

async fn strings(Language(lang): Language) -> Json<Strings> {
    let keys = ENGLISH.lines().filter_map(|line| Some(line.split_once(" =")?.0));
    let strings =
        keys.filter_map(|key| Some((key.strip_prefix("console-")?, translate(lang, key, &FluentArgs::new()))));
    Json(Strings { lang: lang.tag(), strings: strings.collect() })
}
