//! How errors become answers. Internal causes are logged, never sent.

use std::fmt::Display;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use crate::domain::protocol::Failure;

impl Failure {
    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(400, message)
    }

    pub fn not_found(thing: &str) -> Self {
        Self::new(404, format!("There is no such {thing}."))
    }

    pub fn conflict(message: impl Into<String>) -> Self {
        Self::new(409, message)
    }

    pub fn internal(cause: impl Display) -> Self {
        tracing::error!("{cause}");
        Self::new(500, "The server could not read or store that. Check its disk space and its log, then try again.")
    }

    pub fn status(&self) -> StatusCode {
        StatusCode::from_u16(self.code).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }
}

impl Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

macro_rules! internal {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(cause: $error) -> Self {
                Self::internal(cause)
            }
        }
    )*};
}

internal!(
    super::db::Error,
    sqlx::Error,
    serde_json::Error,
    object_store::Error,
    tokio::task::JoinError,
    std::io::Error
);

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let wait = self.retry_after.map(|seconds| [(axum::http::header::RETRY_AFTER, seconds)]);
        (self.status(), wait, Json(self)).into_response()
    }
}
