//! The Bot API's list of methods and types.

use super::{Recorded, Value};
use std::collections::HashMap;

pub struct Spec {
    /// By their names in lower case.
    methods: HashMap<String, Value>,
    types: Value,
}

impl Spec {
    pub fn new(document: &Value) -> Self {
        let methods = document["methods"].as_object().unwrap();
        let methods = methods.iter().map(|(name, method)| (name.to_lowercase(), method.clone())).collect();
        Self { methods, types: document["types"].clone() }
    }

    pub fn check(&self, call: &Recorded) -> Result<(), String> {
        if call.path.contains("/file/bot") {
            return Ok(());
        }
        let name = call.path.rsplit('/').next().unwrap().to_lowercase();
        let method = self.methods.get(&name).ok_or_else(|| format!("{name} is no method"))?;
        let mut body = call.body.clone();
        // These go as forms, in which every value is text.
        if name == "setwebhook" || !call.file_fields.is_empty() {
            for value in body.as_object_mut().unwrap().values_mut() {
                *value = serde_json::from_str(value.as_str().unwrap()).unwrap_or_else(|_| value.clone());
            }
        }
        // Wherever a file may be uploaded, its id may stand instead.
        for field in &call.file_fields {
            body[field] = "a file".into();
        }
        self.check_fields(&body, method).map_err(|problem| format!("{name}: {problem}"))
    }

    fn check_fields(&self, object: &Value, definition: &Value) -> Result<(), String> {
        let fields = list(&definition["fields"]);
        let is_absent = |field: &&Value| object.get(field["name"].as_str().unwrap()).is_none();
        if let Some(missing) = fields.iter().filter(|field| field["required"] == true).find(is_absent) {
            return Err(format!("{} is missing", missing["name"]));
        }
        for (name, value) in object.as_object().into_iter().flatten() {
            let field =
                fields.iter().find(|field| field["name"] == *name).ok_or_else(|| format!("{name} is no field"))?;
            if !self.fits_any(value, &field["types"]) {
                return Err(format!("{name} is {value}, not {}", field["types"]));
            }
        }
        Ok(())
    }

    fn fits_any(&self, value: &Value, kinds: &Value) -> bool {
        list(kinds).iter().any(|kind| self.fits(value, kind.as_str().unwrap()))
    }

    fn fits(&self, value: &Value, kind: &str) -> bool {
        if let Some(item) = kind.strip_prefix("Array of ") {
            return value.as_array().is_some_and(|items| items.iter().all(|value| self.fits(value, item)));
        }
        let definition = &self.types[kind];
        match kind {
            "String" => value.is_string(),
            "Integer" => value.is_i64(),
            "Float" => value.is_number(),
            "Boolean" => value.is_boolean(),
            _ if definition["subtypes"].is_array() => self.fits_any(value, &definition["subtypes"]),
            _ => value.is_object() && self.check_fields(value, definition).is_ok(),
        }
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}
