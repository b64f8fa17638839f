//! Operations and comparisons. Each is a method, `a.plus(b)`, and a function of the class, `Decimal.add(a, b)`.

use super::{Decimal, read, rounding};
use crate::agent::tools::code::script::binding::{Call, define};
use anyhow::{Context, Result, ensure};
use bigdecimal::{BigDecimal, One, RoundingMode, Signed, ToPrimitive, Zero};
use rquickjs::{IntoJs, Object, Value};
use std::cmp::Ordering;

const MAX_EXPONENT: u64 = 100_000;

pub fn install<'js>(class: &Object<'js>, prototype: &Object<'js>) -> Result<()> {
    let methods = Methods { class, prototype };
    methods.binary(&["plus", "add"], |a, b| Ok(Decimal(a + b)))?;
    methods.binary(&["minus", "sub"], |a, b| Ok(Decimal(a - b)))?;
    methods.binary(&["times", "mul"], |a, b| Ok(Decimal(a * b)))?;
    methods.binary(&["dividedBy", "div"], |a, b| Ok(Decimal(rounding::to_precision(&(a / divisor(b)?)))))?;
    methods.binary(&["dividedToIntegerBy", "divToInt"], |a, b| Ok(Decimal((a / divisor(b)?).with_scale(0))))?;
    methods.binary(&["modulo", "mod"], |a, b| Ok(Decimal(a % divisor(b)?)))?;
    methods.binary(&["toPower", "pow"], |a, b| power(&a, &b).map(Decimal))?;

    methods.binary(&["comparedTo", "cmp"], |a, b| Ok(a.cmp(&b) as i32))?;
    methods.binary(&["equals", "eq"], |a, b| Ok(a == b))?;
    methods.binary(&["greaterThan", "gt"], |a, b| Ok(a > b))?;
    methods.binary(&["greaterThanOrEqualTo", "gte"], |a, b| Ok(a >= b))?;
    methods.binary(&["lessThan", "lt"], |a, b| Ok(a < b))?;
    methods.binary(&["lessThanOrEqualTo", "lte"], |a, b| Ok(a <= b))?;

    methods.unary(&["absoluteValue", "abs"], |a| Ok(Decimal(a.abs())))?;
    methods.unary(&["negated", "neg"], |a| Ok(Decimal(-a)))?;
    methods.unary(&["round"], |a| Ok(Decimal(a.with_scale_round(0, rounding::default_mode()))))?;
    methods.unary(&["floor"], |a| Ok(Decimal(a.with_scale_round(0, RoundingMode::Floor))))?;
    methods.unary(&["ceil"], |a| Ok(Decimal(a.with_scale_round(0, RoundingMode::Ceiling))))?;
    methods.unary(&["truncated", "trunc"], |a| Ok(Decimal(a.with_scale_round(0, RoundingMode::Down))))?;
    methods.unary(&["squareRoot", "sqrt"], |a| {
        Ok(Decimal(rounding::to_precision(&a.sqrt().context("A negative number has no square root")?)))
    })?;

    methods.unary(&["isZero"], |a| Ok(a.is_zero()))?;
    methods.unary(&["isNegative", "isNeg"], |a| Ok(a.is_negative()))?;
    methods.unary(&["isPositive", "isPos"], |a| Ok(!a.is_negative()))?;
    methods.unary(&["isInteger", "isInt"], |a| Ok(a.is_integer()))?;
    methods.unary(&["isFinite"], |_| Ok(true))?;
    methods.unary(&["isNaN"], |_| Ok(false))?;
    methods.unary(&["decimalPlaces", "dp"], |a| Ok(a.normalized().fractional_digit_count().max(0) as f64))?;

    define(class, "sum", |call| Ok(Decimal(operands(call)?.into_iter().sum())))?;
    for (name, order) in [("max", Ordering::Greater), ("min", Ordering::Less)] {
        define(class, name, move |call| {
            let best =
                operands(call)?.into_iter().reduce(|best, next| if next.cmp(&best) == order { next } else { best });
            best.map(Decimal).with_context(|| format!("Decimal.{name} needs at least one number"))
        })?;
    }
    Ok(())
}

struct Methods<'a, 'js> {
    class: &'a Object<'js>,
    prototype: &'a Object<'js>,
}

impl<'js> Methods<'_, 'js> {
    fn unary<R: IntoJs<'js> + 'js>(&self, names: &[&str], operate: fn(BigDecimal) -> Result<R>) -> Result<()> {
        for name in names {
            define(self.prototype, *name, move |call| operate(read(&call.this)?))?;
            define(self.class, *name, move |call| operate(read(&call.argument(0))?))?;
        }
        Ok(())
    }

    fn binary<R: IntoJs<'js> + 'js>(
        &self,
        names: &[&str],
        operate: fn(BigDecimal, BigDecimal) -> Result<R>,
    ) -> Result<()> {
        for name in names {
            define(self.prototype, *name, move |call| operate(read(&call.this)?, read(&call.argument(0))?))?;
            define(self.class, *name, move |call| operate(read(&call.argument(0))?, read(&call.argument(1))?))?;
        }
        Ok(())
    }
}

/// The arguments, or the items of an array, since a call takes too few arguments for a long column.
fn operands<'js>(call: &Call<'js>) -> Result<Vec<BigDecimal>> {
    match call.argument(0).into_array().filter(|_| call.arguments.len() == 1) {
        Some(array) => array.iter::<Value<'js>>().map(|item| read(&item?)).collect(),
        None => call.arguments.iter().map(read).collect(),
    }
}

fn divisor(number: BigDecimal) -> Result<BigDecimal> {
    ensure!(!number.is_zero(), "Division by zero");
    Ok(number)
}

fn power(base: &BigDecimal, exponent: &BigDecimal) -> Result<BigDecimal> {
    let whole = exponent.to_i64().filter(|whole| exponent.is_integer() && whole.unsigned_abs() <= MAX_EXPONENT);
    let whole = whole.with_context(|| format!("pow takes a whole exponent up to {MAX_EXPONENT}. Use Math.pow"))?;
    Ok(match whole.cmp(&0) {
        Ordering::Equal => BigDecimal::one(),
        Ordering::Greater => base.powi(whole),
        Ordering::Less => rounding::to_precision(&(BigDecimal::one() / divisor(base.powi(-whole))?)),
    })
}
