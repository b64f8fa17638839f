//! Limits on a request's size that are not the model's advertised context.

use super::*;

/// Sends `count` messages of 3,000 characters, each of which must be answered.
async fn tell_a_long_story(talk: &Talk, count: usize) {
    talk.model.otherwise(Purpose::Chat, |_| Reply::text("Noted."));
    talk.model.otherwise(Purpose::Compaction, |_| Reply::text("A long story was told."));
    for part in 0..count {
        assert_eq!(talk.say(&format!("Part {part}: {}", "story ".repeat(500))).await.answer(), "Noted.", "{part}");
    }
}

#[tokio::test]
async fn a_thread_above_the_tokens_of_a_minute_is_shortened_and_the_limit_remembered() {
    for name in ["gpt-5.4-mini", "gpt-6-astra"] {
        let model = Model::acting_as(Service::OpenAi).await;
        model.limit_tokens_per_minute(6000);
        let talk = Talk::served_by(model, &format!("name = \"{name}\"")).await;
        tell_a_long_story(&talk, 20).await;
        assert!(talk.model.last(Purpose::Chat).mentions("A long story was told."));
        assert_eq!(talk.model.refusals.matching(|refusal| refusal.status == 429).len(), 1, "{name}");
    }
}

#[tokio::test]
async fn a_minutes_tokens_that_are_merely_used_up_cost_no_history() {
    let talk = Talk::to(Service::OpenAi, "").await;
    tell_a_long_story(&talk, 3).await;
    let message = "Rate limit reached for gpt-5.4-mini in organization org-test on tokens per min (TPM): \
                   Limit 3500, Used 3000, Requested 3000. Please try again in 20ms.";
    let error = json!({"error": {"message": message, "type": "tokens", "code": "rate_limit_exceeded"}});
    talk.model.chat(Canned::new(429, error).header("retry-after-ms", "20"));
    assert_eq!(talk.say("Go on").await.answer(), "Noted.");
    assert!(talk.model.last(Purpose::Chat).mentions("Part 0") && talk.model.asked(Purpose::Compaction).is_empty());
}

#[tokio::test]
async fn ollama_is_sent_no_more_than_its_real_window_holds() {
    for name in ["gemma4", "gemma4:latest"] {
        let talk = Talk::to(Service::Ollama, &format!("name = \"{name}\"")).await;
        tell_a_long_story(&talk, 8).await;
        assert!(talk.model.prompts.all().iter().all(|prompt| prompt.dropped_turns == 0), "{name}");
        assert!(talk.model.last(Purpose::Chat).mentions("A long story was told."));
    }
}

#[tokio::test]
async fn an_ollama_window_that_was_raised_is_used() {
    let model = Model::acting_as(Service::Ollama).await;
    model.set_window(64_000);
    let talk = Talk::served_by(model, "").await;
    tell_a_long_story(&talk, 8).await;
    assert_eq!(talk.model.last(Purpose::Chat).texts("user").len(), 8);
}
