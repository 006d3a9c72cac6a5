//! A log line and metrics for each request. Neither holds an id, an address or anyone's words.

use std::sync::{Arc, LazyLock};
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::header;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::domain::protocol::Failure;
use crate::server::{App, Result, spending};

type Durations = Family<[(&'static str, String); 2], Histogram, fn() -> Histogram>;

static DURATIONS: LazyLock<Durations> =
    LazyLock::new(|| Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 10))));

pub async fn record(request: Request, next: Next) -> Response {
    let (route, started) =
        (request.extensions().get::<MatchedPath>().map_or("other", MatchedPath::as_str).to_owned(), Instant::now());
    let response = next.run(request).await;
    let (status, seconds) = (response.status().as_u16(), started.elapsed().as_secs_f64());
    tracing::info!(route, status, seconds, "request");
    DURATIONS.get_or_create(&[("route", route), ("status", status.to_string())]).observe(seconds);
    response
}

pub async fn metrics(State(app): State<Arc<App>>) -> Result<Response> {
    let (mut registry, today) =
        (Registry::with_prefix("hopwire"), spending::recent(&app, 1).await?.days.pop().unwrap_or_default().1);
    registry.register("request_seconds", "Until the answer began", DURATIONS.clone());
    for (name, help, value) in [
        ("work_in_flight", "Hops, replies and paid calls on this server", app.busy.len() as f64),
        ("runs_active", "Runs that this server is carrying out", app.runs.active_count() as f64),
        ("spent_today_dollars", "By all servers, where the price is known", today.usd),
        ("model_calls_today", "By all servers", today.calls.into()),
    ] {
        registry.register(name, help, ConstGauge::new(value));
    }
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry).map_err(Failure::internal)?;
    Ok(([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text).into_response())
}

/// It fails while the server is shutting down, so that a proxy sends no more to it.
pub async fn health(State(app): State<Arc<App>>) -> Result<&'static str> {
    if app.busy.is_closed() { Err(Failure::new(503, "The server is shutting down.")) } else { Ok("ok") }
}
