//! The script's process. The engine has no module loader and no global that reaches the system, so these are all it has.

mod amount;
mod binding;
mod chart;
mod console;
mod decimal;
mod failure;
mod files;
mod inspect;
mod read_table;
mod server;
mod write_table;

pub use amount::parse as read_amount;

use super::protocol::Request;
use anyhow::{Result, anyhow};
use binding::define;
use rquickjs::{
    Context, Ctx, Exception, Object, Persistent, Promise, Runtime, Value, context::EvalOptions, promise::MaybePromise,
    runtime::RejectionTracker,
};
use std::{
    cell::RefCell,
    mem,
    rc::Rc,
    thread,
    time::{Duration, Instant},
};

pub const HEAP_BYTES: usize = 384 << 20;
const ENGINE_STACK_BYTES: usize = 8 << 20;
/// A parser may be called from the engine's deepest frame.
const STACK_BYTES: usize = 32 << 20;
/// What a stack trace calls the script.
const FILE_NAME: &str = "script.js";

type Saved = Persistent<Value<'static>>;
/// The rejected promises that have no handler yet, with their reasons.
type Unhandled = Rc<RefCell<Vec<(Saved, Saved)>>>;

pub fn run() -> Result<()> {
    let (time, source) = server::receive::<Duration>()?;
    let source = String::from_utf8(source)?;
    let engine = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || execute(unfenced(&source), time))?;
    engine.join().map_err(|_| anyhow!("the engine panicked"))?
}

/// Models sometimes send their Markdown along. The lines keep their numbers.
fn unfenced(source: &str) -> &str {
    let fenced = source.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    fenced.map_or(source, |code| code.trim_start_matches(char::is_alphabetic))
}

fn execute(source: &str, time: Duration) -> Result<()> {
    let (runtime, unhandled, deadline) = (Runtime::new()?, Unhandled::default(), Instant::now() + time);
    runtime.set_memory_limit(HEAP_BYTES);
    runtime.set_max_stack_size(ENGINE_STACK_BYTES);
    runtime.set_interrupt_handler(Some(Box::new(move || Instant::now() >= deadline)));
    runtime.set_host_promise_rejection_tracker(Some(tracker(Rc::clone(&unhandled))));
    let context = Context::full(&runtime)?;
    context.with(|ctx| install(&ctx))?;
    let outcome = context.with(|ctx| evaluate(&ctx, source, &unhandled));
    // Describing a failure takes memory too. Zero is no limit.
    runtime.set_memory_limit(0);
    match outcome {
        Ok(()) => server::tell(&Request::Succeed, b"")?,
        Err(error) => {
            let spent = (Instant::now() >= deadline).then_some(time);
            let text = context.with(|ctx| failure::explain(&ctx, &error, source, spent));
            server::tell(&Request::Fail, text.as_bytes())?;
        }
    }
    // The process ends sooner than its heap could be freed.
    mem::forget(context);
    Ok(())
}

fn tracker(unhandled: Unhandled) -> RejectionTracker {
    Box::new(move |ctx, promise, reason, is_handled| {
        let (promise, mut unhandled) = (Persistent::save(&ctx, promise), unhandled.borrow_mut());
        if is_handled {
            unhandled.retain(|(other, _)| *other != promise);
        } else {
            unhandled.push((promise, Persistent::save(&ctx, reason)));
        }
    })
}

fn install(ctx: &Ctx<'_>) -> Result<()> {
    let globals = ctx.globals();
    define(&globals, "readText", files::read_text)?;
    define(&globals, "writeText", files::write_text)?;
    define(&globals, "listFiles", files::list)?;
    define(&globals, "readTable", read_table::read)?;
    define(&globals, "writeTable", write_table::write)?;
    define(&globals, "writeChart", chart::write)?;
    console::install(ctx)?;
    decimal::install(ctx)
}

/// What the script throws stays pending in the engine.
fn evaluate<'js>(ctx: &Ctx<'js>, source: &str, unhandled: &Unhandled) -> Result<()> {
    let (promise, has_return) = match start(ctx, source) {
        Ok(promise) => (promise, false),
        Err(error) if error.is_exception() => {
            let thrown = ctx.catch();
            // The parser says so before anything has run.
            if thrown.as_exception().and_then(Exception::message).as_deref() != Some("return not in a function") {
                return Err(ctx.throw(thrown).into());
            }
            (start(ctx, &format!("(async () => {{{source}\n}})()"))?, true)
        }
        Err(error) => return Err(error.into()),
    };
    let completion: Object<'js> = promise.finish()?;
    let value: Value<'js> = completion.get::<_, MaybePromise<'js>>("value")?.finish()?;
    if let Err(job) = ctx.drain_jobs() {
        return Err(ctx.throw(job.into_value(ctx)?).into());
    }
    if let Some((_, reason)) = unhandled.take().into_iter().next() {
        return Err(ctx.throw(reason.restore(ctx)?).into());
    }
    if !value.is_undefined() && (has_return || !console::has_printed()) {
        console::print(&inspect::text(&value)?)?;
    }
    Ok(())
}

/// As a script, not a module, since only that has the value of its last expression. It may await.
fn start<'js>(ctx: &Ctx<'js>, source: &str) -> rquickjs::Result<Promise<'js>> {
    let mut options = EvalOptions::default();
    (options.strict, options.promise, options.filename) = (false, true, Some(FILE_NAME.to_owned()));
    ctx.eval_with_options(source, options)
}
