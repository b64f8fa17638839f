//! Tool calls that a server failed to recognise, and so sent as text. They may be run or asked for again.

use super::*;

const HERMES: &str =
    "<tool_call>\n{\"name\": \"calculator\", \"arguments\": {\"expression\": \"6 * 7\"}}\n</tool_call>";

/// `ARGUMENTS` stands for the JSON object.
const FORMS: [(&str, &str); 19] = [
    ("Hermes", HERMES),
    ("Hermes, unclosed", r#"<tool_call>{"name": "calculator", "arguments": ARGUMENTS}"#),
    ("bare", r#"{"name": "calculator", "arguments": ARGUMENTS}"#),
    ("fenced", "```json\n{\"name\": \"calculator\", \"arguments\": ARGUMENTS}\n```"),
    (
        "Qwen3-Coder",
        "<tool_call>\n<function=calculator>\n<parameter=expression>\n6 * 7\n</parameter>\n</function>\n</tool_call>",
    ),
    ("Llama 3", r#"<|python_tag|>{"name": "calculator", "parameters": ARGUMENTS}"#),
    ("Llama 3, as a function", "<function=calculator>ARGUMENTS</function>"),
    ("pythonic", r#"[calculator(expression="6 * 7")]"#),
    ("Mistral", r#"[TOOL_CALLS][{"name": "calculator", "arguments": ARGUMENTS}]"#),
    ("Mistral, newer", "[TOOL_CALLS]calculator[ARGS]ARGUMENTS"),
    (
        "DeepSeek V3",
        "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>calculator\n```json\nARGUMENTS\n```\
         <｜tool▁call▁end｜><｜tool▁calls▁end｜>",
    ),
    (
        "DSML",
        "<｜DSML｜tool_calls>\n<｜DSML｜invoke name=\"calculator\">\n\
         <｜DSML｜parameter name=\"expression\" string=\"true\">6 * 7</｜DSML｜parameter>\n\
         </｜DSML｜invoke>\n</｜DSML｜tool_calls>",
    ),
    (
        "DSML, unwrapped",
        "<|DSML|invoke name=\"calculator\">\n\
         <|DSML|parameter name=\"expression\" string=\"true\">6 * 7</|DSML|parameter>\n</|DSML|invoke>",
    ),
    ("GLM", "<tool_call>calculator\n<arg_key>expression</arg_key>\n<arg_value>6 * 7</arg_value>\n</tool_call>"),
    (
        "Kimi",
        "<|tool_calls_section_begin|><|tool_call_begin|>functions.calculator:0<|tool_call_argument_begin|>ARGUMENTS\
         <|tool_call_end|><|tool_calls_section_end|>",
    ),
    ("Gemma 3", "```tool_code\ncalculator(expression=\"6 * 7\")\n```"),
    ("Gemma 4", r#"<|tool_call>call:calculator{expression:<|"|>6 * 7<|"|>}<tool_call|>"#),
    ("gpt-oss", "<|channel|>commentary to=functions.calculator <|constrain|>json<|message|>ARGUMENTS<|call|>"),
    ("after a thought", "<think>hm</think>\n{\"name\": \"calculator\", \"arguments\": ARGUMENTS}"),
];

#[tokio::test]
async fn no_familys_form_of_a_call_is_taken_for_the_answer() {
    let talk = Talk::to(Service::Lenient, "").await;
    for (family, form) in FORMS {
        talk.say("/new").await;
        talk.model.chat(form.replace("ARGUMENTS", &six_times_seven().to_string())).chat("It is 42.");
        let exchange = talk.say("Six times seven?").await;
        assert_eq!((exchange.answer(), exchange.streamed().as_str()), ("It is 42.", "It is 42."), "{family}");
        assert!(talk.model.last(Purpose::Chat).tool_results().iter().all(|result| *result == "42"), "{family}");
    }
}

#[tokio::test]
async fn a_written_call_gets_past_no_approval() {
    let bot = Bot::with("[tools]\nask = [\"calculator\"]").await;
    bot.model.chat(HERMES).otherwise(Purpose::Chat, |prompt| {
        if prompt.tool_results().is_empty() { Reply::tool("calculator", six_times_seven()) } else { "It is 42.".into() }
    });
    bot.chat.ask("Six times seven?", says("approval-request").and("calculator")).await;
    assert!(bot.model.prompts.all().iter().all(|prompt| prompt.tool_results().is_empty()));
    bot.chat.ask("/approve", "It is 42.").await;
    assert_eq!(bot.chat.count("tool_call"), 0);
}

#[tokio::test]
async fn answers_that_only_look_like_a_call_are_delivered() {
    let talk = Talk::to(Service::Lenient, "").await;
    let explained = format!("Qwen writes a call like this:\n\n```\n{HERMES}\n```\n\nThe server then parses it.");
    for answer in [
        explained.as_str(),
        r#"{"name": "Ada", "arguments": {"for": 2, "against": 1}}"#,
        r#"{"name": "calculator", "price": 12}"#,
        "print(round(2.5))",
        "calculator",
    ] {
        talk.model.chat(answer);
        assert_eq!(talk.say("Show me").await.answer(), answer);
    }
}
