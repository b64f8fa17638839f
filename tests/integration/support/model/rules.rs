//! Why a service refuses a request that is well formed.

use serde_json::Value;

use super::{
    account::Account,
    claude, openai,
    prompt::{Prompt, Protocol, list, string},
    refusal::{gemini_error, invalid, openai_error},
    schema_rules,
    service::Service,
};
use crate::support::faults::Canned;

const NOT_FOR_CHAT: [&str; 5] = ["embed", "transcribe", "tts", "image", "moderation"];

pub(super) fn refusal(account: &Account, prompt: &Prompt) -> Option<Canned> {
    if account.find(&prompt.model).is_none() {
        let service = if prompt.protocol() == Protocol::Messages { Service::Anthropic } else { account.service };
        return Some(service.unknown_model(&prompt.model));
    }
    wrong_route(prompt)
        .or_else(|| schema_rules::refusal(account, prompt))
        .or_else(|| temperature(account.service, prompt))
        .or_else(|| too_large(account, prompt))
        .or_else(|| match account.service {
            Service::Anthropic => claude::unbound_thinking(&prompt.call),
            Service::DeepSeek | Service::Kimi => missing_reasoning(account.service, prompt),
            Service::Gemini => missing_signature(prompt),
            _ => None,
        })
}

fn reasons_unasked(model: &str) -> bool {
    model.starts_with("gpt-5.6") || model.starts_with("gpt-6")
}

fn wrong_route(prompt: &Prompt) -> Option<Canned> {
    let model = &prompt.model;
    if NOT_FOR_CHAT.iter().any(|&part| model.contains(part)) {
        let message = "This is not a chat model and thus not supported in the v1/chat/completions endpoint.";
        return Some(openai_error(404, message, Some("model"), None));
    }
    if prompt.protocol() != Protocol::Chat {
        return None;
    }
    if model.starts_with("gpt-") && model.ends_with("-pro") {
        let message = "This model is only supported in v1/responses and not in v1/chat/completions.";
        return Some(openai_error(404, message, Some("model"), None));
    }
    let has_stopped_reasoning = prompt.call.body["reasoning_effort"] == "none" && !model.contains("astra");
    (reasons_unasked(model) && !prompt.tools.is_empty() && !has_stopped_reasoning).then(|| {
        let message = format!(
            "Function tools with reasoning_effort are not supported for {model} in /v1/chat/completions. \
             To use function tools, use /v1/responses or set reasoning_effort to 'none'."
        );
        openai_error(400, &message, Some("reasoning_effort"), None)
    })
}

fn temperature(service: Service, prompt: &Prompt) -> Option<Canned> {
    let value = prompt.call.body["temperature"].as_f64().filter(|value| *value != 1.0)?;
    let is_fixed = reasons_unasked(&prompt.model) || prompt.model.starts_with("gpt-5.5");
    let message = match (service, prompt.protocol()) {
        (Service::Anthropic, _) => return Some(invalid("`temperature` is deprecated for this model.")),
        (Service::Kimi, _) => return Some(invalid("invalid temperature: only 1 is allowed for this model")),
        (_, Protocol::Chat) if is_fixed => format!(
            "Unsupported value: 'temperature' does not support {value} with this model. \
             Only the default (1) value is supported."
        ),
        _ if is_fixed => "Unsupported parameter: 'temperature' is not supported with this model.".to_owned(),
        _ => return None,
    };
    Some(openai_error(400, &message, Some("temperature"), None))
}

fn too_large(account: &Account, prompt: &Prompt) -> Option<Canned> {
    let (model, output, most) = (&prompt.model, prompt.output_limit().unwrap_or(0), account.output_limit());
    if output > most {
        let message = if prompt.protocol() == Protocol::Messages {
            format!("max_tokens: {output} > {most}, which is the maximum allowed number of output tokens for {model}")
        } else {
            format!("max_tokens is too large: {output}. This model supports at most {most} completion tokens.")
        };
        return Some(invalid(&message));
    }
    let limit = account.tokens_per_minute?;
    let requested = prompt.tokens() + output as usize;
    (requested > limit).then(|| {
        let message = format!(
            "Request too large for {model} in organization org-test on tokens per min (TPM): Limit {limit}, \
             Requested {requested}. The input or output tokens must be reduced in order to run successfully."
        );
        openai_error(429, &message, None, Some("rate_limit_exceeded"))
    })
}

/// DeepSeek wants it with every answer once tools are on offer, and Kimi with every call. Empty counts as missing.
fn missing_reasoning(service: Service, prompt: &Prompt) -> Option<Canned> {
    let is_deepseek = service == Service::DeepSeek;
    let index = list(&prompt.call.body["messages"]).iter().position(|message| {
        let is_wanted = if is_deepseek { !prompt.tools.is_empty() } else { message["tool_calls"].is_array() };
        message["role"] == "assistant" && is_wanted && string(&message["reasoning_content"]).is_empty()
    })?;
    let message = if is_deepseek {
        "The `reasoning_content` in the thinking mode must be passed back to the API.".to_owned()
    } else {
        format!("thinking is enabled but reasoning_content is missing in assistant tool call message at index {index}")
    };
    Some(openai_error(400, &message, None, Some("invalid_request_error")))
}

/// Gemini looks at the first call of each step since the user last spoke.
fn missing_signature(prompt: &Prompt) -> Option<Canned> {
    let is_signed = |call: &Value| {
        let signature = &call["extra_content"]["google"]["thought_signature"];
        signature == openai::THOUGHT_SIGNATURE || signature == "skip_thought_signature_validator"
    };
    let turn = list(&prompt.call.body["messages"]).iter().rev().take_while(|message| message["role"] != "user");
    let unsigned = turn.filter_map(|message| list(&message["tool_calls"]).first()).find(|call| !is_signed(call))?;
    let message = format!(
        "Function call is missing a thought_signature in functionCall parts. This is required for tools to work \
         correctly, and missing thought_signature may lead to degraded model performance. Additional data, function \
         call `default_api:{}` , position 2.",
        string(&unsigned["function"]["name"])
    );
    Some(gemini_error(400, &message))
}
