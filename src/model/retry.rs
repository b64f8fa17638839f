//! Calls one model: retries, the reasoning filter, and the bill.

use super::{Model, ModelError, Reply, Request, estimate_answer, estimate_tokens};
use crate::{
    chat::{Meter, Progress, ReasoningFilter, Usage, backoff},
    config::ModelSettings,
};
use std::time::Duration;

const FIRST_WAIT: Duration = Duration::from_millis(500);
/// A provider that asks for a longer wait is not tried again.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

type OnProgress<'a> = dyn Fn(Progress) + Send + Sync + 'a;

pub struct Caller {
    pub settings: ModelSettings,
    pub model: Box<dyn Model>,
}

impl Caller {
    pub async fn call(&self, request: &Request, meter: &Meter, progress: &OnProgress<'_>) -> Result<Reply, ModelError> {
        let mut failures = 0;
        loop {
            let error = match self.attempt(request, meter, progress).await {
                Ok(reply) => return Ok(reply),
                Err(error) if request.images.is_empty() => error,
                Err(error) => error.blame_images(),
            };
            failures += 1;
            let Some(wait) = wait_after(&error, failures).filter(|_| failures <= self.settings.retries) else {
                return Err(error);
            };
            tracing::warn!(model = self.settings.model_name(), %error, ?wait, "trying the model again");
            tokio::time::sleep(wait).await;
        }
    }

    async fn attempt(&self, request: &Request, meter: &Meter, progress: &OnProgress<'_>) -> Result<Reply, ModelError> {
        let mut bill = Bill { settings: &self.settings, request, meter, written: 0, is_open: true };
        let mut filter = ReasoningFilter::default();
        let mut has_shown = false;
        let mut show = |step| {
            has_shown = step != Progress::Restart;
            progress(step);
        };
        let mut on_text = |text: &str| {
            bill.written += estimate_tokens(text);
            filter.push(text, &mut show);
        };
        match self.model.complete(request, &mut on_text).await {
            Ok(reply) => {
                filter.finish(&mut show);
                bill.written = bill.written.max(estimate_answer(&reply.answer));
                Ok(Reply { usage: bill.settle(reply.usage), ..reply })
            }
            Err(error) => {
                if has_shown {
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

fn wait_after(error: &ModelError, failures: u32) -> Option<Duration> {
    match error {
        ModelError::Overloaded { retry_after: Some(wait) } => Some(*wait).filter(|wait| *wait <= LONGEST_WAIT),
        ModelError::Overloaded { .. } | ModelError::Timeout | ModelError::Unreachable(_) | ModelError::Cut(_) => {
            Some(backoff(FIRST_WAIT, failures, LONGEST_WAIT))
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
    fn settle(&mut self, mut usage: Usage) -> Usage {
        self.is_open = false;
        if usage.prompt_tokens == 0 {
            usage.prompt_tokens = self.request.estimated_tokens() as u64;
        }
        if usage.completion_tokens == 0 {
            usage.completion_tokens = self.written as u64;
        }
        let cost = |tokens: u64, price: Option<f64>| tokens as f64 * price.unwrap_or(0.0) / 1e6;
        usage.cost = cost(usage.prompt_tokens, self.settings.input_price)
            + cost(usage.completion_tokens, self.settings.output_price);
        self.meter.charge(usage);
        metrics::counter!("goalpost_tokens_total", "kind" => "prompt").increment(usage.prompt_tokens);
        metrics::counter!("goalpost_tokens_total", "kind" => "completion").increment(usage.completion_tokens);
        usage
    }
}

impl Drop for Bill<'_> {
    fn drop(&mut self) {
        if self.is_open {
            self.settle(Usage::default());
        }
    }
}
