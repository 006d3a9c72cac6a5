//! The limits on a request's body, and refusals of it in the API's own error format.

use axum::body::{Body, Bytes};
use axum::extract::{FromRequest, Request};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::domain::protocol::Failure;
use crate::domain::words::clip;
use crate::server::Result;

pub(super) const MAX_BYTES: usize = 16 << 20;
/// Parsed, a value takes about 32 bytes and an object 640, however short its text.
const MAX_VALUES: usize = 2_000_000;
const MAX_OBJECTS: usize = 450_000;

fn too_large(limit: usize) -> Failure {
    Failure::new(413, format!("This is too large. The limit is {} MB.", limit >> 20))
}

/// Refuses a declared size at once. What axum refuses in its own words is put in the same format.
pub async fn limit(bytes: usize, request: Request, next: Next) -> Response {
    let declared =
        request.headers().get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<usize>().ok());
    if declared.is_some_and(|length| length > bytes) {
        return too_large(bytes).into_response();
    }
    let response = next.run(request).await;
    let is_plain =
        response.headers().get(header::CONTENT_TYPE).is_none_or(|mime| mime.as_bytes().starts_with(b"text/plain"));
    if !(is_plain && response.status().is_client_error()) {
        return response;
    }
    let (mut head, words) = response.into_parts();
    let words = axum::body::to_bytes(words, bytes).await.unwrap_or_default();
    let failure = match head.status {
        StatusCode::PAYLOAD_TOO_LARGE => too_large(bytes),
        status if words.is_empty() => {
            Failure::new(status.as_u16(), format!("{}.", status.canonical_reason().unwrap_or_default()))
        }
        status => Failure::new(status.as_u16(), clip(&String::from_utf8_lossy(&words), 400)),
    };
    [header::CONTENT_TYPE, header::CONTENT_LENGTH].iter().for_each(|name| _ = head.headers.remove(name));
    (head.headers, failure).into_response()
}

/// A JSON object, unparsed, that will fit in memory once it is parsed.
pub struct Object(pub Bytes);

impl<S: Send + Sync> FromRequest<S> for Object {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        let json = Bytes::from_request(request, state).await.map_err(|broken| match broken.status() {
            StatusCode::PAYLOAD_TOO_LARGE => too_large(MAX_BYTES),
            _ => Failure::bad_request(broken.body_text()),
        })?;
        let count = |sign: u8| memchr::memchr_iter(sign, &json).count();
        let failure = if json.trim_ascii_start().starts_with(b"[") {
            Failure::bad_request("The request does not fit this endpoint: it must be a JSON object.")
        } else if count(b',') + count(b'[') > MAX_VALUES || count(b'{') > MAX_OBJECTS {
            Failure::new(413, format!("A request holds at most {MAX_VALUES} values and {MAX_OBJECTS} objects."))
        } else {
            return Ok(Self(json));
        };
        Err(failure)
    }
}

/// The same request, for a library that reads the body itself.
pub async fn checked(request: Request) -> Result<Request> {
    let (head, body) = request.into_parts();
    let Object(json) = Object::from_request(Request::from_parts(head.clone(), body), &()).await?;
    Ok(Request::from_parts(head, Body::from(json)))
}
