//! A chatbot's visitor, who keeps a cookie.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{Api, CLIENT, Fake, merged};

#[derive(Clone)]
pub struct Visitor {
    api: Api,
    pub bot: String,
    pub cookie: Arc<Mutex<String>>,
}

impl Api {
    pub async fn chatbot(&self, extra: Value) -> Visitor {
        let created =
            self.ok("chatbots/create", merged(json!({"name": "Shop", "instructions": "Be kind."}), extra)).await;
        Visitor::of(self, created["id"].as_str().unwrap())
    }
}

impl Visitor {
    pub fn of(api: &Api, bot: &str) -> Self {
        Self { api: api.clone(), bot: bot.to_owned(), cookie: Arc::default() }
    }

    pub fn another(&self) -> Self {
        Self { cookie: Arc::default(), ..self.clone() }
    }

    pub fn on(&self, server: &Api) -> Self {
        Self { api: self.api.on(server), ..self.clone() }
    }

    pub async fn configure(&self, settings: Value) -> Value {
        self.api.ok("chatbots/update", json!({"id": self.bot, "settings": settings})).await
    }

    pub fn request(&self, path: &str, body: Value) -> reqwest::RequestBuilder {
        let cookie = self.cookie.lock().clone();
        CLIENT
            .post(self.api.url(&format!("/api/{path}")))
            .header("cookie", cookie)
            .json(&merged(json!({"bot": self.bot}), body))
    }

    pub async fn send(&self, request: reqwest::RequestBuilder) -> reqwest::Response {
        request.send().await.inspect(|response| self.keep_cookie(response)).unwrap()
    }

    pub fn keep_cookie(&self, response: &reqwest::Response) {
        if let Some(cookie) = response.headers().get("set-cookie") {
            *self.cookie.lock() = cookie.to_str().unwrap().split(';').next().unwrap().to_owned();
        }
    }

    pub async fn post(&self, path: &str, body: Value) -> (u16, Value) {
        let response = self.send(self.request(path, body)).await;
        (response.status().as_u16(), response.json().await.unwrap())
    }

    pub async fn say(&self, text: &str) -> (u16, Value) {
        self.post("deepchat", json!({"messages": [{"role": "user", "text": text}]})).await
    }

    pub async fn stream(&self, text: &str) -> reqwest::Response {
        let request = self.request("deepchat", json!({"messages": [{"role": "user", "text": text}]}));
        self.send(request.header("accept", "text/event-stream")).await
    }

    pub async fn reset(&self) -> (u16, Value) {
        self.post("deepchat/reset-thread", json!({})).await
    }

    pub async fn page(&self, query: &str) -> reqwest::Response {
        let cookie = self.cookie.lock().clone();
        self.send(CLIENT.get(self.api.url(&format!("/c/{}{query}", self.bot))).header("cookie", cookie)).await
    }

    pub async fn history(&self) -> Vec<String> {
        let (_, visit) = self.post("chatbots/visit", json!({})).await;
        visit["messages"]
            .as_array()
            .unwrap()
            .iter()
            .map(|message| message["text"].as_str().unwrap().to_owned())
            .collect()
    }
}

impl Fake {
    /// The texts of the last request, after the instructions.
    pub fn conversation(&self) -> Vec<String> {
        let messages = self.last().body["messages"].as_array().unwrap().clone();
        messages
            .iter()
            .filter(|message| message["role"] != "system")
            .map(|message| message["content"].as_str().unwrap().to_owned())
            .collect()
    }
}
