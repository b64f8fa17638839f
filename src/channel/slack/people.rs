//! Names and languages, which events leave out.

use super::Slack;
use crate::{
    chat::{Sender, Time, UserId},
    i18n::Lang,
};
use futures_util::future::join_all;
use lru::LruCache;
use parking_lot::Mutex;
use serde_json::json;
use std::{num::NonZeroUsize, time::Duration};
use tokio::time::timeout;

/// An event's acknowledgement waits for a look-up, and is due in three seconds.
pub const LOOK_UP_WITHIN: Duration = Duration::from_secs(1);
const MOST_REMEMBERED: NonZeroUsize = NonZeroUsize::new(2000).expect("it is not zero");
const MOST_AT_ONCE: usize = 10;
const FRESH_FOR: Duration = Duration::from_secs(3600);

#[derive(Clone)]
struct Profile {
    name: String,
    lang: Option<Lang>,
    read_at: Time,
}

pub struct People(Mutex<LruCache<String, Profile>>);

impl Default for People {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(MOST_REMEMBERED)))
    }
}

impl Slack {
    /// Whoever has not been looked up goes by their id. Nobody has a handle: Slack's names are not unique.
    pub(super) fn sender(&self, user: &str) -> Sender {
        let known = self.people.0.lock().get(user).cloned();
        let (name, lang) = known.map_or_else(|| (user.to_owned(), None), |profile| (profile.name, profile.lang));
        Sender { id: UserId::of(&self.id, user), name, handle: None, roles: Vec::new(), lang }
    }

    /// Looks up the first few who are not known yet, as far as there is time.
    pub(super) async fn look_up(&self, users: &[&str]) {
        let mut calls = Vec::new();
        for (index, &user) in users.iter().enumerate() {
            let read_at = self.people.0.lock().peek(user).map(|profile| profile.read_at);
            let is_known = read_at.is_some_and(|read_at| Time::now().since(read_at) < FRESH_FOR);
            if !is_known && !user.is_empty() && calls.len() < MOST_AT_ONCE && !users[..index].contains(&user) {
                calls.push(self.read_profile(user));
            }
        }
        timeout(LOOK_UP_WITHIN, join_all(calls)).await.ok();
    }

    async fn read_profile(&self, user: &str) {
        let answer = match self.call("users.info", &json!({"user": user, "include_locale": true})).await {
            Ok(answer) => answer,
            Err(error) => {
                tracing::debug!(channel = %self.id, user, %error, "a name is not known");
                return;
            }
        };
        let field = |pointer: &str| answer.read::<String>(pointer).ok().filter(|text| !text.is_empty());
        let name = ["/user/profile/display_name", "/user/profile/real_name", "/user/name"].into_iter().find_map(field);
        let lang = field("/user/locale").and_then(|tag| Lang::from_tag(&tag));
        let profile = Profile { name: name.unwrap_or_else(|| user.to_owned()), lang, read_at: Time::now() };
        self.people.0.lock().put(user.to_owned(), profile);
    }
}
