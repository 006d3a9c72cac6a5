//! Joins the layers: each page's route loads its data from a service and renders it.
//!
//! Pages are separate documents. That needs no client-side router, and nothing of one workflow
//! outlives its page.

use std::sync::Arc;

use axum::extract::{FromRequestParts, Path, Query, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::{Extension, Router};
use leptos::nonce::Nonce;
use leptos::prelude::{LeptosOptions, Owner, RenderHtml, provide_context};

use crate::api::Endpoint;
use crate::domain::protocol::Failure;
use crate::domain::team::Access::{Admin, Public, Read, Run, Session};
use crate::server::accounts::{self, credentials, oidc};
use crate::server::chatbots::{self, Bot, visits};
use crate::server::http::{Client, Routes, session};
use crate::server::{App, Caller, Result, components, endpoints, http, memory, settings, workflows};
use crate::ui::{Page, shell};

type Shared = State<Arc<App>>;

pub fn router(app: Arc<App>, options: LeptosOptions) -> Router {
    let mut routes = Routes::default()
        .get(Read, "/", "The library", home)
        .get(Read, "/w/{id}", "The editor", editor)
        .get(Read, "/settings", "Settings, for administrators", settings_page)
        .get(Read, "/components", "The components", component_library)
        .get(Read, "/components/{id}", "A component", component)
        .get(Read, "/new-component", "A new component", new_component)
        .get(Read, "/chatbots", "The caller's chatbots", chatbot_list)
        .get(Read, "/chatbots/{id}", "A chatbot's settings", chatbot)
        .get(Public, "/c/{id}", "A chatbot's own page", visit)
        .get(Public, "/login", "Signing in", sign_in)
        .get(Public, oidc::CALLBACK, "Where the OpenID Connect issuer sends the browser back to", oidc_return)
        .get(Public, "/join/{secret}", "An invitation", join)
        .get(Session, "/account", "The caller's password and tokens, and the people", account)
        .get(Run, "/f/{id}", "A published workflow's form", form);
    for endpoint in inventory::iter::<Endpoint> {
        routes = routes.post(endpoint.access, endpoint.path, endpoint.name, server_function).shaped(endpoint.shapes);
    }
    let routes = routes.with(|router| router.fallback(unknown).layer(Extension(Arc::new(options.clone()))));
    http::router(app, routes, &options.site_root)
}

async fn server_function(State(app): Shared, caller: Caller, mut request: Request) -> impl IntoResponse {
    // Leptos takes a caller that accepts HTML for a form, and would answer it with a redirect.
    request.headers_mut().remove(header::ACCEPT);
    leptos_axum::handle_server_fns_with_context(
        move || {
            provide_context(app.clone());
            provide_context(caller.clone());
        },
        request,
    )
    .await
}

async fn home(State(app): Shared, renderer: Renderer) -> Response {
    let list = workflows::list(&app, &renderer.caller, false, "", 0).await;
    renderer.render(list.map(|list| Page::Home { list, setup: settings::setup(&app) }))
}

async fn editor(State(app): Shared, Path(id): Path<String>, renderer: Renderer) -> Response {
    let editor = workflows::editor(&app, &renderer.caller, &id).await;
    renderer.render(editor.map(|editor| Page::Editor(Box::new(editor))))
}

async fn settings_page(State(app): Shared, renderer: Renderer) -> Response {
    let allowed = renderer.caller.require(Admin);
    renderer.render(allowed.map(|()| Page::Settings(Box::new(settings::view(&app)))))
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
    let list = chatbots::list(&app, &renderer.caller).await;
    renderer.render(list.map(Page::Chatbots))
}

async fn chatbot(State(app): Shared, Path(id): Path<String>, client: Client, renderer: Renderer) -> Response {
    let page = async {
        let chatbot = Box::new(chatbots::get(&app, &renderer.caller, &id).await?);
        let visit = Box::new(visits::visit(&app, &Bot::find(&app, &id).await?, &client.visitor, None).await?);
        Ok(Page::Chatbot { chatbot, visit, backends: memory::forms() })
    };
    let page = page.await;
    renderer.render(page)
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

#[derive(serde::Deserialize)]
struct Next {
    next: Option<String>,
}

async fn sign_in(State(app): Shared, Query(Next { next }): Query<Next>, renderer: Renderer) -> Response {
    // Only a plain path, since browsers read much else as another site.
    let is_plain = |path: &String| {
        path.starts_with('/')
            && !path.starts_with("//")
            && path.chars().all(|letter| letter.is_ascii_alphanumeric() || "/-_.".contains(letter))
    };
    let next = next.filter(is_plain).unwrap_or_else(|| "/".to_owned());
    if !renderer.caller.id.is_empty() {
        return Redirect::to(&next).into_response();
    }
    renderer.render(Ok(Page::SignIn { next, has_oidc: app.accounts.oidc.is_some() }))
}

async fn oidc_return(
    State(app): Shared,
    headers: HeaderMap,
    returned: Query<session::Returned>,
    renderer: Renderer,
) -> Response {
    session::finish_oidc(&app, &headers, returned).await.unwrap_or_else(|failure| renderer.render(Err(failure)))
}

async fn join(State(app): Shared, Path(invitation): Path<String>, renderer: Renderer) -> Response {
    let found = accounts::invitation(&app, &invitation).await;
    renderer.render(found.map(|(email, _)| Page::Join { invitation, email, has_oidc: app.accounts.oidc.is_some() }))
}

async fn account(State(app): Shared, renderer: Renderer) -> Response {
    let page = async {
        let people =
            if renderer.caller.admin && app.accounts.are_on { Some(accounts::people(&app).await?) } else { None };
        Ok(Page::Account { tokens: credentials::tokens(&app, &renderer.caller).await?, people })
    };
    let page = page.await;
    renderer.render(page)
}

async fn form(State(app): Shared, Path(id): Path<String>, renderer: Renderer) -> Response {
    renderer.render(endpoints::form(&app, &id).await.map(Page::Form))
}

async fn unknown(renderer: Renderer, request: Request) -> Response {
    if request.uri().path().starts_with("/api/") {
        return Failure::not_found("endpoint").into_response();
    }
    renderer.render(Err(Failure::not_found("page")))
}

struct Renderer {
    options: Arc<LeptosOptions>,
    caller: Caller,
    host: String,
    framed_by: Vec<String>,
}

impl<S: Sync> FromRequestParts<S> for Renderer {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let options =
            parts.extensions.get().cloned().ok_or_else(|| Failure::internal("A page has no Leptos options"))?;
        let host = parts.headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
        Ok(Self {
            options,
            caller: parts.extensions.get().cloned().unwrap_or_default(),
            host: host.to_owned(),
            framed_by: Vec::new(),
        })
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
            provide_context(self.caller.me());
            shell(page.unwrap_or_else(|failure| error(failure.message)), (*self.options).clone()).to_html()
        });
        (status, [(header::CONTENT_SECURITY_POLICY, policy)], Html(html)).into_response()
    }
}
