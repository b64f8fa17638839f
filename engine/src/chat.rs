//! A conversation, in the form that SmolLM3 was trained on.

use crate::vocabulary::{Pair, Vocabulary};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, ser::Formatter};
use std::io;

#[derive(Default)]
pub struct Chat {
    pub system: String,
    pub messages: Vec<Message>,
    pub tools: Vec<Tool>,
    /// The tools are described, but none may be called.
    pub forbids_calls: bool,
    /// The reply is JSON that fits this schema.
    pub schema: Option<Value>,
    pub max_tokens: usize,
}

pub enum Message {
    User(String),
    Assistant(String, Vec<Call>),
    Result(String),
}

#[derive(Serialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub parameters: Value,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Call {
    pub name: String,
    pub arguments: Value,
}

/// Text is gathered up to each marker, so that it is split into tokens as a whole.
struct Prompt<'a> {
    vocabulary: &'a Vocabulary,
    tokens: Vec<u32>,
    text: String,
}

impl Chat {
    /// The conversation, up to the point where the model goes on.
    pub(crate) fn prompt(&self, vocabulary: &Vocabulary) -> Result<Vec<u32>> {
        let (mut prompt, markers) =
            (Prompt { vocabulary, tokens: Vec::new(), text: String::new() }, vocabulary.markers);
        prompt.mark(markers.turn.open)?.write("system\n## Metadata\n\nReasoning Mode: /no_think\n\n");
        prompt.write("## Custom Instructions\n\n").write(self.system.trim_end()).write("\n\n");
        if !self.tools.is_empty() {
            prompt.describe(&self.tools)?;
        }
        for message in &self.messages {
            match message {
                Message::User(text) => drop(prompt.next_turn("user")?.write(text)),
                Message::Result(text) => drop(prompt.next_turn("user")?.enclose(markers.result, text)?),
                Message::Assistant(text, calls) => {
                    prompt.begin_answer()?.write(text);
                    for (number, call) in calls.iter().enumerate() {
                        let gap = if number > 0 || !text.is_empty() { "\n" } else { "" };
                        prompt.write(gap).enclose(markers.call, &spaced(call)?)?;
                    }
                }
            }
        }
        prompt.begin_answer()?.flush()?;
        Ok(prompt.tokens)
    }
}

impl Prompt<'_> {
    fn write(&mut self, text: &str) -> &mut Self {
        self.text.push_str(text);
        self
    }

    fn flush(&mut self) -> Result<()> {
        self.tokens.extend(self.vocabulary.encode(&std::mem::take(&mut self.text))?);
        Ok(())
    }

    fn mark(&mut self, marker: u32) -> Result<&mut Self> {
        self.flush()?;
        self.tokens.push(marker);
        Ok(self)
    }

    fn enclose(&mut self, pair: Pair, text: &str) -> Result<&mut Self> {
        self.mark(pair.open)?.write("\n").write(text).write("\n").mark(pair.close)
    }

    fn next_turn(&mut self, role: &str) -> Result<&mut Self> {
        let turn = self.vocabulary.markers.turn;
        Ok(self.mark(turn.close)?.write("\n").mark(turn.open)?.write(role).write("\n"))
    }

    /// With an empty thought: thinking would take minutes on a CPU.
    fn begin_answer(&mut self) -> Result<&mut Self> {
        let thought = self.vocabulary.markers.thought;
        Ok(self.next_turn("assistant")?.enclose(thought, "")?.write("\n"))
    }

    /// In the words of its chat template, which it was trained on.
    fn describe(&mut self, tools: &[Tool]) -> Result<()> {
        self.write("### Tools\n\nYou may call one or more functions to assist with the user query.\n");
        self.write("You are provided with function signatures within <tools></tools> XML tags:\n\n<tools>\n");
        for tool in tools {
            self.write(&spaced(tool)?).write("\n");
        }
        let call = self.vocabulary.markers.call;
        self.write("</tools>\n\nFor each function call, return a json object with function name and arguments within ");
        self.mark(call.open)?.mark(call.close)?.write(" XML tags:\n");
        self.enclose(call, r#"{"name": <function-name>, "arguments": <args-json-object>}"#)?.write("\n\n");
        Ok(())
    }
}

/// JSON as the model writes it, with a space after each comma and colon.
fn spaced(value: &impl Serialize) -> Result<String> {
    struct Spaced;
    impl Formatter for Spaced {
        fn begin_array_value<W: ?Sized + io::Write>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
            out.write_all(if is_first { b"" } else { b", " })
        }

        fn begin_object_key<W: ?Sized + io::Write>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
            self.begin_array_value(out, is_first)
        }

        fn begin_object_value<W: ?Sized + io::Write>(&mut self, out: &mut W) -> io::Result<()> {
            out.write_all(b": ")
        }
    }
    let mut text = Vec::new();
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut text, Spaced))?;
    Ok(String::from_utf8(text)?)
}
