//! Accounts: people, invitations and passwords.

pub mod credentials;
pub mod oidc;

use std::sync::LazyLock;
use std::time::Duration;

use argon2::{Argon2, PasswordHash, PasswordHasher, PasswordVerifier};
use reqwest::Url;

use super::cores::compute;
use super::db::{Db, Statement, sql};
use super::{App, Caller, Config, Result, flood, new_id, now_ms};
use crate::domain::protocol::Failure;
use crate::domain::team::{Invitation, People, Person};

const INVITATION_MS: i64 = 7 * 86_400_000;
const THROTTLE_WINDOW: Duration = Duration::from_secs(15 * 60);

pub struct Accounts {
    pub are_on: bool,
    /// Where people reach Hopwire, without a last slash.
    pub public_origin: Option<String>,
    pub oidc: Option<oidc::Provider>,
}

impl Accounts {
    /// Once there is a user they stay on, so that no way of starting opens everyone's work.
    pub(super) async fn load(db: &Db, config: &Config) -> anyhow::Result<Self> {
        let origin = |typed: &str| {
            let url =
                Url::parse(typed).ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.path() == "/");
            url.map(|url| url.origin().ascii_serialization()).ok_or_else(|| {
                anyhow::anyhow!("HOPWIRE_PUBLIC_URL must be like https://hopwire.example.com, with no path.")
            })
        };
        let public_origin = config.variable("HOPWIRE_PUBLIC_URL").map(origin).transpose()?;
        let oidc = oidc::Provider::from(config, public_origin.as_deref())?;
        Ok(Self {
            are_on: config.listens_beyond_loopback || public_origin.is_some() || has_users(db).await?,
            public_origin,
            oidc,
        })
    }
}

async fn has_users(db: &Db) -> Result<bool> {
    Ok(db.row::<(String,)>(sql!("SELECT id FROM users LIMIT 1")).await?.is_some())
}

fn secret() -> String {
    new_id() + &new_id()
}

fn hash_of(secret: &str) -> String {
    blake3::hash(secret.as_bytes()).to_string()
}

pub(super) fn checked_email(typed: &str) -> Result<String> {
    let email = typed.trim().to_lowercase();
    let is_sound = email.len() <= 254 && !email.contains(|letter: char| letter.is_whitespace() || letter.is_control());
    let has_parts = email.split_once('@').is_some_and(|(name, host)| !name.is_empty() && !host.is_empty());
    (is_sound && has_parts).then_some(email).ok_or_else(|| Failure::bad_request("That is not an e-mail address."))
}

async fn hashed(password: &str) -> Result<String> {
    if !(10..=1_000).contains(&password.chars().count()) {
        return Err(Failure::bad_request("A password has 10 to 1000 characters."));
    }
    let password = password.to_owned();
    compute(move || {
        Argon2::default()
            .hash_password(password.as_bytes())
            .map(|hash| hash.to_string())
            .map_err(|error| error.to_string())
    })
    .await
}

/// As slow with no hash as with one, so that the time does not tell who has an account.
async fn matches(password: &str, hash: Option<String>) -> Result<bool> {
    static DECOY: LazyLock<String> = LazyLock::new(|| {
        Argon2::default().hash_password(secret().as_bytes()).map(|hash| hash.to_string()).unwrap_or_default()
    });
    let password = password.to_owned();
    compute(move || {
        Ok(PasswordHash::new(hash.as_ref().unwrap_or(&DECOY))
            .is_ok_and(|hash| Argon2::default().verify_password(password.as_bytes(), &hash).is_ok()))
    })
    .await
}

async fn throttle(app: &App, who: &str, address: &str) -> Result<()> {
    let limits = [
        (format!("sign in {who} {address}"), 10),
        (format!("sign in {who}"), 100),
        (format!("sign in from {address}"), 300),
    ];
    flood::admit(app, &limits, THROTTLE_WINDOW, "That is too many attempts. Try again in a quarter of an hour.").await
}

