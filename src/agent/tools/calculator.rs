use super::offload::offload;
use anyhow::{Result, anyhow, ensure};
use std::time::{Duration, Instant};

const MAX_CHARS: usize = 1000;
const TIME_LIMIT: Duration = Duration::from_secs(2);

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
    offload(move || {
        let deadline = Deadline(Instant::now() + TIME_LIMIT);
        match fend_core::evaluate_with_interrupt(&expression, &mut fend_core::Context::new(), &deadline) {
            Ok(result) => Ok(result.get_main_result().to_owned()),
            Err(_) if Instant::now() >= deadline.0 => Err(anyhow!("The calculation is too large")),
            Err(error) => Err(anyhow!("Cannot calculate that: {error}")),
        }
    })
    .await
}
