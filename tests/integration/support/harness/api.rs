//! Calls to goalpost's own HTTP API.

use futures_util::{StreamExt, stream::BoxStream};
use reqwest::{Client, Method, RequestBuilder, header::HeaderMap};
use serde_json::Value;
use sse_stream::{Sse, SseStream};

use crate::support::{log::in_time, wire::http_client};

#[derive(Clone)]
pub struct Api {
    pub url: String,
    client: Client,
}

impl Api {
    pub const TOKEN: &str = "test-token";

    pub fn new(url: &str) -> Self {
        Self { url: url.to_owned(), client: http_client() }
    }

    pub async fn get(&self, path: &str) -> Answer {
        Answer::to(self.request("GET", path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Answer {
        Answer::to(self.request("POST", path).json(&body)).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Answer {
        Answer::to(self.request("PUT", path).json(&body)).await
    }

    pub async fn delete(&self, path: &str) -> Answer {
        Answer::to(self.request("DELETE", path)).await
    }

    /// A request with the token, to finish and pass to [`Answer::to`] or [`Events::open`].
    pub fn request(&self, method: &str, path: &str) -> RequestBuilder {
        self.anonymous(method, path).bearer_auth(Self::TOKEN)
    }

    /// Like [`Api::request`], without the token.
    pub fn anonymous(&self, method: &str, path: &str) -> RequestBuilder {
        self.client.request(Method::from_bytes(method.as_bytes()).unwrap(), format!("{}{path}", self.url))
    }
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    /// Null if the body is not JSON.
    pub json: Value,
}

impl Answer {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = in_time(request.send(), || "the API's response".to_owned()).await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let text = in_time(response.text(), || "the end of the API's response".to_owned()).await.unwrap();
        Self { status, headers, json: serde_json::from_str(&text).unwrap_or_default(), text }
    }

    /// Asserts a 2xx, and gives the JSON.
    #[track_caller]
    pub fn ok(self) -> Value {
        assert!((200..300).contains(&self.status), "{} {}", self.status, self.text);
        self.json
    }

    /// Asserts the status, and gives the JSON.
    #[track_caller]
    pub fn with_status(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        self.json
    }
}

#[derive(Clone, Debug)]
pub struct Event {
    /// `message` if the server gave none.
    pub name: String,
    pub id: Option<String>,
    pub data: String,
    /// Null if the data is not JSON.
    pub json: Value,
}

/// A stream of server-sent events. Dropping it hangs up.
pub struct Events {
    /// Every event read so far.
    pub seen: Vec<Event>,
    stream: BoxStream<'static, Sse>,
}

impl Events {
    pub async fn open(request: RequestBuilder) -> Self {
        let response = in_time(request.send(), || "the event stream to open".to_owned()).await.unwrap();
        let status = response.status();
        assert!(status.is_success(), "{status} {}", response.text().await.unwrap_or_default());
        let stream = SseStream::from_bytes_stream(response.bytes_stream()).map(|event| event.unwrap()).boxed();
        Self { seen: Vec::new(), stream }
    }

    /// The next event, or `None` at the end of the stream.
    pub async fn read(&mut self) -> Option<Event> {
        loop {
            let sse = in_time(self.stream.next(), || format!("an event after {:#?}", self.seen)).await?;
            let Some(data) = sse.data else { continue };
            let name = sse.event.unwrap_or_else(|| "message".to_owned());
            let event = Event { name, id: sse.id, json: serde_json::from_str(&data).unwrap_or_default(), data };
            self.seen.push(event.clone());
            return Some(event);
        }
    }

    /// Reads up to the next event called `name`, and gives it.
    pub async fn until(&mut self, name: &str) -> Event {
        while let Some(event) = self.read().await {
            if event.name == name {
                return event;
            }
        }
        panic!("the stream ended with no {name:?} event: {:#?}", self.seen)
    }

    /// Reads to the end, and gives every event of the stream.
    pub async fn all(mut self) -> Vec<Event> {
        while self.read().await.is_some() {}
        self.seen
    }
}
