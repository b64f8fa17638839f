//! Writes a reply as the Responses API does: item by item, and then once more as a whole.

use serde_json::{Value, json};

use super::SEALED;
use crate::support::model::{
    Model,
    reply::{Dialect, Ending, Piece, halves},
};

#[derive(Default)]
pub(in crate::support::model) struct Writer {
    /// The items that are done.
    items: Vec<Value>,
    /// The text of the message that is being written.
    text: Option<String>,
    events: usize,
}

impl Writer {
    fn event(&mut self, name: &str, mut data: Value) -> String {
        data["type"] = json!(format!("response.{name}"));
        data["sequence_number"] = json!(self.events);
        self.events += 1;
        format!("event: response.{name}\ndata: {data}\n\n")
    }

    /// An event about the item that is being written.
    fn about_item(&mut self, name: &str, mut data: Value) -> String {
        data["output_index"] = json!(self.items.len());
        self.event(name, data)
    }

    fn open(&mut self, piece: &Piece) -> String {
        let mut item = item(piece, self.items.len());
        match piece {
            Piece::Text(_) => item["content"] = json!([]),
            // Only the finished item's can be sent back.
            Piece::Reasoning(_) => item["encrypted_content"] = json!(halves(SEALED)[0]),
            Piece::Tool { .. } => item["arguments"] = json!(""),
        }
        self.about_item("output_item.added", json!({"item": item}))
    }

    fn close(&mut self, piece: &Piece) -> String {
        let item = item(piece, self.items.len());
        let event = self.about_item("output_item.done", json!({"item": item}));
        self.items.push(item);
        event
    }

    fn close_text(&mut self) -> String {
        let Some(text) = self.text.take() else { return String::new() };
        [self.about_item("output_text.done", json!({"text": text})), self.close(&Piece::Text(text))].concat()
    }

    fn delta(&mut self, piece: &Piece, delta: &str) -> String {
        let name = match piece {
            Piece::Text(_) => "output_text.delta",
            Piece::Reasoning(_) => "reasoning_summary_text.delta",
            Piece::Tool { .. } => "function_call_arguments.delta",
        };
        let item = item(piece, self.items.len());
        self.about_item(name, json!({"item_id": item["id"], "delta": delta}))
    }
}

impl Dialect for Writer {
    fn begin(&mut self, _: Ending) -> String {
        let response = json!({"id": "resp_1", "status": "in_progress", "output": [], "error": null, "usage": null});
        self.event("created", json!({"response": response}))
    }

    fn piece(&mut self, piece: &Piece) -> String {
        let written = match piece {
            Piece::Text(text) => {
                let opening = if self.text.is_none() { self.open(piece) } else { String::new() };
                self.text.get_or_insert_default().push_str(text);
                return [opening, self.delta(piece, text)].concat();
            }
            Piece::Reasoning(text) => text,
            Piece::Tool { arguments, .. } => arguments,
        };
        let [head, tail] = halves(written);
        [self.close_text(), self.open(piece), self.delta(piece, head), self.delta(piece, tail), self.close(piece)]
            .concat()
    }

    fn end(&mut self, ending: Ending) -> String {
        let closing = self.close_text();
        let last = json!({"response": response(&self.items, ending)});
        [closing, self.event(status(ending), last)].concat()
    }

    fn whole(&self, pieces: &[Piece], ending: Ending) -> Value {
        let items: Vec<Value> = pieces.iter().enumerate().map(|(index, piece)| item(piece, index)).collect();
        response(&items, ending)
    }
}

fn item(piece: &Piece, index: usize) -> Value {
    match piece {
        Piece::Text(text) => json!({
            "type": "message", "id": format!("msg_{index}"), "role": "assistant",
            "content": [{"type": "output_text", "text": text, "annotations": []}],
        }),
        Piece::Reasoning(text) => json!({
            "type": "reasoning", "id": format!("rs_{index}"), "encrypted_content": SEALED,
            "summary": [{"type": "summary_text", "text": text}],
        }),
        Piece::Tool { id, name, arguments } => json!({
            "type": "function_call", "id": format!("fc_{index}"), "call_id": id, "name": name, "arguments": arguments,
        }),
    }
}

fn status(ending: Ending) -> &'static str {
    if ending.truncated { "incomplete" } else { "completed" }
}

fn response(items: &[Value], ending: Ending) -> Value {
    let details = ending.truncated.then(|| json!({"reason": "max_output_tokens"}));
    let usage = json!({
        "input_tokens": ending.input_tokens, "input_tokens_details": {"cached_tokens": ending.cache_read},
        "output_tokens": ending.output_tokens, "total_tokens": ending.input_tokens + ending.output_tokens,
    });
    json!({
        "id": "resp_1", "object": "response", "model": Model::NAME, "status": status(ending), "output": items,
        "error": null, "incomplete_details": details, "usage": usage,
    })
}
