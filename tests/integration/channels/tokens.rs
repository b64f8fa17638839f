//! The token cache and the JSON calls that channels share.

use crate::support::{
    Canned, Fault, dead_url, json,
    wire::{Port, Wire, http_client},
};
use axum::response::IntoResponse;
use goalpost::internals::{
    adapting::{
        http::{self, CallError},
        scrub,
        token::{IssuedToken, TokenCache},
    },
    sending::{Secret, SendError},
};
use std::{cell::Cell, future::ready, time::Duration};

const HOUR: Duration = Duration::from_secs(3600);

async fn issue(name: &str, count: &Cell<u32>) -> Result<IssuedToken, CallError> {
    count.set(count.get() + 1);
    tokio::task::yield_now().await;
    Ok(IssuedToken { value: format!("{name}-token-{}", count.get()), lasts: HOUR })
}

#[tokio::test]
async fn callers_share_one_token_and_a_refused_one_is_renewed_once() {
    let (cache, count) = (TokenCache::new(Duration::ZERO), Cell::new(0));
    let renew = || issue("shared", &count);
    let (one, other) = tokio::join!(cache.get(renew), cache.get(renew));
    assert_eq!((one.unwrap(), count.get()), (other.unwrap(), 1));

    let stale = || CallError::StaleToken("stale".to_owned());
    let refuse_first = |token: Secret| ready(if token.expose().ends_with('1') { Err(stale()) } else { Ok(()) });
    cache.call(renew, refuse_first).await.unwrap();
    assert!(cache.call(renew, |_| ready(Err::<(), _>(stale()))).await.is_err());
    assert_eq!(scrub("shared-token-1 shared-token-2 shared-token-3"), "shared-token-1 [secret] [secret]");
}

#[tokio::test]
async fn a_token_is_renewed_early_and_serves_on_while_that_fails() {
    let (cache, count) = (TokenCache::new(HOUR), Cell::new(0));
    let silence = || ready(Err(SendError::Unknown("silence".to_owned()).into()));
    assert!(matches!(cache.get(silence).await, Err(CallError::Send(SendError::NotSent(_)))));
    for expected in ["early-token-1", "early-token-2"] {
        assert_eq!(cache.get(|| issue("early", &count)).await.unwrap().expose(), expected);
    }
    assert_eq!(cache.get(silence).await.unwrap().expose(), "early-token-2");
}

#[tokio::test]
async fn a_failed_call_is_sorted_by_whether_it_may_have_been_done() {
    let port = Port::bind().await;
    let wire = Wire::new("platform", &port);
    port.serve(wire.router(|_| ready(Canned::new(200, json!({"id": 7})).into_response())));
    let call = async |url: &str| {
        let answer = http::call(http_client().get(url)).await?;
        if answer.status.is_success() { answer.read::<u32>("/id") } else { Err(answer.failure("no")) }
    };
    assert_eq!(call(&wire.url).await.unwrap(), 7);
    assert!(matches!(call(&dead_url()).await, Err(CallError::Send(SendError::NotSent(_)))));
    for (fault, expected) in [
        (Fault::Lose, "Send(Unknown("),
        (Fault::Answer(Canned::new(502, "Bad Gateway")), "Send(Unknown("),
        (Fault::Answer(Canned::new(200, "<html>Sign in</html>")), "Send(Unknown("),
        (Fault::Answer(Canned::new(403, "<html>Blocked</html>")), "Send(NotSent("),
        (Fault::Answer(Canned::new(403, json!({"code": 1}))), "Send(Refused("),
        (Fault::Answer(Canned::new(401, json!({}))), "StaleToken("),
        (Fault::Answer(Canned::new(429, "").header("retry-after", "3")), "Send(RateLimited(3s"),
    ] {
        wire.faults.on("*").inject(fault);
        let error = format!("{:?}", call(&wire.url).await.unwrap_err());
        assert!(error.starts_with(expected), "{error}");
    }
}
