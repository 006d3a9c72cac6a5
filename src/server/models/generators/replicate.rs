//! Replicate's predictions.

use serde_json::{Value, json};

use super::super::text;
use super::{Job, Order, Setback, checked_id, chosen};
use crate::domain::catalog::Task;

/// What models call their picture inputs.
const IMAGE_FIELDS: &[&str] = &[
    "image_input",
    "input_images",
    "images",
    "image",
    "input_image",
    "start_image",
    "first_frame_image",
    "reference_images",
    "image_prompt",
];

pub async fn submit(order: Order<'_>) -> Result<Job, Setback> {
    let model = checked_id(order.model)?;
    let (name, version) = model.split_once(':').map_or((model, None), |(name, version)| (name, Some(version)));
    let about = async || {
        order.get(&format!("models/{name}")).await.map_err(|trouble| Setback::from(trouble.explain(order.connection)))
    };
    let mut input = match order.task {
        Task::Image | Task::Video => json!({"prompt": order.call.text("prompt"), "aspect_ratio": order.aspect()}),
        Task::RemoveBackground | Task::Upscale => {
            json!({"image": order.data_urls("image").await?.pop(), "scale": order.call.node.number("scale")})
        }
        Task::Speech => json!({"text": order.call.text("text"), "voice_id": order.voice(), "voice": order.voice()}),
        Task::Text | Task::Any => order.custom_input().await?,
    };
    if matches!(order.task, Task::Image | Task::Video)
        && order.call.inputs.iter().any(|(_, item)| item.as_file().is_some())
    {
        attach_pictures(order, &mut input, &about().await?).await?;
    }
    let input = chosen(input);
    let by_version =
        async |version: &str| order.post("predictions", &json!({"version": version, "input": input})).await;
    let prediction = match version {
        Some(version) => by_version(version).await,
        None => match order.post(&format!("models/{name}/predictions"), &json!({"input": input})).await {
            // Only official models run by name.
            Err(trouble) if trouble.code() == Some(404) => {
                by_version(text(&about().await?["latest_version"]["id"])).await
            }
            answer => answer,
        },
    };
    let urls = &prediction.map_err(|trouble| order.setback(trouble))?["urls"];
    Ok(Job { status: order.path_of(&urls["get"])?, result: String::new(), cancel: order.path_of(&urls["cancel"])? })
}

/// A model ignores fields that it lacks, so its schema decides where pictures go.
async fn attach_pictures(order: Order<'_>, input: &mut Value, about: &Value) -> Result<(), String> {
    let fields = &about["latest_version"]["openapi_schema"]["components"]["schemas"]["Input"]["properties"];
    let lacking = |what: &str| format!("{} takes {what}. Choose another model, or use an Any model node.", order.model);
    let (name, images) = match order.task {
        Task::Video => {
            (IMAGE_FIELDS.iter().find(|name| fields[**name]["type"] == "string"), order.data_urls("image").await?)
        }
        _ => (IMAGE_FIELDS.iter().find(|name| !fields[**name].is_null()), order.data_urls("images").await?),
    };
    let name = *name.ok_or_else(|| lacking("no image that Hopwire knows how to send"))?;
    input[name] = match &images[..] {
        _ if fields[name]["type"] == "array" => json!(images),
        [only] => json!(only),
        _ => return Err(lacking("only one image")),
    };
    if let Some(mask) = order.mask(false).await? {
        fields.get("mask").ok_or_else(|| lacking("no mask"))?;
        input["mask"] = mask.data_url().into();
    }
    Ok(())
}

pub async fn poll(order: Order<'_>, job: &Job) -> Result<Option<Value>, Setback> {
    let mut prediction = order.get(&job.status).await.map_err(|trouble| order.lost_touch(trouble))?;
    match text(&prediction["status"]) {
        "starting" | "processing" => Ok(None),
        "succeeded" => Ok(Some(prediction["output"].take())),
        ending => Err(order.refusal("could not make it", prediction["error"].as_str().unwrap_or(ending)).into()),
    }
}
