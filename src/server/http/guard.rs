//! Who may call, how much they may send, and what a browser may do with the answer.

use std::net::IpAddr;

use axum::extract::Request;
use axum::http::header::{self, HeaderMap, HeaderValue};
use axum::http::uri::Authority;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::domain::protocol::Failure;

/// For everything but pages: nothing in it may run, even if it is opened directly.
const INERT: &str = "default-src 'none'; style-src 'unsafe-inline'; media-src 'self'; frame-ancestors 'none'; sandbox";

/// A preview inherits it, which is why it allows inline styles and pictures.
pub fn page_policy(nonce: &str, host: &str, reload_port: Option<u32>, framed_by: &[String]) -> String {
    let ancestors = if framed_by.is_empty() { "'none'".to_owned() } else { framed_by.join(" ") };
    let reload = reload_port.map(|port| format!(" ws://*:{port}")).unwrap_or_default();
    format!(
        "default-src 'none'; script-src 'self' 'nonce-{nonce}' 'wasm-unsafe-eval'; \
         style-src 'self' 'unsafe-inline'; img-src 'self' data:; media-src 'self'; connect-src 'self' ws://{host}{reload}; \
         base-uri 'none'; form-action 'self'; frame-ancestors {ancestors}"
    )
}

/// Without accounts, whoever reaches the server is trusted, so other sites must not reach it:
/// not by a request from their own page, and not by pointing their own name at this machine.
pub async fn origin(request: Request, next: Next) -> Response {
    let mut response = match refusal(request.headers(), request.uri().path()) {
        Some(reason) => Failure::new(403, reason).into_response(),
        None => next.run(request).await,
    };
    let defaults = [
        ("content-security-policy", INERT),
        ("x-content-type-options", "nosniff"),
        ("cross-origin-resource-policy", "same-origin"),
        ("referrer-policy", "same-origin"),
        ("cache-control", "no-store"),
    ];
    for (name, value) in defaults {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

fn host(headers: &HeaderMap) -> &str {
    headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default()
}

pub fn own_origin(headers: &HeaderMap) -> String {
    format!("http://{}", host(headers))
}

pub fn foreign_origin(headers: &HeaderMap) -> Option<&str> {
    headers
        .get(header::ORIGIN)
        .map(|origin| origin.to_str().unwrap_or_default())
        .filter(|origin| *origin != own_origin(headers))
}

fn refusal(headers: &HeaderMap, path: &str) -> Option<&'static str> {
    if !is_loopback(host(headers)) {
        return Some("This Host is not allowed. Open Hopwire at localhost or 127.0.0.1.");
    }
    if foreign_origin(headers).is_some() && !super::chat::is_for_other_sites(path) {
        return Some("This Origin is not allowed. Only Hopwire's own pages may call it from a browser.");
    }
    let forwarded = ["forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip"]
        .iter()
        .any(|name| headers.contains_key(*name));
    forwarded.then_some("This request came through a proxy. Hopwire has no accounts, so it serves this machine only.")
}

pub fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host();
        let loopback = name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
        !host.contains('@') && (loopback || name.eq_ignore_ascii_case("localhost"))
    })
}

/// Refuses a declared size at once, in the API's own error format.
pub async fn size(limit: usize, request: Request, next: Next) -> Response {
    let declared =
        request.headers().get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<usize>().ok());
    if declared.is_some_and(|length| length > limit) {
        return Failure::new(413, format!("This is too large. The limit is {} MB.", limit >> 20)).into_response();
    }
    next.run(request).await
}
