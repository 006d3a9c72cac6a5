//! fal's queue.

use reqwest::Method;
use serde_json::{Value, json};

use super::super::trouble::{self, Trouble};
use super::super::{Connection, items};
use super::{Job, Order, Setback, checked_id, chosen};
use crate::domain::catalog::Task;

/// fal has nothing free to ask that needs the key, except after a request that does not exist.
pub async fn test(connection: &Connection) -> Result<(), Trouble> {
    let request =
        connection.request(Method::GET, "fal-ai/flux-2/requests/00000000-0000-0000-0000-000000000000/status")?;
    match trouble::send(request.timeout(super::super::LISTING_TIMEOUT)).await {
        Err(trouble) if trouble.code() != Some(404) => Err(trouble),
        _ => Ok(()),
    }
}

pub async fn submit(order: Order<'_>) -> Result<Job, Setback> {
    let (model, prompt) = (checked_id(order.model)?, order.call.text("prompt"));
    // An endpoint ignores fields that it lacks, so pictures must go to the variant that takes them.
    let variant =
        |needed: bool, signs: &[&str], suffix: &str| match needed && !signs.iter().any(|sign| model.contains(sign)) {
            true => format!("{}/{suffix}", model.trim_end_matches("/text-to-image").trim_end_matches("/text-to-video")),
            false => model.to_owned(),
        };
    let image = order.data_urls("image").await?.pop();
    let (path, input) = match order.task {
        Task::Image => {
            let (images, mask) =
                (order.data_urls("images").await?, order.mask(false).await?.map(|mask| mask.data_url()));
            if mask.is_some() && !["fill", "inpaint"].iter().any(|sign| model.contains(sign)) {
                return Err(format!(
                    "{model} takes no mask. Choose an inpainting model, such as fal/fal-ai/flux-pro/v1/fill."
                )
                .into());
            }
            let path = variant(!images.is_empty(), &["edit", "image-to-", "kontext", "fill", "inpaint"], "edit");
            let size = order.size().map(|(width, height)| json!({"width": width, "height": height}));
            let mut input =
                json!({"prompt": prompt, "mask_url": mask, "image_size": size, "aspect_ratio": order.aspect()});
            match &images[..] {
                [only] if !path.contains("edit") => input["image_url"] = json!(only),
                _ => input["image_urls"] = json!(images),
            }
            (path, input)
        }
        Task::Video => {
            let path = variant(image.is_some(), &["image-to-"], "image-to-video");
            (path, json!({"prompt": prompt, "image_url": image, "aspect_ratio": order.aspect()}))
        }
        Task::RemoveBackground | Task::Upscale => {
            (model.to_owned(), json!({"image_url": image, "scale": order.call.node.number("scale")}))
        }
        Task::Speech => (model.to_owned(), json!({"text": order.call.text("text"), "voice": order.voice()})),
        Task::Text | Task::Any => (model.to_owned(), order.custom_input().await?),
    };
    let queued = order.post(&path, &chosen(input)).await.map_err(|trouble| order.setback(trouble))?;
    let path = |name: &str| order.path_of(&queued[name]);
    Ok(Job { status: path("status_url")?, result: path("response_url")?, cancel: path("cancel_url")? })
}

pub async fn poll(order: Order<'_>, job: &Job) -> Result<Option<Value>, Setback> {
    if order.get(&job.status).await.map_err(|trouble| order.lost_touch(trouble))?["status"] != "COMPLETED" {
        return Ok(None);
    }
    // Completion is not success: the result replays the model's error.
    let output = order.get(&job.result).await.map_err(|trouble| match trouble.code() {
        Some(400 | 422 | 500) => order.refusal("could not make it", trouble.detail()).into(),
        _ => order.lost_touch(trouble),
    })?;
    if items(&output["has_nsfw_concepts"]).any(|flagged| *flagged == true) {
        return Err(Setback::charged(
            order.refusal("blanked the picture", "its safety check flagged it. Reword the prompt."),
        ));
    }
    Ok(Some(output))
}
