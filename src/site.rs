//! Joins the layers: each page's route loads its data from a service and renders it.
//!
//! Pages are separate documents. That needs no client-side router, and nothing of one workflow
//! outlives its page.

use std::sync::Arc;

use axum::extract::{FromRequestParts, Path, Query, Request, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use leptos::nonce::Nonce;
use leptos::prelude::{LeptosOptions, Owner, RenderHtml, provide_context};

use crate::domain::protocol::Failure;
use crate::server::chatbots::{self, Bot, visits};
use crate::server::http::Client;
use crate::server::{App, Caller, Result, components, http, memory, settings, workflows};
use crate::ui::{Page, shell};

type Shared = State<Arc<App>>;

pub fn router(app: Arc<App>, options: LeptosOptions) -> Router {
    let mut routes = Router::new()
        .route("/", get(home))
        .route("/w/{id}", get(editor))
        .route("/settings", get(settings_page))
        .route("/components", get(component_library))
        .route("/components/{id}", get(component))
        .route("/new-component", get(new_component))
        .route("/chatbots", get(chatbot_list))
        .route("/chatbots/{id}", get(chatbot))
        .route("/c/{id}", get(visit));
    for (path, _) in leptos::server_fn::axum::server_fn_paths() {
        routes = routes.route(path, post(server_function));
    }
    let routes = routes.fallback(unknown).layer(Extension(Arc::new(options.clone())));
    http::router(app, routes, &options.site_root)
}

async fn server_function(State(app): Shared, mut request: Request) -> impl IntoResponse {
    // Leptos takes a caller that accepts HTML for a form, and would answer it with a redirect.
    request.headers_mut().remove(header::ACCEPT);
    leptos_axum::handle_server_fns_with_context(move || provide_context(app.clone()), request).await
}

async fn home(State(app): Shared, renderer: Renderer) -> Response {
    let list = workflows::list(&app, &Caller::local(), false, "", 0).await;
    renderer.render(list.map(|list| Page::Home { list, setup: settings::setup(&app) }))
}

async fn editor(State(app): Shared, Path(id): Path<String>, renderer: Renderer) -> Response {
    renderer.render(workflows::editor(&app, &Caller::local(), &id).await.map(|editor| Page::Editor(Box::new(editor))))
}

async fn settings_page(State(app): Shared, renderer: Renderer) -> Response {
    renderer.render(Ok(Page::Settings(Box::new(settings::view(&app)))))
}

async fn component_library(State(app): Shared, renderer: Renderer) -> Response {
    renderer.render(Ok(Page::Components(components::list(&app))))
}

async fn component(State(app): Shared, Path(id): Path<String>, renderer: Renderer) -> Response {
    renderer.render(components::get(&app, &id).map(|stored| Page::Component(Box::new(stored))))
}

#[derive(serde::Deserialize)]
struct Original {
    from: Option<String>,
}

async fn new_component(State(app): Shared, Query(original): Query<Original>, renderer: Renderer) -> Response {
    renderer.render(components::draft(&app, original.from.as_deref()).map(|draft| Page::Component(Box::new(draft))))
}

async fn chatbot_list(State(app): Shared, renderer: Renderer) -> Response {
    renderer.render(chatbots::list(&app, &Caller::local()).await.map(Page::Chatbots))
}

async fn chatbot(State(app): Shared, Path(id): Path<String>, client: Client, renderer: Renderer) -> Response {
    let page = async {
        let chatbot = Box::new(chatbots::get(&app, &Caller::local(), &id).await?);
        let visit = Box::new(visits::visit(&app, &Bot::find(&app, &id).await?, &client.visitor, None).await?);
        Ok(Page::Chatbot { chatbot, visit, backends: memory::forms() })
    };
    renderer.render(page.await)
}

#[derive(serde::Deserialize)]
struct Embedding {
    site: Option<String>,
}

async fn visit(
    State(app): Shared,
    Path(id): Path<String>,
    Query(embedding): Query<Embedding>,
    client: Client,
    mut renderer: Renderer,
) -> Response {
    let page = async {
        let bot = Bot::find(&app, &id).await?;
        renderer.framed_by.clone_from(&bot.settings.allowed_origins);
        Ok(Page::Visit(Box::new(visits::visit(&app, &bot, &client.visitor, embedding.site.as_deref()).await?)))
    };
    let page = page.await;
    renderer.render_or(page, Page::VisitError)
}

async fn unknown(renderer: Renderer, request: Request) -> Response {
    if request.uri().path().starts_with("/api/") {
        return Failure::not_found("endpoint").into_response();
    }
    renderer.render(Err(Failure::not_found("page")))
}

struct Renderer {
    options: Arc<LeptosOptions>,
    host: String,
    framed_by: Vec<String>,
}

impl<S: Sync> FromRequestParts<S> for Renderer {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let options =
            parts.extensions.get().cloned().ok_or_else(|| Failure::internal("A page has no Leptos options"))?;
        let host = parts.headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
        Ok(Self { options, host: host.to_owned(), framed_by: Vec::new() })
    }
}

impl Renderer {
    fn render(self, page: Result<Page>) -> Response {
        self.render_or(page, Page::Error)
    }

    fn render_or(self, page: Result<Page>, error: fn(String) -> Page) -> Response {
        let status = page.as_ref().map_or_else(Failure::status, |_| StatusCode::OK);
        let nonce = Nonce::new();
        let reload_port = std::env::var_os("LEPTOS_WATCH").map(|_| self.options.reload_port);
        let policy = http::page_policy(&nonce, &self.host, reload_port, &self.framed_by);
        let html = Owner::new().with(|| {
            provide_context(nonce);
            shell(page.unwrap_or_else(|failure| error(failure.message)), (*self.options).clone()).to_html()
        });
        (status, [(header::CONTENT_SECURITY_POLICY, policy)], Html(html)).into_response()
    }
}
