mod cluster;
mod fake;
mod load;
mod people;
mod runs;
mod server;
mod visitor;

use std::io::Cursor;
use std::time::Duration;

pub use cluster::*;
pub use fake::*;
pub use load::*;
pub use people::*;
use serde_json::{Value, json};
pub use server::*;
pub use visitor::*;

/// A server with a scripted model, and a workflow whose text node `idea` says "a".
pub async fn start() -> (Server, Fake, Workflow) {
    start_as("compatible/test", &[]).await
}

pub async fn start_as(model: &str, environment: &[(&str, &str)]) -> (Server, Fake, Workflow) {
    let fake = Fake::start().await;
    let address = format!("{}/v1", fake.address);
    let server =
        Server::start(&[&[("HOPWIRE_MODEL", model), ("HOPWIRE_MODEL_URL", &address)], environment].concat()).await;
    let workflow = server.workflow().await;
    workflow.edit(json!([add("idea", "text", json!({"text": "a"}))])).await;
    (server, fake, workflow)
}

pub fn add(id: &str, kind: &str, settings: Value) -> Value {
    json!({"op": "add_node", "id": id, "kind": kind, "settings": settings})
}

pub fn set_text(id: &str, text: &str) -> Value {
    json!({"op": "update_node", "id": id, "settings": {"text": text}})
}

pub fn connect(from: &str, to: &str) -> Value {
    json!({"op": "connect", "from": from, "to": to})
}

pub fn png(image: &image::RgbaImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

pub fn red_png(width: u32, height: u32) -> Vec<u8> {
    png(&image::RgbaImage::from_pixel(width, height, [255, 0, 0, 255].into()))
}

pub async fn eventually(what: &str, mut condition: impl AsyncFnMut() -> bool) {
    for _ in 0..6_000 {
        if condition().await {
            return;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("never happened: {what}");
}

#[track_caller]
pub fn assert_has(value: &impl ToString, wanted: &str) {
    assert!(value.to_string().contains(wanted), "{wanted:?} is not in {}", value.to_string());
}
