//! A session's events as they happen. The store gives the events, and the bus their place among the deltas.
//!
//! A reader holds one page of events at most. One that is too slow misses deltas, and never an event.

use super::{
    Api,
    error::{ApiError, Result},
    extract::{Caller, refuse_clash},
    session,
};
use crate::{
    channel::Inlet,
    chat::*,
    store::{Conversation, Lane, Live, StoreError, Watch},
};
use futures_util::{Stream, stream};
use std::{collections::VecDeque, time::Duration};
use tokio::{
    sync::broadcast::error::{RecvError, TryRecvError},
    time::{Instant, sleep, sleep_until},
};

/// How often the store is asked, since another replica's news may not reach the bus.
const POLL: Duration = Duration::from_secs(1);
const HEARTBEAT: Duration = Duration::from_secs(15);
/// A reader outlasts a restart of the database, but not this many failures in a row.
const MAX_FAILURES: u32 = 30;

pub enum Item {
    Stored(Event),
    Progress(RequestId, Progress),
    Heartbeat,
}

pub struct Feed {
    api: Api,
    conversation: ConversationId,
    watch: Watch,
    /// Only this request's events are given, and its `Done` ends the feed.
    request: Option<RequestId>,
    /// The number of the last event that was passed on.
    passed: i64,
    /// Events up to this one come before whatever is next on the bus.
    announced: i64,
    /// Events up to this one are in the store. They wait until the bus is empty, so that their deltas go first.
    found: i64,
    page: VecDeque<Event>,
    deltas: Deltas,
    /// The request that ended last. A delta of it that comes now is late.
    ended: Option<RequestId>,
    /// Why there will be nothing after `found`.
    end: Option<ApiError>,
    is_over: bool,
    next_poll: Instant,
    next_heartbeat: Instant,
}

#[derive(PartialEq)]
enum Deltas {
    Flowing,
    /// Some were missed. The rest of that text is dropped too, so that what a reader has is always its beginning.
    Interrupted,
    Off,
}

impl Feed {
    /// All of a session's events after number `after`, or from now on.
    pub async fn open(api: &Api, conversation: &ConversationId, after: Option<i64>) -> Result<Self> {
        let watch = api.store.bus().watch(conversation);
        let newest = api.store.conversation(conversation).await?.ok_or_else(session::not_found)?.last_event();
        Ok(Self {
            api: api.clone(),
            conversation: conversation.clone(),
            watch,
            request: None,
            passed: after.map_or(newest, |after| after.min(newest)),
            announced: newest,
            found: newest,
            page: VecDeque::new(),
            deltas: Deltas::Flowing,
            ended: None,
            end: None,
            is_over: false,
            next_poll: Instant::now() + POLL,
            next_heartbeat: Instant::now() + HEARTBEAT,
        })
    }

    /// Hands `content` to the manager, and follows what comes of it. A retry follows the first attempt instead.
    pub async fn submit(api: &Api, address: &Address, caller: &Caller, content: Content) -> Result<Self> {
        let mut feed = Self::open(api, &address.conversation(), None).await?;
        let receipt = admit(api, address, caller, content).await?;
        if receipt.admission == Admission::Duplicate {
            (feed.passed, feed.deltas, feed.next_poll) = (0, Deltas::Off, Instant::now());
        }
        feed.request = Some(receipt.request);
        Ok(feed)
    }

    /// An error is the last item. Not safe to cancel, as [`Self::into_stream`] is.
    pub async fn next(&mut self) -> Option<Result<Item>> {
        let mut failures = 0;
        while !self.is_over {
            let item = match self.advance().await {
                Ok(Some(item)) => item,
                Ok(None) => {
                    failures = 0;
                    continue;
                }
                Err(error) if failures == MAX_FAILURES || self.api.stop.is_cancelled() => Err(error.into()),
                Err(_) => {
                    failures += 1;
                    sleep(POLL).await;
                    continue;
                }
            };
            self.is_over |= item.is_err();
            self.next_heartbeat = Instant::now() + HEARTBEAT;
            return Some(item);
        }
        None
    }

    pub fn into_stream(self) -> impl Stream<Item = Result<Item>> + Send {
        stream::unfold(self, |mut feed| async move { Some((feed.next().await?, feed)) })
    }

