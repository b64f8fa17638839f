//! Which model is called, when names come and go.

use super::*;

const NEWER_BUT_NOT_FOR_CHAT: [&str; 5] =
    ["gpt-image-3", "gpt-transcribe", "gpt-7-mini-tts", "omni-moderation-latest", "text-embedding-4-small"];

async fn without_a_name(model: Model) -> Talk {
    Talk { server: Home::new(&[&model.settings_without_name()]).await.serve().await, model }
}

fn calls_naming(model: &Model, name: &str) -> usize {
    model.calls.matching(|call| call.text("model") == Some(name)).len()
}

#[tokio::test]
async fn the_default_models_are_ones_that_are_served() {
    for (service, default) in [(Service::OpenAi, "gpt-5.4-mini"), (Service::Anthropic, "claude-sonnet-5-6")] {
        let talk = without_a_name(Model::acting_as(service).await).await;
        assert_eq!(talk.say("Hi").await.answer(), "echo: Hi");
        assert_eq!(talk.model.last(Purpose::Chat).model, default);
    }
}

#[tokio::test]
async fn a_default_that_is_gone_gives_way_to_a_served_chat_model_for_good() {
    let later = [&NEWER_BUT_NOT_FOR_CHAT[..], &["gpt-7-mini"]].concat();
    for (service, served, default, successor) in [
        (Service::OpenAi, &later[..], "gpt-5.4-mini", "gpt-7-mini"),
        (Service::Anthropic, &["claude-sonnet-6"][..], "claude-sonnet-5-6", "claude-sonnet-6"),
    ] {
        let model = Model::acting_as(service).await;
        model.serve_only(served);
        let talk = without_a_name(model).await;
        assert_eq!(talk.say("one").await.answer(), "echo: one");
        assert_eq!(talk.say("two").await.answer(), "echo: two");
        assert_eq!((calls_naming(&talk.model, default), calls_naming(&talk.model, successor)), (1, 2));
        talk.server.logged(successor).await;
    }
}

#[tokio::test]
async fn each_providers_words_for_an_unknown_default_lead_to_one_of_its_own_models() {
    for service in [Service::DeepSeek, Service::Kimi, Service::Gemini, Service::Ollama] {
        let talk = without_a_name(Model::acting_as(service).await).await;
        assert_eq!(talk.say("Hi").await.answer(), "echo: Hi", "{service:?}");
        let chosen = talk.model.last(Purpose::Chat).model;
        talk.server.logged(Model::bare_name(&chosen)).await;
    }
}

#[tokio::test]
async fn with_nothing_to_choose_from_the_model_is_unknown() {
    let model = Model::acting_as(Service::OpenAi).await;
    model.serve_only(&NEWER_BUT_NOT_FOR_CHAT);
    let talk = without_a_name(model).await;
    assert_eq!(talk.say("Hi").await.error(), "LLM_UNKNOWN_MODEL");

    talk.model.serve_only(&["gpt-7-mini"]);
    talk.model.faults.on("GET /v1/models").always().answer(404, "Not Found");
    assert_eq!(talk.say("Again").await.error(), "LLM_UNKNOWN_MODEL");
}

#[tokio::test]
async fn a_name_that_the_operator_chose_is_never_replaced_and_the_served_ones_are_logged() {
    for (service, retired, served) in [
        (Service::OpenAi, "gpt-5-mini", "gpt-5.4-mini"),
        (Service::Anthropic, "claude-sonnet-4-5", "claude-sonnet-5-6"),
        (Service::DeepSeek, "deepseek-chat", "deepseek-flash"),
        (Service::Kimi, "kimi-latest", "kimi-k2.6"),
    ] {
        let talk = Talk::to(service, &format!("name = \"{retired}\"")).await;
        let exchange = talk.say("Hi").await;
        assert_eq!((exchange.error(), talk.requests()), ("LLM_UNKNOWN_MODEL", 0), "{service:?}");
        talk.server.logged(served).await;
    }
}

/// A bot whose transcription server has only the model `served`.
async fn hearing_with(served: &str, settings: &str) -> (Bot, Model) {
    let ears = Model::start().await;
    ears.serve_only(&[served]);
    (Bot::with(&format!("[transcription]\nbase_url = \"{}\"\n{settings}", ears.base_url())).await, ears)
}

#[tokio::test]
async fn voice_notes_are_heard_by_whichever_of_the_two_models_the_server_has() {
    for (served, misses) in [("gpt-transcribe", 0), ("whisper-1", 1)] {
        let (bot, ears) = hearing_with(served, "").await;
        for words in ["book a table", "for two"] {
            ears.transcript(words);
            bot.chat.ask(Post::text("").voice(format!("OggS {words}")), Matcher::from("echo:").and(words)).await;
        }
        let uploads = ears.calls_to("POST /audio/transcriptions").len();
        assert_eq!((calls_naming(&ears, served), uploads), (2, 2 + misses));
    }
}

#[tokio::test]
async fn a_transcription_model_that_the_operator_chose_is_never_replaced() {
    let (bot, ears) = hearing_with("whisper-1", "name = \"gpt-transcribe\"").await;
    ears.transcript("book a table");
    bot.chat.ask(Post::text("").voice(b"OggS voice"), says("voice-failed")).await;
    assert_eq!(calls_naming(&ears, "whisper-1"), 0);
}
