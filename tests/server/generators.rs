use serde_json::json;

use crate::support::*;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

const PROMPT: &str = r#"idea = text(text: "A jar") photo = image(asset: "sample:logo.png") out = output(value: made)"#;
const MP4: &[u8] = b"\0\0\0\x18ftypisom\0\0\x02\0isommp41 and so on";
const MP3: &[u8] = b"ID3\x04\0\0\0\0\0\0 and so on";

async fn provider(id: &str, variable: &str, node: &str) -> (Server, Fake, Workflow) {
    let fake = Fake::start().await;
    let server =
        Server::start(&[(variable, "secret"), (&format!("HOPWIRE_{}_URL", id.to_uppercase()), &fake.address)]).await;
    let workflow = server.build(&format!("{PROMPT} made = {node}")).await;
    (server, fake, workflow)
}

fn encoded() -> String {
    BASE64_STANDARD.encode(red_png(3, 2))
}

fn pngs_in(form: &[u8]) -> Vec<image::RgbaImage> {
    let starts = (0..form.len()).filter(|at| form[*at..].starts_with(b"\x89PNG"));
    starts.map(|at| image::load_from_memory(&form[at..]).unwrap().into_rgba8()).collect()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn openai_generates_and_is_billed_by_its_usage() {
    let (server, fake, workflow) =
        provider("openai", "OPENAI_API_KEY", r#"generate_image(prompt: idea, aspect: "16:9")"#).await;
    let image =
        status(200, json!({"data": [{"b64_json": encoded()}], "usage": {"input_tokens": 0, "output_tokens": 1000}}));
    fake.script([status(429, json!({})).header("retry-after", "0"), image]);
    let run = workflow.run().await;
    assert_eq!((server.pixels(&run["outputs"]["out"][0]).await.dimensions(), &run["cost_usd"]), ((3, 2), &json!(0.03)));
    assert_eq!(
        (fake.last().line, fake.last().body),
        (
            "POST /v1/images/generations".into(),
            json!({"model": "gpt-image-2.6-flare", "prompt": "A jar", "size": "1280x720"})
        )
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn openai_edits_with_a_mask_sized_like_the_image_and_clear_where_to_repaint() {
    let (server, fake, workflow) =
        provider("openai", "OPENAI_API_KEY", "generate_image(prompt: idea, images: [photo])").await;
    let mask = server
        .upload(png(&image::RgbaImage::from_fn(16, 16, |x, _| if x < 8 { [255; 4] } else { [0, 0, 0, 255] }.into())))
        .await;
    workflow.edit(json!([add("mask", "image", json!({"asset": mask})), connect("mask", "made.mask")])).await;
    fake.script([status(200, json!({"data": [{"b64_json": encoded()}]}))]);
    workflow.output().await;
    let request = fake.last();
    let [image, mask] = &pngs_in(&request.bytes)[..] else { panic!("two files") };
    assert_eq!(
        (request.line.as_str(), mask.dimensions(), mask[(10, 10)][3], mask[(250, 10)][3]),
        ("POST /v1/images/edits", image.dimensions(), 0, 255)
    );
    assert_has(&String::from_utf8_lossy(&request.bytes), "name=\"image[]\"");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_paid_request_is_not_repeated_and_a_refusal_shows_on_the_node() {
    let (_server, fake, workflow) = provider("openai", "OPENAI_API_KEY", "generate_image(prompt: idea)").await;
    fake.script([
        status(500, json!({})),
        status(200, json!({"data": []})),
        status(400, json!({"error": {"message": "Rejected by the safety system"}})),
    ]);
    for (calls, cause) in [(1, "overloaded or failing"), (2, "OpenAI gave no image"), (3, "safety system")] {
        assert_has(&workflow.error().await, cause);
        assert_has(&workflow.node("made").await["error"], cause);
        assert_eq!(fake.count(), calls);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn openai_speaks_when_a_model_is_named() {
    let (server, fake, workflow) =
        provider("openai", "OPENAI_API_KEY", r#"generate_speech(text: idea, model: "openai/tts-1")"#).await;
    fake.script([raw(200, MP3)]);
    assert_eq!(server.bytes(&workflow.output().await[0]).await, MP3);
    assert_eq!(fake.last().body, json!({"model": "tts-1", "input": "A jar", "voice": "alloy"}));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn gemini_skips_drafts_and_explains_a_200_with_no_image() {
    let (server, fake, workflow) =
        provider("gemini", "GEMINI_API_KEY", r#"generate_image(prompt: idea, images: [photo], aspect: "4:3")"#).await;
    let candidate = |candidate| status(200, json!({"candidates": [candidate]}));
    let draft = json!({"thought": true, "inlineData": {"data": BASE64_STANDARD.encode(red_png(9, 9))}});
    fake.script([
        status(200, json!({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}})),
        candidate(json!({"finishReason": "IMAGE_SAFETY"})),
        candidate(json!({"finishReason": "STOP", "content": {"parts": [draft, {"text": "I cannot draw that."}]}})),
        candidate(json!({"content": {"parts": [{"inlineData": {"data": encoded()}}, draft]}})),
    ]);
    for cause in ["PROHIBITED_CONTENT", "IMAGE_SAFETY", "gave no image: I cannot draw that."] {
        assert_has(&workflow.error().await, cause);
    }
    assert_eq!(server.pixels(&workflow.output().await[0]).await.width(), 3);
    let body = fake.last().body;
    assert_eq!(
        body["generationConfig"],
        json!({"responseModalities": ["TEXT", "IMAGE"], "imageConfig": {"aspectRatio": "4:3"}})
    );
    assert_eq!(body["contents"][0]["parts"][0]["inlineData"]["mimeType"], "image/png");
}

/// fal's queue. Its own addresses name another host, to which nothing may go.
fn queue(fake: &Fake, state: &'static str, result: Answer) {
    fake.respond(move |request| match request.line.as_str() {
        "GET /app/requests/1/status" => status(if state == "COMPLETED" { 200 } else { 202 }, json!({"status": state})),
        "GET /app/requests/1" => result.clone(),
        "GET /file.png" => raw(200, red_png(3, 2)),
        "GET /file.mp4" => raw(200, MP4),
        "GET /file.mp3" => raw(200, MP3),
        _ => {
            let at = |path| format!("http://queue.invalid/app/requests/1{path}");
            status(200, json!({"status_url": at("/status"), "response_url": at(""), "cancel_url": at("/cancel")}))
        }
    });
}

fn without_files(mut body: Value) -> Value {
    fn walk(value: &mut Value) {
        match value {
            Value::String(text) if text.starts_with("data:image/png;base64,") => *text = "PNG".into(),
            Value::Array(values) => values.iter_mut().for_each(walk),
            Value::Object(fields) => fields.values_mut().for_each(walk),
            _ => {}
        }
    }
    walk(&mut body);
    body
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn fal_gets_each_task_at_its_endpoint() {
    let custom = r#"any_model(model: "fal/x/y", p: idea, i: photo, input: "{\"prompt\": \"Say @p\", \"refs\": [\"@i\"], \"steps\": 4}")"#;
    let cases = [
        ("generate_image(prompt: idea)", "fal-ai/flux-2", json!({"prompt": "A jar"}), "images", "png"),
        (
            "generate_image(prompt: idea, images: [photo])",
            "fal-ai/flux-2/edit",
            json!({"prompt": "A jar", "image_urls": ["PNG"]}),
            "images",
            "png",
        ),
        ("remove_background(image: photo)", "fal-ai/birefnet/v2", json!({"image_url": "PNG"}), "image", "png"),
        ("upscale(image: photo, scale: 4)", "fal-ai/esrgan", json!({"image_url": "PNG", "scale": 4}), "image", "png"),
        (
            "generate_video(prompt: idea, image: photo)",
            "fal-ai/veo3.1/lite/image-to-video",
            json!({"prompt": "A jar", "image_url": "PNG"}),
            "video",
            "mp4",
        ),
        ("generate_speech(text: idea)", "fal-ai/elevenlabs/tts/eleven-v3", json!({"text": "A jar"}), "audio", "mp3"),
        (custom, "x/y", json!({"prompt": "Say A jar", "refs": ["PNG"], "steps": 4}), "anything", "mp4"),
    ];
    for (node, path, input, field, extension) in cases {
        let (server, fake, workflow) = provider("fal", "FAL_KEY", node).await;
        queue(&fake, "COMPLETED", status(200, json!({field: {"url": format!("{}/file.{extension}", fake.address)}})));
        let file = &workflow.output().await[0];
        let [submission, _status, _result, download] = &fake.requests()[..] else { panic!("{:?}", fake.lines()) };
        assert_eq!((&submission.line, without_files(submission.body.clone())), (&format!("POST /{path}"), input));
        assert!(submission.headers["authorization"] == "Key secret" && !download.headers.contains_key("authorization"));
        let part = CLIENT
            .get(server.url(&format!("/media/{}", file["asset"].as_str().unwrap())))
            .header("range", "bytes=1-3")
            .send()
            .await
            .unwrap();
        assert_eq!((part.status().as_u16(), &part.bytes().await.unwrap()[..]), (206, &server.bytes(file).await[1..4]));
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_fal_job_is_resumed_after_a_kill_and_cancelled_by_stop() {
    let (mut server, fake, workflow) = provider("fal", "FAL_KEY", "generate_image(prompt: idea)").await;
    let result = status(200, json!({"images": [{"url": format!("data:image/png;base64,{}", encoded())}]}));
    queue(&fake, "IN_QUEUE", result.clone());
    let run = workflow.begin().await;
    fake.reached(2).await;
    server.kill();
    queue(&fake, "COMPLETED", result.clone());
    server.kill_and_restart();
    let run = server.finished(&run).await;
    assert_eq!((&run["status"], &run["cost_usd"]), (&json!("succeeded"), &json!(0.012)));
    assert_eq!(fake.lines().iter().filter(|line| line.starts_with("POST")).count(), 1);

    queue(&fake, "IN_PROGRESS", result);
    let (before, run) = (fake.count(), workflow.ask("runs/start", json!({"again": ["made"]})).await);
    fake.reached(before + 1).await;
    server.ok("runs/stop", json!({"id": run["id"]})).await;
    assert_eq!(fake.last().line, "PUT /app/requests/1/cancel");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_completed_fal_job_may_still_have_failed_or_point_somewhere_private() {
    let (_server, fake, workflow) = provider("fal", "FAL_KEY", "generate_image(prompt: idea)").await;
    let private = Fake::start().await;
    let at = |address: &str| status(200, json!({"images": [{"url": format!("{address}/moved")}]}));
    let cases = [
        (status(422, json!({"detail": [{"msg": "prompt is too long"}]})), "prompt is too long"),
        (status(200, json!({"images": [], "has_nsfw_concepts": [true]})), "safety check"),
        (at(&private.address), "address is private"),
        (at(&private.address.replace("127.0.0.1", "localhost")), "address is private"),
    ];
    for (result, cause) in cases {
        queue(&fake, "COMPLETED", result);
        assert_has(&workflow.error().await, cause);
    }
    let queued =
        status(200, json!({"status_url": fake.address, "response_url": fake.address, "cancel_url": fake.address}));
    fake.script([
        queued,
        status(200, json!({"status": "COMPLETED"})),
        at(&fake.address),
        raw(302, "").header("location", &private.address),
    ]);
    assert_has(&workflow.error().await, "address is private");
    assert_eq!(private.count(), 0);
}

fn prediction(fake: &Fake) -> Answer {
    status(
        201,
        json!({"urls": {"get": format!("{}/v1/predictions/p", fake.address), "cancel": format!("{}/v1/predictions/p/cancel", fake.address)}}),
    )
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn replicate_follows_the_models_schema_and_falls_back_to_its_version() {
    let (server, fake, workflow) = provider(
        "replicate",
        "REPLICATE_API_TOKEN",
        r#"generate_image(prompt: idea, images: [photo], model: "replicate/some/model")"#,
    )
    .await;
    let about = |fields| {
        status(
            200,
            json!({"latest_version": {"id": "v9", "openapi_schema": {"components": {"schemas": {"Input": {"properties": fields}}}}}}),
        )
    };
    fake.script([about(json!({"prompt": {}}))]);
    assert_has(&workflow.error().await, "takes no image");

    let about = about(json!({"input_image": {"type": "string"}}));
    let done = status(200, json!({"status": "succeeded", "output": [format!("{}/file", fake.address)]}));
    fake.script([
        about.clone(),
        status(404, json!({})),
        about,
        prediction(&fake),
        status(200, json!({"status": "processing"})),
        done,
        raw(200, red_png(3, 2)),
    ]);
    assert_eq!(server.pixels(&workflow.output().await[0]).await.width(), 3);
    let requests = fake.requests();
    assert_eq!(
        (requests[2].line.as_str(), requests[4].line.as_str()),
        ("POST /v1/models/some/model/predictions", "POST /v1/predictions")
    );
    assert_eq!(
        without_files(requests[4].body.clone()),
        json!({"version": "v9", "input": {"prompt": "A jar", "input_image": "PNG"}})
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn replicate_reports_failure_gives_text_and_is_cancelled() {
    let (server, fake, workflow) =
        provider("replicate", "REPLICATE_API_TOKEN", r#"any_model(model: "replicate/a/b:v1", input: "{}")"#).await;
    fake.script([prediction(&fake), status(200, json!({"status": "failed", "error": "Out of memory"}))]);
    assert_has(&workflow.error().await, "Out of memory");
    fake.script([
        prediction(&fake),
        status(200, json!({"status": "succeeded", "output": ["Hel", "lo"]})),
        prediction(&fake),
    ]);
    assert_eq!(workflow.output().await, json!(["Hello"]));
    fake.respond(|_| status(200, json!({"status": "starting"})));
    let run = workflow.ask("runs/start", json!({"again": ["made"]})).await;
    fake.reached(6).await;
    server.ok("runs/stop", json!({"id": run["id"]})).await;
    assert!(fake.lines().contains(&"POST /v1/predictions/p/cancel".to_owned()));
}