    async fn advance(&mut self) -> Result<Option<Result<Item>>, StoreError> {
        if self.passed < self.announced {
            return Ok(self.next_stored().await?.map(Ok));
        }
        let live = match self.watch.feed.try_recv() {
            Ok(live) => Ok(live),
            Err(TryRecvError::Lagged(missed)) => Err(RecvError::Lagged(missed)),
            Err(_) if self.passed < self.found => Ok(Live::Stored(self.found)),
            Err(_) if self.end.is_some() => return Ok(self.end.take().map(Err)),
            Err(_) => tokio::select! {
                live = self.watch.feed.recv() => live,
                () = sleep_until(self.next_heartbeat) => return Ok(Some(Ok(Item::Heartbeat))),
                () = sleep_until(self.next_poll) => return self.poll().await.map(|()| None),
                () = self.api.stop.cancelled() => return self.poll().await.map(|()| None),
            },
        };
        match live {
            Ok(Live::Stored(number)) => self.announced = self.announced.max(number),
            Ok(Live::Progress(request, progress)) => return Ok(self.pass_progress(request, progress).map(Ok)),
            Err(_) if self.deltas == Deltas::Flowing => self.deltas = Deltas::Interrupted,
            Err(_) => {}
        }
        Ok(None)
    }

    async fn next_stored(&mut self) -> Result<Option<Item>, StoreError> {
        if self.page.is_empty() {
            self.page = self.api.store.events(&self.conversation, self.passed).await?.into();
        }
        let Some(event) = self.page.pop_front() else {
            // They have been pruned or erased.
            self.passed = self.announced;
            return Ok(None);
        };
        self.passed = event.number;
        if !self.follows(&event.request) {
            return Ok(None);
        }
        match event.kind {
            EventKind::Started => self.begin_text(),
            EventKind::Done { .. } => {
                (self.is_over, self.ended) = (self.request.is_some(), Some(event.request.clone()))
            }
            _ => {}
        }
        Ok(Some(Item::Stored(event)))
    }

    fn pass_progress(&mut self, request: RequestId, progress: Progress) -> Option<Item> {
        if !self.follows(&request) || self.ended.as_ref() == Some(&request) {
            return None;
        }
        if progress == Progress::Restart {
            self.begin_text();
        }
        (self.deltas == Deltas::Flowing).then_some(Item::Progress(request, progress))
    }

    fn begin_text(&mut self) {
        self.ended = None;
        if self.deltas == Deltas::Interrupted {
            self.deltas = Deltas::Flowing;
        }
    }

    fn follows(&self, request: &RequestId) -> bool {
        self.request.as_ref().is_none_or(|followed| followed == request)
    }

    async fn poll(&mut self) -> Result<(), StoreError> {
        let is_stopping = self.api.stop.is_cancelled();
        let conversation = self.api.store.conversation(&self.conversation).await?;
        self.next_poll = Instant::now() + POLL;
        self.found = conversation.as_ref().map_or(0, Conversation::last_event);
        self.end = self.reason_to_end(conversation.as_ref()).or_else(|| is_stopping.then(ApiError::shutting_down));
        Ok(())
    }

    fn reason_to_end(&self, conversation: Option<&Conversation>) -> Option<ApiError> {
        let Some(conversation @ Conversation { session: Some(state), turns, queue, .. }) = conversation else {
            return Some(session::not_found());
        };
        let Some(request) = &self.request else {
            return (state.has_ended && conversation.claimed(Lane::Work).is_none()).then(session::not_active);
        };
        let has_turn = queue.messages > 0 || turns.iter().any(|turn| turn.origin.request == *request);
        let message = "The request was taken, but its events have been erased or pruned. Use a new Idempotency-Key.";
        (!has_turn).then(|| ApiError::conflict("RESULT_GONE", message))
    }
}

pub async fn admit(api: &Api, address: &Address, caller: &Caller, content: Content) -> Result<Receipt> {
    // With one database to itself, a process that is draining leaves nobody to answer.
    if api.store.bus().is_draining() && !api.store.is_shared() {
        return Err(ApiError::shutting_down());
    }
    let inbound = Inbound::new(caller.event_id(&address.chat), address.clone(), caller.sender(), content);
    let receipt = api.manager.admit(inbound).await?;
    refuse_clash(receipt.admission).map(|()| receipt)
}
