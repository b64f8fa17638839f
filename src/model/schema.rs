//! JSON Schemas, rewritten into what providers take. MCP allows far more than any of them.

use serde_json::{Map, Value, json};
use std::collections::HashSet;

type Schema = Map<String, Value>;

/// The most schemas that references are expanded into, since they can refer to each other without end.
const MAX_EXPANSIONS: usize = 200;
const MAX_DEPTH: usize = 16;
const TYPES: [&str; 7] = ["object", "array", "string", "number", "integer", "boolean", "null"];
const UNIONS: [&str; 2] = ["anyOf", "oneOf"];
/// They say nothing about the arguments, once references are expanded.
const NOISE: [&str; 6] = ["$schema", "$id", "$comment", "$defs", "definitions", "$anchor"];
/// What even the strictest provider knows.
const PLAIN: [&str; 11] = [
    "type",
    "description",
    "properties",
    "required",
    "items",
    "enum",
    "anyOf",
    "minimum",
    "maximum",
    "minItems",
    "maxItems",
];

/// A tool's schema in a form that OpenAI and Anthropic take. It loses only what they cannot express.
pub fn portable(schema: &Value) -> Value {
    let mut top = Repair { root: schema, open: Vec::new(), expansions: 0 }.node(schema, 0);
    // The top must be one object, so it takes the arguments of every alternative.
    while let Some(alternatives) = UNIONS.iter().find_map(|key| top.shift_remove(*key)) {
        let (mut needs, all) = (Vec::new(), alternatives.as_array().map_or(&[][..], Vec::as_slice));
        for alternative in all {
            needs.extend(alternative.get("required").map(Value::to_string));
            let properties = top.entry("properties").or_insert_with(|| json!({}));
            for (name, own) in alternative["properties"].as_object().into_iter().flatten() {
                match &mut properties[name] {
                    known if known.is_null() || known == own => *known = own.clone(),
                    known => add_alternative(known, own),
                }
            }
        }
        if !needs.is_empty() {
            describe(&mut top, &format!("Give the arguments {}.", needs.join(" or ")));
        }
    }
    top.retain(|key, _| !["enum", "const", "not", "if", "then", "else"].contains(&key.as_str()));
    top.insert("type".to_owned(), "object".into());
    top.entry("properties").or_insert_with(|| json!({}));
    top.into()
}

/// A union grows by one more, since one nested for each alternative could be deep enough to overflow the stack.
fn add_alternative(known: &mut Value, more: &Value) {
    let is_bare = known.as_object().is_some_and(|schema| schema.len() == 1);
    match known.get_mut("anyOf").and_then(Value::as_array_mut).filter(|_| is_bare) {
        Some(all) => all.push(more.clone()),
        None => *known = json!({"anyOf": [known.take(), more]}),
    }
}

struct Repair<'a> {
    root: &'a Value,
    /// The references that are being expanded.
    open: Vec<&'a str>,
    expansions: usize,
}

impl<'a> Repair<'a> {
    fn node(&mut self, schema: &'a Value, depth: usize) -> Schema {
        let (mut fixed, mut parts) = (Schema::new(), Vec::new());
        if let Some(name) = schema.as_str().filter(|name| TYPES.contains(name)) {
            fixed.insert("type".to_owned(), name.into());
        }
        for (key, value) in schema.as_object().filter(|_| depth < MAX_DEPTH).into_iter().flatten() {
            let mut child = |schema| Value::Object(self.node(schema, depth + 1));
            let (key, value) = match (key.as_str(), value) {
                ("properties", Value::Object(all)) => {
                    ("properties", all.iter().map(|(name, own)| (name, child(own))).collect())
                }
                ("items" | "prefixItems", Value::Array(all)) if !all.is_empty() => {
                    ("items", json!({"anyOf": Value::from_iter(all.iter().map(child))}))
                }
                ("items", Value::Bool(_)) if fixed.contains_key("items") => continue,
                (key @ "items", _) | (key @ ("additionalProperties" | "not"), Value::Object(_)) => (key, child(value)),
                (key @ ("anyOf" | "oneOf"), Value::Array(all)) if !all.is_empty() => {
                    (key, all.iter().map(child).collect())
                }
                ("allOf", Value::Array(all)) => {
                    parts.extend(all.iter().map(|part| self.node(part, depth + 1)));
                    continue;
                }
                ("$ref", Value::String(reference)) => {
                    parts.push(self.expand(reference, depth));
                    continue;
                }
                ("type", Value::String(name)) if !TYPES.contains(&name.as_str()) => continue,
                (key @ "required", Value::Array(_))
                | (key @ ("exclusiveMinimum" | "exclusiveMaximum"), Value::Number(_)) => (key, value.clone()),
                (
                    "properties" | "required" | "exclusiveMinimum" | "exclusiveMaximum" | "anyOf" | "oneOf" | "allOf",
                    _,
                ) => continue,
                (key, _) if NOISE.contains(&key) || value.is_null() && key != "const" => continue,
                (key, _) => (key, value.clone()),
            };
            fixed.insert(key.to_owned(), value);
        }
        parts.into_iter().for_each(|part| merge(&mut fixed, part));
        if types(&fixed).any(|name| name == "array") {
            fixed.entry("items").or_insert_with(|| json!({}));
        } else if types(&fixed).any(|name| name == "object") {
            fixed.entry("properties").or_insert_with(|| json!({}));
        }
        fixed
    }

