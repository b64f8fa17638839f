//! `Decimal`: exact arithmetic, under the names that models know from decimal.js. It has no NaN: it throws.

mod arithmetic;
mod rounding;

use super::{
    amount,
    binding::{Call, define, function, string},
    inspect,
};
use crate::agent::context::cap;
use anyhow::{Context, Result, bail, ensure};
use bigdecimal::BigDecimal;
use rquickjs::{
    Class, Constructor, Ctx, IntoJs, JsLifetime, Value,
    atom::PredefinedAtom,
    class::{JsClass, Readable, Trace, Tracer},
};

/// Beyond this, not every whole number is a JavaScript number.
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;
const MAX_SHOWN_CHARS: usize = 100;

struct Decimal(BigDecimal);

// SAFETY: it holds nothing of the engine's, so it has no lifetime to change.
unsafe impl JsLifetime<'_> for Decimal {
    type Changed<'to> = Self;
}

impl<'js> Trace<'js> for Decimal {
    fn trace<'a>(&self, _: Tracer<'a, 'js>) {}
}

impl<'js> JsClass<'js> for Decimal {
    const NAME: &'static str = "Decimal";
    type Mutable = Readable;

    fn constructor(_: &Ctx<'js>) -> rquickjs::Result<Option<Constructor<'js>>> {
        Ok(None)
    }
}

impl<'js> IntoJs<'js> for Decimal {
    fn into_js(self, ctx: &Ctx<'js>) -> rquickjs::Result<Value<'js>> {
        Ok(Class::instance(ctx.clone(), self)?.into_value())
    }
}

pub fn install(ctx: &Ctx<'_>) -> Result<()> {
    let prototype = Class::<Decimal>::prototype(ctx)?.context("Decimal has no prototype")?;
    // It works with `new` and without.
    let class = function(ctx, |call| read(&call.argument(0)).map(Decimal))?.with_constructor(true);
    class.set("prototype", prototype.clone())?;
    define(&class, "isDecimal", |call| Ok(of(&call.argument(0)).is_some()))?;
    for name in ["toString", "toJSON", "valueOf"] {
        define(&prototype, name, |call| Ok(text(&read(&call.this)?)))?;
    }
    define(&prototype, "toNumber", |call| Ok(to_number(&read(&call.this)?)))?;
    define(&prototype, PredefinedAtom::SymbolToPrimitive, to_primitive)?;
    arithmetic::install(&class, &prototype)?;
    rounding::install(&class, &prototype)?;
    Ok(ctx.globals().set("Decimal", class)?)
}

/// The number in a `Decimal`.
pub fn of(value: &Value<'_>) -> Option<BigDecimal> {
    value.as_object()?.as_class::<Decimal>().map(|decimal| decimal.borrow().0.clone())
}

/// Anything that `Decimal(value)` takes.
pub fn read(value: &Value<'_>) -> Result<BigDecimal> {
    let is_scalar = value.is_string() || value.is_number() || value.is_big_int();
    if let Some(number) = if is_scalar { amount::parse(&string(value)?) } else { of(value) } {
        return Ok(number);
    }
    let shown = cap(&inspect::literal(value)?, MAX_SHOWN_CHARS);
    let advice = match shown.as_str() {
        "undefined" => "Check the column's name",
        "null" | "\"\"" => "To count an empty cell as zero, write Decimal(cell || 0)",
        _ if value.is_string() && shown.contains(',') => amount::DECIMAL_COMMA_ADVICE,
        _ => "It takes a number, or text such as \"-1,234.50\"",
    };
    bail!("Decimal cannot read {shown}. {advice}")
}

/// Never with an exponent.
pub fn text(number: &BigDecimal) -> String {
    number.normalized().to_plain_string()
}

/// The nearest one, which going through the digits ensures.
pub fn to_number(number: &BigDecimal) -> f64 {
    number.to_plain_string().parse().unwrap_or(f64::NAN)
}

/// In decimal.js, `a + b` joins two texts and `a < b` compares them. Here they work as on numbers.
fn to_primitive<'js>(call: &Call<'js>) -> Result<Value<'js>> {
    let number = read(&call.this)?;
    if string(&call.argument(0))? == "string" {
        return Ok(text(&number).into_js(&call.ctx)?);
    }
    let nearest = to_number(&number);
    ensure!(
        nearest.abs() <= MAX_SAFE_INTEGER,
        "An operator would lose this Decimal's digits. Use plus, cmp or toString"
    );
    Ok(Value::new_number(call.ctx.clone(), nearest))
}
