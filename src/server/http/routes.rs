//! The one way to add a route, so that each has its access rule and its place in the OpenAPI document.

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::handler::Handler;
use axum::http::{Method, header};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{MethodFilter, on};

use super::openapi::{Described, Takes, document};
use crate::domain::team::Access;
use crate::server::{App, Caller};

#[derive(Default)]
pub struct Routes {
    pub(super) router: Router<Arc<App>>,
    described: Vec<Described>,
}

async fn admit(access: Access, request: Request, next: Next) -> Response {
    let wants_page = request.method() == Method::GET
        && request.headers().get(header::ACCEPT).is_some_and(|accept| accept.as_bytes().starts_with(b"text/html"));
    match request.extensions().get().unwrap_or(&Caller::default()).require(access) {
        Ok(()) => next.run(request).await,
        Err(failure) if failure.code == 401 && wants_page => {
            let path = percent_encoding::utf8_percent_encode(request.uri().path(), percent_encoding::NON_ALPHANUMERIC);
            Redirect::to(&format!("/login?next={path}")).into_response()
        }
        Err(failure) => failure.into_response(),
    }
}

impl Routes {
    pub fn get<T: 'static>(
        self,
        access: Access,
        path: &'static str,
        summary: &'static str,
        handler: impl Handler<T, Arc<App>>,
    ) -> Self {
        self.add(Described { method: Method::GET, path, access, summary, takes: Takes::Nothing }, handler)
    }

    pub fn post<T: 'static>(
        self,
        access: Access,
        path: &'static str,
        summary: &'static str,
        handler: impl Handler<T, Arc<App>>,
    ) -> Self {
        self.add(Described { method: Method::POST, path, access, summary, takes: Takes::Nothing }, handler)
    }

    /// For the route that was added last.
    pub fn taking(mut self, takes: Takes) -> Self {
        self.described.last_mut().into_iter().for_each(|route| route.takes = takes);
        self
    }

    fn add<T: 'static>(mut self, route: Described, handler: impl Handler<T, Arc<App>>) -> Self {
        let (access, filter) =
            (route.access, if route.method == Method::GET { MethodFilter::GET } else { MethodFilter::POST });
        self.router = self.router.route(
            route.path,
            on(filter, handler).route_layer(from_fn(move |request, next| admit(access, request, next))),
        );
        self.described.push(route);
        self
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.router = self.router.merge(other.router);
        self.described.extend(other.described);
        self
    }

    /// For layers, and for the fallback.
    pub fn with(mut self, change: impl FnOnce(Router<Arc<App>>) -> Router<Arc<App>>) -> Self {
        self.router = change(self.router);
        self
    }

    /// Also adds the route that serves it. The document is made when it is asked for.
    pub(super) fn with_openapi(self) -> Router<Arc<App>> {
        const PATH: &str = "/openapi.json";
        let Self { router, mut described } = self;
        described.push(Described {
            method: Method::GET,
            path: PATH,
            access: Access::Public,
            summary: "This document",
            takes: Takes::Nothing,
        });
        let described = Arc::new(described);
        router.route(PATH, axum::routing::get(async move || axum::Json(document(&described))))
    }
}
