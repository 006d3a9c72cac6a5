//! Server functions. Each identifies the caller and calls one service.

#![allow(clippy::too_many_arguments, reason = "the arguments are the fields of a request")]

pub mod chat;
pub mod chatbots;
mod client;
pub mod components;
pub mod runs;
pub mod settings;
pub mod team;
pub mod workflows;

use leptos::server_fn::codec::JsonEncoding;
use leptos::server_fn::error::{FromServerFnError, ServerFnErrorErr};

use crate::domain::protocol::Failure;

impl FromServerFnError for Failure {
    type Encoder = JsonEncoding;

    #[cfg(feature = "ssr")]
    fn from_server_fn_error(error: ServerFnErrorErr) -> Self {
        with_status(match error {
            ServerFnErrorErr::Args(cause)
            | ServerFnErrorErr::MissingArg(cause)
            | ServerFnErrorErr::Deserialization(cause) => Self::bad_request(format!(
                "The request does not fit this endpoint: {}.",
                crate::domain::words::clip(&cause, 400)
            )),
            other => Self::internal(other),
        })
    }

    #[cfg(not(feature = "ssr"))]
    fn from_server_fn_error(_: ServerFnErrorErr) -> Self {
        Self::unreachable()
    }
}

/// Left alone, every error of a server function would have status 500.
#[cfg(feature = "ssr")]
fn with_status(failure: Failure) -> Failure {
    if let Some(response) = leptos::context::use_context::<leptos_axum::ResponseOptions>() {
        response.set_status(failure.status());
    }
    failure
}

/// Runs a service on a task of its own, so that a lost connection never cuts it short.
#[cfg(feature = "ssr")]
async fn serve<T, F>(
    service: impl FnOnce(std::sync::Arc<crate::server::App>, crate::server::Caller) -> F,
) -> Result<T, Failure>
where
    T: Send + 'static,
    F: Future<Output = Result<T, Failure>> + Send + 'static,
{
    let task = tokio::spawn(service(leptos::prelude::expect_context(), leptos::prelude::expect_context()));
    task.await.unwrap_or_else(|panic| Err(panic.into())).map_err(with_status)
}

/// What the router needs to know of a server function.
#[cfg(feature = "ssr")]
pub struct Endpoint {
    pub access: crate::domain::team::Access,
    pub path: &'static str,
    pub name: &'static str,
    pub shapes: crate::server::http::Shapes,
}

#[cfg(feature = "ssr")]
inventory::collect!(Endpoint);

/// Declares `POST /api/PATH`, with JSON in and out, and who may call it.
macro_rules! endpoint {
    ($access:ident $path:literal, fn $name:ident($($argument:ident: $type:ty),* $(,)?) -> $answer:ty, |$app:pat_param, $caller:pat_param| $service:expr) => {
        #[leptos::server(endpoint = $path, input = leptos::server_fn::codec::Json, client = crate::api::client::Browser)]
        pub async fn $name($($argument: $type),*) -> Result<$answer, crate::domain::protocol::Failure> {
            crate::api::serve(|$app, $caller| async move { $service }).await
        }

        #[cfg(feature = "ssr")]
        inventory::submit!(crate::api::Endpoint {
            access: crate::domain::team::Access::$access,
            path: concat!("/api/", $path),
            name: stringify!($name),
            shapes: |schemas| {
                #[derive(schemars::JsonSchema)]
                #[allow(dead_code, reason = "only its schema is used")]
                struct Body {
                    $($argument: $type),*
                }
                (<Body as schemars::JsonSchema>::json_schema(schemas), schemas.subschema_for::<$answer>())
            },
        });
    };
}
use endpoint;
