//! The `msagent-io v1` block, in which a task's input and output travel.

use anyhow::anyhow;
use jsonschema::{Validator, error::ValidationErrorKind};
use regex::Regex;
use serde_json::{Value, json};
use std::sync::LazyLock;

pub const MISSING: &str = "missing_msagent_io_block";
const PROTOCOL: &str = "msagent.subagent_io";

static OPENING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)(```|~~~)[ \t]*msagent-io[ \t]+v1\b").expect("the pattern is valid"));

/// Error codes, each once.
type Errors = Vec<String>;

pub enum Report {
    Done(Value),
    Failed(String),
}

pub struct Schema {
    pub source: Value,
    validator: Validator,
}

impl Schema {
    /// From a table of the settings, or from a string of JSON.
    pub fn new(written: &Value) -> anyhow::Result<Self> {
        let source = written.as_str().map_or_else(|| Ok(written.clone()), serde_json::from_str)?;
        Ok(Self { validator: jsonschema::validator_for(&source).map_err(|error| anyhow!("{error}"))?, source })
    }

    /// A fault anywhere inside a field counts against that field.
    fn breaches(&self, side: &str, value: &Value) -> Errors {
        let mut codes = Vec::new();
        for error in self.validator.iter_errors(value) {
            match (error.instance_path().segments().next(), error.kind()) {
                (Some(field), _) => codes.push(format!("invalid_{field}")),
                (None, ValidationErrorKind::Required { property }) => {
                    codes.push(format!("missing_{}", property.as_str().unwrap_or_default()));
                }
                (
                    None,
                    ValidationErrorKind::AdditionalProperties { unexpected }
                    | ValidationErrorKind::UnevaluatedProperties { unexpected },
                ) => codes.extend(unexpected.iter().map(|field| format!("invalid_{field}"))),
                (None, _) => codes.push(format!("invalid_{side}")),
            }
        }
        codes.sort();
        codes.dedup();
        let fields = value.as_object().into_iter().flatten().map(|(field, _)| field.as_str());
        let deprecated: Vec<_> =
            fields.filter(|field| self.source["properties"][field]["deprecated"] == true).collect();
        if !deprecated.is_empty() {
            codes.push(format!("deprecated_fields:{}", deprecated.join(",")));
        }
        codes
    }
}

pub fn is_present(text: &str) -> bool {
    OPENING.is_match(text)
}

/// A block with `fields`, to show a model how to write one.
pub fn example(subagent: &str, fields: &str) -> String {
    format!("```msagent-io v1\n{{\"protocol\":\"{PROTOCOL}\",\"subagent_type\":{},{fields}}}\n```", json!(subagent))
}

/// The block's object, and the errors in the fields that both sides have.
fn envelope(text: &str, subagent: &str) -> Result<(Value, Errors), Errors> {
    // Reading one JSON value, rather than up to the closing fence, lets its strings hold fences.
    let read =
        |opening: regex::Match| serde_json::Deserializer::from_str(&text[opening.end()..]).into_iter().next()?.ok();
    let block: Value =
        OPENING.find(text).and_then(read).filter(Value::is_object).ok_or_else(|| vec![MISSING.to_owned()])?;
    let mut errors = Vec::new();
    if block["protocol"] != PROTOCOL {
        errors.push("invalid_protocol".to_owned());
    }
    match block["subagent_type"].as_str().map(str::trim) {
        None | Some("") => errors.push("missing_subagent_type".to_owned()),
        Some(named) if named != subagent => errors.push("subagent_type_mismatch".to_owned()),
        Some(_) => {}
    }
    Ok((block, errors))
}

pub fn input(text: &str, subagent: &str, schema: Option<&Schema>) -> Result<Value, Errors> {
    let (mut block, mut errors) = envelope(text, subagent)?;
    let input = block["input"].take();
    match input.as_object() {
        None => errors.push("missing_input_object".to_owned()),
        Some(fields) => {
            errors.extend(fields.is_empty().then(|| "empty_input_object".to_owned()));
            errors.extend(schema.into_iter().flat_map(|schema| schema.breaches("input", &input)));
        }
    }
    if errors.is_empty() { Ok(input) } else { Err(errors) }
}

pub fn output(text: &str, subagent: &str, schema: Option<&Schema>) -> Result<Report, Errors> {
    let (mut block, mut errors) = envelope(text, subagent)?;
    let (output, error) = (block["output"].take(), block["error"].take());
    let mut report = None;
    match block["status"].as_str() {
        Some("ok") if output.is_object() => {
            errors.extend(schema.into_iter().flat_map(|schema| schema.breaches("output", &output)));
            report = Some(Report::Done(output));
        }
        Some("ok") => errors.push("missing_output_object".to_owned()),
        Some("failed") if error.is_object() => {
            let parts: Vec<_> = ["code", "message"].iter().filter_map(|field| error[field].as_str()).collect();
            report = Some(Report::Failed(parts.join(": ")));
        }
        Some("failed") => errors.push("missing_error_object".to_owned()),
        _ => errors.push("invalid_status".to_owned()),
    }
    report.filter(|_| errors.is_empty()).ok_or(errors)
}