/// Returns a session's secret.
pub async fn sign_in(app: &App, email: &str, password: &str, address: &str) -> Result<String> {
    let email = checked_email(email)?;
    throttle(app, &email, address).await?;
    let (id, hash): (Option<String>, Option<Option<String>>) =
        app.db.row(sql!("SELECT id, password FROM users WHERE email = $1 AND disabled = 0", &email)).await?.unzip();
    match (matches(password, hash.flatten()).await?, id) {
        (true, Some(id)) => credentials::begin_session(app, &id).await,
        _ => Err(Failure::new(401, "The e-mail address or the password is wrong.")),
    }
}

/// Ends every session, and returns a new one's secret.
pub async fn change_password(app: &App, caller: &Caller, old: &str, new: &str, address: &str) -> Result<String> {
    throttle(app, &caller.id, address).await?;
    let (hash,): (Option<String>,) = app
        .db
        .row(sql!("SELECT password FROM users WHERE id = $1", &caller.id))
        .await?
        .ok_or_else(|| Failure::not_found("account"))?;
    if !matches(old, hash).await? {
        return Err(Failure::bad_request("The present password is wrong."));
    }
    app.db
        .write([
            sql!("UPDATE users SET password = $2 WHERE id = $1", &caller.id, hashed(new).await?),
            credentials::end_sessions(&caller.id),
        ])
        .await?;
    credentials::begin_session(app, &caller.id).await
}

async fn add_invitation(app: &App, email: Option<String>, admin: bool) -> Result<Invitation> {
    let secret = secret();
    let older = sql!("DELETE FROM invitations WHERE email = $1", email.clone());
    app.db
        .write([
            older,
            sql!(
                "INSERT INTO invitations VALUES ($1, $2, $3, $4)",
                hash_of(&secret),
                email,
                admin,
                now_ms() + INVITATION_MS
            ),
        ])
        .await?;
    Ok(Invitation { path: format!("/join/{secret}") })
}

/// For someone who has an account, it sets a new password.
pub async fn invite(app: &App, email: &str, admin: bool) -> Result<Invitation> {
    if !app.accounts.are_on {
        return Err(Failure::conflict("Accounts are off. Set HOPWIRE_PUBLIC_URL to turn them on."));
    }
    add_invitation(app, Some(checked_email(email)?), admin).await
}

/// The link for the first administrator, while there is none.
pub async fn first_invitation(app: &App) -> Result<Option<Invitation>> {
    if app.accounts.are_on && !has_users(&app.db).await? {
        add_invitation(app, None, true).await.map(Some)
    } else {
        Ok(None)
    }
}

/// Its address, if it is for a certain one, and whether it makes an administrator.
pub async fn invitation(app: &App, secret: &str) -> Result<(Option<String>, bool)> {
    let found =
        sql!("SELECT email, admin FROM invitations WHERE hash = $1 AND expires_at > $2", hash_of(secret), now_ms());
    let found: Option<(Option<String>, i64)> = app.db.row(found).await?;
    found.map(|(email, admin)| (email, admin != 0)).ok_or_else(|| {
        Failure::new(404, "This link has been used, or has expired. Ask an administrator for a new one.")
    })
}

pub async fn id_of(app: &App, email: &str) -> Result<Option<String>> {
    Ok(app.db.row(sql!("SELECT id FROM users WHERE email = $1", email)).await?.map(|(id,)| id))
}

/// With the hash of an `invitation`, only while that stands.
fn add_user(
    id: &str,
    email: &str,
    name: &str,
    admin: bool,
    password: Option<String>,
    invitation: Option<String>,
) -> Statement {
    let name: String = name.replace(char::is_control, " ").trim().chars().take(80).collect();
    let name = Some(&*name).filter(|name| !name.is_empty()).or(email.split('@').next());
    sql!(
        "INSERT INTO users (id, email, name, admin, disabled, password) SELECT $1, $2, $3, $4, 0, $5
         WHERE $6 IS NULL OR EXISTS (SELECT 1 FROM invitations WHERE hash = $6)",
        id,
        email,
        name.unwrap_or(email),
        admin,
        password,
        invitation
    )
}

