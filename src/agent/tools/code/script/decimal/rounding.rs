//! Rounding to places or digits, in decimal.js's modes.

use super::{Decimal, read, text};
use crate::agent::tools::code::script::binding::{Call, define, is_absent};
use anyhow::{Context, Result};
use bigdecimal::{BigDecimal, RoundingMode};
use rquickjs::{Object, Value};
use std::{cell::Cell, num::NonZeroU64};

/// In the order of their numbers.
const MODES: [(&str, RoundingMode); 7] = [
    ("ROUND_UP", RoundingMode::Up),
    ("ROUND_DOWN", RoundingMode::Down),
    ("ROUND_CEIL", RoundingMode::Ceiling),
    ("ROUND_FLOOR", RoundingMode::Floor),
    ("ROUND_HALF_UP", RoundingMode::HalfUp),
    ("ROUND_HALF_DOWN", RoundingMode::HalfDown),
    ("ROUND_HALF_EVEN", RoundingMode::HalfEven),
];
/// As many as bigdecimal works out for a quotient.
const MAX_DIGITS: u64 = 100;

thread_local! {
    static MODE: Cell<RoundingMode> = const { Cell::new(RoundingMode::HalfUp) };
    /// The significant digits of a quotient or a root.
    static PRECISION: Cell<NonZeroU64> = const { Cell::new(NonZeroU64::MIN.saturating_add(27)) };
}

pub fn install<'js>(class: &Object<'js>, prototype: &Object<'js>) -> Result<()> {
    for (number, (name, _)) in MODES.into_iter().enumerate() {
        class.set(name, number)?;
    }
    define(class, "set", configure)?;
    define(prototype, "toFixed", |call| {
        let number = to_places(call)?;
        Ok(if is_absent(&call.argument(0)) { text(&number) } else { number.to_plain_string() })
    })?;
    define(prototype, "toPrecision", |call| Ok(to_digits(call)?.to_plain_string()))?;
    for name in ["toDecimalPlaces", "toDP"] {
        define(prototype, name, |call| to_places(call).map(Decimal))?;
    }
    for name in ["toSignificantDigits", "toSD"] {
        define(prototype, name, |call| to_digits(call).map(Decimal))?;
    }
    Ok(())
}

pub fn default_mode() -> RoundingMode {
    MODE.get()
}

pub fn to_precision(number: &BigDecimal) -> BigDecimal {
    number.with_precision_round(PRECISION.get(), MODE.get()).normalized()
}

fn configure<'js>(call: &Call<'js>) -> Result<Value<'js>> {
    let settings = call.argument(0).into_object().context("Decimal.set takes {precision, rounding}")?;
    MODE.set(mode(&settings.get::<_, Value<'js>>("rounding")?)?);
    PRECISION.set(digits(&settings.get::<_, Value<'js>>("precision")?)?);
    Ok(call.this.clone())
}

fn to_places(call: &Call<'_>) -> Result<BigDecimal> {
    let (number, places) = (read(&call.this)?, call.argument(0));
    if is_absent(&places) {
        return Ok(number);
    }
    let places = count(&places).with_context(|| format!("The places must be a whole number from 0 to {MAX_DIGITS}"))?;
    Ok(number.with_scale_round(places.cast_signed(), mode(&call.argument(1))?))
}

fn to_digits(call: &Call<'_>) -> Result<BigDecimal> {
    Ok(read(&call.this)?.with_precision_round(digits(&call.argument(0))?, mode(&call.argument(1))?))
}

fn mode(given: &Value<'_>) -> Result<RoundingMode> {
    if is_absent(given) {
        return Ok(MODE.get());
    }
    let known = count(given).and_then(|number| MODES.get(number as usize).map(|(_, mode)| *mode));
    known.context("The rounding must be a mode such as Decimal.ROUND_HALF_EVEN")
}

fn digits(given: &Value<'_>) -> Result<NonZeroU64> {
    if is_absent(given) {
        return Ok(PRECISION.get());
    }
    count(given)
        .and_then(NonZeroU64::new)
        .with_context(|| format!("The digits must be a whole number from 1 to {MAX_DIGITS}"))
}

fn count(given: &Value<'_>) -> Option<u64> {
    let whole = given.as_number().filter(|number| *number >= 0.0 && number.fract() == 0.0);
    whole.map(|number| number as u64).filter(|number| *number <= MAX_DIGITS)
}
