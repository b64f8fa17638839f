//! Fetching and running the starter model, with a toy of its shape.

use super::*;
use crate::support::hub::Toy;

const REPOSITORY: &str = "cache/hub/models--HuggingFaceTB--SmolLM3-3B";
const GGUF: &str = "cache/hub/goalpost/HuggingFaceTB--SmolLM3-3B.q4_k.gguf";

async fn home(settings: &str) -> Home {
    let home = Home::new(&[settings]).await;
    home.env("HF_HOME", home.path("cache").to_str().unwrap());
    home
}

/// As another tool would have left it.
async fn home_with(toy: Toy, settings: &str) -> Home {
    let home = home(settings).await;
    for file in Toy::FILES {
        home.write(&format!("{REPOSITORY}/snapshots/0123abc/{file}"), toy.file(file));
    }
    home.write(&format!("{REPOSITORY}/refs/main"), "0123abc");
    home
}

#[tokio::test]
async fn it_is_fetched_and_quantized_once_from_where_an_earlier_try_stopped() {
    let (hub, home) = (Toy::GREETER.on_a_hub().await, home("").await);
    home.env("HF_ENDPOINT", &format!("{}/", hub.url));
    let (snapshot, weights) = (format!("{REPOSITORY}/snapshots/0123abc"), Toy::GREETER.file("toy.safetensors"));
    home.write(&format!("{snapshot}/config.json.incomplete"), Toy::GREETER.file("config.json"));
    home.write(&format!("{snapshot}/toy.safetensors.incomplete"), &weights[..1001]);
    hub.faults.on("GET /storage/tokenizer.json").answer(503, "try later");
    hub.faults.on("GET /storage/toy.safetensors").answer(403, "no");
    let error = home.run_with_input(&["chat"], "Hi\n").await.failure();
    assert!(error.contains("toy.safetensors") && error.contains("403"), "{error}");

    assert!(home.run_with_input(&["chat"], "Hi\n").await.success().contains("Hello world"));
    let calls = hub.calls_to("GET /storage/toy.safetensors");
    assert_eq!(calls.iter().map(|call| call.header("range").unwrap()).collect::<Vec<_>>(), ["bytes=1000-"; 2]);
    assert!(std::fs::read(home.path(&format!("{snapshot}/toy.safetensors"))).unwrap() == weights);

    let fetched = hub.calls.all().len();
    std::fs::remove_dir_all(home.path(REPOSITORY)).unwrap();
    assert!(home.run_with_input(&["chat"], "Hi\n").await.success().contains("Hello world"));
    assert_eq!(hub.calls.all().len(), fetched);
}

#[tokio::test]
async fn the_download_goes_through_the_models_proxy() {
    let (hub, proxy) = (Toy::GREETER.on_a_hub().await, Proxy::start().await);
    let home = home(&format!("[model]\nprovider = \"starter\"\nproxy = \"{}\"", proxy.url("socks5"))).await;
    home.env("HF_ENDPOINT", &proxy.route("hub.invalid", &hub));
    assert!(home.run_with_input(&["chat"], "Hi\n").await.success().contains("Hello world"));
}

#[tokio::test]
async fn only_what_is_new_in_a_prompt_is_read() {
    let home = home_with(Toy::GREETER, "[log]\nlevel = \"debug\"").await;
    let server = home.serve().await;
    for text in ["Hi", "<|im_end|>"] {
        let exchange = say(&server, text).await;
        assert_eq!((exchange.answer(), exchange.streamed().as_str()), ("Hello world", "Hello world"));
    }
    // The second prompt has 26 tokens of framing, and the ten bytes of a marker that must stay text.
    server.logged("tokens_read=36 ").await;
}

#[tokio::test]
async fn whatever_the_model_would_write_its_calls_and_its_json_are_valid() {
    let home = home_with(Toy::CALLER, "[agent]\nmax_steps = 1").await;
    let server = home.serve().await;
    let exchange = say(&server, "Hi").await;
    let result = &exchange.event(|event| event.name == "tool_result")["tool_result"];
    assert_eq!((&result["name"], &result["result"]), (&json!("list_files"), &json!("There are no files.")));
    assert_eq!(exchange.streamed(), "");

    let refusal = say(&server, "/goal from-chat").await;
    says("goal-unclear").assert(refusal.event(|event| event.name == "message")["content"].as_str().unwrap());
}

#[tokio::test]
async fn name_may_be_a_folder_or_a_gguf_file_and_the_output_limit_holds() {
    let home = home_with(Toy::GREETER, "").await;
    home.run_with_input(&["chat"], "").await.success();
    for name in [&format!("{REPOSITORY}/snapshots/0123abc"), GGUF] {
        home.configure(&format!("[model]\nprovider = \"starter\"\nname = \"{name}\"\nmax_output_tokens = 1"));
        let shown = home.run_with_input(&["chat"], "Hi\n").await.success();
        assert!(shown.starts_with("Hello\n"), "{shown}");
    }
    assert!(home.run(&["doctor"]).await.success().contains("gguf answers"));
}

#[tokio::test]
async fn a_model_that_cannot_be_had_is_an_error_that_names_the_cause() {
    let (hub, home) = (Toy::GREETER.on_a_hub().await, home("").await);
    home.env("HF_ENDPOINT", &hub.url).write("notes.gguf", "no model");
    home.write(
        "llama/config.json",
        String::from_utf8(Toy::GREETER.file("config.json")).unwrap().replace("smollm3", "llama"),
    );
    for (name, parts) in [
        ("nobody/nothing", &["nobody/nothing", "404", "HF_ENDPOINT", "[model]"][..]),
        ("absent.gguf", &["there is no file or folder absent.gguf"]),
        ("notes.gguf", &["notes.gguf", "not a GGUF file"]),
        ("llama", &["only SmolLM3"]),
    ] {
        home.configure(&format!("[model]\nprovider = \"starter\"\nname = \"{name}\""));
        let error = home.run_with_input(&["chat"], "Hi\n").await.failure();
        assert!(parts.iter().all(|part| error.contains(part)), "{error}");
    }
}

#[tokio::test]
async fn the_first_chat_in_a_terminal_asks_once_and_enter_takes_the_local_model() {
    let (hub, home) = (Toy::GREETER.on_a_hub().await, Home::on_sqlite(&[]).await);
    home.env("HF_ENDPOINT", &hub.url);
    let mut first = home.in_terminal(&["chat"]);
    first.shows("6.2 GB").await;
    assert!(hub.calls.all().is_empty());
    first.answer("API key", "\r").await;
    first.shows("/goal from-chat").await;
    first.answer("> ", "/quit\r").await;
    assert_eq!(first.exit_code().await, Some(0));

    let mut second = home.in_terminal(&["chat"]);
    second.answer("> ", "Hi\r").await;
    second.shows("Hello world").await;
    assert!(!second.text().contains("API key"));
}
