//! The bearer token.

use super::{Api, error::ApiError};
use axum::{
    extract::{Request, State},
    http::{HeaderMap, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

/// A browser cannot set a header on a WebSocket, so it offers this subprotocol, followed by the token.
pub const SOCKET_PROTOCOL: &str = "bearer";

pub async fn require_token(State(api): State<Api>, request: Request, next: Next) -> Response {
    // Digests are compared, so that the time taken does not tell the token's length either.
    let is_ours = |offered: &str| bool::from(Sha256::digest(offered).ct_eq(&Sha256::digest(api.token.expose())));
    if offered_token(request.headers()).is_some_and(is_ours) {
        return next.run(request).await;
    }
    let message = "The token is missing or wrong. Send `Authorization: Bearer TOKEN`, with `[server] token` from the \
        settings or, if that is not set, the file `api-token` in goalpost's home folder.";
    ([(header::WWW_AUTHENTICATE, "Bearer")], ApiError::new(StatusCode::UNAUTHORIZED, "UNAUTHORIZED", message))
        .into_response()
}

fn offered_token(headers: &HeaderMap) -> Option<&str> {
    [(header::AUTHORIZATION, ' '), (header::SEC_WEBSOCKET_PROTOCOL, ',')].into_iter().find_map(|(name, separator)| {
        let (scheme, token) = str::from_utf8(headers.get(name)?.as_bytes()).ok()?.split_once(separator)?;
        Some(token.trim()).filter(|token| !token.is_empty() && scheme.eq_ignore_ascii_case(SOCKET_PROTOCOL))
    })
}
