//! Who may call, how much they may send, and what a browser may do with the answer.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::{ConnectInfo, FromRequestParts, Request, State};
use axum::http::header::{self, HeaderMap, HeaderValue};
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::domain::protocol::Failure;
use crate::server::accounts::credentials;
use crate::server::config::is_loopback;
use crate::server::{App, Result};

/// For everything but pages: nothing in it may run, even if it is opened directly.
const INERT: &str = "default-src 'none'; style-src 'unsafe-inline'; media-src 'self'; frame-ancestors 'none'; sandbox";

/// A preview inherits it, which is why it allows inline styles and pictures.
pub fn page_policy(nonce: &str, host: &str, reload_port: Option<u32>, framed_by: &[String]) -> String {
    let ancestors = if framed_by.is_empty() { "'none'".to_owned() } else { framed_by.join(" ") };
    let reload = reload_port.map(|port| format!(" ws://*:{port}")).unwrap_or_default();
    format!(
        "default-src 'none'; script-src 'self' 'nonce-{nonce}' 'wasm-unsafe-eval'; \
         style-src 'self' 'unsafe-inline'; img-src 'self' data:; media-src 'self'; connect-src 'self' ws://{host} wss://{host}{reload}; \
         base-uri 'none'; form-action 'self'; frame-ancestors {ancestors}"
    )
}

/// Finds out who is calling; each route then checks what they may do.
pub async fn admit(State(app): State<Arc<App>>, mut request: Request, next: Next) -> Response {
    let caller = match refusal(&app, request.headers(), request.uri().path()) {
        Some(reason) => Err(Failure::new(403, reason)),
        None => credentials::identify(&app, super::session::secret(&app, request.headers())).await,
    };
    let mut response = match caller {
        Ok(caller) => {
            request.extensions_mut().insert(caller);
            next.run(request).await
        }
        Err(failure) => failure.into_response(),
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

pub fn own_origin(app: &App, headers: &HeaderMap) -> String {
    app.accounts.public_origin.clone().unwrap_or_else(|| format!("http://{}", host(headers)))
}

pub fn foreign_origin<'a>(app: &App, headers: &'a HeaderMap) -> Option<&'a str> {
    let origin = headers.get(header::ORIGIN)?.to_str().unwrap_or_default();
    let named = origin.strip_prefix("http://").or(origin.strip_prefix("https://").filter(|_| app.accounts.are_on));
    Some(origin).filter(|_| named != Some(host(headers)) && Some(origin) != app.accounts.public_origin.as_deref())
}

/// Without accounts, whoever reaches the server is trusted, so other sites must not reach it: not
/// from their own page, not by pointing their own name at this machine, and not through a proxy.
fn refusal(app: &App, headers: &HeaderMap, path: &str) -> Option<&'static str> {
    if !app.accounts.are_on && !is_loopback(host(headers)) {
        return Some("This Host is not allowed. Open Hopwire at localhost or 127.0.0.1, or set HOPWIRE_PUBLIC_URL.");
    }
    if foreign_origin(app, headers).is_some() && !super::chat::is_for_other_sites(path) {
        return Some("This Origin is not allowed. Only Hopwire's own pages may call it from a browser.");
    }
    let forwarded = ["forwarded", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip", "via"]
        .iter()
        .any(|name| headers.contains_key(*name));
    (forwarded && !app.accounts.are_on)
        .then_some("This request came through a proxy, and accounts are off. Set HOPWIRE_PUBLIC_URL to turn them on.")
}

/// The client's. A proxy is believed only where there is a public address, and the proxy is on a private network.
pub struct Address(pub IpAddr);

impl FromRequestParts<Arc<App>> for Address {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let ConnectInfo(peer): &ConnectInfo<SocketAddr> =
            parts.extensions.get().ok_or_else(|| Failure::internal("A request has no peer"))?;
        let is_near = match peer.ip().to_canonical() {
            IpAddr::V4(address) => address.is_loopback() || address.is_private(),
            IpAddr::V6(address) => address.is_loopback() || address.is_unique_local(),
        };
        // Only the last entry is the proxy's own word.
        let last = parts
            .headers
            .get_all("x-forwarded-for")
            .iter()
            .next_back()
            .and_then(|line| line.to_str().ok()?.rsplit(',').next()?.trim().parse().ok());
        Ok(Self(last.filter(|_| is_near && app.accounts.public_origin.is_some()).unwrap_or(peer.ip())))
    }
}
