//! The console's files and strings, from inside the binary. They hold no data, so the sign-in page can load them.

use crate::{
    api::{Api, extract::accepted_language},
    i18n::translate,
};
use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, header},
    routing::get,
};
use fluent::FluentArgs;
use serde::Serialize;
use std::collections::BTreeMap;

const STYLE: &str = "text/css; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";

const FILES: &[(&str, &str, &str)] = &[
    ("/", "text/html; charset=utf-8", include_str!("assets/index.html")),
    ("/console/base.css", STYLE, include_str!("assets/base.css")),
    ("/console/views.css", STYLE, include_str!("assets/views.css")),
    ("/console/icon.svg", "image/svg+xml", include_str!("assets/icon.svg")),
    ("/console/main.js", SCRIPT, include_str!("assets/main.js")),
    ("/console/server.js", SCRIPT, include_str!("assets/server.js")),
    ("/console/ui.js", SCRIPT, include_str!("assets/ui.js")),
    ("/console/cards.js", SCRIPT, include_str!("assets/cards.js")),
    ("/console/overview.js", SCRIPT, include_str!("assets/overview.js")),
    ("/console/conversations.js", SCRIPT, include_str!("assets/conversations.js")),
    ("/console/composer.js", SCRIPT, include_str!("assets/composer.js")),
    ("/console/audit.js", SCRIPT, include_str!("assets/audit.js")),
];

/// Read for its keys alone.
const ENGLISH: &str = include_str!("../../../locales/en/console.ftl");

pub fn pages() -> Router<Api> {
    FILES.iter().fold(Router::new().route("/console/strings.json", get(strings)), |router, &(path, kind, content)| {
        router.route(path, get(move || async move { ([(header::CONTENT_TYPE, kind)], content) }))
    })
}

#[derive(Serialize)]
struct Strings {
    lang: &'static str,
    strings: BTreeMap<&'static str, String>,
}

async fn strings(State(api): State<Api>, headers: HeaderMap) -> Json<Strings> {
    let lang = accepted_language(&headers).unwrap_or(api.manager.settings().locale);
    let keys = ENGLISH.lines().filter_map(|line| Some(line.split_once(" =")?.0));
    let strings =
        keys.filter_map(|key| Some((key.strip_prefix("console-")?, translate(lang, key, &FluentArgs::new()))));
    Json(Strings { lang: lang.tag(), strings: strings.collect() })
}
