//! Faults that any stand-in can be told to have.
//!
//! ```ignore
//! telegram.faults.on("sendMessage").times(2).answer(502, "Bad Gateway");
//! discord.faults.on("POST /channels/*/messages").containing("part two").lose();
//! let barrier = telegram.faults.on("sendMessage").hold_after();
//! barrier.reached().await;
//! barrier.release();
//! ```

use std::{io, sync::Arc};

use axum::{
    body::{Body, Bytes, to_bytes},
    http::{HeaderName, HeaderValue, StatusCode},
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use serde_json::Value;

use super::{
    call::Call,
    log::{Watched, in_time},
};

/// A point at which a stand-in stops until the test lets it go on. Once released, it stays open.
#[derive(Clone, Default)]
pub struct Barrier {
    arrivals: Watched<usize>,
    open: Watched<bool>,
}

impl Barrier {
    pub fn new() -> Self {
        Self::default()
    }

    /// Waits until a call has come to the barrier.
    pub async fn reached(&self) {
        self.reached_by(1).await;
    }

    pub async fn reached_by(&self, calls: usize) {
        let enough = self.arrivals.until(|arrivals| (*arrivals >= calls).then_some(()));
        in_time(enough, || format!("{calls} call(s) at a barrier; {} came", self.arrivals.read(|n| *n))).await;
    }

    pub fn release(&self) {
        self.open.update(|open| *open = true);
    }

    /// The stand-in's side: arrives, and waits for the release.
    pub async fn pass(&self) {
        self.arrivals.update(|arrivals| *arrivals += 1);
        self.open.until(|open| open.then_some(())).await;
    }
}

/// A fixed HTTP response.
#[derive(Clone, Debug)]
pub struct Canned {
    status: u16,
    body: Value,
    headers: Vec<(String, String)>,
}

impl Canned {
    /// A string is sent as plain text, and any other value as JSON.
    pub fn new(status: u16, body: impl Into<Value>) -> Self {
        Self { status, body: body.into(), headers: Vec::new() }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }
}

impl IntoResponse for Canned {
    fn into_response(self) -> Response {
        let mut response = match self.body {
            Value::String(text) => text.into_response(),
            json => axum::Json(json).into_response(),
        };
        *response.status_mut() = StatusCode::from_u16(self.status).unwrap();
        for (name, value) in self.headers {
            response.headers_mut().insert(HeaderName::try_from(name).unwrap(), HeaderValue::try_from(value).unwrap());
        }
        response
    }
}

#[derive(Clone)]
pub enum Fault {
    /// Answers this, and does not do the work.
    Answer(Canned),
    /// Does the work, then answers this.
    AnswerAfter(Canned),
    /// Does the work, then closes the connection with no response.
    Lose,
    /// Does the work, and closes the connection halfway through the response.
    Cut,
    /// Closes the connection, and does not do the work.
    Disconnect,
    /// Never answers, and does not do the work.
    Hang,
    /// Does the work after the release, even if the caller has gone by then.
    HoldBefore(Barrier),
    /// Does the work, and answers after the release.
    HoldAfter(Barrier),
}

impl Fault {
    /// All the ways in which a call to a platform fails at once.
    pub fn of_a_platform(rate_limit: Canned) -> Vec<Self> {
        let bad_gateway = Canned::new(502, "Bad Gateway");
        let answers = [Self::Answer(bad_gateway.clone()), Self::AnswerAfter(bad_gateway), Self::Answer(rate_limit)];
        [Self::Lose, Self::Disconnect].into_iter().chain(answers).collect()
    }

    pub(super) async fn strike(self, work: impl Future<Output = Response> + Send + 'static) -> Response {
        match self {
            Self::Answer(canned) => canned.into_response(),
            Self::AnswerAfter(canned) => {
                drop(work.await);
                canned.into_response()
            }
            Self::Lose => {
                drop(work.await);
                no_response()
            }
            Self::Cut => {
                let (head, body) = work.await.into_parts();
                let whole = to_bytes(body, usize::MAX).await.unwrap();
                let pieces = [Ok(whole.slice(..whole.len() / 2)), Err(io::Error::other("connection cut"))];
                // Yielding lets the server flush the first half.
                let pieces = stream::iter(pieces).then(|piece| async move {
                    tokio::task::yield_now().await;
                    piece
                });
                Response::from_parts(head, Body::from_stream(pieces))
            }
            Self::Disconnect => no_response(),
            Self::Hang => std::future::pending().await,
            Self::HoldBefore(barrier) => {
                let detached = tokio::spawn(async move {
                    barrier.pass().await;
                    work.await
                });
                detached.await.unwrap()
            }
            Self::HoldAfter(barrier) => {
                let response = work.await;
                barrier.pass().await;
                response
            }
        }
    }
}

/// A body that fails at once makes the server close the connection before it has flushed the head.
fn no_response() -> Response {
    Response::new(Body::from_stream(stream::iter([Err::<Bytes, _>(io::Error::other("connection lost"))])))
}

type Condition = Box<dyn Fn(&Call) -> bool + Send>;
type Rule = Box<dyn FnMut(&Call) -> Option<Fault> + Send>;

/// A stand-in's planned faults. The earliest rule that fits a call strikes it.
#[derive(Clone, Default)]
pub struct Faults(Arc<Mutex<Vec<Rule>>>);

impl Faults {
    /// Plans a fault for the next call to `route`, which is written as for [`Call::is`].
    pub fn on(&self, route: &str) -> Plan {
        let route = route.to_owned();
        Plan { faults: self.clone(), conditions: Vec::new(), times: 1 }.when(move |call| call.is(&route))
    }

    /// From now on, strikes a `share` (0 to 1) of the calls to `route` with one of `faults`, drawn from `seed`.
    pub fn at_random(&self, route: &str, seed: u64, share: f64, faults: Vec<Fault>) {
        let route = route.to_owned();
        let mut random = fastrand::Rng::with_seed(seed);
        self.0.lock().push(Box::new(move |call: &Call| {
            (call.is(&route) && random.f64() < share).then(|| faults[random.usize(..faults.len())].clone())
        }));
    }

    /// Forgets every rule. Calls that already hang or are held stay so.
    pub fn clear(&self) {
        self.0.lock().clear();
    }

    pub(super) fn take(&self, call: &Call) -> Option<Fault> {
        self.0.lock().iter_mut().find_map(|rule| rule(call))
    }
}

/// Which calls a fault is for. See [`Fault`] for what the closing methods do.
#[must_use = "say what is to happen to the call"]
pub struct Plan {
    faults: Faults,
    conditions: Vec<Condition>,
    times: usize,
}

impl Plan {
    pub fn when(mut self, condition: impl Fn(&Call) -> bool + Send + 'static) -> Self {
        self.conditions.push(Box::new(condition));
        self
    }

    /// Only calls whose body holds `text`.
    pub fn containing(self, text: &str) -> Self {
        let text = text.to_owned();
        self.when(move |call| call.mentions(&text))
    }

    pub fn times(self, times: usize) -> Self {
        Self { times, ..self }
    }

    /// Every such call, until [`Faults::clear`].
    pub fn always(self) -> Self {
        self.times(usize::MAX)
    }

    pub fn answer(self, status: u16, body: impl Into<Value>) {
        self.inject(Fault::Answer(Canned::new(status, body)));
    }

    pub fn lose(self) {
        self.inject(Fault::Lose);
    }

    pub fn hang(self) {
        self.inject(Fault::Hang);
    }

    pub fn hold_before(self) -> Barrier {
        let barrier = Barrier::new();
        self.inject(Fault::HoldBefore(barrier.clone()));
        barrier
    }

    pub fn hold_after(self) -> Barrier {
        let barrier = Barrier::new();
        self.inject(Fault::HoldAfter(barrier.clone()));
        barrier
    }

    pub fn inject(self, fault: Fault) {
        let Self { faults, conditions, mut times } = self;
        faults.0.lock().push(Box::new(move |call: &Call| {
            (times > 0 && conditions.iter().all(|holds| holds(call))).then(|| {
                times -= 1;
                fault.clone()
            })
        }));
    }
}
