//! Gemini's pictures. Each edit is a fresh request, so no signature has to go back.

use serde_json::{Value, json};

use super::super::{items, text};
use super::{Made, Order, Part, Setback, checked_id, from_base64};

/// Gemini has no mask of its own.
const MASK_NOTE: &str =
    "The last image is a mask for the first. Change only what is white in it, and keep the rest exactly.";

pub async fn image(order: Order<'_>) -> Result<Made, Setback> {
    let (images, mask) = (order.files("images").await?, order.mask(false).await?);
    let pictures =
        images.iter().chain(&mask).map(|file| json!({"inlineData": {"mimeType": file.mime, "data": file.base64()}}));
    let words = [order.call.text("prompt")]
        .into_iter()
        .chain(mask.as_ref().map(|_| MASK_NOTE))
        .map(|words| json!({"text": words}));
    // With TEXT allowed, a refusal comes with its reason.
    let mut body =
        json!({"contents": [{"role": "user"}], "generationConfig": {"responseModalities": ["TEXT", "IMAGE"]}});
    body["contents"][0]["parts"] = pictures.chain(words).collect();
    if let Some(aspect) = order.aspect() {
        body["generationConfig"]["imageConfig"] = json!({"aspectRatio": aspect});
    }
    let answer = order
        .post(&format!("models/{}:generateContent", checked_id(order.model)?), &body)
        .await
        .map_err(|trouble| order.setback(trouble))?;

    let candidate = &answer["candidates"][0];
    let parts: Vec<&Value> = items(&candidate["content"]["parts"]).filter(|part| part["thought"] != true).collect();
    let part = match parts.iter().rev().find_map(|part| part["inlineData"]["data"].as_str()) {
        Some(encoded) => Part::Bytes(from_base64(encoded)?),
        None => {
            let codes =
                [&answer["promptFeedback"]["blockReason"], &candidate["finishReason"], &candidate["finishMessage"]];
            let said = codes.into_iter().chain(parts.iter().map(|part| &part["text"])).map(text);
            let reason = said.filter(|words| !matches!(words.trim(), "" | "STOP")).collect::<Vec<_>>().join(". ");
            Part::Text(if reason.is_empty() { "it did not say why".to_owned() } else { reason })
        }
    };
    Ok(Made { parts: vec![part], usage: None })
}
