//! Accounts, and calling as one person or token.

use reqwest::Method;
use serde_json::{Value, json};

use super::{Api, Environment, Fake, Server, Workflow, environment, new_folder, with_database};

pub const PASSWORD: &str = "correct horse";
pub const PUBLIC_URL: &str = "https://hopwire.test";

pub fn email(name: &str) -> String {
    format!("{name}@example.com")
}

/// Turns accounts on, with a scripted model.
pub fn team_environment(fake: &Fake) -> Environment {
    let address = format!("{}/v1", fake.address);
    environment(&[
        ("HOPWIRE_PUBLIC_URL", PUBLIC_URL),
        ("HOPWIRE_MODEL", "compatible/test"),
        ("HOPWIRE_MODEL_URL", &address),
    ])
}

/// A server with accounts, its model, and its administrator.
pub async fn start_team() -> (Server, Fake, Api) {
    let fake = Fake::start().await;
    let mut server = Server::start_in(new_folder(), with_database(team_environment(&fake)).await);
    let admin = server.first_administrator().await;
    (server, fake, admin)
}

impl Server {
    pub async fn first_administrator(&mut self) -> Api {
        let link = self.next_line();
        self.join(&link, "admin").await.unwrap()
    }
}

impl Api {
    /// Whoever the answer's cookie is for, or else the status.
    pub async fn session(&self, path: &str, body: Value) -> Result<Api, u16> {
        let response = self.request(Method::POST, &format!("/api/session/{path}")).json(&body).send().await.unwrap();
        let cookie = response.headers().get("set-cookie").ok_or(response.status().as_u16())?;
        Ok(self.with("cookie", cookie.to_str().unwrap().split(';').next().unwrap().to_owned()))
    }

    pub async fn join(&self, link: &str, name: &str) -> Result<Api, u16> {
        let invitation = link.rsplit('/').next();
        self.session(
            "join",
            json!({"invitation": invitation, "email": email(name), "name": name, "password": PASSWORD}),
        )
        .await
    }

    pub async fn sign_in(&self, name: &str, password: &str) -> Result<Api, u16> {
        self.session("begin", json!({"email": email(name), "password": password})).await
    }

    pub async fn invite(&self, name: &str) -> String {
        self.ok("people/invite", json!({"email": email(name)})).await["path"].as_str().unwrap().to_owned()
    }

    pub async fn colleague(&self, name: &str) -> Api {
        self.join(&self.invite(name).await, name).await.unwrap()
    }

    pub async fn token(&self, extra: Value) -> Api {
        let created = self.ok("tokens/create", super::merged(json!({"name": "Script"}), extra)).await;
        self.with("authorization", format!("Bearer {}", created["token"].as_str().unwrap()))
    }

    pub async fn is_signed_in(&self) -> bool {
        let (status, answer) = self.post("workflows/list", json!({})).await;
        assert!([200, 401].contains(&status), "{answer}");
        status == 200
    }
}

impl Workflow {
    pub async fn share(&self, name: &str, role: Option<&str>) {
        self.api.ok("workflows/share", json!({"id": self.id, "email": email(name), "role": role})).await;
    }
}