    fn expand(&mut self, reference: &'a str, depth: usize) -> Schema {
        let Some(target) = reference.strip_prefix('#').and_then(|path| self.root.pointer(path)) else {
            return Schema::new();
        };
        self.expansions += 1;
        if self.open.contains(&reference) || self.expansions > MAX_EXPANSIONS {
            return if target["type"] == "object" { self.node(&target["type"], depth) } else { Schema::new() };
        }
        self.open.push(reference);
        let expanded = self.node(target, depth);
        self.open.pop();
        expanded
    }
}

fn merge(whole: &mut Schema, part: Schema) {
    for (key, value) in part {
        match (whole.get_mut(&key), value) {
            (Some(Value::Object(known)), Value::Object(more)) if key == "properties" => known.extend(more),
            (Some(Value::Array(known)), Value::Array(more)) if key == "required" => {
                known.retain(|name| !more.contains(name));
                known.extend(more);
            }
            (Some(_), _) => {}
            (None, value) => drop(whole.insert(key, value)),
        }
    }
}

fn types(schema: &Schema) -> impl Iterator<Item = &str> {
    let named =
        schema.get("type").map_or(&[][..], |named| named.as_array().map_or(std::slice::from_ref(named), Vec::as_slice));
    named.iter().filter_map(Value::as_str)
}

/// Without null. Each `array` gets a copy of the items, so repeats would multiply at every level.
fn distinct_types(schema: &Schema) -> Vec<Value> {
    let mut seen = HashSet::from(["null"]);
    types(schema).filter(|name| seen.insert(*name)).map(Value::from).collect()
}

fn describe(schema: &mut Schema, more: &str) {
    let known = schema.get("description").and_then(Value::as_str).unwrap_or_default();
    let description = format!("{known} {more}").trim().into();
    schema.insert("description".to_owned(), description);
}

/// A portable schema, for providers that know only a few keywords. What the others said moves into descriptions.
pub fn plain(schema: &Value) -> Value {
    let mut schema = schema.as_object().cloned().unwrap_or_default();
    if let Some(only) = schema.shift_remove("const") {
        schema.insert("enum".to_owned(), json!([only]));
    }
    let mut kinds = distinct_types(&schema);
    schema.shift_remove("type");
    let union = UNIONS.iter().find_map(|key| schema.shift_remove(*key)?.as_array().cloned());
    let mut alternatives = match union {
        Some(all) if !schema.contains_key("properties") => all,
        _ if kinds.len() > 1 => {
            let items = schema.shift_remove("items");
            let alone = |kind: Value| {
                if kind == "array" { json!({"type": kind, "items": items}) } else { json!({"type": kind}) }
            };
            kinds.drain(..).map(alone).collect()
        }
        _ => Vec::new(),
    };
    alternatives.retain(|alternative| alternative["type"] != "null");
    schema.extend(kinds.pop().filter(|_| alternatives.len() < 2).map(|kind| ("type".to_owned(), kind)));
    match &alternatives[..] {
        [] => {}
        [only] => {
            merge(&mut schema, only.as_object().cloned().unwrap_or_default());
            return plain(&schema.into());
        }
        all => drop(schema.insert("anyOf".to_owned(), all.iter().map(plain).collect())),
    }
    let is_words = |all: &Value| {
        all.as_array().is_some_and(|all| all.iter().all(|one| one.as_str().is_some_and(|one| !one.is_empty())))
    };
    let (mut kept, mut rest): (Schema, Schema) = schema
        .into_iter()
        .partition(|(key, value)| PLAIN.contains(&key.as_str()) && (key != "enum" || is_words(value)));
    rest.retain(|key, value| key != "title" && !(key == "additionalProperties" && value.is_boolean()));
    if !rest.is_empty() {
        describe(&mut kept, &Value::Object(rest).to_string());
    }
    if !kept.contains_key("anyOf") {
        let kind = [("properties", "object"), ("items", "array")].into_iter().find(|(key, _)| kept.contains_key(*key));
        kept.entry("type").or_insert(kind.map_or("string", |(_, kind)| kind).into());
    }
    let mut kept = Value::Object(kept);
    let names: Vec<Value> =
        kept["properties"].as_object().into_iter().flatten().map(|(name, _)| name.as_str().into()).collect();
    kept.get_mut("required")
        .and_then(Value::as_array_mut)
        .into_iter()
        .for_each(|all| all.retain(|name| names.contains(name)));
    rewrite_parts(kept, plain)
}

/// A reply's schema without its bounds on lists, which Anthropic refuses.
pub fn without_counts(schema: &Value) -> Value {
    let kept =
        schema.as_object().into_iter().flatten().filter(|(key, _)| !["minItems", "maxItems"].contains(&key.as_str()));
    rewrite_parts(kept.map(|(key, value)| (key, value.clone())).collect(), without_counts)
}

fn rewrite_parts(mut schema: Value, rewrite: fn(&Value) -> Value) -> Value {
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    properties.into_iter().flat_map(Schema::values_mut).for_each(|part| *part = rewrite(part));
    schema.get_mut("items").into_iter().for_each(|part| *part = rewrite(part));
    schema
}
