//! Tool calls that a server failed to recognise, and sent as the answer's text. Each model family has its own form.

use super::{ModelError, Reply, ToolSpec, fresh_call_id};
use crate::chat::ToolCall;
use regex::Regex;
use serde_json::{Map, Value};
use std::sync::LazyLock;

type Arguments = Map<String, Value>;

/// A call names its tool within this many bytes.
const LEAD_BYTES: usize = 160;
const OPENERS: [&str; 7] = ["<", "[", "{", "```", "functions.", "call:", "print("];

/// What stands around calls, and between a call's name and its arguments.
static WRAPPING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"\s+|[,;)\]]|\[(?:TOOL_CALLS\]|ARGS\]|TOOL_REQUEST\]|END_TOOL_REQUEST\])?|```(?:json|tool_code|tool_calls?|python|xml)?|<[^<>="\s]{1,40}>|functions?\.?|call:|:[0-9]+|(?:assistant|commentary|analysis) ?(?:to=)?|print\(|json"#,
    )
});
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"<function=([A-Za-z0-9_-]+)>|<[^<>]{0,20}invoke name="([A-Za-z0-9_-]+)">|([A-Za-z0-9_-]+)"#)
});
static TAGGED_ARGUMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"\s*(?:<[^<>]{0,20}parameter(?:=| name=")([^<>"]+)[^<>]*>|<arg_key>([^<>]+)</arg_key>\s*<arg_value>)\n?(.*?)\n?</[^<>]{0,20}(?:parameter|arg_value)>"#,
    )
});
static KEY: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\s,]*([A-Za-z0-9_]+)\s*[=:]\s*"));
/// A value that is not JSON: Gemma's and Python's strings, and Python's constants.
static VALUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?:<\|"\|>|<escape>)(.*?)(?:<\|"\|>|<escape>)|'([^'\\]*)'|(True|False|None|true|false|null|-?[0-9.]+)"#)
});

fn pattern(alternatives: &str) -> Regex {
    Regex::new(&format!("^(?s:{alternatives})")).expect("the patterns are constants")
}

/// Whether text that begins so could still turn out to be a call, and so must not be shown yet.
pub fn may_begin(text: &str, tools: &[ToolSpec]) -> bool {
    let is_opened = OPENERS.iter().any(|opener| text.starts_with(opener) || opener.starts_with(text));
    tools.iter().any(|ToolSpec { name, .. }| match text.strip_prefix(name) {
        Some(rest) => rest.trim_start().chars().next().is_none_or(|next| "({<[".contains(next)),
        None if is_opened => text.len() < LEAD_BYTES || text[..text.floor_char_boundary(LEAD_BYTES)].contains(name),
        None => name.starts_with(text),
    })
}

/// Turns an answer that is nothing but calls of offered tools into those calls. One that cannot be read is an error.
pub fn recover(mut reply: Reply, tools: &[ToolSpec]) -> Result<Reply, ModelError> {
    let text = reply.answer.text.trim();
    if !reply.answer.calls.is_empty() || text.is_empty() || !may_begin(text, tools) {
        return Ok(reply);
    }
    if let Some(calls) = read_written_calls(text, tools) {
        (reply.answer.text, reply.answer.calls) = (String::new(), calls);
        return Ok(reply);
    }
    let first_tag =
        text.strip_prefix(['<', '[']).and_then(|rest| rest.split(['>', ']']).next()).unwrap_or_default().to_lowercase();
    let is_marked = !first_tag.contains(' ')
        && ["tool_call", "tool▁call", "function=", "dsml", "python_tag"].iter().any(|mark| first_tag.contains(mark));
    let is_meant = is_marked && tools.iter().any(|tool| text.contains(&tool.name));
    if is_meant { Err(ModelError::BrokenToolCall) } else { Ok(reply) }
}

/// `None` unless all of `text` is calls of `tools`.
pub fn read_written_calls(text: &str, tools: &[ToolSpec]) -> Option<Vec<ToolCall>> {
    let (mut rest, mut calls) = (Rest(text), Vec::new());
    while !rest.0.is_empty() {
        if let Some((tool, arguments)) =
            rest.object_call(tools).or_else(|| rest.named_call(tools, text.starts_with('<')))
        {
            let (name, arguments) = (tool.name.clone(), arguments.into());
            calls.push(ToolCall { id: fresh_call_id(), name, arguments, ..ToolCall::default() });
        } else {
            rest.take(&WRAPPING)?;
        }
    }
    Some(calls).filter(|calls| !calls.is_empty())
}

