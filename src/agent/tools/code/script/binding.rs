//! Rust functions as JavaScript's, with their errors as exceptions that carry the script's line.

use anyhow::{Context, Result};
use rquickjs::{
    Coerced, Ctx, Exception, Function, IntoAtom, IntoJs, Object, Value,
    function::{Rest, This},
    object::Property,
};

pub struct Call<'js> {
    pub ctx: Ctx<'js>,
    pub this: Value<'js>,
    pub arguments: Vec<Value<'js>>,
}

impl<'js> Call<'js> {
    /// `undefined` where there is none.
    pub fn argument(&self, index: usize) -> Value<'js> {
        self.arguments.get(index).cloned().unwrap_or_else(|| Value::new_undefined(self.ctx.clone()))
    }

    /// The first argument.
    pub fn path(&self) -> Result<String> {
        let path = self.argument(0).into_string().context("The first argument must be a file's path, as a string")?;
        Ok(path.to_string_lossy()?.trim().to_owned())
    }
}

pub fn function<'js, R: IntoJs<'js> + 'js>(
    ctx: &Ctx<'js>,
    body: impl Fn(&Call<'js>) -> Result<R> + 'js,
) -> Result<Function<'js>> {
    let called = move |ctx: Ctx<'js>, this: This<Value<'js>>, arguments: Rest<Value<'js>>| -> rquickjs::Result<R> {
        let call = Call { ctx, this: this.0, arguments: arguments.0 };
        body(&call).map_err(|error| match error.downcast::<rquickjs::Error>() {
            Ok(engines) => engines,
            Err(ours) => Exception::throw_message(&call.ctx, &format!("{ours:#}")),
        })
    };
    Ok(Function::new(ctx.clone(), called)?)
}

pub fn define<'js, R: IntoJs<'js> + 'js>(
    object: &Object<'js>,
    name: impl IntoAtom<'js>,
    body: impl Fn(&Call<'js>) -> Result<R> + 'js,
) -> Result<()> {
    Ok(object.prop(name, Property::from(function(object.ctx(), body)?).writable().configurable())?)
}

pub fn is_absent(value: &Value<'_>) -> bool {
    value.is_undefined() || value.is_null()
}

/// As `String(value)`.
pub fn string<'js>(value: &Value<'js>) -> Result<String> {
    Ok(value.get::<Coerced<rquickjs::String<'js>>>()?.0.to_string_lossy()?)
}

/// As `object instanceof class`, for one of the engine's classes.
pub fn is_a<'js>(object: &Object<'js>, class: &str) -> bool {
    object.ctx().globals().get::<_, Function<'js>>(class).is_ok_and(|class| object.is_instance_of(class))
}

/// ISO text, as a workbook's dates are read, with no time at midnight. `None` for an invalid date.
pub fn date_text<'js>(date: &Object<'js>) -> Result<Option<String>> {
    let iso: Option<String> = date.get::<_, Function<'js>>("toJSON")?.call((This(date.clone()),))?;
    let shortened = |iso: String| {
        let time = iso.trim_end_matches('Z').trim_end_matches(".000");
        time.trim_end_matches("T00:00:00").replace('T', " ")
    };
    Ok(iso.map(shortened))
}
