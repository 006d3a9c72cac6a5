//! Building workflows from graph text, and running them.

use serde_json::{Value, json};

use super::{Api, Workflow, merged};

impl Api {
    pub async fn build(&self, graph: &str) -> Workflow {
        let workflow = self.workflow().await;
        workflow.edit(json!(hopwire::domain::graph::text::parse(graph).unwrap().operations())).await;
        workflow
    }

    pub async fn price(&self, model: &str, price: Value) {
        self.ok("settings/price", json!({"model": model, "price": price})).await;
    }

    pub async fn finished(&self, run: &Value) -> Value {
        self.ok("runs/get", json!({"id": run["id"], "wait": true})).await
    }

    pub async fn bytes(&self, file: &Value) -> Vec<u8> {
        self.fetch(&format!("/media/{}", file["asset"].as_str().unwrap())).await.bytes().await.unwrap().into()
    }

    pub async fn pixels(&self, file: &Value) -> image::RgbaImage {
        image::load_from_memory(&self.bytes(file).await).unwrap().into_rgba8()
    }
}

impl Workflow {
    pub async fn ask(&self, path: &str, extra: Value) -> Value {
        self.api.ok(path, merged(json!({"workflow_id": self.id}), extra)).await
    }

    pub async fn begin(&self) -> Value {
        self.ask("runs/start", json!({})).await
    }

    pub async fn run_with(&self, extra: Value) -> Value {
        self.ask("runs/start", merged(json!({"wait": true}), extra)).await
    }

    pub async fn run(&self) -> Value {
        self.run_with(json!({})).await
    }

    /// The values of the node `out`, from a run that must succeed.
    pub async fn output(&self) -> Value {
        let run = self.run().await;
        assert_eq!(run["status"], "succeeded", "{run}");
        run["outputs"]["out"].clone()
    }

    /// The first error of a run that must fail.
    pub async fn error(&self) -> String {
        let run = self.run().await;
        assert_eq!(run["status"], "failed", "{run}");
        run["errors"][0]["message"].as_str().unwrap().to_owned()
    }

    pub async fn plan(&self) -> Value {
        self.ask("runs/plan", json!({})).await
    }

    /// As the canvas shows it.
    pub async fn node(&self, id: &str) -> Value {
        self.ask("runs/status", json!({"nodes": [id]})).await["nodes"][id].clone()
    }
}
