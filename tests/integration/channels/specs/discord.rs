//! Discord's OpenAPI document.

use super::{Recorded, Value, json};
use jsonschema::Validator;
use std::collections::HashMap;

pub struct Spec {
    document: Value,
    validators: HashMap<String, Validator>,
}

impl Spec {
    pub fn new(document: Value) -> Self {
        Self { document, validators: HashMap::new() }
    }

    pub fn check(&mut self, call: &Recorded) -> Result<(), String> {
        if call.path.starts_with("/attachments/") {
            return Ok(());
        }
        let path = call.path.strip_prefix("/api/v10").ok_or_else(|| format!("{} is outside the API", call.path))?;
        let templates = self.document["paths"].as_object().unwrap().iter().filter(|(template, _)| fits(template, path));
        let most_literal = templates.min_by_key(|(template, _)| template.matches('{').count());
        let (template, operations) = most_literal.ok_or_else(|| format!("{path} is no route"))?;
        let route = format!("{} {template}", call.method);
        let operation = operations.get(call.method.to_lowercase()).ok_or_else(|| format!("{route} is no operation"))?;
        for name in call.query.keys() {
            if !operation["parameters"].as_array().into_iter().flatten().any(|parameter| parameter["name"] == *name) {
                return Err(format!("{route} has no parameter {name}"));
            }
        }
        let body = match call.body["payload_json"].as_str() {
            Some(payload) => serde_json::from_str(payload).unwrap(),
            None => call.body.clone(),
        };
        if body.is_null() {
            return Ok(());
        }
        let schema = &operation["requestBody"]["content"]["application/json"]["schema"];
        let validator = self.validators.entry(route.clone()).or_insert_with(|| {
            jsonschema::validator_for(&json!({"allOf": [schema], "components": self.document["components"]})).unwrap()
        });
        validator.validate(&body).map_err(|error| format!("{route}: {:.400}", error.to_string()))
    }
}

fn fits(template: &str, path: &str) -> bool {
    let same_length = template.matches('/').count() == path.matches('/').count();
    same_length
        && template.split('/').zip(path.split('/')).all(|(wanted, given)| wanted.starts_with('{') || wanted == given)
}
