//! The front end's files: embedded with the `bundle` feature, or else where cargo-leptos put them.

use axum::Router;

#[cfg(not(feature = "bundle"))]
pub fn routes<S: Clone + Send + Sync + 'static>(site_root: &str) -> Router<S> {
    use tower_http::services::ServeDir;

    // cargo-leptos copies only `main.css`, so the sheets that it imports come from the source.
    let built = ServeDir::new(format!("{site_root}/pkg")).fallback(ServeDir::new("style"));
    Router::new().nest_service("/pkg", built).route_service("/favicon.svg", ServeDir::new(site_root))
}

#[cfg(feature = "bundle")]
pub fn routes<S: Clone + Send + Sync + 'static>(_site_root: &str) -> Router<S> {
    use std::sync::OnceLock;

    use axum::http::{HeaderMap, StatusCode, header};
    use axum::response::IntoResponse;
    use axum::routing::get;

    macro_rules! built {
        ($name:literal, $mime:literal) => {{
            static TAG: OnceLock<String> = OnceLock::new();
            let plain: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/", $name));
            let packed: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".br"));
            (concat!("/pkg/", $name), $mime, plain, packed, &TAG)
        }};
    }
    let files = [
        built!("hopwire_bg.wasm", "application/wasm"),
        built!("hopwire.js", "text/javascript"),
        built!("editor_bg.wasm", "application/wasm"),
        built!("editor.js", "text/javascript"),
        built!("visitor_bg.wasm", "application/wasm"),
        built!("visitor.js", "text/javascript"),
        built!("hopwire.css", "text/css"),
    ];
    let icon = ([(header::CONTENT_TYPE, "image/svg+xml")], include_str!("../../../public/favicon.svg"));
    files.into_iter().fold(
        Router::new().route("/favicon.svg", get(icon)),
        |routes, (path, mime, plain, packed, tag)| {
            let serve = async move |request: HeaderMap| {
                let has = |name, wanted: &str| {
                    request.get(name).and_then(|value| value.to_str().ok()).is_some_and(|value| value.contains(wanted))
                };
                let tag = tag.get_or_init(|| format!("W/\"{}\"", blake3::hash(packed))).as_str();
                let headers = [
                    (header::CONTENT_TYPE, mime),
                    (header::ETAG, tag),
                    (header::CACHE_CONTROL, "no-cache"),
                    (header::VARY, "accept-encoding"),
                ];
                if has(header::IF_NONE_MATCH, tag) {
                    (StatusCode::NOT_MODIFIED, headers).into_response()
                } else if has(header::ACCEPT_ENCODING, "br") {
                    (headers, [(header::CONTENT_ENCODING, "br")], packed).into_response()
                } else {
                    (headers, plain).into_response()
                }
            };
            routes.route(path, get(serve))
        },
    )
}
