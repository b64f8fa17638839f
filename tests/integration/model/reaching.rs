//! Relays, gateways and Azure: where a request goes, what goes with it, and what of that is secret.

use super::*;

/// A home in which no default address could be reached, since those are all HTTPS.
async fn home_with(settings: &str, variables: &[(&str, &str)]) -> Home {
    let home = Home::new(&[settings]).await;
    home.env("HTTPS_PROXY", &dead_url());
    for (name, value) in variables {
        home.env(name, value);
    }
    home
}

#[tokio::test]
async fn anthropics_key_from_the_environment_goes_to_the_address_from_the_environment() {
    for settings in [
        "",
        "[model]\nprovider = \"anthropic\"",
        "[model]\nprovider = \"anthropic\"\napi_key = \"$ANTHROPIC_API_KEY\"",
        "[model]\nbase_url = \"DEAD\"\nretries = 0\nfallback = \"spare\"\n[models.spare]\nprovider = \"anthropic\"",
    ] {
        let relay = Model::acting_as(Service::Anthropic).await;
        let variables = [("ANTHROPIC_BASE_URL", relay.url.as_str()), ("ANTHROPIC_API_KEY", Model::KEY)];
        let server = home_with(&settings.replace("DEAD", &dead_url()), &variables).await.serve().await;
        assert_eq!(say(&server, "Hi").await.answer(), "echo: Hi", "{settings}");
    }
}

#[tokio::test]
async fn an_address_in_the_settings_wins_over_the_environment() {
    let (own, relay) = (Model::acting_as(Service::Anthropic).await, Model::start().await);
    let variables = [("ANTHROPIC_BASE_URL", relay.url.as_str()), ("ANTHROPIC_API_KEY", "sk-meant-for-the-relay")];
    let server = home_with(&own.settings(), &variables).await.serve().await;
    assert_eq!(say(&server, "Hi").await.answer(), "echo: Hi");
    assert!(relay.calls.all().is_empty());
}

#[tokio::test]
async fn azures_variables_are_enough() {
    for (settings, slash, deployment) in [
        ("", "", "team-chat"),
        ("", "/", "gpt-6-luna"),
        ("[model]\nprovider = \"azure\"\nname = \"team-chat\"", "/", "team-chat"),
    ] {
        let azure = Model::acting_as(Service::Azure).await;
        let endpoint = format!("{}{slash}", azure.url);
        let variables = [
            ("AZURE_OPENAI_ENDPOINT", endpoint.as_str()),
            ("AZURE_OPENAI_API_KEY", Model::KEY),
            ("OPENAI_API_VERSION", "2024-10-21"),
            ("GOALPOST_MODEL", deployment),
        ];
        let server = home_with(settings, &variables).await.serve().await;
        assert_eq!(say(&server, "Hi").await.answer(), "echo: Hi", "{settings} {deployment}");
        let prompt = azure.last(Purpose::Chat);
        assert_eq!((prompt.model.as_str(), prompt.call.query.get("api-version")), (deployment, None));
    }
}

#[tokio::test]
async fn azures_address_may_be_given_with_or_without_its_route() {
    for route in ["", "/openai/v1/"] {
        let azure = Model::acting_as(Service::Azure).await;
        let address = format!("base_url = \"{}{route}\"", azure.url);
        assert_eq!(Talk::served_by(azure, &address).await.say("Hi").await.answer(), "echo: Hi", "{route}");
    }
}

#[tokio::test]
async fn a_deployment_that_azure_lacks_is_an_unknown_model() {
    let talk = Talk::to(Service::Azure, "name = \"ghost\"").await;
    assert_eq!(talk.say("Hi").await.error(), "LLM_UNKNOWN_MODEL");
}

const GATEWAY_KEY: &str = "gw-4f9a1c7e2b8d";

fn extras() -> String {
    let headers = format!("headers = {{ x-team = \"$TEAM\", x-gateway-key = \"{GATEWAY_KEY}\" }}");
    format!("{headers}\nextra_body = {{ service_tier = \"flex\", metadata = {{ floor = 3 }} }}")
}

async fn behind_a_gateway(model: Model, settings: &str) -> Talk {
    let home = home_with(&model.settings(), &[("TEAM", "platform-team")]).await;
    home.configure(&format!("[model]\n{}\n{settings}", extras()));
    Talk { server: home.serve().await, model }
}

#[tokio::test]
async fn extra_headers_and_fields_go_with_each_request_of_their_own_model() {
    for protocol in PROTOCOLS {
        let spare = Model::start().await;
        let talk = behind_a_gateway(Model::start().await, &format!("{protocol}\n{}", spare_table(&spare))).await;
        talk.say("Hi").await;
        let call = talk.model.last(Purpose::Chat).call;
        assert_eq!((call.header("x-team"), call.header("x-gateway-key")), (Some("platform-team"), Some(GATEWAY_KEY)));
        assert_eq!((call.text("service_tier"), &call.body["metadata"]), (Some("flex"), &json!({"floor": 3})));

        talk.say("/model spare").await;
        talk.say("Again").await;
        let call = spare.last(Purpose::Chat).call;
        assert_eq!((call.header("x-gateway-key"), call.text("service_tier")), (None, None));
    }
}

#[tokio::test]
async fn extra_headers_go_with_the_request_for_the_list_of_models() {
    let talk = behind_a_gateway(Model::acting_as(Service::OpenAi).await, "name = \"gpt-5-mini\"").await;
    talk.say("Hi").await;
    assert_eq!(talk.model.called("GET /v1/models").await.header("x-team"), Some("platform-team"));
}

#[tokio::test]
async fn of_the_headers_only_credentials_are_hidden() {
    let talk = behind_a_gateway(Model::start().await, "").await;
    talk.model.chat(format!("platform-team uses {GATEWAY_KEY}"));
    assert_eq!(talk.say("Who uses what?").await.answer(), "platform-team uses [secret]");

    talk.model.chat(Reply::error(401, json!({"error": {"message": format!("Unknown key {GATEWAY_KEY}")}})));
    talk.say("Again").await;
    talk.server.logged("Unknown key [secret]").await;
}

#[tokio::test]
async fn a_placeholder_key_stays_in_answers_and_any_other_is_hidden() {
    for (key, shown) in [
        ("lm-studio", "lm-studio"),
        ("not-needed", "not-needed"),
        ("sk-no-key-required", "sk-no-key-required"),
        ("anything", "anything"),
        ("k7Qp2xVz", "[secret]"),
        ("correct-horse-battery-staple", "[secret]"),
        ("qzvkxwpmtrhbnjdlsgfcyaeu", "[secret]"),
    ] {
        let talk = Talk::to(Service::Lenient, &format!("api_key = \"{key}\"")).await;
        talk.model.chat(format!("Start {key} first"));
        assert_eq!(talk.say("How?").await.answer(), format!("Start {shown} first"));
    }
}
