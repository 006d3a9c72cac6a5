//! A page as a whole document, with its status and its content security policy.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use leptos::nonce::Nonce;
use leptos::prelude::{LeptosOptions, Owner, RenderHtml, provide_context};

use crate::domain::protocol::Failure;
use crate::server::{Caller, Result, http};
use crate::ui::{OtherPage, Page, shell};

pub fn error_page(message: String) -> Page {
    Page::Other(OtherPage::Error(message))
}

pub struct Renderer {
    options: Arc<LeptosOptions>,
    pub caller: Caller,
    host: String,
    pub framed_by: Vec<String>,
}

impl<S: Sync> FromRequestParts<S> for Renderer {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let options =
            parts.extensions.get().cloned().ok_or_else(|| Failure::internal("A page has no Leptos options"))?;
        let host = parts.headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
        Ok(Self {
            options,
            caller: parts.extensions.get().cloned().unwrap_or_default(),
            host: host.to_owned(),
            framed_by: Vec::new(),
        })
    }
}

impl Renderer {
    pub fn render(self, page: Result<OtherPage>) -> Response {
        self.render_or(page.map(Page::Other), error_page)
    }

    pub fn render_or(self, page: Result<Page>, error: fn(String) -> Page) -> Response {
        let status = page.as_ref().map_or_else(Failure::status, |_| StatusCode::OK);
        let nonce = Nonce::new();
        let reload_port = std::env::var_os("LEPTOS_WATCH").map(|_| self.options.reload_port);
        let policy = http::page_policy(&nonce, &self.host, reload_port, &self.framed_by);
        let html = Owner::new().with(|| {
            provide_context(nonce);
            provide_context(self.caller.me());
            shell(page.unwrap_or_else(|failure| error(failure.message)), (*self.options).clone()).to_html()
        });
        (status, [(header::CONTENT_SECURITY_POLICY, policy)], Html(html)).into_response()
    }
}
