use anyhow::{Result, anyhow, ensure};
use std::{
    thread,
    time::{Duration, Instant},
};
use tokio::sync::{Semaphore, oneshot};

const MAX_CHARS: usize = 1000;
const TIME_LIMIT: Duration = Duration::from_secs(2);
/// The parser recurses, and a stack overflow ends the process. Pages that are never touched cost nothing.
const STACK_BYTES: usize = 256 << 20;

/// Work that outlives its call keeps its place, so that it cannot pile up.
static PLACES: Semaphore = Semaphore::const_new(4);

struct Deadline(Instant);

impl fend_core::Interrupt for Deadline {
    fn should_interrupt(&self) -> bool {
        Instant::now() >= self.0
    }
}

pub async fn calculate(expression: String) -> Result<String> {
    let expression = expression.trim().trim_end_matches(['=', ' ']).replace('（', "(").replace('）', ")");
    ensure!((1..=MAX_CHARS).contains(&expression.chars().count()), "Give an expression of 1 to {MAX_CHARS} characters");
    // A function can call itself until the stack overflows.
    let defines_function = expression.contains([':', '\\', 'λ']) || expression.contains("=>");
    ensure!(!defines_function, "Functions cannot be defined. Write the arithmetic out");
    let place = PLACES.acquire().await?;
    let (sender, result) = oneshot::channel();
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        // The caller may have been stopped.
        let _ = sender.send(evaluate(&expression));
        drop(place);
    })?;
    result.await.map_err(|_| anyhow!("Cannot calculate that"))?
}

fn evaluate(expression: &str) -> Result<String> {
    let deadline = Deadline(Instant::now() + TIME_LIMIT);
    match fend_core::evaluate_with_interrupt(expression, &mut fend_core::Context::new(), &deadline) {
        Ok(result) => Ok(result.get_main_result().to_owned()),
        Err(_) if Instant::now() >= deadline.0 => Err(anyhow!("The calculation is too large")),
        Err(error) => Err(anyhow!("Cannot calculate that: {error}")),
    }
}
