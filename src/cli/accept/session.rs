//! Plays one scenario's user through the session API. Requests go to the replicas in turn.

use super::{deployment::Deployment, plan::Action};
use crate::{
    chat::clip,
    i18n::{Lang, t},
    net,
};
use anyhow::{Context, Result, anyhow, bail, ensure};
use futures_util::StreamExt;
use reqwest::{Client, Method, Response, header::ACCEPT_LANGUAGE};
use serde_json::{Value, json};
use std::time::Duration;

const MAX_EVENTS: usize = 200_000;

pub struct Session<'a> {
    pub deployment: &'a Deployment,
    pub id: String,
    /// The last step's events.
    pub events: Vec<Value>,
    /// Every button offered so far.
    buttons: Vec<Value>,
    steps: usize,
    http: Client,
    user_lang: Lang,
}

impl<'a> Session<'a> {
    pub async fn open(deployment: &'a Deployment, user_lang: Lang) -> Result<Self> {
        let http = net::client(&deployment.urls[0], None)?.build()?;
        let (id, events, buttons) = Default::default();
        let mut session = Self { deployment, id, events, buttons, steps: 0, http, user_lang };
        let made = read_json(session.call(Method::POST, "", Some(json!({}))).await?).await?;
        session.id = text(&made["id"]);
        Ok(session)
    }

    /// Does `action`, and reads its events up to `done`.
    pub async fn act(&mut self, action: &Action, patience: Duration, lang: Lang) -> Result<()> {
        self.steps += 1;
        self.events.clear();
        let (route, body) = match action {
            Action::Send(content) => ("chat", json!({"content": content, "stream": true})),
            Action::Press(label) => ("press", json!({"action": self.button(label, lang)?, "stream": true})),
        };
        let response = self.call(Method::POST, &format!("/{}/{route}", self.id), Some(body)).await?;
        let mut stream = net::events(response, patience);
        while let Some(event) = stream.next().await.filter(|_| self.events.len() < MAX_EVENTS) {
            let Ok(event) = serde_json::from_str::<Value>(&event?.data.unwrap_or_default()) else { continue };
            self.buttons.extend_from_slice(list(&event["buttons"]));
            let is_done = event["type"] == "done";
            self.events.push(event);
            if is_done {
                return Ok(());
            }
        }
        bail!(t!(lang, "accept-stream-ended"))
    }

    /// Reads one of the session's own routes.
    pub async fn get(&self, route: &str) -> Result<Value> {
        read_json(self.call(Method::GET, &format!("/{}/{route}", self.id), None).await?).await
    }

    pub fn events_of(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.events.iter().filter(move |event| event["type"] == kind)
    }

    /// Labels are compared by their letters and digits, so a plan need not copy an emoji.
    fn button(&self, label: &str, lang: Lang) -> Result<Value> {
        let letters = |label: &str| label.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let found = self.buttons.iter().rfind(|button| letters(&text(&button["label"])) == letters(label));
        Ok(found.with_context(|| t!(lang, "accept-no-button", label = label))?["action"].clone())
    }

    async fn call(&self, method: Method, path: &str, body: Option<Value>) -> Result<Response> {
        let Deployment { urls, token, .. } = self.deployment;
        let url = format!("{}/api/v1/sessions{path}", urls[self.steps % urls.len()]);
        let mut request = self.http.request(method, url).bearer_auth(token.expose());
        if let Some(body) = body {
            request = request.json(&body);
        }
        let sent = request.header(ACCEPT_LANGUAGE, self.user_lang.tag()).send().await;
        let response = sent.map_err(|error| anyhow!(net::describe(error)))?;
        let status = response.status();
        ensure!(status.is_success(), "{status}: {}", clip(&response.text().await.unwrap_or_default(), 300));
        Ok(response)
    }
}

async fn read_json(response: Response) -> Result<Value> {
    Ok(serde_json::from_slice(&net::read_body(response, net::MAX_REPLY_BYTES).await?)?)
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A string as it is, null as nothing, and anything else as JSON.
pub fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}
