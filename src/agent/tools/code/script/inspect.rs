//! Values as text for the model: near to JSON, but for any value, and bounded.

use super::{
    binding::{date_text, is_a, string},
    decimal,
};
use anyhow::Result;
use rquickjs::{Array, Function, Object, Value, atom::PredefinedAtom};

pub const MAX_ITEMS: usize = 100;
const MAX_DEPTH: usize = 6;
/// One object, held many times over, can stand for more text than there is memory.
const MAX_BYTES: usize = 1 << 20;

/// A string is itself. Inside an object it has quotes, which tell "12" from 12.
pub fn text(value: &Value<'_>) -> Result<String> {
    if value.is_string() { string(value) } else { literal(value) }
}

pub fn literal(value: &Value<'_>) -> Result<String> {
    let mut inspector = Inspector { text: String::new(), ancestors: Vec::new() };
    inspector.add(value)?;
    Ok(inspector.text)
}

/// The text of a value that is shown without its parts.
fn leaf(value: &Value<'_>) -> Result<Option<String>> {
    if value.is_string() {
        return Ok(Some(serde_json::to_string(&string(value)?)?));
    }
    if value.is_symbol() || value.is_function() || value.is_promise() {
        return Ok(Some(format!("[{}]", if value.is_function() { "function" } else { value.type_name() })));
    }
    Ok(match (value.as_object(), decimal::of(value)) {
        (_, Some(number)) => Some(decimal::text(&number)),
        (Some(date), _) if is_a(date, "Date") => Some(date_text(date)?.unwrap_or_else(|| "Invalid Date".to_owned())),
        (Some(object), _) if !value.is_error() && !is_a(object, "RegExp") => None,
        _ => Some(string(value)?),
    })
}

struct Inspector<'js> {
    text: String,
    ancestors: Vec<Object<'js>>,
}

impl<'js> Inspector<'js> {
    fn add(&mut self, value: &Value<'js>) -> Result<()> {
        match (leaf(value)?, value.as_object()) {
            (None, Some(object)) if self.ancestors.contains(object) => self.text += "[circular]",
            (None, Some(object)) if self.ancestors.len() < MAX_DEPTH => {
                self.ancestors.push(object.clone());
                if object.get::<_, Value<'js>>(PredefinedAtom::SymbolIterator)?.is_function() {
                    self.add_items(object)?;
                } else {
                    self.add_properties(object)?;
                }
                self.ancestors.pop();
            }
            (text, _) => self.text += text.as_deref().unwrap_or("…"),
        }
        Ok(())
    }

    fn add_items(&mut self, iterable: &Object<'js>) -> Result<()> {
        let items: Array<'js> = match iterable.as_array() {
            Some(array) => array.clone(),
            None => {
                let class: Object<'js> = iterable.ctx().globals().get("Array")?;
                class.get::<_, Function<'js>>("from")?.call((iterable.clone(),))?
            }
        };
        self.text += if is_a(iterable, "Map") {
            "Map ["
        } else if is_a(iterable, "Set") {
            "Set ["
        } else {
            "["
        };
        for (index, item) in items.iter::<Value<'js>>().enumerate() {
            let item = item?;
            if !self.separate(index, items.len(), &item) {
                break;
            }
            self.add(&item)?;
        }
        self.text.push(']');
        Ok(())
    }

    fn add_properties(&mut self, object: &Object<'js>) -> Result<()> {
        let properties = object.props::<String, Value<'js>>();
        let count = properties.len();
        self.text.push('{');
        for (index, property) in properties.enumerate() {
            let (key, value) = property?;
            if !self.separate(index, count, &value) {
                break;
            }
            let is_bare = !key.is_empty() && key.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
            self.text += &if is_bare { key } else { serde_json::to_string(&key)? };
            self.text += ": ";
            self.add(&value)?;
        }
        self.text.push('}');
        Ok(())
    }

    /// Begins a part, or says how many are left and returns false. The rows of a table each get a line.
    fn separate(&mut self, index: usize, count: usize, part: &Value<'js>) -> bool {
        if index > 0 {
            let is_row = self.ancestors.len() == 1 && part.is_object() && decimal::of(part).is_none();
            self.text += if is_row { ",\n " } else { ", " };
        }
        let has_room = index < MAX_ITEMS && self.text.len() < MAX_BYTES;
        if !has_room {
            self.text += &format!("… {} more", count.saturating_sub(index));
        }
        has_room
    }
}
