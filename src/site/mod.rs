//! Joins the layers: each page's route loads its data from a service and renders it.
//!
//! Pages are separate documents. That needs no client-side router, and nothing of one workflow
//! outlives its page.

mod render;

use std::sync::Arc;

use axum::extract::{Path, Query, Request, State};
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Router};
use leptos::prelude::{LeptosOptions, provide_context};

use crate::api::Endpoint;
use crate::domain::protocol::Failure;
use crate::domain::team::Access::{Admin, Public, Read, Run, Session};
use crate::server::accounts::{self, credentials, oidc};
use crate::server::chatbots::{self, Bot, visits};
use crate::server::http::Shared;
use crate::server::http::{Client, Routes, Takes, session};
use crate::server::{App, Caller, components, endpoints, http, memory, settings, workflows};
use crate::ui::{OtherPage, Page, VisitorPage};
use render::{Renderer, error_page};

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
        routes = routes
            .post(endpoint.access, endpoint.path, endpoint.name, server_function)
            .taking(Takes::JsonForJson(endpoint.shapes));
    }
    let routes = routes.with(|router| router.fallback(unknown).layer(Extension(Arc::new(options.clone()))));
    http::router(app, routes, &options.site_root)
}

async fn server_function(State(app): Shared, caller: Caller, request: Request) -> Result<impl IntoResponse, Failure> {
    let mut request = http::body::checked(request).await?;
    // Leptos takes a caller that accepts HTML for a form, and would answer it with a redirect.
    request.headers_mut().remove(header::ACCEPT);
    Ok(leptos_axum::handle_server_fns_with_context(
        move || {
            provide_context(app.clone());
            provide_context(caller.clone());
        },
        request,
    )
    .await)
}

async fn home(State(app): Shared, renderer: Renderer) -> Response {
    let list = workflows::list(&app, &renderer.caller, false, "", 0).await;
    renderer.render(list.map(|list| OtherPage::Home { list, setup: settings::setup(&app) }))
}

async fn editor(State(app): Shared, Path(id): Path<String>, renderer: Renderer) -> Response {
    let editor = workflows::editor(&app, &renderer.caller, &id).await;
    renderer.render_or(editor.map(|editor| Page::Editor(Box::new(editor))), error_page)
}

async fn settings_page(State(app): Shared, renderer: Renderer) -> Response {
    let allowed = renderer.caller.require(Admin);
    renderer.render(allowed.map(|()| OtherPage::Settings(Box::new(settings::view(&app)))))
}

async fn component_library(State(app): Shared, renderer: Renderer) -> Response {
    renderer.render(Ok(OtherPage::Components(components::list(&app))))
}

async fn component(State(app): Shared, Path(id): Path<String>, renderer: Renderer) -> Response {
    renderer.render(components::get(&app, &id).map(|stored| OtherPage::Component(Box::new(stored))))
}

#[derive(serde::Deserialize)]
struct Original {
    from: Option<String>,
}

async fn new_component(State(app): Shared, Query(original): Query<Original>, renderer: Renderer) -> Response {
    renderer
        .render(components::draft(&app, original.from.as_deref()).map(|draft| OtherPage::Component(Box::new(draft))))
}

async fn chatbot_list(State(app): Shared, renderer: Renderer) -> Response {
    let list = chatbots::list(&app, &renderer.caller).await;
    renderer.render(list.map(OtherPage::Chatbots))
}

async fn chatbot(State(app): Shared, Path(id): Path<String>, client: Client, renderer: Renderer) -> Response {
    let page = async {
        let chatbot = Box::new(chatbots::get(&app, &renderer.caller, &id).await?);
        let visit = Box::new(visits::visit(&app, &Bot::find(&app, &id).await?, &client.visitor, None).await?);
        Ok(OtherPage::Chatbot { chatbot, visit, backends: memory::forms() })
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
        Ok(Page::Visitor(VisitorPage::Chat(Box::new(
            visits::visit(&app, &bot, &client.visitor, embedding.site.as_deref()).await?,
        ))))
    };
    let page = page.await;
    renderer.render_or(page, |message| Page::Visitor(VisitorPage::Error(message)))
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
    renderer.render(Ok(OtherPage::SignIn { next, has_oidc: app.accounts.oidc.is_some() }))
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
    let page = async {
        let (email, _) = accounts::invitation(&app, &invitation).await?;
        let is_reset = accounts::id_of(&app, email.as_deref().unwrap_or_default()).await?.is_some();
        Ok(OtherPage::Join { invitation, email, is_reset, has_oidc: app.accounts.oidc.is_some() })
    };
    renderer.render(page.await)
}

async fn account(State(app): Shared, renderer: Renderer) -> Response {
    let page = async {
        let people = if renderer.caller.admin && app.accounts.are_on {
            Some(accounts::people(&app, &renderer.caller).await?)
        } else {
            None
        };
        Ok(OtherPage::Account { tokens: credentials::tokens(&app, &renderer.caller).await?, people })
    };
    let page = page.await;
    renderer.render(page)
}

async fn form(State(app): Shared, Path(id): Path<String>, renderer: Renderer) -> Response {
    renderer.render(endpoints::form(&app, &id).await.map(OtherPage::Form))
}

async fn unknown(renderer: Renderer, request: Request) -> Response {
    if request.uri().path().starts_with("/api/") {
        return Failure::not_found("endpoint").into_response();
    }
    renderer.render(Err(Failure::not_found("page")))
}
