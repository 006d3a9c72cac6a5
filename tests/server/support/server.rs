//! The real binary. With HOPWIRE_TEST_POSTGRES set to a server's address, each test gets a database there.

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use serde_json::{Value, json};
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Executor};
use tempfile::TempDir;

pub static CLIENT: LazyLock<reqwest::Client> = LazyLock::new(|| {
    reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0).timeout(Duration::from_secs(120)).build().unwrap()
});

pub fn hopwire() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hopwire"));
    command.env_clear();
    command
}

pub struct Server {
    pub api: Api,
    pub folder: TempDir,
    pub environment: Vec<(String, String)>,
    process: Child,
}

#[derive(Clone)]
pub struct Api(std::sync::Arc<parking_lot::Mutex<String>>);

async fn connect(url: &str) -> AnyConnection {
    sqlx::any::install_default_drivers();
    AnyConnection::connect(url).await.unwrap()
}

impl Server {
    pub async fn start(environment: &[(&str, &str)]) -> Self {
        let mut environment: Vec<_> =
            environment.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        if let Ok(postgres) = std::env::var("HOPWIRE_TEST_POSTGRES") {
            let name = format!("test_{}", fastrand::u64(..));
            connect(&format!("{postgres}/postgres"))
                .await
                .execute(AssertSqlSafe(format!("CREATE DATABASE {name}")))
                .await
                .unwrap();
            environment.push(("HOPWIRE_DATABASE_URL".into(), format!("{postgres}/{name}")));
        }
        let folder = TempDir::with_prefix("hop wire é#").unwrap();
        let (process, address) = Self::spawn(&folder, &environment);
        Self { api: Api(parking_lot::Mutex::new(address).into()), folder, environment, process }
    }

    fn spawn(folder: &TempDir, environment: &[(String, String)]) -> (Child, String) {
        let mut command = hopwire();
        command.args(["serve", "--addr", "127.0.0.1:0", "--data-dir"]).arg(folder.path()).envs(environment.to_vec());
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        (process, line.trim().strip_prefix("Hopwire is at ").expect("the server starts").to_owned())
    }

    pub fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }

    pub fn kill_and_restart(&mut self) {
        self.kill();
        (self.process, *self.api.0.lock()) = Self::spawn(&self.folder, &self.environment);
    }

    /// For what no request can do or see.
    pub async fn database(&self) -> AnyConnection {
        use sqlx::ConnectOptions;
        let sqlite =
            sqlx::sqlite::SqliteConnectOptions::new().filename(self.folder.path().join("hopwire.db")).to_url_lossy();
        let postgres = self.environment.iter().find(|(name, _)| name == "HOPWIRE_DATABASE_URL");
        connect(postgres.map_or(sqlite.as_str(), |(_, url)| url)).await
    }

    pub async fn sql(&self, statement: &'static str) {
        self.database().await.execute(statement).await.unwrap();
    }

    pub async fn count(&self, query: &'static str) -> i64 {
        sqlx::query_scalar(query).fetch_one(&mut self.database().await).await.unwrap()
    }

    pub async fn workflow(&self) -> Workflow {
        let created = self.ok("workflows/create", json!({"name": "Test"})).await;
        Workflow { api: self.api.clone(), id: created["id"].as_str().unwrap().to_owned() }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

impl std::ops::Deref for Server {
    type Target = Api;
    fn deref(&self) -> &Api {
        &self.api
    }
}

impl Api {
    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.0.lock())
    }

    pub async fn try_post(&self, path: &str, body: Value) -> reqwest::Result<(u16, Value)> {
        let response = CLIENT.post(self.url(&format!("/api/{path}"))).json(&body).send().await?;
        Ok((response.status().as_u16(), response.json().await?))
    }

    pub async fn post(&self, path: &str, body: Value) -> (u16, Value) {
        self.try_post(path, body).await.unwrap()
    }

    pub async fn ok(&self, path: &str, body: Value) -> Value {
        let (status, answer) = self.post(path, body).await;
        assert_eq!(status, 200, "{path}: {answer}");
        answer
    }

    pub async fn fetch(&self, path: &str) -> reqwest::Response {
        CLIENT.get(self.url(path)).send().await.unwrap()
    }

    pub async fn try_upload(&self, bytes: Vec<u8>) -> (u16, Value) {
        let response = CLIENT.post(self.url("/api/media/upload")).body(bytes).send().await.unwrap();
        (response.status().as_u16(), response.json().await.unwrap())
    }

    pub async fn upload(&self, bytes: Vec<u8>) -> String {
        let (_, answer) = self.try_upload(bytes).await;
        answer["asset"].as_str().unwrap_or_else(|| panic!("{answer}")).to_owned()
    }
}

