//! OpenAI's image and speech endpoints, which compatible servers have too.

use reqwest::Method;
use reqwest::multipart::{Form, Part as FormPart};
use serde_json::json;

use super::super::trouble::{self, Trouble};
use super::{Made, Order, Part, Setback, chosen, from_base64};
use crate::domain::catalog::Task;
use crate::domain::run::Usage;
use crate::server::media::{File, extension};

pub async fn make(order: Order<'_>) -> Result<Made, Setback> {
    if order.task == Task::Speech { speech(order).await } else { image(order).await }
}

async fn speech(order: Order<'_>) -> Result<Made, Setback> {
    let body =
        json!({"model": order.model, "input": order.call.text("text"), "voice": order.voice().unwrap_or("alloy")});
    let sound = async {
        trouble::body(order.pay(|| Ok(order.connection.request(Method::POST, "audio/speech")?.json(&body))).await?)
            .await
    };
    Ok(Made { parts: vec![Part::Bytes(sound.await.map_err(|trouble| order.setback(trouble))?)], usage: None })
}

async fn image(order: Order<'_>) -> Result<Made, Setback> {
    let (prompt, images, mask) = (order.call.text("prompt"), order.files("images").await?, order.mask(true).await?);
    let size = order.size().map(|(width, height)| match width.cmp(&height) {
        // The first models take only these.
        std::cmp::Ordering::Greater if order.model.starts_with("gpt-image-1") => "1536x1024".to_owned(),
        std::cmp::Ordering::Less if order.model.starts_with("gpt-image-1") => "1024x1536".to_owned(),
        _ => format!("{width}x{height}"),
    });
    let upload = |file: &File| {
        let part = FormPart::stream_with_length(file.bytes.clone(), file.bytes.len() as u64);
        part.file_name(format!("image.{}", extension(&file.bytes))).mime_str(&file.mime).map_err(|_| Trouble::Garbled)
    };
    let edit = || {
        let mut form = Form::new().text("model", order.model.to_owned()).text("prompt", prompt.to_owned());
        form = size.iter().fold(form, |form, size| form.text("size", size.clone()));
        for (name, file) in images.iter().map(|image| ("image[]", image)).chain(mask.iter().map(|mask| ("mask", mask)))
        {
            form = form.part(name, upload(file)?);
        }
        Ok(order.connection.request(Method::POST, "images/edits")?.multipart(form))
    };
    let answer = match images[..] {
        [] => {
            order
                .post("images/generations", &chosen(json!({"model": order.model, "prompt": prompt, "size": size})))
                .await
        }
        _ => async { trouble::json(order.pay(edit).await?).await }.await,
    };
    let answer = answer.map_err(|trouble| order.setback(trouble))?;
    let (made, usage) = (&answer["data"][0], &answer["usage"]);
    let part = match (made["b64_json"].as_str(), made["url"].as_str()) {
        (Some(encoded), _) => Part::Bytes(from_base64(encoded)?),
        (None, Some(address)) => Part::Address(address.to_owned()),
        (None, None) => Part::Text(answer["error"]["message"].as_str().unwrap_or("it did not say why").to_owned()),
    };
    let usage = usage["input_tokens"]
        .as_u64()
        .zip(usage["output_tokens"].as_u64())
        .map(|(input, output)| Usage { input, output });
    Ok(Made { parts: vec![part], usage })
}
