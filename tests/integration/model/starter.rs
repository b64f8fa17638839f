//! Fetching and running the starter model, with a toy Llama on a stand-in hub.

use axum::{
    http::StatusCode,
    response::{IntoResponse, Redirect},
};

use super::*;
use crate::support::wire::Port;

/// From `assistant` on, the toy follows each word with the next, and the last with the end of its turn.
const WORDS: [&str; 8] = ["<|im_end|>", "<|im_start|>", "?", "system", "user", "assistant", "Hello", " world"];
const SNAPSHOTS: &str = "cache/hub/models--HuggingFaceTB--SmolLM2-360M-Instruct/snapshots";
const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

fn toy(file: &str) -> Vec<u8> {
    let size = WORDS.len();
    let json = match file {
        "config.json" => json!({
            "hidden_size": size, "intermediate_size": size, "vocab_size": size, "num_hidden_layers": 0,
            "num_attention_heads": 1, "rms_norm_eps": 1e-5, "max_position_embeddings": 8192,
        }),
        "tokenizer.json" => json!({
            "model": {"type": "WordLevel", "unk_token": "?", "vocab": Value::from_iter(WORDS.into_iter().zip(0..))},
            "pre_tokenizer": {"type": "Whitespace"}, "decoder": {"type": "Fuse"},
        }),
        _ => return weights(size),
    };
    json.to_string().into_bytes()
}

fn weights(size: usize) -> Vec<u8> {
    let shifted = |by: usize| (0..size * size).map(|at| f32::from(at / size == (at % size + by) % size)).collect();
    let tensors: [(_, _, Vec<f32>); 3] = [
        ("model.embed_tokens.weight", vec![size, size], shifted(0)),
        ("lm_head.weight", vec![size, size], shifted(1)),
        ("model.norm.weight", vec![size], vec![1.0; size]),
    ];
    let (mut header, mut data) = (json!({}), Vec::new());
    for (name, shape, values) in tensors {
        let start = data.len();
        data.extend(values.into_iter().flat_map(f32::to_le_bytes));
        header[name] = json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
    }
    let header = header.to_string();
    [&(header.len() as u64).to_le_bytes()[..], header.as_bytes(), &data].concat()
}

/// Redirects to its storage, as the real hub does, and honours ranges.
async fn hub() -> Wire {
    let port = Port::bind().await;
    let wire = Wire::new("hub", &port);
    port.serve(wire.router(|call: Call| async move {
        let file = call.path.rsplit('/').next().unwrap();
        if call.is("GET /HuggingFaceTB/SmolLM2-360M-Instruct/resolve/main/*") {
            return Redirect::temporary(&format!("/storage/{file}")).into_response();
        }
        if !call.is("GET /storage/*") {
            return StatusCode::NOT_FOUND.into_response();
        }
        let start: usize = call.header("range").unwrap().trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap();
        (StatusCode::PARTIAL_CONTENT, toy(file)[start..].to_vec()).into_response()
    }));
    wire
}

async fn home(settings: &str) -> Home {
    let home = Home::new(&[settings]).await;
    home.env("HF_HOME", home.path("cache").to_str().unwrap());
    home
}

#[tokio::test]
async fn it_is_fetched_once_from_where_an_earlier_try_stopped() {
    let (hub, home) = (hub().await, home("").await);
    home.env("HF_ENDPOINT", &format!("{}/", hub.url));
    home.write(&format!("{SNAPSHOTS}/main/model.safetensors.part"), &toy("model.safetensors")[..100]);
    hub.faults.on("GET /storage/tokenizer.json").answer(503, "try later");

    assert!(home.run_with_input(&["chat"], "Hi\n").await.success().contains("Hello world"));
    assert_eq!(hub.called("GET /storage/model.safetensors").await.header("range"), Some("bytes=100-"));

    let fetched = hub.calls.all().len();
    assert!(home.run_with_input(&["chat"], "Hi\n").await.success().contains("Hello world"));
    assert_eq!(hub.calls.all().len(), fetched);
}

#[tokio::test]
async fn a_copy_that_other_tools_cached_is_used_without_the_network() {
    let home = home("[log]\nlevel = \"debug\"").await;
    for file in FILES {
        home.write(&format!("{SNAPSHOTS}/0123abc/{file}"), toy(file));
    }
    home.write(&SNAPSHOTS.replace("snapshots", "refs/main"), "0123abc");
    let server = home.serve().await;

    for text in ["Hi", &"far too long ".repeat(2000)] {
        let exchange = say(&server, text).await;
        assert_eq!((exchange.answer(), exchange.streamed().as_str()), ("Hello world", "Hello world"));
    }
    server.logged("tokens_per_second=").await;
}

#[tokio::test]
async fn name_may_be_a_folder_and_the_output_limit_holds() {
    let home = home("[model]\nprovider = \"starter\"\nname = \"toy\"\nmax_output_tokens = 1").await;
    for file in FILES {
        home.write(&format!("toy/{file}"), toy(file));
    }
    assert_eq!(say(&home.serve().await, "Hi").await.streamed(), "Hello");
}

#[tokio::test]
async fn a_model_that_cannot_be_had_is_an_error_that_names_the_ways_out() {
    let (hub, home) = (hub().await, home("[model]\nprovider = \"starter\"\nname = \"nobody/nothing\"").await);
    let error = home.env("HF_ENDPOINT", &hub.url).run_with_input(&["chat"], "Hi\n").await.failure();
    assert!(["nobody/nothing", "404", "HF_ENDPOINT", "[model]"].iter().all(|part| error.contains(part)), "{error}");
}
