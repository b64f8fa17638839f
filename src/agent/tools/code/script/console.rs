//! `console`. Each line leaves at once, so that it outlives a process that is killed.

use super::{
    binding::{Call, define},
    inspect::{self, MAX_ITEMS},
    server,
};
use crate::agent::tools::code::protocol::Request;
use anyhow::Result;
use rquickjs::{Ctx, Object, Value};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static HAS_PRINTED: AtomicBool = AtomicBool::new(false);

pub fn install(ctx: &Ctx<'_>) -> Result<()> {
    let console = Object::new(ctx.clone())?;
    for name in ["log", "info", "warn", "error", "debug", "dir"] {
        define(&console, name, log)?;
    }
    define(&console, "table", table)?;
    Ok(ctx.globals().set("console", console)?)
}

pub fn print(line: &str) -> Result<()> {
    HAS_PRINTED.store(true, Relaxed);
    server::tell(&Request::Print, line.as_bytes())
}

pub fn has_printed() -> bool {
    HAS_PRINTED.load(Relaxed)
}

fn log(call: &Call<'_>) -> Result<()> {
    print(&call.arguments.iter().map(inspect::text).collect::<Result<Vec<_>>>()?.join(" "))
}

/// Objects as lines of tabs under their keys. Anything else is logged.
fn table<'js>(call: &Call<'js>) -> Result<()> {
    let Some(all) = call.argument(0).into_array() else { return log(call) };
    let (mut columns, mut rows) = (Vec::<String>::new(), Vec::new());
    for row in all.iter::<Value<'js>>().take(MAX_ITEMS) {
        let Some(row) = row?.into_object().filter(|row| !row.is_array() && !row.is_empty()) else { return log(call) };
        let mut cells = Vec::new();
        for property in row.props::<String, Value<'js>>() {
            let (key, value) = property?;
            let index = columns.iter().position(|column| *column == key).unwrap_or(columns.len());
            if index == columns.len() {
                columns.push(key);
            }
            cells.resize(columns.len(), String::new());
            cells[index] = inspect::text(&value)?;
        }
        rows.push(cells.join("\t"));
    }
    if all.len() > MAX_ITEMS {
        rows.push(format!("… {} more", all.len() - MAX_ITEMS));
    }
    if rows.is_empty() { log(call) } else { print(&format!("{}\n{}", columns.join("\t"), rows.join("\n"))) }
}
