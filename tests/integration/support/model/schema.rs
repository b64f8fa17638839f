//! What services find wrong with a JSON Schema, at any depth.

use serde_json::Value;

use super::prompt::{list, string};

const TYPES: [&str; 7] = ["object", "array", "string", "number", "integer", "boolean", "null"];

/// Looks at one level of a schema.
pub(super) type Rule = fn(&Value) -> Option<&'static str>;

/// The first thing that `rule` objects to, with the way to it.
pub(super) fn flaw(schema: &Value, rule: Rule) -> Option<String> {
    let (path, problem) = search(schema, rule)?;
    Some(format!("In context=({}), {problem}", path.trim_end_matches(", ")))
}

fn search(schema: &Value, rule: Rule) -> Option<(String, &'static str)> {
    if let Some(problem) = rule(schema) {
        return Some((String::new(), problem));
    }
    let below =
        |name: &str, child: &Value| search(child, rule).map(|(path, problem)| (format!("'{name}', {path}"), problem));
    schema.as_object()?.iter().find_map(|(keyword, value)| {
        let (path, problem) = match keyword.as_str() {
            "properties" | "patternProperties" | "$defs" | "definitions" => {
                value.as_object()?.iter().find_map(|(name, child)| below(name, child))
            }
            "anyOf" | "oneOf" | "allOf" | "prefixItems" => {
                list(value).iter().enumerate().find_map(|(index, child)| below(&index.to_string(), child))
            }
            "items" | "additionalProperties" | "not" => search(value, rule),
            _ => None,
        }?;
        Some((format!("'{keyword}', {path}"), problem))
    })
}

fn types(schema: &Value) -> Vec<&str> {
    list(&schema["type"]).iter().chain([&schema["type"]]).filter_map(Value::as_str).collect()
}

pub(super) fn has_any(schema: &Value, keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| schema.get(*keyword).is_some())
}

/// Not a schema of draft 2020-12 at all.
pub(super) fn malformed(schema: &Value) -> Option<&'static str> {
    if !schema.is_object() && !schema.is_boolean() {
        Some("the value is not of type 'object', 'boolean'.")
    } else if schema.get("required").is_some_and(|required| !required.is_array()) {
        Some("the value is not of type 'array'.")
    } else {
        let is_known = types(schema).iter().all(|kind| TYPES.contains(kind));
        (!is_known).then_some("the type is not valid under any of the given schemas.")
    }
}

pub(super) fn array_without_items(schema: &Value) -> Option<&'static str> {
    (types(schema).contains(&"array") && !has_any(schema, &["items"])).then_some("array schema missing items.")
}

pub(super) fn empty_choice(schema: &Value) -> Option<&'static str> {
    list(&schema["enum"]).iter().any(|choice| choice.as_str() == Some("")).then_some("enum: cannot be empty")
}

pub(super) fn type_beside_any_of(schema: &Value) -> Option<&'static str> {
    (has_any(schema, &["anyOf"]) && has_any(schema, &["type"]))
        .then_some("when using anyOf, type should be defined in anyOf items instead of the parent schema")
}

pub(super) fn open_object(schema: &Value) -> Option<&'static str> {
    (types(schema).contains(&"object") && schema["additionalProperties"].as_bool() != Some(false))
        .then_some("'additionalProperties' is required to be supplied and to be false.")
}

/// OpenAI's strict mode.
pub(super) fn not_strict(schema: &Value) -> Option<&'static str> {
    let required: Vec<String> = list(&schema["required"]).iter().map(string).collect();
    if schema["properties"].as_object().is_some_and(|all| all.keys().any(|name| !required.contains(name))) {
        Some("'required' is required to be supplied and to be an array including every key in properties.")
    } else if has_any(schema, &["oneOf", "allOf", "not", "if"]) {
        Some("'oneOf', 'allOf', 'not' and 'if' are not permitted.")
    } else if schema.is_object() && !has_any(schema, &["type", "anyOf", "$ref"]) {
        Some("schema must have a 'type' key.")
    } else {
        open_object(schema).or_else(|| array_without_items(schema))
    }
}

pub(super) fn bounded(schema: &Value) -> Option<&'static str> {
    has_any(schema, &["minimum", "maximum", "minLength", "maxLength", "maxItems"])
        .then_some("bounds are not supported.")
}
