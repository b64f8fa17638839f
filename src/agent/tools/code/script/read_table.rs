//! `readTable`.

use super::{
    amount,
    binding::{Call, define, is_absent, string},
    files::load,
    server,
};
use crate::agent::tools::{
    documents,
    extension::extension,
    table::{self, Cell, Format, Records, Sheet},
};
use anyhow::{Context, Result, bail, ensure};
use rquickjs::{Array, Atom, Ctx, IntoJs, Object, Proxy, Value, object::Property, proxy::ProxyHandler};
use std::cell::RefCell;

/// How many of a table's missing columns get a note.
const MAX_MISSES: usize = 3;

enum Header {
    Found,
    /// From 1, as a spreadsheet numbers its rows.
    Row(usize),
    Absent,
}

pub fn read<'js>(call: &Call<'js>) -> Result<Array<'js>> {
    let (path, (wanted, header)) = (call.path()?, options(call)?);
    let (name, content) = load(&path)?;
    let format = format_of(name, &content)?;
    let is_csv = matches!(format, Format::Csv);
    let sheets = table::read(&content, format).with_context(|| format!("Cannot read {path}"))?;
    drop(content);
    // A CSV has one sheet, whatever it is called.
    let sheet = choose(sheets, Some(&wanted).filter(|wanted| !is_csv && !is_absent(wanted)), &path)?;
    note_decimal_commas(&sheet, &path)?;
    let builder = Builder { ctx: call.ctx.clone(), is_csv };
    match header {
        Header::Found => {
            if let Some(row) = sheet.header_below_text() {
                server::note(&format!(
                    "Took row {} of {path} as the header, and left out the rows above it. \
                    readTable(path, {{header: 1}}) names another.",
                    row + 1
                ))?;
            }
            builder.objects(sheet.into_records(None), path)
        }
        Header::Row(row) => {
            ensure!(row <= sheet.rows.len(), "The header cannot be row {row}: {path} has {}", sheet.rows.len());
            builder.objects(sheet.into_records(Some(row - 1)), path)
        }
        Header::Absent => builder.arrays(sheet.rows),
    }
}

/// `Decimal` refuses "9,50", but a column of nothing but "1.200" or "1,250" would be misread without an error.
fn note_decimal_commas(sheet: &Sheet, path: &str) -> Result<()> {
    let texts = sheet.rows.iter().flatten().filter_map(|cell| match cell {
        Cell::Text(text) => Some(text.as_str()),
        _ => None,
    });
    let Some((sign, misread)) = amount::misread_among(texts) else { return Ok(()) };
    server::note(&format!(
        "{path} has \"{sign}\", so Decimal and Number may misread its \"{misread}\". {}.",
        amount::DECIMAL_COMMA_ADVICE
    ))
}

/// The sheet that is asked for, and where its header is.
fn options<'js>(call: &Call<'js>) -> Result<(Value<'js>, Header)> {
    let given = call.argument(1);
    let Some(options) = given.as_object() else { return Ok((given, Header::Found)) };
    for key in options.keys::<String>() {
        let key = key?;
        ensure!(key == "sheet" || key == "header", "readTable has no option {key}. It takes {{sheet, header}}");
    }
    let header: Value<'js> = options.get("header")?;
    let header = match (header.as_bool(), header.as_number()) {
        (Some(false), _) => Header::Absent,
        (Some(true), _) => Header::Found,
        (_, Some(row)) if row >= 1.0 && row.fract() == 0.0 => Header::Row(row as usize),
        _ if is_absent(&header) => Header::Found,
        _ => bail!("header is the number of the header's row, from 1, or false for rows as arrays"),
    };
    Ok((options.get("sheet")?, header))
}

fn format_of(name: &str, content: &[u8]) -> Result<Format> {
    let is_export = matches!(extension(name).as_str(), "" | "txt" | "dat" | "tab");
    match documents::table_format(name, content) {
        Some(format) => Ok(format),
        None if is_export && documents::is_plain_text(name, content) => Ok(Format::Csv),
        None => {
            // It may know a better cause, such as a password.
            documents::extract(name, content, None)?;
            bail!("{name} holds neither CSV nor a workbook. Use readText, and JSON.parse for JSON")
        }
    }
}