#[derive(Clone)]
pub struct Workflow {
    pub api: Api,
    pub id: String,
}

pub fn merged(mut body: Value, extra: Value) -> Value {
    body.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    body
}

impl Workflow {
    pub async fn get(&self) -> Value {
        self.api.ok("workflows/get", json!({"id": self.id})).await
    }

    pub async fn ids(&self) -> Vec<String> {
        self.get().await["nodes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|node| node["id"].as_str().unwrap().to_owned())
            .collect()
    }

    pub async fn idea(&self) -> Value {
        self.get().await["nodes"][0]["settings"]["text"].clone()
    }

    pub async fn edit(&self, operations: Value) -> Value {
        let body = json!({"id": self.id, "request_id": fastrand::u64(..).to_string(), "operations": operations});
        let reply = self.api.ok("workflows/edit", body).await;
        assert_eq!(reply["skipped"], json!([]));
        reply
    }

    pub fn hop_body(&self, turn: &str, hop: u32, extra: Value) -> Value {
        merged(
            json!({"workflow_id": self.id, "request_id": turn, "hop": hop, "message": format!("message {turn}")}),
            extra,
        )
    }

    pub async fn hop_with(&self, turn: &str, hop: u32, extra: Value) -> Value {
        self.api.ok("chat/hop", self.hop_body(turn, hop, extra)).await
    }

    pub async fn hop(&self, turn: &str, hop: u32) -> Value {
        self.hop_with(turn, hop, json!({})).await
    }

    pub fn spawn_hop(&self, turn: &str, hop: u32) -> tokio::task::JoinHandle<Option<Value>> {
        let (api, body) = (self.api.clone(), self.hop_body(turn, hop, json!({})));
        tokio::spawn(async move { api.try_post("chat/hop", body).await.ok().map(|(_, reply)| reply) })
    }

    /// Takes hops until the turn ends, and returns the last reply.
    pub async fn turn_with(&self, turn: &str, extra: Value) -> Value {
        for hop in 1.. {
            let reply = self.hop_with(turn, hop, extra.clone()).await;
            if reply["should_continue"] == false {
                return reply;
            }
        }
        unreachable!()
    }

    pub async fn turn(&self, turn: &str) -> Value {
        self.turn_with(turn, json!({})).await
    }

    /// As `role: text`.
    pub async fn history(&self) -> Vec<String> {
        let history = self.api.ok("chat/history", json!({"workflow_id": self.id})).await;
        let line =
            |message: &Value| format!("{}: {}", message["role"].as_str().unwrap(), message["text"].as_str().unwrap());
        history["messages"].as_array().unwrap().iter().map(line).collect()
    }

    /// As the editor shows it.
    pub async fn last_turn(&self) -> Value {
        self.api.ok("chat/thread", json!({"workflow_id": self.id})).await["turns"]
            .as_array()
            .unwrap()
            .last()
            .unwrap()
            .clone()
    }

    pub fn listen(&self, since: u64) -> Socket {
        let url = self.api.url(&format!("/live/{}?since={since}", self.id)).replace("http", "ws");
        let stream = TcpStream::connect(&self.api.url("")["http://".len()..]).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        Socket(tungstenite::client(url, stream).unwrap().0)
    }
}

pub struct Socket(tungstenite::WebSocket<TcpStream>);

impl Socket {
    /// The next event of one kind.
    pub fn next(&mut self, kind: &str) -> Value {
        loop {
            let event: Value = serde_json::from_str(self.0.read().unwrap().to_text().unwrap()).unwrap();
            if let Some(found) = event.get(kind) {
                return found.clone();
            }
        }
    }
}
