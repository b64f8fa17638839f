//! What every HTTP stand-in is built on: a loopback port, the record of its traffic, and its faults.
//!
//! ```ignore
//! let port = Port::bind().await;
//! let wire = Wire::new("backend", &port);
//! port.serve(wire.router(move |call| handle(state.clone(), call)));
//! ```

use std::{
    fs::OpenOptions,
    io::Write,
    net::{Ipv4Addr, SocketAddr},
    path::Path,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicBool, Ordering},
    },
};

use axum::{
    Router,
    body::{Body, to_bytes},
    extract::{DefaultBodyLimit, Request},
    response::{IntoResponse, Response},
    serve::ListenerExt,
};
use serde_json::json;
use tokio::net::{TcpListener, TcpSocket};

use super::{
    call::Call,
    faults::{Canned, Faults},
    log::Log,
};

/// A free loopback port.
pub struct Port(TcpListener);

impl Port {
    pub async fn bind() -> Self {
        Self(TcpListener::bind("127.0.0.1:0").await.unwrap())
    }

    pub fn address(&self) -> SocketAddr {
        self.0.local_addr().unwrap()
    }

    /// Serves until the test's runtime ends.
    pub fn serve(self, router: Router) {
        let listener = self.0.tap_io(|socket| {
            let _ = socket.set_nodelay(true);
        });
        tokio::spawn(async move { axum::serve(listener, router).await.unwrap() });
    }
}

/// A loopback URL that refuses connections. Its port stays bound, so that nothing else can take it.
pub fn dead_url() -> String {
    static SOCKET: LazyLock<TcpSocket> = LazyLock::new(|| {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(SocketAddr::from((Ipv4Addr::LOCALHOST, 0))).unwrap();
        socket
    });
    format!("http://{}", SOCKET.local_addr().unwrap())
}

/// A client for loopback, which ignores the machine's proxy settings.
pub fn http_client() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false).build().unwrap()
}

/// A call that the stand-in turned down by its own rules, not by a planned fault.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub call: Call,
    pub status: u16,
    pub body: String,
}

#[derive(Clone)]
pub struct Wire {
    name: &'static str,
    pub address: SocketAddr,
    /// `http://127.0.0.1:PORT`
    pub url: String,
    /// Every call, recorded when it arrives: before any fault, and before its work is done.
    pub calls: Log<Call>,
    pub refusals: Log<Refusal>,
    pub faults: Faults,
    is_recording: Arc<AtomicBool>,
}

impl Wire {
    pub fn new(name: &'static str, port: &Port) -> Self {
        let address = port.address();
        let url = format!("http://{address}");
        let (calls, refusals, is_recording) = (Log::default(), Log::default(), Arc::new(AtomicBool::new(true)));
        Self { name, address, url, calls, refusals, faults: Faults::default(), is_recording }
    }

    /// Adds nothing more to `calls`, nor to a model's `prompts`, where they would come to gigabytes.
    pub fn stop_recording(&self) {
        self.is_recording.store(false, Ordering::Relaxed);
    }

    pub(super) fn is_recording(&self) -> bool {
        self.is_recording.load(Ordering::Relaxed)
    }

    /// The calls so far to `route`, which is written as for [`Call::is`].
    pub fn calls_to(&self, route: &str) -> Vec<Call> {
        self.calls.matching(|call| call.is(route))
    }

    /// The first call, past or future, to `route`.
    pub async fn called(&self, route: &str) -> Call {
        self.calls.wait_for(|call| call.is(route)).await
    }

    /// A router that records each request, applies the planned faults, and leaves the rest to `handler`.
    pub fn router<H, F>(&self, handler: H) -> Router
    where
        H: Fn(Call) -> F + Clone + Send + Sync + 'static,
        F: Future<Output = Response> + Send + 'static,
    {
        let wire = self.clone();
        let receive = move |request: Request| wire.clone().receive(request, handler.clone());
        Router::new().fallback(receive).layer(DefaultBodyLimit::disable())
    }

    async fn receive<H, F>(self, request: Request, handler: H) -> Response
    where
        H: Fn(Call) -> F + Send + 'static,
        F: Future<Output = Response> + Send + 'static,
    {
        let call = match Call::read(request).await {
            Ok(call) => call,
            Err(reason) => {
                eprintln!("{} could not read a request: {reason}", self.name);
                return Canned::new(400, reason).into_response();
            }
        };
        let fault = self.faults.take(&call);
        self.export(&call);
        if self.is_recording() {
            self.calls.push(call.clone());
        }
        let work = async move {
            let answering = handler(call.clone());
            let response = answering.await;
            if response.status().is_client_error() { self.note_refusal(call, response).await } else { response }
        };
        match fault {
            Some(fault) => fault.strike(work).await,
            None => work.await,
        }
    }

    async fn note_refusal(&self, call: Call, response: Response) -> Response {
        let (head, body) = response.into_parts();
        let bytes = to_bytes(body, usize::MAX).await.unwrap_or_default();
        let refusal =
            Refusal { call, status: head.status.as_u16(), body: String::from_utf8_lossy(&bytes).into_owned() };
        // The test runner shows this only for a test that fails.
        eprintln!("{} refused {:?}: {} {}", self.name, refusal.call, refusal.status, refusal.body);
        self.refusals.push(refusal);
        Response::from_parts(head, Body::from(bytes))
    }

    /// Appends the call to `$GOALPOST_TEST_TRAFFIC/NAME.jsonl`, for checking against the platform's specification.
    fn export(&self, call: &Call) {
        let Some(folder) = std::env::var_os("GOALPOST_TEST_TRAFFIC") else { return };
        let Call { method, path, query, body, file_fields, .. } = call;
        let line = json!({"method": method, "path": path, "query": query, "body": body, "file_fields": file_fields});
        let path = Path::new(&folder).join(format!("{}.jsonl", self.name));
        let mut file = OpenOptions::new().create(true).append(true).open(path).unwrap();
        file.write_all(format!("{line}\n").as_bytes()).unwrap();
    }
}
