//! The real binary. With HOPWIRE_TEST_POSTGRES set to a server's address, each test gets a database there.

use std::io::{BufRead, BufReader, ErrorKind, Read, read_to_string};
use std::net::TcpStream;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use parking_lot::Mutex;
use reqwest::Method;
use serde_json::{Value, json};
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Executor};
use tempfile::TempDir;

use super::eventually;

pub static CLIENT: LazyLock<reqwest::Client> = LazyLock::new(|| {
    reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0).timeout(Duration::from_secs(120)).build().unwrap()
});

pub fn hopwire() -> Command {
    hopwire_under(&[])
}

/// `wrapper` is a command that runs its arguments.
fn hopwire_under(wrapper: &[&str]) -> Command {
    let binary = std::env::var("HOPWIRE_BIN").unwrap_or(env!("CARGO_BIN_EXE_hopwire").to_owned());
    let words = [wrapper, &[&binary]].concat();
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).env_clear();
    command
}

const SERVE: &[&str] = &["serve", "--addr", "127.0.0.1:0"];

pub struct Server {
    /// First, so that it ends before its folder goes.
    process: Reaped,
    pub api: Api,
    pub folder: TempDir,
    pub environment: Environment,
    printed: BufReader<ChildStdout>,
    command: &'static [&'static str],
}

