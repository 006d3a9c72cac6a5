//! Sessions and API tokens.

use super::{hash_of, secret};
use crate::domain::protocol::Failure;
use crate::domain::team::{Access, NewToken, Token, Tokens};
use crate::server::db::{Argument, Statement, sql};
use crate::server::{App, Caller, Result, new_id, now_ms};

pub const SESSION_SECONDS: i64 = 30 * 86_400;
const TOKEN_PREFIX: &str = "hw_";

/// Whose the secret is. One that is unknown, expired or revoked is no one's.
pub async fn identify(app: &App, secret: Option<&str>) -> Result<Caller> {
    let Some(secret) = secret else { return Ok(if app.accounts.are_on { Caller::default() } else { Caller::local() }) };
    let found = sql!(
        "SELECT user_id, token, name, coalesce(admin, 1) FROM credentials LEFT JOIN users ON users.id = user_id
         WHERE hash = $1 AND coalesce(disabled, 0) = 0 AND (expires_at IS NULL OR expires_at > $2)",
        hash_of(secret),
        now_ms()
    );
    let Some((id, token, name, admin)) = app.db.row::<(String, Option<String>, Option<String>, i64)>(found).await?
    else {
        return Ok(Caller::default());
    };
    Ok(Caller { id, name, admin: admin != 0, token: token.as_deref().map(serde_json::from_str).transpose()? })
}

pub(super) async fn begin_session(app: &App, user: &str) -> Result<String> {
    let (secret, now) = (secret(), now_ms());
    app.db
        .write([sql!(
            "INSERT INTO credentials VALUES ($1, $2, NULL, $3, $4)",
            hash_of(&secret),
            user,
            now + 1_000 * SESSION_SECONDS,
            now
        )])
        .await?;
    Ok(secret)
}

pub(super) fn end_sessions(user: &str) -> Statement {
    sql!("DELETE FROM credentials WHERE user_id = $1 AND token IS NULL", user)
}

pub async fn sign_out(app: &App, caller: &Caller, secret: &str, everywhere: bool) -> Result<()> {
    Ok(app
        .db
        .write([if everywhere {
            end_sessions(&caller.id)
        } else {
            sql!("DELETE FROM credentials WHERE hash = $1", hash_of(secret))
        }])
        .await?)
}

pub async fn create_token(
    app: &App,
    caller: &Caller,
    name: &str,
    scopes: Option<Vec<Access>>,
    daily_usd: Option<f64>,
) -> Result<NewToken> {
    let (scopes, daily_usd) =
        (scopes.unwrap_or(Token::DEFAULT_SCOPES.into()), daily_usd.unwrap_or(Token::DEFAULT_DAILY_USD));
    if scopes.is_empty() || scopes.iter().any(|scope| !Access::SCOPES.contains(scope)) {
        return Err(Failure::bad_request("A token has one or more of the scopes read, edit, run and admin."));
    }
    if !(1..=100).contains(&name.trim().chars().count()) || !(0.0..1e9).contains(&daily_usd) {
        return Err(Failure::bad_request(
            "A token has a name of 1 to 100 characters, and a daily cap of zero dollars or more.",
        ));
    }
    if !caller.admin && (scopes.contains(&Access::Admin) || daily_usd > Token::DEFAULT_DAILY_USD) {
        let most = crate::domain::run::dollars(Token::DEFAULT_DAILY_USD);
        return Err(Failure::new(
            403,
            format!("Only an administrator may give a token the scope admin, or a daily cap over {most}."),
        ));
    }
    let scopes = Access::SCOPES.into_iter().filter(|scope| scopes.contains(scope)).collect();
    let (token, secret) = (
        Token { id: new_id(), name: name.trim().to_owned(), scopes, daily_usd },
        format!("{TOKEN_PREFIX}{}", secret()),
    );
    app.db
        .write([sql!(
            "INSERT INTO credentials VALUES ($1, $2, $3, NULL, $4)",
            hash_of(&secret),
            &caller.id,
            Argument::json(&token)?,
            now_ms()
        )])
        .await?;
    Ok(NewToken { id: token.id, token: secret })
}

pub async fn tokens(app: &App, caller: &Caller) -> Result<Tokens> {
    Ok(Tokens {
        tokens: app
            .db
            .records(sql!(
                "SELECT token FROM credentials WHERE user_id = $1 AND token IS NOT NULL ORDER BY created_at",
                &caller.id
            ))
            .await?,
    })
}

pub async fn revoke_token(app: &App, caller: &Caller, id: &str) -> Result<Tokens> {
    let token = tokens(app, caller)
        .await?
        .tokens
        .into_iter()
        .find(|token| token.id == id)
        .ok_or_else(|| Failure::not_found("token"))?;
    app.db
        .write([sql!(
            "DELETE FROM credentials WHERE user_id = $1 AND token LIKE $2",
            &caller.id,
            format!("{{\"id\":\"{}\"%", token.id)
        )])
        .await?;
    tokens(app, caller).await
}
