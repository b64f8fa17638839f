//! `writeChart`. A table's cells can be given as they were read: amounts as text, and labels as numbers.

use super::{
    binding::{Call, is_absent},
    decimal, inspect, server,
};
use crate::agent::tools::{
    chart::{self, Chart},
    extension::extension,
};
use anyhow::{Context, Result, anyhow, ensure};
use rquickjs::{Object, Value};
use serde_json::json;

const USAGE: &str = "writeChart(\"a.png\", chart) takes {type: \"bar\" or \"line\", title, labels: [...], \
    series: [{name, values: [...]}]}";

pub fn write<'js>(call: &Call<'js>) -> Result<()> {
    let (path, given) = (call.path()?, call.argument(1).into_object().context(USAGE)?);
    ensure!(extension(&path) == "png", "A chart is a PNG, so its name must end in .png");
    let labels = items(&given, "labels")?.iter().map(inspect::text).collect::<Result<Vec<_>>>()?;
    // A lone series may be given by its values alone.
    let all = if given.contains_key("values")? { vec![given.clone().into_value()] } else { items(&given, "series")? };
    let mut described = json!({ "labels": labels, "series": all.iter().map(series).collect::<Result<Vec<_>>>()? });
    copy_text(&given, "type", &mut described)?;
    copy_text(&given, "title", &mut described)?;
    let chart: Chart = serde_json::from_value(described).map_err(|error| anyhow!("{error}. {USAGE}"))?;
    server::write(&path, &chart::draw(&chart)?, "a chart")
}

fn series(given: &Value<'_>) -> Result<serde_json::Value> {
    let given = given.as_object().context(USAGE)?;
    // Chart.js and ECharts say `data`.
    let values = items(given, if given.contains_key("data")? { "data" } else { "values" })?;
    let number = |value: &Value<'_>| -> Result<Option<f64>> {
        Ok(if is_absent(value) { None } else { Some(decimal::to_number(&decimal::read(value)?)) })
    };
    let mut described = json!({ "values": values.iter().map(number).collect::<Result<Vec<_>>>()? });
    copy_text(given, "name", &mut described)?;
    Ok(described)
}

fn items<'js>(object: &Object<'js>, key: &str) -> Result<Vec<Value<'js>>> {
    let array = object.get::<_, Value<'js>>(key)?.into_array();
    let array = array.with_context(|| format!("{key} must be an array. {USAGE}"))?;
    Ok(array.iter::<Value<'js>>().collect::<rquickjs::Result<_>>()?)
}

fn copy_text<'js>(from: &Object<'js>, key: &str, to: &mut serde_json::Value) -> Result<()> {
    let value: Value<'js> = from.get(key)?;
    if !is_absent(&value) {
        to[key] = inspect::text(&value)?.into();
    }
    Ok(())
}
