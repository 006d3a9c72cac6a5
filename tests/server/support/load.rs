//! People who edit, talk, run, upload and chat all at once, send again whatever gets no answer,
//! and check at the end that all that was acknowledged is there, once.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures::StreamExt;
use futures::future::{BoxFuture, join_all};
use parking_lot::Mutex;
use reqwest::Method;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::*;

const STEPS: usize = 12;
const PRICE: f64 = 0.000_01;
const MAY_BE_CHARGED: &str = "may have been charged";

type Check = BoxFuture<'static, ()>;

#[derive(Clone)]
struct Crowd {
    api: Api,
    /// How often the provider was sent each prompt.
    paid: Arc<Mutex<HashMap<String, usize>>>,
    counts: Arc<Counts>,
}

#[derive(Debug, Default)]
pub struct Counts {
    pub answered: AtomicUsize,
    pub unanswered: AtomicUsize,
    /// Answered with the server's own error.
    pub failed: AtomicUsize,
}

pub struct Load {
    stop: CancellationToken,
    people: Vec<tokio::task::JoinHandle<Vec<Check>>>,
    pub counts: Arc<Counts>,
}

impl Load {
    pub async fn begin(server: &Server, fake: &Fake) -> Self {
        server.price("compatible/test", json!({"call": PRICE})).await;
        let crowd = Crowd { api: server.api.clone(), paid: Arc::default(), counts: Arc::default() };
        let paid = crowd.paid.clone();
        fake.respond(move |request| {
            match request.body["messages"].as_array().unwrap().last().unwrap()["role"].as_str() {
                Some("tool") => says("It is done."),
                _ if request.body["tools"].is_array() => {
                    let number: usize = request.prompt().rsplit(' ').next().unwrap().parse().unwrap();
                    edits(json!([count_on(number)]))
                }
                _ => {
                    *paid.lock().entry(request.prompt()).or_default() += 1;
                    says(&format!("[{}]", request.prompt()))
                }
            }
        });
        let stop = CancellationToken::new();
        let person = |part: usize| {
            let (crowd, stop, fake) = (crowd.clone(), stop.clone(), fake.clone());
            tokio::spawn(async move {
                let mut checks = Vec::new();
                while !stop.is_cancelled() {
                    checks.push(match part % 5 {
                        0 => crowd.edit().await,
                        1 => crowd.talk().await,
                        2 => crowd.run().await,
                        3 => crowd.upload().await,
                        _ => crowd.visit().await,
                    });
                    fake.forget_requests();
                }
                checks
            })
        };
        Self { people: (0..8).map(person).collect(), stop, counts: crowd.counts }
    }

    /// Waits for this many more answers.
    pub async fn advance(&self, answers: usize) {
        let wanted = self.counts.answered.load(Ordering::SeqCst) + answers;
        let is_broken = || self.people.iter().any(|person| person.is_finished());
        eventually("the load is answered", async || {
            self.counts.answered.load(Ordering::SeqCst) >= wanted || is_broken()
        })
        .await;
        assert!(!is_broken(), "a person met a wrong answer");
    }

    /// Lets each person finish. Awaiting what it returns checks all their work.
    pub async fn end(self) -> impl Future<Output = ()> {
        self.stop.cancel();
        let checks: Vec<Check> = join_all(self.people).await.into_iter().flat_map(Result::unwrap).collect();
        println!("{} pieces of work; {:?}", checks.len(), self.counts);
        futures::stream::iter(checks).for_each_concurrent(8, |check| check)
    }
}

/// Is refused if the step before it was lost, or if it is applied twice.
fn count_on(number: usize) -> Value {
    json!({"op": "replace_text", "id": "idea", "setting": "text", "old": format!("<{number}>"), "new": format!("<{}>", number + 1)})
}

impl Crowd {
    async fn send(&self, request: impl Fn() -> reqwest::RequestBuilder) -> Value {
        for _ in 0..3_000 {
            let answer = async { request().send().await.map(|response| (response.status(), response)) };
            let counter = match answer.await {
                Ok((status, response)) => match response.json::<Value>().await {
                    Ok(answer) if status.is_success() => {
                        self.counts.answered.fetch_add(1, Ordering::SeqCst);
                        return answer;
                    }
                    Ok(answer) => {
                        assert!(status.is_server_error(), "{answer}");
                        assert!(
                            ["disk space", "could not answer"].iter().any(|words| answer.to_string().contains(words)),
                            "{answer}"
                        );
                        &self.counts.failed
                    }
                    Err(_) => &self.counts.unanswered,
                },
                Err(_) => &self.counts.unanswered,
            };
            counter.fetch_add(1, Ordering::SeqCst);
            tokio::time::sleep(Duration::from_millis(30)).await;
        }
        panic!("the server never recovered");
    }

    async fn post(&self, path: &str, body: Value) -> Value {
        self.send(|| self.api.request(Method::POST, &format!("/api/{path}")).json(&body)).await
    }

    async fn apply(&self, workflow: &Workflow, name: &str, operations: Value) {
        let reply =
            self.post("workflows/edit", json!({"id": workflow.id, "request_id": name, "operations": operations})).await;
        assert_eq!(reply["skipped"], json!([]));
    }

