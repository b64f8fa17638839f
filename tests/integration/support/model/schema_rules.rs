//! Which tools and answer formats each service takes, and how it says which one is at fault.

use serde_json::Value;

use super::{
    account::Account,
    prompt::{Prompt, Protocol},
    refusal::{gemini_error, invalid, openai_error},
    schema::{self, Rule, flaw, has_any},
    service::Service,
};
use crate::support::faults::Canned;

const MAX_TOOLS: usize = 128;

pub(super) fn refusal(account: &Account, prompt: &Prompt) -> Option<Canned> {
    let count = prompt.tools.len();
    if count > MAX_TOOLS && prompt.protocol() != Protocol::Messages {
        let message = format!(
            "Invalid 'tools': array too long. Expected an array with maximum length {MAX_TOOLS}, \
             but got an array with length {count} instead."
        );
        return Some(openai_error(400, &message, Some("tools"), Some("array_above_max_length")));
    }
    let bad_tool = prompt.tools.iter().enumerate().find_map(|(index, name)| {
        let is_refused = account.refused_tool.as_ref() == Some(name);
        let problem = if is_refused {
            "the schema is not supported.".to_owned()
        } else {
            tool_flaw(account.service, prompt, name)?
        };
        Some(blame(account.service, prompt, index, &problem))
    });
    bad_tool.or_else(|| answer_format(account.service, prompt))
}

fn first_flaw(schema: &Value, rules: &[Rule]) -> Option<String> {
    rules.iter().find_map(|rule| flaw(schema, *rule))
}

fn tool_flaw(service: Service, prompt: &Prompt, name: &str) -> Option<String> {
    let parameters = prompt.schema_of(name);
    let is_plain_object = parameters["type"] == "object" && !has_any(parameters, &["oneOf", "anyOf", "allOf"]);
    if prompt.protocol() == Protocol::Messages {
        let at_the_top = "input_schema does not support oneOf, allOf, or anyOf at the top level";
        return if is_plain_object { flaw(parameters, schema::malformed) } else { Some(at_the_top.to_owned()) };
    }
    if !is_plain_object || has_any(parameters, &["enum", "not"]) {
        let problem =
            "schema must have type 'object' and not have 'oneOf'/'anyOf'/'allOf'/'enum'/'not' at the top level.";
        return Some(problem.to_owned());
    }
    if !parameters["properties"].is_object() {
        return Some("In context=(), object schema missing properties.".to_owned());
    }
    first_flaw(parameters, &[schema::malformed, schema::array_without_items]).or_else(|| match service {
        Service::Gemini => flaw(parameters, schema::empty_choice),
        Service::Kimi => flaw(parameters, schema::type_beside_any_of),
        _ if prompt.function(name)["strict"] == true => flaw(parameters, schema::not_strict),
        _ => None,
    })
}

/// OpenAI gives the tool's name, Anthropic and Gemini only its position, and Kimi neither.
fn blame(service: Service, prompt: &Prompt, index: usize, problem: &str) -> Canned {
    match (service, prompt.protocol()) {
        (_, Protocol::Messages) => invalid(&format!("tools.{index}.custom.input_schema: {problem}")),
        (Service::Gemini, _) => gemini_error(
            400,
            &format!("* GenerateContentRequest.tools[0].function_declarations[{index}].parameters: {problem}"),
        ),
        (Service::Kimi, _) => invalid(&format!(
            "Invalid request: tools.function.parameters is not a valid moonshot flavored json schema, \
             details: <{problem}>"
        )),
        (_, protocol) => {
            let message = format!("Invalid schema for function '{}': {problem}", prompt.tools[index]);
            let place =
                format!("tools[{index}]{}.parameters", if protocol == Protocol::Chat { ".function" } else { "" });
            openai_error(400, &message, Some(&place), Some("invalid_function_parameters"))
        }
    }
}

fn answer_format(service: Service, prompt: &Prompt) -> Option<Canned> {
    let format = prompt.answer_format()?;
    if service == Service::DeepSeek {
        return Some(openai_error(
            400,
            "This response_format type is unavailable now",
            None,
            Some("invalid_request_error"),
        ));
    }
    let shape = &format["schema"];
    if prompt.protocol() == Protocol::Messages {
        let has_extras = has_any(format, &["name", "strict"]);
        let problem = first_flaw(shape, &[schema::malformed, schema::open_object, schema::bounded])
            .or_else(|| has_extras.then(|| "Extra inputs are not permitted".to_owned()))?;
        return Some(invalid(&format!("output_config.format.schema: {problem}")));
    }
    let Some(name) = format["name"].as_str() else { return Some(invalid("Missing required parameter: 'name'.")) };
    let problem = if shape["type"] != "object" {
        "schema must be a JSON Schema of 'type: \"object\"'.".to_owned()
    } else if format["strict"] == true {
        first_flaw(shape, &[schema::malformed, schema::not_strict])?
    } else {
        flaw(shape, schema::malformed)?
    };
    let message = format!("Invalid schema for response_format '{name}': {problem}");
    Some(openai_error(400, &message, Some("response_format"), None))
}
