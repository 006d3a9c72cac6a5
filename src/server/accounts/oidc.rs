//! Signing in through OpenID Connect, by the code flow with PKCE.
//!
//! The ID token comes straight from the issuer over TLS, in exchange for the client's secret, which
//! the standard lets stand in for checking its signature (Core 1.0, 3.1.3.7).

use std::time::Duration;

use anyhow::{Context, ensure};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use reqwest::{Client, RequestBuilder, Url};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{add_user, checked_email, credentials, secret};
use crate::domain::protocol::Failure;
use crate::server::db::sql;
use crate::server::{App, Config, Result, new_id, now_ms};

pub const CALLBACK: &str = "/login/oidc/callback";

pub struct Provider {
    issuer: String,
    client_id: String,
    client_secret: SecretString,
    redirect: String,
    http: Client,
}

fn private_url(url: &str) -> Option<Url> {
    Url::parse(url)
        .ok()
        .filter(|url| url.scheme() == "https" || url.host_str().is_some_and(crate::server::config::is_loopback))
}

fn failed(cause: impl std::fmt::Display) -> Failure {
    tracing::warn!("OpenID Connect: {cause}");
    Failure::new(502, "Single sign-on did not work. Try again; the server's log has the cause.")
}

async fn json(request: RequestBuilder) -> Result<Value> {
    request.send().await.and_then(reqwest::Response::error_for_status).map_err(failed)?.json().await.map_err(failed)
}

impl Provider {
    pub(super) fn from(config: &Config, public_origin: Option<&str>) -> anyhow::Result<Option<Self>> {
        let Some(issuer) = config.variable("HOPWIRE_OIDC_ISSUER") else { return Ok(None) };
        ensure!(private_url(issuer).is_some(), "HOPWIRE_OIDC_ISSUER must be an https address.");
        let needed =
            |name: &str| config.variable(name).with_context(|| format!("HOPWIRE_OIDC_ISSUER needs {name} too."));
        Ok(Some(Self {
            issuer: issuer.trim_end_matches('/').to_owned(),
            client_id: needed("HOPWIRE_OIDC_CLIENT_ID")?.to_owned(),
            client_secret: needed("HOPWIRE_OIDC_CLIENT_SECRET")?.into(),
            redirect: format!(
                "{}{CALLBACK}",
                public_origin.context("HOPWIRE_OIDC_ISSUER needs HOPWIRE_PUBLIC_URL too.")?
            ),
            http: Client::builder()
                .redirect(reqwest::redirect::Policy::none())
                .timeout(Duration::from_secs(20))
                .build()?,
        }))
    }

    fn is_issuer(&self, named: &Value) -> bool {
        named.as_str().is_some_and(|named| named.trim_end_matches('/') == self.issuer)
    }

    async fn endpoint(&self, name: &str) -> Result<Url> {
        let metadata = json(self.http.get(format!("{}/.well-known/openid-configuration", self.issuer))).await?;
        let url = metadata[name].as_str().and_then(private_url).filter(|_| self.is_issuer(&metadata["issuer"]));
        url.ok_or_else(|| failed(format!("the issuer's metadata names another issuer, or no https {name}")))
    }
}

fn provider(app: &App) -> Result<&Provider> {
    app.accounts.oidc.as_ref().ok_or_else(|| Failure::not_found("single sign-on"))
}

/// The state, the nonce and the verifier all follow from one secret that only the browser keeps.
fn derived(app: &App, attempt: &str) -> [String; 3] {
    ["state", "nonce", "verifier"].map(|part| app.settings.signature(&format!("oidc {part} {attempt}")))
}

/// Where to send the browser, and the secret for it to keep meanwhile.
pub async fn begin(app: &App) -> Result<(Url, String)> {
    let (provider, attempt) = (provider(app)?, secret());
    let ([state, nonce, verifier], mut url) =
        (derived(app, &attempt), provider.endpoint("authorization_endpoint").await?);
    url.query_pairs_mut().extend_pairs([
        ("response_type", "code"),
        ("scope", "openid email profile"),
        ("client_id", &provider.client_id),
        ("redirect_uri", &provider.redirect),
        ("state", &state),
        ("nonce", &nonce),
        ("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(verifier))),
        ("code_challenge_method", "S256"),
    ]);
    Ok((url, attempt))
}

/// Returns a session's secret.
pub async fn finish(app: &App, attempt: Option<&str>, returned_state: &str, code: &str) -> Result<String> {
    let provider = provider(app)?;
    let [_, nonce, verifier] = attempt
        .map(|attempt| derived(app, attempt))
        .filter(|[state, ..]| state == returned_state && !code.is_empty())
        .ok_or_else(|| {
            Failure::bad_request("This sign-in was declined, took too long, or began in another browser. Start again.")
        })?;
    let form = [
        ("grant_type", "authorization_code"),
        ("code", code),
        ("redirect_uri", &provider.redirect),
        ("code_verifier", &verifier),
    ];
    let request = provider.http.post(provider.endpoint("token_endpoint").await?).form(&form);
    let tokens = json(request.basic_auth(&provider.client_id, Some(provider.client_secret.expose_secret()))).await?;
    let payload =
        tokens["id_token"].as_str().and_then(|token| BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok());
    let claims: Value = payload.and_then(|payload| serde_json::from_slice(&payload).ok()).unwrap_or_default();
    let is_ours = claims["aud"] == provider.client_id
        || claims["aud"].as_array().is_some_and(|all| all.iter().any(|one| *one == provider.client_id));
    let is_sound = provider.is_issuer(&claims["iss"])
        && is_ours
        && claims["nonce"] == nonce
        && claims["exp"].as_i64() > Some(now_ms() / 1_000);
    let subject = claims["sub"]
        .as_str()
        .filter(|_| is_sound)
        .ok_or_else(|| failed("the ID token has the wrong issuer, audience or nonce, or has expired"))?;
    credentials::begin_session(app, &user(app, &format!("{} {subject}", provider.issuer), &claims).await?).await
}

/// The first time, an identity is matched by its verified address to a user or an invitation.
async fn user(app: &App, identity: &str, claims: &Value) -> Result<String> {
    let linked =
        || app.db.row::<(String,)>(sql!("SELECT id FROM users WHERE identity = $1 AND disabled = 0", identity));
    if linked().await?.is_none() && claims["email_verified"] == true {
        let email = checked_email(claims["email"].as_str().unwrap_or_default())?;
        let invited = sql!(
            "SELECT admin FROM invitations WHERE email = $1 AND expires_at > $2 AND email NOT IN (SELECT email FROM users)",
            &email,
            now_ms()
        );
        let new = app.db.row(invited).await?.map(|(admin,): (i64,)| {
            add_user(&new_id(), &email, claims["name"].as_str().unwrap_or_default(), admin != 0, None, None)
        });
        let link = sql!("UPDATE users SET identity = $2 WHERE email = $1 AND identity IS NULL", &email, identity);
        app.db
            .write(Vec::from_iter(
                new.into_iter().chain([link, sql!("DELETE FROM invitations WHERE email = $1", &email)]),
            ))
            .await?;
    }
    let refusal = || {
        Failure::new(
            403,
            "No account or invitation has the verified e-mail address that you signed in with. Ask an administrator.",
        )
    };
    linked().await?.map(|(id,)| id).ok_or_else(refusal)
}
