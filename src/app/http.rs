//! Serves HTTP connections. `axum::serve` would keep one that never sends its headers for ever.

use axum::{Router, serve::Listener};
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use std::{cell::LazyCell, pin::pin, time::Duration};
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinSet,
};
use tokio_util::sync::CancellationToken;

pub const HEADER_DEADLINE: Duration = Duration::from_secs(30);

/// Serves until `stop`, and then until the requests under way are answered.
///
/// `header_deadline` runs from when a connection opens, and again from the end of each response.
/// The router is built for the first connection: many bots never get one.
pub async fn serve(
    mut listener: TcpListener,
    router: impl FnOnce() -> Router,
    header_deadline: Duration,
    stop: CancellationToken,
) {
    let (router, mut connections) = (LazyCell::new(router), JoinSet::new());
    loop {
        tokio::select! {
            // axum's `accept` rides out errors, such as having no file descriptor left.
            (stream, _) = Listener::accept(&mut listener) => {
                connections.spawn(serve_connection(stream, router.clone(), header_deadline, stop.clone()));
            }
            Some(_) = connections.join_next() => {}
            () = stop.cancelled() => break,
        }
    }
    drop(listener);
    while connections.join_next().await.is_some() {}
}

async fn serve_connection(stream: TcpStream, router: Router, header_deadline: Duration, stop: CancellationToken) {
    // Nagle's algorithm would hold back the small writes of a stream.
    stream.set_nodelay(true).ok();
    // hyper-util's own builder would also take HTTP/2, which has no such deadline.
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(header_deadline)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router))
        .with_upgrades();
    let mut connection = pin!(connection);
    let outcome = tokio::select! {
        outcome = connection.as_mut() => outcome,
        () = stop.cancelled() => {
            connection.as_mut().graceful_shutdown();
            connection.as_mut().await
        }
    };
    if let Err(error) = outcome {
        tracing::trace!(%error, "a connection ended");
    }
}