    async fn build(&self, graph: &str) -> Workflow {
        let id = self.post("workflows/create", json!({"name": "Load"})).await["id"].as_str().unwrap().to_owned();
        let workflow = Workflow { api: self.api.clone(), id };
        self.apply(&workflow, "build", json!(hopwire::domain::graph::text::parse(graph).unwrap().operations())).await;
        workflow
    }

    fn counted(workflow: Workflow, messages: usize) -> Check {
        Box::pin(async move {
            let found =
                (workflow.idea().await, workflow.get().await["revision"].clone(), workflow.history().await.len());
            assert_eq!(found, (json!(format!("<{STEPS}>")), json!(STEPS + 1), messages));
        })
    }

    async fn edit(&self) -> Check {
        let workflow = self.build(r#"idea = text(text: "<0>")"#).await;
        for number in 0..STEPS {
            self.apply(&workflow, &number.to_string(), json!([count_on(number)])).await;
        }
        Self::counted(workflow, 0)
    }

    async fn talk(&self) -> Check {
        let workflow = self.build(r#"idea = text(text: "<0>")"#).await;
        for turn in (0..STEPS).map(|number| format!("{} {number}", workflow.id)) {
            let reply = self.post("chat/hop", workflow.hop_body(&turn, 1, json!({}))).await;
            assert_eq!(reply["should_continue"], true, "{reply}");
            assert_eq!(self.post("chat/hop", workflow.hop_body(&turn, 2, json!({}))).await["message"], "It is done.");
        }
        Self::counted(workflow, 2 * STEPS)
    }

    /// No run sends a prompt twice, and every call is in some run's cost.
    async fn run(&self) -> Check {
        let prompts = [0; 3].map(|_| fastrand::u64(..).to_string());
        let graph = format!(
            r#"ideas = list(text: "{}") made = generate_text(prompt: ideas) out = output(value: made)
            logo = image(asset: "sample:logo.png") small = resize(image: logo, width: {}) picture = output(value: small)"#,
            prompts.join("\\n"),
            fastrand::u32(8..60),
        );
        let (workflow, paid) = (self.build(&graph).await, self.paid.clone());
        let run = loop {
            let run = self.post("runs/start", json!({"workflow_id": workflow.id, "wait": true})).await;
            if run["status"] == "succeeded" {
                break run;
            }
            assert!(
                [MAY_BE_CHARGED, "disk space"].iter().any(|words| run["errors"].to_string().contains(words)),
                "{run}"
            );
        };
        Box::pin(async move {
            assert_eq!(
                workflow.api.finished(&run).await["outputs"]["out"],
                json!(prompts.clone().map(|prompt| format!("[{prompt}]")))
            );
            workflow.api.pixels(&run["outputs"]["picture"][0]).await;
            let mut counted = 0;
            for listed in workflow.ask("runs/list", json!({})).await["runs"].as_array().unwrap() {
                let calls =
                    (workflow.api.finished(listed).await["cost_usd"].as_f64().unwrap() / PRICE).round() as usize;
                assert!(calls <= prompts.len(), "one run made {calls} calls");
                counted += calls;
            }
            assert_eq!(workflow.plan().await["estimate"]["calls"], 0);
            let calls: usize = prompts.iter().map(|prompt| paid.lock()[prompt]).sum();
            assert!(calls <= counted, "{calls} calls, {counted} of them counted");
        })
    }

    async fn upload(&self) -> Check {
        let picture = png(&image::RgbaImage::from_fn(24, 24, |_, _| fastrand::u32(..).to_le_bytes().into()));
        let stored = self.send(|| self.api.request(Method::POST, "/api/media/upload").body(picture.clone())).await;
        tokio::time::sleep(Duration::from_millis(20)).await;
        let api = self.api.clone();
        Box::pin(async move { assert_eq!(api.bytes(&stored).await, picture) })
    }

    async fn visit(&self) -> Check {
        let created = self.post("chatbots/create", json!({"name": "Shop", "memory": {"backend": "persistent"}})).await;
        let visitor = Visitor::of(&self.api, created["id"].as_str().unwrap());
        let limits = json!({"visitor_messages_a_minute": 1_000, "address_messages_a_minute": 1_000});
        self.post("chatbots/update", json!({"id": visitor.bot, "settings": {"limits": limits}})).await;
        let saying = |text: &str| visitor.request("deepchat", json!({"messages": [{"role": "user", "text": text}]}));
        // Until one message is answered, each try is a new visitor's.
        while visitor.cookie.lock().is_empty() {
            match saying("hello").send().await.and_then(reqwest::Response::error_for_status) {
                Ok(response) => visitor.keep_cookie(&response),
                Err(error) => assert!(error.status().is_none_or(|status| status.is_server_error()), "{error}"),
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        for text in ["one", "two", "three"] {
            assert_has(&self.send(|| saying(text)).await, &format!("[{text}]"));
        }
        Box::pin(async move {
            // These formats have no request id, so a message whose reply was stored but lost is said again.
            let mut exchanges: Vec<String> = visitor.history().await.chunks(2).map(|pair| pair.join(" ")).collect();
            exchanges.dedup();
            assert_eq!(exchanges, ["hello [hello]", "one [one]", "two [two]", "three [three]"]);
        })
    }
}