fn choose(mut sheets: Vec<Sheet>, wanted: Option<&Value<'_>>, path: &str) -> Result<Sheet> {
    ensure!(!sheets.is_empty(), "{path} has no sheets");
    let names: Vec<_> = sheets.iter().map(|sheet| sheet.name.as_str()).collect();
    let (list, folded) = (serde_json::to_string(&names)?, |name: &str| name.trim().to_lowercase());
    let index = match wanted {
        Some(wanted) => {
            let name = string(wanted)?;
            let exact = names.iter().position(|other| *other == name);
            if let Some(index) = exact.or_else(|| names.iter().position(|other| folded(other) == folded(&name))) {
                return Ok(sheets.swap_remove(index));
            }
            let index = name.parse::<usize>().ok().filter(|index| wanted.is_number() && *index < names.len());
            index.with_context(|| format!("{path} has no sheet \"{name}\". Its sheets are {list}"))?
        }
        None => {
            let has_cells = |sheet: &Sheet| sheet.rows.iter().flatten().any(|cell| !matches!(cell, Cell::Empty));
            sheets.iter().position(has_cells).unwrap_or(0)
        }
    };
    if names.len() > 1 {
        let name = names[index];
        server::note(&format!(
            "Read sheet \"{name}\" of {path}, which has {list}. readTable(path, sheet) reads another."
        ))?;
    }
    Ok(sheets.swap_remove(index))
}

/// Each row is freed as its copy is made.
struct Builder<'js> {
    ctx: Ctx<'js>,
    is_csv: bool,
}

impl<'js> Builder<'js> {
    fn objects(&self, records: Records, path: String) -> Result<Array<'js>> {
        let mut keys = Vec::new();
        for column in &records.columns {
            // `Atom::from_str` can mistake UTF-8 for Latin-1.
            keys.push(Atom::from_value(self.ctx.clone(), &column.as_str().into_js(&self.ctx)?)?);
        }
        let (prototype, rows) = (self.prototype(&records.columns, path)?, Array::new(self.ctx.clone())?);
        for (index, cells) in records.rows.into_iter().enumerate() {
            let (row, mut cells) = (Object::new_proto(self.ctx.clone(), Some(&prototype))?, cells.into_iter());
            for key in &keys {
                let value = self.value(cells.next().unwrap_or(Cell::Empty))?;
                row.prop(key.clone(), Property::from(value).writable().enumerable().configurable())?;
            }
            rows.set(index, row)?;
        }
        Ok(rows)
    }

    fn arrays(&self, all: Vec<Vec<Cell>>) -> Result<Array<'js>> {
        let rows = Array::new(self.ctx.clone())?;
        for (index, cells) in all.into_iter().enumerate() {
            rows.set(index, cells.into_iter().map(|cell| self.value(cell)).collect::<Result<Vec<_>>>()?)?;
        }
        Ok(rows)
    }

    fn value(&self, cell: Cell) -> Result<Value<'js>> {
        Ok(match cell {
            Cell::Empty if self.is_csv => "".into_js(&self.ctx)?,
            // Added to a number, "" would turn a sum into text.
            Cell::Empty => Value::new_null(self.ctx.clone()),
            Cell::Text(text) => text.into_js(&self.ctx)?,
            Cell::Number(value) | Cell::Formatted { value, .. } => Value::new_number(self.ctx.clone(), value),
            Cell::Bool(value) => Value::new_bool(self.ctx.clone(), value),
        })
    }

    /// Only a key that a row lacks reaches its prototype, so noticing a misspelt column costs the others nothing.
    /// It is a note and no error, since `row.total ??= 0` is sound.
    fn prototype(&self, columns: &[String], path: String) -> Result<Object<'js>> {
        let (columns, missed) = (serde_json::to_string(columns)?, RefCell::new(Vec::<String>::new()));
        let get = move |call: &Call<'js>| -> Result<Value<'js>> {
            let (target, key) = (Object::from_value(call.argument(0))?, call.argument(1));
            let inherited: Value<'js> = target.get(key.clone())?;
            if inherited.is_undefined() && key.is_string() {
                let (key, mut missed) = (string(&key)?, missed.borrow_mut());
                // The engine itself looks for these two.
                if key != "then" && key != "toJSON" && missed.len() < MAX_MISSES && !missed.contains(&key) {
                    server::note(&format!("{path} has no column \"{key}\", so it was undefined. It has {columns}."))?;
                    missed.push(key);
                }
            }
            Ok(inherited)
        };
        let (target, handler) = (Object::new(self.ctx.clone())?, Object::new(self.ctx.clone())?);
        define(&handler, "get", get)?;
        Ok(Proxy::new(self.ctx.clone(), target, ProxyHandler::from_object(handler)?)?.into_inner())
    }
}