#[derive(Clone, Default)]
pub struct Api {
    address: Arc<Mutex<String>>,
    /// The header that says who is calling.
    credential: Option<(&'static str, String)>,
}

pub type Environment = Vec<(String, String)>;

pub fn environment(variables: &[(&str, &str)]) -> Environment {
    variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

async fn connect(url: &str) -> AnyConnection {
    sqlx::any::install_default_drivers();
    AnyConnection::connect(url).await.unwrap()
}

/// The variable that names a new, empty database.
pub async fn new_postgres_database() -> (String, String) {
    let postgres = std::env::var("HOPWIRE_TEST_POSTGRES").expect("HOPWIRE_TEST_POSTGRES, which scripts/test sets");
    let name = format!("test_{}", fastrand::u64(..));
    let create = AssertSqlSafe(format!("CREATE DATABASE {name}"));
    connect(&format!("{postgres}/postgres")).await.execute(create).await.unwrap();
    ("HOPWIRE_DATABASE_URL".into(), format!("{postgres}/{name}"))
}

/// Adds the database that this round of tests is on.
pub async fn with_database(mut environment: Environment) -> Environment {
    if std::env::var_os("HOPWIRE_TEST_POSTGRES").is_some() {
        environment.push(new_postgres_database().await);
    }
    environment
}

pub fn new_folder() -> TempDir {
    TempDir::with_prefix("hop wire é#").unwrap()
}

pub async fn database_of(folder: &TempDir, environment: &Environment) -> AnyConnection {
    use sqlx::ConnectOptions;
    let sqlite = sqlx::sqlite::SqliteConnectOptions::new().filename(folder.path().join("hopwire.db")).to_url_lossy();
    let postgres = environment.iter().find(|(name, _)| name == "HOPWIRE_DATABASE_URL");
    connect(postgres.map_or(sqlite.as_str(), |(_, url)| url)).await
}

/// Runs a command that should end by itself, and returns all that it printed.
pub async fn command(folder: &TempDir, environment: &Environment, arguments: &[&str]) -> Result<String, String> {
    let mut command = hopwire();
    command.args(arguments).arg("--data-dir").arg(folder.path()).envs(environment.clone());
    let mut process = Reaped(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
    eventually("the command ends", async || process.0.try_wait().unwrap().is_some()).await;
    let printed = read_to_string(process.0.stdout.take().unwrap().chain(process.0.stderr.take().unwrap())).unwrap();
    if process.0.wait().unwrap().success() { Ok(printed) } else { Err(printed) }
}

struct Reaped(Child);

impl Drop for Reaped {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

impl Server {
    pub async fn start(variables: &[(&str, &str)]) -> Self {
        Self::start_in(new_folder(), with_database(environment(variables)).await)
    }

    pub fn start_in(folder: TempDir, environment: Environment) -> Self {
        Self::launch(&[], SERVE, folder, environment)
    }

    pub fn start_under(wrapper: &[&str], environment: Environment) -> Self {
        Self::launch(wrapper, SERVE, new_folder(), environment)
    }

    pub fn launch(
        wrapper: &[&str],
        command: &'static [&'static str],
        folder: TempDir,
        environment: Environment,
    ) -> Self {
        let (process, printed) = Self::spawn(wrapper, command, &folder, &environment);
        let mut server = Self { api: Api::default(), folder, environment, process, printed, command };
        server.wait_until_ready();
        server
    }

    fn spawn(
        wrapper: &[&str],
        command: &[&str],
        folder: &TempDir,
        environment: &Environment,
    ) -> (Reaped, BufReader<ChildStdout>) {
        let mut program = hopwire_under(wrapper);
        program.args(command).arg("--data-dir").arg(folder.path()).envs(environment.clone());
        let mut process = Reaped(program.stdout(Stdio::piped()).spawn().unwrap());
        let printed = BufReader::new(process.0.stdout.take().unwrap());
        (process, printed)
    }

    fn wait_until_ready(&mut self) {
        let line = self.next_line();
        if line != "The worker is taking runs." {
            *self.api.address.lock() = line.strip_prefix("Hopwire is at ").expect("the server starts").to_owned();
        }
    }

    pub fn next_line(&mut self) -> String {
        let mut line = String::new();
        self.printed.read_line(&mut line).unwrap();
        line.trim().to_owned()
    }

    pub fn kill(&mut self) {
        self.process.0.kill().unwrap();
        self.process.0.wait().unwrap();
    }

    pub fn kill_and_restart(&mut self) {
        self.kill();
        (self.process, self.printed) = Self::spawn(&[], self.command, &self.folder, &self.environment);
        self.wait_until_ready();
    }

    pub fn folder_as_it_sees_it(&self) -> std::path::PathBuf {
        format!("/proc/{}/root{}", self.process.0.id(), self.folder.path().display()).into()
    }

    /// Resident bytes.
    pub fn memory_in_use(&self) -> u64 {
        let size =
            Command::new("ps").args(["-o", "rss=", "-p", &self.process.0.id().to_string()]).output().unwrap().stdout;
        String::from_utf8(size).unwrap().trim().parse::<u64>().unwrap() << 10
    }

    pub fn terminate(&self) {
        let signal = format!("kill -TERM {}", self.process.0.id());
        assert!(Command::new("sh").args(["-c", &signal]).status().unwrap().success());
    }

    pub async fn ends_well(&mut self) -> bool {
        eventually("the server ends", async || self.process.0.try_wait().unwrap().is_some()).await;
        self.process.0.wait().unwrap().success()
    }

    pub async fn command(&self, arguments: &[&str]) -> Result<String, String> {
        command(&self.folder, &self.environment, arguments).await
    }

    /// For what no request can do or see.
    pub async fn database(&self) -> AnyConnection {
        database_of(&self.folder, &self.environment).await
    }

    pub async fn sql(&self, statement: &'static str) {
        self.database().await.execute(statement).await.unwrap();
    }

    pub async fn count(&self, query: &'static str) -> i64 {
        sqlx::query_scalar(query).fetch_one(&mut self.database().await).await.unwrap()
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
        format!("{}{path}", self.address.lock())
    }

    pub fn with(&self, header: &'static str, value: String) -> Self {
        Self { address: self.address.clone(), credential: Some((header, value)) }
    }

    /// Sends this caller, and every copy of it, to another server.
    pub fn follow(&self, server: &Api) {
        *self.address.lock() = server.url("");
    }

    /// The same person, on another server.
    pub fn on(&self, server: &Api) -> Self {
        Self { address: server.address.clone(), credential: self.credential.clone() }
    }

    pub fn request(&self, method: Method, path: &str) -> reqwest::RequestBuilder {
        let request = CLIENT.request(method, self.url(path));
        self.credential.iter().fold(request, |request, (name, value)| request.header(*name, value))
    }

    pub async fn workflow(&self) -> Workflow {
        let created = self.ok("workflows/create", json!({"name": "Test"})).await;
        Workflow { api: self.clone(), id: created["id"].as_str().unwrap().to_owned() }
    }

    pub async fn try_post(&self, path: &str, body: Value) -> reqwest::Result<(u16, Value)> {
        let response = self.request(Method::POST, &format!("/api/{path}")).json(&body).send().await?;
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
        self.request(Method::GET, path).send().await.unwrap()
    }

    pub async fn try_upload(&self, bytes: Vec<u8>) -> (u16, Value) {
        let response = self.request(Method::POST, "/api/media/upload").body(bytes).send().await.unwrap();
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
    /// The same workflow, through another person or server.
    pub fn through(&self, api: &Api) -> Self {
        Self { api: api.clone(), id: self.id.clone() }
    }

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
        let request = tungstenite::ClientRequestBuilder::new(url.parse().unwrap());
        let request =
            self.api.credential.iter().fold(request, |request, (name, value)| request.with_header(*name, value));
        let stream = TcpStream::connect(&self.api.url("")["http://".len()..]).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        Socket(tungstenite::client(request, stream).unwrap().0)
    }
}

pub struct Socket(tungstenite::WebSocket<TcpStream>);

impl Socket {
    /// All that arrives, up to an event that holds `text`.
    pub fn until(&mut self, text: &str) -> String {
        let mut heard = String::new();
        while !heard.contains(text) {
            heard += self.0.read().unwrap().to_text().unwrap();
        }
        heard
    }

    /// All that arrives until the server hangs up.
    pub fn rest(&mut self) -> String {
        let mut heard = String::new();
        loop {
            match self.0.read() {
                Ok(message) => heard += message.to_text().unwrap(),
                Err(tungstenite::Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => panic!("still open"),
                Err(_) => return heard,
            }
        }
    }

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
