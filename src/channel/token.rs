//! An access token that expires. It is renewed when it is used, so a failed renewal ends nothing.

use super::{SendError, http::CallError};
use crate::config::{Secret, unhide};
use std::time::Duration;
use tokio::{sync::Mutex, time::Instant};

/// A longer life than this is not believed.
const LONGEST_LIFE: Duration = Duration::from_secs(86_400);

pub struct IssuedToken {
    pub value: String,
    pub lasts: Duration,
}

pub struct TokenCache {
    /// How long before its end a token is renewed.
    margin: Duration,
    /// Locked through a renewal, so that there is one at a time.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// With its end.
    current: Option<(Secret, Instant)>,
    /// It stays scrubbed until the next renewal, by when it is long dead.
    previous: Option<Secret>,
    /// Those who waited through a renewal share its failure.
    failure: Option<(CallError, Instant)>,
}

impl TokenCache {
    pub fn new(margin: Duration) -> Self {
        Self { margin, state: Mutex::default() }
    }

    /// Makes the call with a token, and once more with a new one if that is refused.
    pub async fn call<T, I, C>(&self, issue: impl Fn() -> I, call: impl Fn(Secret) -> C) -> Result<T, CallError>
    where
        I: Future<Output = Result<IssuedToken, CallError>>,
        C: Future<Output = Result<T, CallError>>,
    {
        let token = self.get(&issue).await?;
        match call(token.clone()).await {
            Err(CallError::StaleToken(_)) => self.expire(&token).await,
            outcome => return outcome,
        }
        let token = self.get(&issue).await?;
        call(token).await
    }

    /// While renewing early fails, the token in hand is used.
    pub async fn get<I>(&self, issue: impl FnOnce() -> I) -> Result<Secret, CallError>
    where
        I: Future<Output = Result<IssuedToken, CallError>>,
    {
        let asked_at = Instant::now();
        let mut state = self.state.lock().await;
        if let Some(token) = state.good_for(self.margin) {
            return Ok(token);
        }
        if let Some((error, _)) = state.failure.as_ref().filter(|(_, failed_at)| *failed_at > asked_at) {
            return state.good_for(Duration::ZERO).ok_or_else(|| error.clone());
        }
        let error = match issue().await {
            Ok(issued) => return Ok(state.keep(issued)),
            Err(passing @ CallError::Send(SendError::RateLimited(_) | SendError::Suspended(_))) => passing,
            // Whatever became of this call, the one that needs the token was never made.
            Err(CallError::Send(error)) => SendError::NotSent(error.to_string()).into(),
            Err(other) => other,
        };
        state.failure = Some((error.clone(), Instant::now()));
        state.good_for(Duration::ZERO).ok_or(error)
    }

    /// The platform has refused `token`. If another caller has renewed it meanwhile, the new one stays.
    pub async fn expire(&self, token: &Secret) {
        let mut state = self.state.lock().await;
        if let Some((_, end)) = state.current.as_mut().filter(|(current, _)| current == token) {
            *end = Instant::now();
        }
    }
}

impl State {
    fn good_for(&self, time: Duration) -> Option<Secret> {
        self.current.as_ref().filter(|(_, end)| Instant::now() + time < *end).map(|(token, _)| token.clone())
    }

    fn keep(&mut self, IssuedToken { value, lasts }: IssuedToken) -> Secret {
        let token = Secret::new(value);
        let replaced = self.current.replace((token.clone(), Instant::now() + lasts.min(LONGEST_LIFE)));
        if let Some((replaced, _)) = replaced.filter(|(replaced, _)| *replaced != token)
            && let Some(dead) = self.previous.replace(replaced).filter(|dead| *dead != token)
        {
            unhide(dead.expose());
        }
        token
    }
}
