//! A download, piece by piece. All adapters share it; Discord's takes the address of the test's own server.

use super::{adapter::Adapter, *};
use crate::support::wire::Port;
use axum::{Router, body::Body, routing::get};
use futures_util::{StreamExt, stream};
use goalpost::internals::sending::{Attachment, Download, DownloadError};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

type Source = UnboundedSender<std::io::Result<&'static str>>;

/// A file of no stated size whose first four bytes have been read, and what sends the rest.
async fn begun(limit: u64) -> (Download, Source) {
    let (port, (source, pieces)) = (Port::bind().await, unbounded_channel::<std::io::Result<&'static str>>());
    let url = format!("http://{}/file", port.address());
    let pieces = std::sync::Arc::new(parking_lot::Mutex::new(Some(pieces)));
    let answer = move || {
        let mut pieces = pieces.lock().take().unwrap();
        std::future::ready(Body::from_stream(stream::poll_fn(move |context| pieces.poll_recv(context))))
    };
    port.serve(Router::new().route("/file", get(answer)));
    source.send(Ok("1234")).unwrap();
    let file = Attachment { source: url, name: "a.txt".into(), mime: "text/plain".into(), size: None, is_voice: false };
    let mut download = Adapter::open(Channel::Discord).await.channel.download(&file, limit).await.unwrap();
    assert_eq!(next(&mut download).await.unwrap().unwrap(), "1234");
    (download, source)
}

async fn next(download: &mut Download) -> Option<Result<bytes::Bytes, DownloadError>> {
    in_time(download.next(), || "the next piece".to_owned()).await
}

#[tokio::test]
async fn a_file_of_exactly_the_limit_arrives_whole() {
    let (mut download, source) = begun(6).await;
    source.send(Ok("56")).unwrap();
    drop(source);
    assert_eq!(next(&mut download).await.unwrap().unwrap(), "56");
    assert!(next(&mut download).await.is_none());
}

#[tokio::test]
async fn the_limit_holds_while_the_file_arrives() {
    let (mut download, source) = begun(6).await;
    source.send(Ok("567")).unwrap();
    assert!(matches!(next(&mut download).await, Some(Err(DownloadError::TooLarge))));
}

#[tokio::test]
async fn a_file_that_is_cut_short_is_an_error() {
    let (mut download, source) = begun(6).await;
    source.send(Err(std::io::Error::other("cut"))).unwrap();
    assert!(matches!(next(&mut download).await, Some(Err(DownloadError::Failed(_)))));
}

#[tokio::test]
async fn dropping_a_download_ends_the_transfer() {
    let (download, source) = begun(6).await;
    drop(download);
    in_time(source.closed(), || "the connection to close".to_owned()).await;
}
