//! `writeTable`.

use super::{
    binding::{Call, date_text, is_a, is_absent, string},
    decimal,
    files::counted,
    inspect, server,
};
use crate::agent::tools::table::{self, Cell, Records};
use anyhow::{Context, Result, bail, ensure};
use rquickjs::{Array, Atom, Value};

/// What a spreadsheet keeps of a number.
const EXACT_DIGITS: u64 = 15;

const USAGE: &str = "writeTable(path, rows) takes an array of objects, an array of arrays with the header first, \
    or {sheetName: rows} for several sheets";

pub fn write<'js>(call: &Call<'js>) -> Result<()> {
    let (path, given) = (call.path()?, call.argument(1).into_object().context(USAGE)?);
    let (mut converter, mut sheets) = (Converter { has_long_number: false }, Vec::new());
    if let Some(rows) = given.as_array() {
        sheets.push(("Sheet1".to_owned(), converter.records(rows)?));
    } else {
        for sheet in given.props::<String, Value<'js>>() {
            let (name, rows) = sheet?;
            sheets.push((name, converter.records(rows.as_array().context(USAGE)?)?));
        }
    }
    let rows = |records: &Records| counted(records.rows.len(), "row");
    let summary = match sheets.as_slice() {
        [] => bail!(USAGE),
        [(_, records)] => rows(records),
        all => all.iter().map(|(name, records)| format!("{name}: {}", rows(records))).collect::<Vec<_>>().join(", "),
    };
    server::write(&path, &table::write(&path, &sheets)?, &summary)?;
    if converter.has_long_number {
        server::note(&format!(
            "{path} has numbers of over {EXACT_DIGITS} digits as text, to keep their digits. Round an amount with toDP(2)."
        ))?;
    }
    Ok(())
}

struct Converter {
    has_long_number: bool,
}

impl Converter {
    fn records<'js>(&mut self, rows: &Array<'js>) -> Result<Records> {
        let first: Value<'js> = rows.get(0)?;
        let mut records = match first.as_array() {
            Some(header) => self.arrays(header, rows)?,
            None => self.objects(rows)?,
        };
        for row in &mut records.rows {
            row.resize_with(records.columns.len(), || Cell::Empty);
        }
        Ok(records)
    }

    /// The columns are the keys of all rows, in the order in which they first occur.
    fn objects<'js>(&mut self, objects: &Array<'js>) -> Result<Records> {
        let (mut keys, mut columns, mut rows) = (Vec::<Atom<'js>>::new(), Vec::<String>::new(), Vec::new());
        for (index, object) in objects.iter::<Value<'js>>().enumerate() {
            let object = object?.into_object().filter(|object| !object.is_array() && !object.is_promise());
            let object = object.with_context(|| format!("rows[{index}] is not an object. {USAGE}"))?;
            let mut row = Vec::with_capacity(keys.len());
            for property in object.props::<Atom<'js>, Value<'js>>() {
                let (key, value) = property?;
                // Rows mostly have their keys in the same order.
                let expected = Some(row.len()).filter(|next| keys.get(*next) == Some(&key));
                let column = expected.or_else(|| keys.iter().position(|other| *other == key)).unwrap_or(keys.len());
                if column == keys.len() {
                    columns.push(key.to_string_lossy()?);
                    keys.push(key);
                }
                if column >= row.len() {
                    row.resize_with(column + 1, || Cell::Empty);
                }
                row[column] = self.cell(&value).with_context(|| format!("rows[{index}][\"{}\"]", columns[column]))?;
            }
            rows.push(row);
        }
        Ok(Records { columns, rows })
    }

    fn arrays<'js>(&mut self, header: &Array<'js>, arrays: &Array<'js>) -> Result<Records> {
        let (mut columns, mut rows) = (Vec::new(), Vec::new());
        for name in header.iter::<Value<'js>>() {
            let name = name?;
            columns.push(if is_absent(&name) { String::new() } else { inspect::text(&name)? });
        }
        for (index, array) in arrays.iter::<Value<'js>>().enumerate().skip(1) {
            let array = array?.into_array().with_context(|| format!("rows[{index}] is not an array. {USAGE}"))?;
            let mut row = Vec::new();
            for (column, value) in array.iter::<Value<'js>>().enumerate() {
                row.push(self.cell(&value?).with_context(|| format!("rows[{index}][{column}]"))?);
            }
            columns.resize(columns.len().max(row.len()), String::new());
            rows.push(row);
        }
        Ok(Records { columns, rows })
    }

    fn cell(&mut self, value: &Value<'_>) -> Result<Cell> {
        if value.is_string() {
            return Ok(Cell::Text(string(value)?));
        }
        if let Some(number) = value.as_number() {
            ensure!(number.is_finite(), "it is {}. Check the arithmetic, or write null for no value", string(value)?);
            return Ok(Cell::Number(number));
        }
        if let Some(flag) = value.as_bool() {
            return Ok(Cell::Bool(flag));
        }
        if is_absent(value) {
            return Ok(Cell::Empty);
        }
        if let Some(number) = if value.is_big_int() { Some(decimal::read(value)?) } else { decimal::of(value) } {
            let shortest = number.normalized();
            if shortest.digits() <= EXACT_DIGITS && shortest.order_of_magnitude().unsigned_abs() < EXACT_DIGITS {
                return Ok(Cell::Number(decimal::to_number(&number)));
            }
            self.has_long_number = true;
            return Ok(Cell::Text(decimal::text(&number)));
        }
        let date = value.as_object().filter(|object| is_a(object, "Date"));
        let date = date.context("a cell cannot hold an array or an object. Make it text first, as with join")?;
        Ok(Cell::Text(date_text(date)?.context("it is an invalid Date")?))
    }
}
