//! Calls one model: retries, the reasoning filter, and the bill.

use super::{CacheUse, Model, ModelError, Reply, Request, estimate_answer, estimate_tokens, written_call};
use crate::{
    chat::{Meter, Progress, ReasoningFilter, Usage, doubling},
    config::{ModelSettings, Provider},
};
use backon::Retryable;
use std::time::Duration;
use tokio::time::Instant;

const DEFAULT_RETRIES: u32 = 2;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(10);
/// How long an outage is waited out: with a fallback at hand, for a person, and for a goal that can wait.
const BEFORE_FALLBACK: Duration = Duration::from_secs(30);
const FOR_A_PERSON: Duration = Duration::from_secs(70);
const FOR_A_GOAL: Duration = Duration::from_secs(2);

/// Anthropic's prices for reading from its cache and writing to it, as shares of the price of input.
const CACHE_READ_SHARE: f64 = 0.1;
const CACHE_WRITE_SHARE: f64 = 1.25;

type OnProgress<'a> = dyn Fn(Progress) + Send + Sync + 'a;

pub struct Caller {
    pub settings: ModelSettings,
    pub model: Box<dyn Model>,
}

impl Caller {
    pub async fn call(
        &self,
        request: &Request,
        meter: &Meter,
        progress: &OnProgress<'_>,
        is_last_resort: bool,
    ) -> Result<Reply, ModelError> {
        let patience = if !is_last_resort {
            BEFORE_FALLBACK
        } else if request.can_wait {
            FOR_A_GOAL
        } else {
            FOR_A_PERSON
        };
        let (mut counted, mut first_failure) = (0_u32, None::<Instant>);
        let next_wait = |error: &ModelError, own: Option<Duration>| {
            let is_outage = matches!(error, ModelError::Overloaded { .. });
            let is_timed = is_outage && is_last_resort && self.settings.retries.is_none();
            counted += u32::from(!is_timed);
            let waited = first_failure.get_or_insert_with(Instant::now).elapsed();
            wait_after(error, own?).filter(|wait| match is_timed {
                true => waited.saturating_add(*wait) <= patience,
                false => *wait <= patience && counted <= self.settings.retries.unwrap_or(DEFAULT_RETRIES),
            })
        };
        let attempt = move || async move {
            let reply = self.attempt(request, meter, progress).await;
            if request.images.is_empty() { reply } else { reply.map_err(ModelError::blame_images) }
        };
        attempt
            .retry(doubling(FIRST_WAIT, LONGEST_BACKOFF))
            .adjust(next_wait)
            .notify(|error, wait| tracing::warn!(model = self.model.name(), %error, ?wait, "trying the model again"))
            .await
    }

    async fn attempt(&self, request: &Request, meter: &Meter, progress: &OnProgress<'_>) -> Result<Reply, ModelError> {
        let mut bill = Bill { settings: &self.settings, request, meter, written: 0, is_open: true };
        let mut filter = ReasoningFilter::default();
        // `None` once the text is known to be no tool call, and is being shown.
        let mut held = Some(String::new());
        let mut show = |step| match (step, &mut held) {
            (Progress::Text(text), Some(start)) => {
                start.push_str(&text);
                if let Some(text) = held.take_if(|start| !written_call::may_begin(start, &request.tools)) {
                    progress(Progress::Text(text));
                }
            }
            (Progress::Restart, Some(start)) => start.clear(),
            (step, _) => {
                held = (step == Progress::Restart).then(String::new);
                progress(step);
            }
        };
        let mut on_text = |text: &str| {
            bill.written += estimate_tokens(text);
            filter.push(text, &mut show);
        };
        let reply = self.model.complete(request, &mut on_text).await;
        match reply.and_then(|reply| written_call::recover(reply, &request.tools)) {
            Ok(reply) => {
                filter.finish(&mut show);
                if held.is_some() && !reply.answer.text.is_empty() {
                    progress(Progress::Text(reply.answer.text.clone()));
                }
                bill.written = bill.written.max(estimate_answer(&reply.answer));
                Ok(Reply { usage: bill.settle(reply.usage, reply.cache), ..reply })
            }
            Err(error) => {
                if held.is_none() {
                    progress(Progress::Restart);
                }
                // A request that was turned away costs nothing.
                bill.is_open = bill.written > 0
                    || matches!(error, ModelError::Timeout | ModelError::Cut(_) | ModelError::BrokenToolCall);
                Err(error)
            }
        }
    }
}

/// `own` is the wait that the backoff proposes.
fn wait_after(error: &ModelError, own: Duration) -> Option<Duration> {
    match error {
        // A provider that keeps naming a short wait is not hammered.
        ModelError::Overloaded { retry_after: Some(named) } => Some((own / 10).max(*named)),
        ModelError::Overloaded { .. } | ModelError::Timeout | ModelError::Unreachable(_) | ModelError::Cut(_) => {
            Some(own)
        }
        ModelError::BrokenToolCall => Some(Duration::ZERO),
        _ => None,
    }
}

/// One attempt's cost. If it is dropped while open, an estimate is charged.
struct Bill<'a> {
    settings: &'a ModelSettings,
    request: &'a Request,
    meter: &'a Meter,
    /// An estimate of the tokens written so far.
    written: usize,
    is_open: bool,
}

impl Bill<'_> {
    fn settle(&mut self, mut usage: Usage, cache: CacheUse) -> Usage {
        self.is_open = false;
        if usage.prompt_tokens == 0 {
            usage.prompt_tokens = self.request.estimated_tokens() as u64;
        }
        if usage.completion_tokens == 0 {
            usage.completion_tokens = self.written as u64;
        }
        let input = self.settings.input_price.unwrap_or(0.0);
        let usual_share = if self.settings.provider == Provider::Anthropic { CACHE_READ_SHARE } else { 1.0 };
        let priced = [
            (usage.prompt_tokens.saturating_sub(cache.read).saturating_sub(cache.written), input),
            (cache.read, self.settings.cached_input_price.unwrap_or(input * usual_share)),
            (cache.written, input * CACHE_WRITE_SHARE),
            (usage.completion_tokens, self.settings.output_price.unwrap_or(0.0)),
        ];
        usage.cost = priced.into_iter().map(|(tokens, price)| tokens as f64 * price / 1e6).sum();
        self.meter.charge(usage);
        metrics::counter!("goalpost_tokens_total", "kind" => "prompt").increment(usage.prompt_tokens);
        metrics::counter!("goalpost_tokens_total", "kind" => "completion").increment(usage.completion_tokens);
        usage
    }
}

impl Drop for Bill<'_> {
    fn drop(&mut self) {
        if self.is_open {
            self.settle(Usage::default(), CacheUse::default());
        }
    }
}
