//! Knowing the caller, and the routes that set or clear the session's cookie.

use std::convert::Infallible;

use axum::Json;
use axum::extract::rejection::JsonRejection;
use axum::extract::{FromRequestParts, Query, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Redirect, Response};
use schemars::JsonSchema;
use serde::Deserialize;

use super::guard::Address;
use super::{Routes, Takes};
use crate::domain::protocol::{Done, Failure};
use crate::domain::team::Access::{Public, Session};
use crate::server::accounts::credentials::{self, SESSION_SECONDS};
use crate::server::accounts::{self, oidc};
use crate::server::http::Shared;
use crate::server::{App, Caller, Result};

pub const COOKIE: &str = "hopwire_session";
const ATTEMPT_COOKIE: &str = "hopwire_sign_in";

type Body<T> = Result<Json<T>, JsonRejection>;

pub fn cookie<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let pairs =
        headers.get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok()).flat_map(|line| line.split(';'));
    pairs.into_iter().find_map(|pair| pair.trim().strip_prefix(name)?.strip_prefix('='))
}

/// A token, or else a session.
pub fn secret<'a>(app: &App, headers: &'a HeaderMap) -> Option<&'a str> {
    let bearer = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let token = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim());
    token.or_else(|| cookie(headers, COOKIE).filter(|_| app.accounts.are_on))
}

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(parts.extensions.get().cloned().unwrap_or_default())
    }
}

fn with_cookie(app: &App, name: &str, value: &str, seconds: i64, response: impl IntoResponse) -> Response {
    let secure = if app.accounts.public_origin.as_ref().is_some_and(|origin| origin.starts_with("https")) {
        "; Secure"
    } else {
        ""
    };
    (
        [(header::SET_COOKIE, format!("{name}={value}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}"))],
        response,
    )
        .into_response()
}

fn signed_in(app: &App, secret: &str) -> Response {
    with_cookie(app, COOKIE, secret, SESSION_SECONDS, Json(Done {}))
}

fn read<T>(body: Body<T>) -> Result<T> {
    body.map(|Json(body)| body).map_err(|rejection| Failure::bad_request(rejection.body_text()))
}

pub fn routes() -> Routes {
    macro_rules! json_of {
        ($body:ty) => {
            Takes::JsonForJson(|schemas| (schemas.subschema_for::<$body>(), schemas.subschema_for::<Done>()))
        };
    }
    Routes::default()
        .post(Public, "/api/session/begin", "Signs in, and sets the cookie", sign_in)
        .taking(json_of!(SignIn))
        .post(Public, "/api/session/join", "Takes up an invitation", join)
        .taking(json_of!(Join))
        .post(Session, "/api/session/end", "Signs out, here or everywhere", sign_out)
        .taking(json_of!(SignOut))
        .post(Session, "/api/session/password", "Changes the password, and ends the other sessions", change_password)
        .taking(json_of!(NewPassword))
        .get(Public, "/login/oidc", "Sends the browser to the OpenID Connect issuer", begin_oidc)
}

#[derive(Deserialize, JsonSchema)]
struct SignIn {
    email: String,
    password: String,
}

async fn sign_in(State(app): Shared, Address(address): Address, body: Body<SignIn>) -> Result<Response> {
    let SignIn { email, password } = read(body)?;
    Ok(signed_in(&app, &accounts::sign_in(&app, &email, &password, &address.to_string()).await?))
}

#[derive(Deserialize, JsonSchema)]
struct Join {
    invitation: String,
    /// Read only for the first administrator.
    #[serde(default)]
    email: String,
    #[serde(default)]
    name: String,
    password: String,
}

async fn join(State(app): Shared, body: Body<Join>) -> Result<Response> {
    let Join { invitation, email, name, password } = read(body)?;
    Ok(signed_in(&app, &accounts::join(&app, &invitation, &email, &name, &password).await?))
}

#[derive(Deserialize, JsonSchema)]
struct SignOut {
    #[serde(default)]
    everywhere: bool,
}

async fn sign_out(State(app): Shared, caller: Caller, headers: HeaderMap, body: Body<SignOut>) -> Result<Response> {
    credentials::sign_out(&app, &caller, secret(&app, &headers).unwrap_or_default(), read(body)?.everywhere).await?;
    Ok(with_cookie(&app, COOKIE, "", 0, Json(Done {})))
}

#[derive(Deserialize, JsonSchema)]
struct NewPassword {
    old: String,
    new: String,
}

async fn change_password(
    State(app): Shared,
    caller: Caller,
    Address(address): Address,
    body: Body<NewPassword>,
) -> Result<Response> {
    let NewPassword { old, new } = read(body)?;
    Ok(signed_in(&app, &accounts::change_password(&app, &caller, &old, &new, &address.to_string()).await?))
}

async fn begin_oidc(State(app): Shared) -> Result<Response> {
    let (url, attempt) = oidc::begin(&app).await?;
    Ok(with_cookie(&app, ATTEMPT_COOKIE, &attempt, 600, Redirect::to(url.as_str())))
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Returned {
    state: String,
    code: String,
}

pub async fn finish_oidc(
    app: &App,
    headers: &HeaderMap,
    Query(Returned { state, code }): Query<Returned>,
) -> Result<Response> {
    let secret = oidc::finish(app, cookie(headers, ATTEMPT_COOKIE), &state, &code).await?;
    Ok(with_cookie(app, COOKIE, &secret, SESSION_SECONDS, Redirect::to("/")))
}
