//! The browser's own facilities. Call these from effects and handlers only, never while rendering.

use std::time::Duration;

use leptos::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, Event, File, FileList, HtmlElement, ResizeObserver};

use crate::domain::catalog::Medium;
use crate::domain::protocol::{Failure, MAX_UPLOAD_BYTES, Uploaded};

pub fn random_id() -> String {
    let mut bytes = [0; 12];
    let _ = window().crypto().and_then(|crypto| crypto.get_random_values_with_u8_array(&mut bytes));
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub async fn sleep(milliseconds: u64) {
    gloo_timers::future::sleep(Duration::from_millis(milliseconds)).await;
}

pub fn go_to(path: &str) {
    let _ = window().location().set_href(path);
}

pub fn own_url(path: &str) -> String {
    window().location().origin().unwrap_or_default() + path
}

pub async fn failure_in(response: &gloo_net::http::Response) -> Failure {
    Failure::answered(response.status(), &response.text().await.unwrap_or_default())
}

/// For the routes that are not server functions.
pub async fn post(path: &str, body: &serde_json::Value) -> Result<(), Failure> {
    let send = async {
        let response = gloo_net::http::Request::post(path).json(body)?.send().await?;
        Ok(if response.ok() { Ok(()) } else { Err(failure_in(&response).await) })
    };
    send.await.unwrap_or_else(|_: gloo_net::Error| Err(Failure::unreachable()))
}

pub fn copy(text: &str) {
    let _ = window().navigator().clipboard().write_text(text);
}

pub fn focus(element: &HtmlElement) {
    let _ = element.focus();
}

/// The nearest element, from an event's target upwards, that matches `selector`.
pub fn within(event: &Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?
}

/// For as long as the page lives.
pub fn on_resize(element: &Element, handler: impl FnMut() + 'static) {
    let handler = Closure::<dyn FnMut()>::new(handler).into_js_value();
    if let Ok(observer) = ResizeObserver::new(handler.unchecked_ref()) {
        observer.observe(element);
    }
}

#[derive(Clone, Copy)]
pub enum Storage {
    /// Survives a reload.
    Tab,
    /// Survives the browser, and is shared by its tabs.
    Device,
}

impl Storage {
    fn open(self) -> Option<web_sys::Storage> {
        match self {
            Self::Tab => window().session_storage().ok()?,
            Self::Device => window().local_storage().ok()?,
        }
    }

    pub fn get<T: DeserializeOwned>(self, key: &str) -> Option<T> {
        serde_json::from_str(&self.open()?.get_item(key).ok()??).ok()
    }

    /// Returns whether it was stored.
    pub fn set(self, key: &str, value: &impl Serialize) -> bool {
        let stored = self.open().zip(serde_json::to_string(value).ok());
        stored.is_some_and(|(storage, text)| storage.set_item(key, &text).is_ok())
    }

    pub fn remove(self, key: &str) {
        if let Some(storage) = self.open() {
            let _ = storage.remove_item(key);
        }
    }

    pub fn keys(self, prefix: &str) -> Vec<String> {
        let Some(storage) = self.open() else { return Vec::new() };
        let keys = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
        keys.filter(|key| key.starts_with(prefix)).collect()
    }
}

pub fn files(list: Option<FileList>) -> Vec<File> {
    list.map(|list| (0..list.length()).filter_map(|index| list.get(index)).collect()).unwrap_or_default()
}

/// Takes a file input's files, and clears it so that the same file can be chosen again.
pub fn chosen_files(event: &Event) -> Vec<File> {
    let input: web_sys::HtmlInputElement = event_target(event);
    let chosen = files(input.files());
    input.set_value("");
    chosen
}

/// The error names the file.
pub async fn upload(file: &File, expected: Medium) -> Result<Uploaded, String> {
    let send = async {
        if file.size() > MAX_UPLOAD_BYTES as f64 {
            return Ok(Err(Failure::new(
                413,
                format!("This is too large. The limit is {} MB.", MAX_UPLOAD_BYTES >> 20),
            )));
        }
        let response = gloo_net::http::Request::post(&format!("/api/media/upload?medium={}", expected.name()))
            .body(file)?
            .send()
            .await?;
        Ok(if response.ok() { Ok(response.json().await?) } else { Err(failure_in(&response).await) })
    };
    let answer = send.await.unwrap_or_else(|_: gloo_net::Error| Err(Failure::unreachable()));
    answer.map_err(|failure| format!("{}: {}", file.name(), failure.message))
}

pub fn thumbnail(hash: &str) -> String {
    format!("/media/{hash}/thumbnail")
}

pub fn original(asset: &str) -> String {
    format!("/media/{asset}")
}

pub fn is_framed() -> bool {
    window().parent().is_ok_and(|parent| parent.is_some_and(|parent| parent != window()))
}

/// May be called while rendering.
pub fn warn_before_leaving(unsaved: Signal<bool>) {
    Effect::new(move || {
        window_event_listener(leptos::ev::beforeunload, move |event| {
            if unsaved.try_get_untracked() == Some(true) {
                event.prevent_default();
            }
        });
    });
}

/// Passes on the data of each server-sent event, until the stream ends or breaks.
pub async fn read_events(response: &gloo_net::http::Response, mut on_data: impl FnMut(&str)) -> Option<()> {
    let reader: web_sys::ReadableStreamDefaultReader = response.body()?.get_reader().unchecked_into();
    let mut pending = Vec::new();
    loop {
        let read = wasm_bindgen_futures::JsFuture::from(reader.read()).await.ok()?;
        pending
            .extend(js_sys::Reflect::get(&read, &"value".into()).ok()?.dyn_into::<js_sys::Uint8Array>().ok()?.to_vec());
        let whole = pending.iter().rposition(|byte| *byte == b'\n').unwrap_or(0);
        String::from_utf8_lossy(pending.drain(..whole).as_slice())
            .lines()
            .filter_map(|line| line.strip_prefix("data:"))
            .for_each(&mut on_data);
    }
}

pub fn is_light() -> bool {
    document()
        .document_element()
        .and_then(|root| root.get_attribute("data-theme"))
        .is_some_and(|theme| theme == "light")
}

pub fn switch_theme() {
    let theme = if is_light() { "dark" } else { "light" };
    Storage::Device.set("hopwire.theme", &theme);
    document().document_element().map(|root| root.set_attribute("data-theme", theme));
    // The canvas paints its own colours, and repaints on this.
    let _ = Event::new("resize").map(|event| window().dispatch_event(&event));
}

pub async fn clipboard_text() -> Option<String> {
    wasm_bindgen_futures::JsFuture::from(window().navigator().clipboard().read_text()).await.ok()?.as_string()
}

/// The text before and after the caret, whose offset counts UTF-16 units.
pub fn around_caret(area: &web_sys::HtmlTextAreaElement) -> Option<(String, String)> {
    let units: Vec<u16> = area.value().encode_utf16().collect();
    let (before, after) = units.split_at_checked(area.selection_start().ok()?? as usize)?;
    Some((String::from_utf16_lossy(before), String::from_utf16_lossy(after)))
}

pub fn set_around_caret(area: &web_sys::HtmlTextAreaElement, before: &str, after: &str) {
    let caret = before.encode_utf16().count() as u32;
    area.set_value(&format!("{before}{after}"));
    let _ = area.set_selection_range(caret, caret);
}