/// Inherits all that was made without accounts.
pub async fn create_first_administrator(app: &App, email: &str, name: &str, password: &str) -> Result<String> {
    let (id, links) = (Caller::local().id, sql!("DELETE FROM invitations WHERE email IS NULL"));
    match app
        .db
        .write([add_user(&id, &checked_email(email)?, name, true, Some(hashed(password).await?), None), links])
        .await
    {
        Err(error) if error.is_duplicate => {
            Err(Failure::conflict("There is an administrator already, who can invite others."))
        }
        written => Ok(written.map(|()| id)?),
    }
}

/// Returns a session's secret.
pub async fn join(app: &App, secret: &str, email: &str, name: &str, password: &str) -> Result<String> {
    let (Some(email), admin) = invitation(app, secret).await? else {
        return credentials::begin_session(app, &create_first_administrator(app, email, name, password).await?).await;
    };
    let hash = hashed(password).await?;
    let known = id_of(app, &email).await?;
    let id = known.clone().unwrap_or_else(new_id);
    let write = match known {
        Some(_) => sql!(
            "UPDATE users SET password = $2 WHERE id = $1 AND EXISTS (SELECT 1 FROM invitations WHERE hash = $3)",
            &id,
            hash,
            hash_of(secret)
        ),
        None => add_user(&id, &email, name, admin, Some(hash), Some(hash_of(secret))),
    };
    // In one commit, so that a fault cannot use up the link for nothing. Of two at once, the second changes no row.
    let sessions = "DELETE FROM credentials WHERE user_id = $1 AND token IS NULL AND EXISTS (SELECT 1 FROM invitations WHERE hash = $2)";
    let writes = vec![
        write,
        sql!(sessions, &id, hash_of(secret)),
        sql!("DELETE FROM invitations WHERE hash = $1", hash_of(secret)),
    ];
    let used = Failure::new(404, "This link has been used. Ask an administrator for a new one.");
    match app.db.write_counting(writes).await {
        Ok(0) => return Err(used),
        Err(error) if error.is_duplicate => return Err(used),
        written => written?,
    };
    credentials::begin_session(app, &id).await
}

pub async fn people(app: &App, caller: &Caller) -> Result<People> {
    let everyone = sql!(
        "SELECT email, name, admin, disabled, CAST(0 AS BIGINT), id FROM users UNION ALL
         SELECT email, '', admin, 0, 1, '' FROM invitations WHERE expires_at > $1 AND email IS NOT NULL AND email NOT IN (SELECT email FROM users) ORDER BY 1",
        now_ms()
    );
    let person = |(email, name, admin, disabled, invited, id): (_, _, i64, i64, i64, String)| Person {
        email,
        name,
        admin: admin != 0,
        disabled: disabled != 0,
        invited: invited != 0,
        is_you: id == caller.id,
    };
    Ok(People { people: app.db.rows(everyone).await?.into_iter().map(person).collect() })
}

/// A disabled person's sessions, tokens and invitation stop working, and their work stays.
pub async fn update_person(app: &App, caller: &Caller, email: &str, admin: bool, disabled: bool) -> Result<People> {
    let email = checked_email(email)?;
    let mut writes = vec![sql!(
        "UPDATE users SET admin = $2, disabled = $3 WHERE email = $1 AND id <> $4",
        &email,
        admin,
        disabled,
        &caller.id
    )];
    writes.extend(disabled.then(|| sql!("DELETE FROM invitations WHERE email = $1", &email)));
    if app.db.write_counting(writes).await? == 0 {
        return Err(Failure::bad_request(
            "Name someone else who has an account. Another administrator has to change yours.",
        ));
    }
    people(app, caller).await
}