/// The text that is still to be read. A method that finds nothing leaves it as it is.
#[derive(Clone, Copy)]
struct Rest<'a>(&'a str);

impl<'a> Rest<'a> {
    /// The groups that matched.
    fn take(&mut self, pattern: &Regex) -> Option<Vec<&'a str>> {
        let found = pattern.captures(self.0)?;
        self.0 = &self.0[found.get(0)?.end()..];
        Some(found.iter().skip(1).flatten().map(|group| group.as_str()).collect())
    }

    fn json(&mut self) -> Option<Value> {
        let mut values = serde_json::Deserializer::from_str(self.0).into_iter();
        let value = values.next()?.ok()?;
        self.0 = &self.0[values.byte_offset()..];
        Some(value)
    }

    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    /// `{"name": …, "arguments": …}`
    fn object_call<'t>(&mut self, tools: &'t [ToolSpec]) -> Option<(&'t ToolSpec, Arguments)> {
        self.attempt(|rest| {
            let whole = rest.0.starts_with('{').then(|| rest.json())??;
            let call = whole.get("function").filter(|inner| inner.is_object()).unwrap_or(&whole);
            // With a description, it is the tool's definition.
            let tool = tools.iter().find(|tool| call["name"] == tool.name && call["description"].is_null())?;
            let arguments = match ["arguments", "parameters", "args"].into_iter().find_map(|key| call.get(key))? {
                Value::String(encoded) => serde_json::from_str(encoded).ok()?,
                arguments => arguments.as_object()?.clone(),
            };
            Some((tool, arguments))
        })
    }

    /// A name, and then its arguments. Outside tags, a name alone is only a word.
    fn named_call<'t>(&mut self, tools: &'t [ToolSpec], is_tagged: bool) -> Option<(&'t ToolSpec, Arguments)> {
        self.attempt(|rest| {
            let name = rest.take(&NAME)?.pop()?;
            let tool = tools.iter().find(|tool| tool.name == name)?;
            loop {
                if let Some(arguments) = rest.tagged(tool).or_else(|| rest.object()).or_else(|| rest.keyed()) {
                    return Some((tool, arguments));
                }
                if is_tagged && rest.0.starts_with("</") {
                    return ["call", "function", "invoke"]
                        .iter()
                        .any(|end| rest.0.split('>').next().is_some_and(|tag| tag.contains(end)))
                        .then(|| (tool, Arguments::new()));
                }
                rest.take(&WRAPPING)?;
            }
        })
    }

    fn object(&mut self) -> Option<Arguments> {
        self.attempt(|rest| rest.0.starts_with('{').then(|| rest.json())??.as_object().cloned())
    }

    /// Each argument in tags, where only the schema tells a number from its digits.
    fn tagged(&mut self, tool: &ToolSpec) -> Option<Arguments> {
        let mut arguments = Arguments::new();
        while let Some([key, text]) = self.take(&TAGGED_ARGUMENT).as_deref() {
            let is_text = tool.parameters["properties"][*key]["type"] == "string";
            arguments.insert(
                (*key).to_owned(),
                serde_json::from_str(text).ok().filter(|_| !is_text).unwrap_or((*text).into()),
            );
        }
        Some(arguments).filter(|arguments| !arguments.is_empty())
    }

    /// `(key="value")` or `{key:value}`
    fn keyed(&mut self) -> Option<Arguments> {
        self.attempt(|rest| {
            rest.0 = rest.0.strip_prefix(['(', '{'])?;
            let mut arguments = Arguments::new();
            while let Some(key) = rest.take(&KEY).and_then(|mut groups| groups.pop()) {
                let is_quoted = rest.0.starts_with(['<', '\'']);
                let value = match rest.take(&VALUE).and_then(|mut groups| groups.pop()) {
                    Some(text) if is_quoted => text.into(),
                    Some(constant) => serde_json::from_str(&constant.to_lowercase().replace("none", "null")).ok()?,
                    None => rest.json()?,
                };
                arguments.insert(key.to_owned(), value);
            }
            rest.0 = rest.0.trim_start_matches([',', ' ', '\n']).strip_prefix([')', '}'])?;
            Some(arguments)
        })
    }
}
