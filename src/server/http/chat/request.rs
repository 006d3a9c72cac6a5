//! Who is calling a chatbot, and what they sent, in any of the formats.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Multipart, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use axum::response::{AppendHeaders, IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

use crate::domain::chatbot::VISITOR_HEADER;
use crate::domain::memory::{ChatMessage, Role};
use crate::domain::protocol::Failure;
use crate::domain::words::clip;
use crate::server::chatbots::Bot;
use crate::server::chatbots::visits::{Sent, Visitor};
use crate::server::http::{body, guard, session};
use crate::server::{App, Result};

const COOKIE: &str = "hopwire_visitor";
/// For a page of another site, where only a partitioned cookie is kept.
const EMBEDDED_COOKIE: &str = "hopwire_visitor_embedded";
const COOKIE_LIFE: &str = "Path=/; Max-Age=31536000; HttpOnly";

pub struct Client {
    pub visitor: Visitor,
    /// This server's own origin, as the client knows it.
    server: String,
    foreign_origin: Option<String>,
    headers: HeaderMap,
}

impl FromRequestParts<Arc<App>> for Client {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let guard::Address(address) = guard::Address::from_request_parts(parts, app).await?;
        let cookie = |name: &str| session::cookie(&parts.headers, name);
        let token = cookie(COOKIE)
            .or_else(|| cookie(EMBEDDED_COOKIE))
            .or_else(|| parts.headers.get(VISITOR_HEADER)?.to_str().ok());
        Ok(Self {
            visitor: Visitor::from_token(app, token, address),
            server: guard::own_origin(app, &parts.headers),
            foreign_origin: guard::foreign_origin(app, &parts.headers).map(str::to_owned),
            headers: parts.headers.clone(),
        })
    }
}

pub(super) fn origin_refused() -> Failure {
    Failure::new(403, "This Origin is not allowed. Add it to the chatbot's allowed origins.")
}

impl Client {
    pub(super) async fn bot(&self, app: &App, id: &str) -> Result<Arc<Bot>> {
        let bot = Bot::find(app, id).await?;
        match self.foreign_origin.as_deref() {
            Some(origin) if bot.settings.allowed_origins.iter().all(|allowed| allowed != origin) => {
                Err(origin_refused())
            }
            _ => Ok(Arc::new(bot)),
        }
    }

    pub(super) fn accepts(&self, mime: &str) -> bool {
        self.headers
            .get(header::ACCEPT)
            .and_then(|accept| accept.to_str().ok())
            .is_some_and(|accept| accept.contains(mime))
    }

    pub(super) fn server(&self) -> String {
        self.server.clone()
    }

    /// The header is for a client that keeps no cookies.
    pub(super) fn recognised(&self, app: &App, response: impl IntoResponse) -> Response {
        let token = self.visitor.token(app);
        let cookie = |name, scope| (header::SET_COOKIE, format!("{name}={token}; {COOKIE_LIFE}; {scope}"));
        let is_browser = self.headers.contains_key("sec-fetch-site");
        let embedded = is_browser.then(|| cookie(EMBEDDED_COOKIE, "SameSite=None; Secure; Partitioned"));
        let cookies = AppendHeaders([cookie(COOKIE, "SameSite=Lax")].into_iter().chain(embedded));
        (cookies, [(VISITOR_HEADER, token.clone())], response).into_response()
    }
}

/// Any other field, such as a thread's id, is ignored.
#[derive(Default, Deserialize, schemars::JsonSchema)]
pub(super) struct Asking {
    pub bot: String,
    #[serde(default)]
    pub stream: bool,
    pub site: Option<String>,
    request_id: Option<String>,
    #[serde(default)]
    messages: Vec<Written>,
    #[serde(skip)]
    files: Vec<Bytes>,
}

/// deep-chat writes a text, and the AI SDK parts.
#[derive(Deserialize, schemars::JsonSchema)]
struct Written {
    role: String,
    text: Option<String>,
    #[serde(default)]
    parts: Vec<Part>,
}

#[derive(Deserialize, schemars::JsonSchema)]
struct Part {
    #[serde(rename = "type")]
    kind: String,
    text: Option<String>,
    url: Option<String>,
}

fn unfit(cause: impl ToString) -> Failure {
    Failure::bad_request(format!("The request does not fit this endpoint: {}.", clip(&cause.to_string(), 300)))
}

impl<S: Send + Sync> FromRequest<S> for Asking {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        if !crate::server::http::is_multipart(request.headers()) {
            return serde_json::from_slice(&body::Object::from_request(request, state).await?.0).map_err(unfit);
        }
        let mut form = Multipart::from_request(request, state).await.map_err(unfit)?;
        let (mut asking, mut numbered) = (Self::default(), BTreeMap::new());
        while let Some(field) = form.next_field().await.map_err(unfit)? {
            let name = field.name().unwrap_or_default().to_owned();
            match (name.as_str(), name.strip_prefix("message").and_then(|number| number.parse::<u32>().ok())) {
                ("files", _) => asking.files.push(field.bytes().await.map_err(unfit)?),
                ("bot", _) => asking.bot = field.text().await.map_err(unfit)?,
                ("request_id", _) => asking.request_id = Some(field.text().await.map_err(unfit)?),
                ("site", _) => asking.site = Some(field.text().await.map_err(unfit)?),
                (_, Some(number)) => {
                    _ = numbered
                        .insert(number, serde_json::from_slice(&field.bytes().await.map_err(unfit)?).map_err(unfit)?)
                }
                _ => {}
            }
        }
        asking.messages = numbered.into_values().collect();
        // deep-chat writes no message for files that come with no text.
        if !asking.files.is_empty() && asking.messages.last().is_none_or(|last| last.role != "user") {
            asking.messages.push(Written { role: "user".to_owned(), text: None, parts: Vec::new() });
        }
        Ok(asking)
    }
}

impl Asking {
    /// A client has no say as the system, and the server fetches no address that it names.
    pub fn take_sent(&mut self) -> Result<Sent> {
        let mut images = std::mem::take(&mut self.files);
        for part in self.messages.last().iter().flat_map(|last| &last.parts).filter(|part| part.kind == "file") {
            let data = part.url.as_deref().and_then(|url| url.strip_prefix("data:")?.split_once(";base64,"));
            let bytes = data.and_then(|(_, data)| BASE64_STANDARD.decode(data).ok());
            images.push(bytes.ok_or_else(|| Failure::bad_request("Send a file as a base64 data URL."))?.into());
        }
        let message = |Written { role, text, parts }| {
            let role = match role.to_lowercase().as_str() {
                "user" => Role::User,
                "ai" | "assistant" => Role::Assistant,
                _ => return None,
            };
            let parts = parts.into_iter().filter(|part| part.kind == "text").filter_map(|part| part.text);
            Some(ChatMessage::new(role, text.into_iter().chain(parts).collect::<Vec<_>>().join("\n")))
        };
        Ok(Sent {
            messages: self.messages.drain(..).filter_map(message).collect(),
            images,
            request_id: self.request_id.take(),
        })
    }
}
