//! A stand-in for the Hugging Face hub, with a toy of SmolLM3's shape on it.

use axum::{
    http::StatusCode,
    response::{IntoResponse, Redirect},
};
use serde_json::{Value, json};

use super::{
    call::Call,
    wire::{Port, Wire},
};

const WIDTH: usize = 256;
const MARKERS: [&str; 8] = [
    "<|im_start|>",
    "<|im_end|>",
    "<think>",
    "</think>",
    "<tool_call>",
    "</tool_call>",
    "<tool_response>",
    "</tool_response>",
];
/// Where the grammar rules out the toy's first choice, it takes the earliest of these that is allowed.
const HABITS: [&str; 7] = ["<|im_end|>", "\"", "]", "}", "t", "l", "1"];

/// It follows each token of its chain with the next. Every prompt ends in a line break, which is written `Ċ`.
#[derive(Clone, Copy)]
pub struct Toy(&'static [&'static str]);

impl Toy {
    pub const GREETER: Self = Self(&["Ċ", "Hello", "Ġworld", "<|im_end|>"]);
    pub const CALLER: Self = Self(&["Ċ", "<tool_call>"]);
    pub const FILES: [&str; 4] = ["config.json", "model.safetensors.index.json", "tokenizer.json", "toy.safetensors"];

    pub fn file(self, name: &str) -> Vec<u8> {
        let tokens = tokens();
        let json = match name {
            "config.json" => json!({
                "model_type": "smollm3", "hidden_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 2,
                "rms_norm_eps": 1e-6, "rope_theta": 1e4, "no_rope_layer_interval": 4,
            }),
            "model.safetensors.index.json" => {
                json!({"weight_map": Value::from_iter(self.tensors().into_iter().map(|(name, ..)| (name, Self::FILES[3])))})
            }
            "tokenizer.json" => {
                let (words, markers) = tokens.split_at(tokens.len() - MARKERS.len());
                let added = markers.iter().zip(words.len()..).map(|(text, id)| json!({"id": id, "content": text}));
                let model = json!({"vocab": Value::from_iter(words.iter().zip(0..)), "merges": [["H", "e"]]});
                json!({"model": model, "added_tokens": Value::from_iter(added)})
            }
            _ => return self.weights(),
        };
        json.to_string().into_bytes()
    }

    fn tensors(self) -> Vec<(String, Vec<usize>, Vec<f32>)> {
        let tokens = tokens();
        let place = |token: &str| self.0.iter().position(|link| *link == token);
        let (mut embeddings, mut output) = (vec![0.0; tokens.len() * WIDTH], vec![0.0; tokens.len() * WIDTH]);
        for (id, token) in tokens.iter().enumerate() {
            embeddings[id * WIDTH + place(token).unwrap_or(WIDTH - 1)] = 1.0;
            let habit =
                HABITS.iter().rev().position(|habit| habit == token).map_or(0.0, |rank| 0.1 * (rank + 1) as f32);
            output[id * WIDTH..][..WIDTH].fill(habit);
            place(token).and_then(|place| place.checked_sub(1)).inspect(|before| output[id * WIDTH + before] = 1.0);
        }
        let mut tensors = vec![
            ("model.embed_tokens".to_owned(), vec![tokens.len(), WIDTH], embeddings),
            ("lm_head".to_owned(), vec![tokens.len(), WIDTH], output),
        ];
        for norm in ["norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"] {
            tensors.push((format!("model.{norm}"), vec![WIDTH], vec![1.0; WIDTH]));
        }
        for part in ["self_attn.q", "self_attn.k", "self_attn.v", "self_attn.o", "mlp.gate", "mlp.up", "mlp.down"] {
            let rows = if part.ends_with(['k', 'v']) { WIDTH / 2 } else { WIDTH };
            tensors.push((format!("model.layers.0.{part}_proj"), vec![rows, WIDTH], vec![0.0; rows * WIDTH]));
        }
        tensors.into_iter().map(|(name, shape, values)| (format!("{name}.weight"), shape, values)).collect()
    }

    fn weights(self) -> Vec<u8> {
        let (mut header, mut data) = (json!({}), Vec::new());
        for (name, shape, values) in self.tensors() {
            let start = data.len();
            data.extend(values.into_iter().flat_map(f32::to_le_bytes));
            header[name] = json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
        }
        let header = header.to_string();
        [&(header.len() as u64).to_le_bytes()[..], header.as_bytes(), &data].concat()
    }

    /// Serves it as the default starter. As the real hub does, it redirects to its storage, which honours ranges. As
    /// some mirrors do, it names the commit only in answer to `HEAD`.
    pub async fn on_a_hub(self) -> Wire {
        let port = Port::bind().await;
        let wire = Wire::new("hub", &port);
        port.serve(wire.router(move |call: Call| async move {
            let file = call.path.rsplit('/').next().unwrap();
            if call.is("HEAD /HuggingFaceTB/SmolLM3-3B/resolve/main/*") {
                return [("x-repo-commit", "0123abc")].into_response();
            }
            if call.is("GET /HuggingFaceTB/SmolLM3-3B/resolve/main/*") {
                return Redirect::temporary(&format!("/storage/{file}")).into_response();
            }
            if !call.is("GET /storage/*") {
                return StatusCode::NOT_FOUND.into_response();
            }
            let (content, range) = (self.file(file), call.header("range").unwrap().trim_start_matches("bytes="));
            let first: usize = range.strip_suffix('-').unwrap().parse().unwrap();
            if first >= content.len() {
                return StatusCode::RANGE_NOT_SATISFIABLE.into_response();
            }
            let range = format!("bytes {first}-{}/{}", content.len() - 1, content.len());
            (StatusCode::PARTIAL_CONTENT, [("content-range", range)], content[first..].to_vec()).into_response()
        }));
        wire
    }
}

/// Every byte as byte-level tokenizers write it, three words, and the markers.
fn tokens() -> Vec<String> {
    let bytes = ('!'..='~').chain('¡'..='¬').chain('®'..='\u{143}').map(String::from);
    bytes.chain(["He", "Hello", "Ġworld"].into_iter().chain(MARKERS).map(String::from)).collect()
}
