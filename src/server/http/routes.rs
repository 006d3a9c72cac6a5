//! The one way to add a route, so that each has its access rule and its place in the OpenAPI document.

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::handler::Handler;
use axum::http::{Method, header};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{MethodFilter, on};
use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

use crate::domain::protocol::Failure;
use crate::domain::team::Access;
use crate::server::{App, Caller};

/// Gives the schemas of a request's body and of its answer.
pub type Shapes = fn(&mut SchemaGenerator) -> (Schema, Schema);

struct Described {
    method: Method,
    path: &'static str,
    access: Access,
    summary: &'static str,
    shapes: Option<Shapes>,
}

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
        self.add(Described { method: Method::GET, path, access, summary, shapes: None }, handler)
    }

    pub fn post<T: 'static>(
        self,
        access: Access,
        path: &'static str,
        summary: &'static str,
        handler: impl Handler<T, Arc<App>>,
    ) -> Self {
        self.add(Described { method: Method::POST, path, access, summary, shapes: None }, handler)
    }

    /// The shapes of the JSON of the route that was added last.
    pub fn shaped(mut self, shapes: Shapes) -> Self {
        self.described.last_mut().into_iter().for_each(|route| route.shapes = Some(shapes));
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
            shapes: None,
        });
        let described = Arc::new(described);
        router.route(PATH, axum::routing::get(async move || axum::Json(document(&described))))
    }
}

fn document(routes: &[Described]) -> Value {
    let mut generator = SchemaSettings::draft2020_12()
        .with(|settings| settings.definitions_path = "/components/schemas".into())
        .into_generator();
    let (json, mut paths) = (|schema: Schema| json!({"application/json": {"schema": schema}}), Map::new());
    let failure = json!({"description": "What was wrong", "content": json(generator.subschema_for::<Failure>())});
    for Described { method, path, access, summary, shapes } in routes {
        let names = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let mut operation = json!({
            "summary": summary,
            "x-access": access,
            "security": if *access == Access::Public { json!([]) } else { json!([{"token": []}, {"session": []}]) },
            "parameters": Vec::from_iter(names.map(|name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}}))),
            "responses": {"200": {"description": "Done"}, "default": {"description": "What was wrong"}},
        });
        if let Some((body, answer)) = shapes.map(|shapes| shapes(&mut generator)) {
            operation["operationId"] = path.trim_start_matches("/api/").replace(['/', '-'], "_").into();
            operation["requestBody"] = json!({"required": true, "content": json(body)});
            operation["responses"] =
                json!({"200": {"description": "Done", "content": json(answer)}, "default": failure});
        }
        paths.entry(*path).or_insert(json!({}))[method.as_str().to_lowercase()] = operation;
    }
    let schemes = json!({"token": {"type": "http", "scheme": "bearer"}, "session": {"type": "apiKey", "in": "cookie", "name": super::session::COOKIE}});
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Hopwire", "version": env!("CARGO_PKG_VERSION")},
        "paths": paths,
        "components": {"schemas": generator.take_definitions(true), "securitySchemes": schemes},
    })
}
