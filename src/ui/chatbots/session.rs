//! A visitor's conversation, and the requests that carry it.

use std::sync::Mutex;

use gloo_net::http::{Request, RequestBuilder, Response};
use leptos::prelude::*;
use leptos::task::spawn_local;
use send_wrapper::SendWrapper;
use serde_json::json;
use web_sys::{File, FormData};

use crate::domain::chatbot::{Bubble, Update, VISITOR_HEADER, Visit};
use crate::domain::protocol::Failure;
use crate::ui::browser::{self, Storage, sleep};

const TOKEN_KEY: &str = "hopwire.visitor";
/// What a tab sends of the history that it keeps.
const SENT_MESSAGES: usize = 200;
const REPLY_POLL_MS: u64 = 700;

#[derive(Clone, Copy)]
pub struct Session {
    pub messages: RwSignal<Vec<Bubble>>,
    /// The reply that is on its way.
    pub reply: RwSignal<Option<Bubble>>,
    pub error: RwSignal<Option<String>>,
    pub remembers: RwSignal<bool>,
    visit: StoredValue<Visit>,
    /// Rises with Clear History, so that what was on its way is dropped.
    epoch: StoredValue<u32>,
    /// The server has not taken the newest message yet.
    sending: StoredValue<bool>,
    unanswered: StoredValue<Option<Unanswered>>,
}

/// The same text and files go under the same id again, so that they are not answered twice.
struct Unanswered {
    request_id: String,
    content: SendWrapper<(String, Vec<File>)>,
}

/// A frame that may keep no cookie keeps the visitor's token in its own storage, or failing that until it closes.
static TOKEN: Mutex<Option<String>> = Mutex::new(None);

fn post(path: &str) -> RequestBuilder {
    let token = TOKEN.lock().ok().and_then(|token| token.clone()).or_else(|| Storage::Device.get(TOKEN_KEY));
    Request::post(path).header(VISITOR_HEADER, &token.unwrap_or_default())
}

async fn send(request: Result<Request, gloo_net::Error>) -> Result<Response, Failure> {
    let unreachable = || Failure::new(0, "The chatbot cannot be reached. Please try again.");
    let response = request.map_err(|_| unreachable())?.send().await.map_err(|_| unreachable())?;
    if let Some(token) = response.headers().get(VISITOR_HEADER).filter(|_| browser::is_framed()) {
        Storage::Device.set(TOKEN_KEY, &token);
        let _ = TOKEN.lock().map(|mut kept| *kept = Some(token));
    }
    if response.ok() {
        return Ok(response);
    }
    Err(Some(browser::failure_in(&response).await).filter(|failure| failure.code > 0).unwrap_or_else(unreachable))
}

impl Session {
    pub fn new(mut visit: Visit) -> Self {
        let (reply, error, epoch, sending, unanswered) = Default::default();
        let (messages, remembers) =
            (RwSignal::new(std::mem::take(&mut visit.messages)), RwSignal::new(visit.remembers));
        Self { messages, reply, error, remembers, visit: StoredValue::new(visit), epoch, sending, unanswered }
    }

    pub fn resume(self) {
        let key = format!("hopwire.chat.{}", self.visit.read_value().bot);
        if !self.remembers.get_untracked() {
            self.messages.set(Storage::Tab.get(&key).unwrap_or_default());
        } else if self.visit.read_value().answering
            || (self.messages.read_untracked().is_empty() && Storage::Device.get::<String>(TOKEN_KEY).is_some())
        {
            spawn_local(self.catch_up());
        }
        Effect::new(move || {
            if self.remembers.get() {
                Storage::Tab.remove(&key)
            } else {
                _ = Storage::Tab.set(&key, &*self.messages.read())
            }
        });
    }

    fn about(self) -> serde_json::Value {
        self.visit.with_value(|visit| json!({"bot": visit.bot, "site": visit.site}))
    }

    /// Fetches the history, again and again while a reply that an earlier page asked for is being written.
    async fn catch_up(self) {
        let (epoch, mut known) = (self.epoch.get_value(), self.messages.get_untracked());
        loop {
            let fetched =
                async { send(post("/api/chatbots/visit").json(&self.about())).await.ok()?.json::<Visit>().await.ok() }
                    .await;
            if self.epoch.try_get_value() != Some(epoch) || *self.messages.read_untracked() != known {
                return;
            }
            let (messages, answering) =
                fetched.map_or((known.clone(), false), |visit| (visit.messages, visit.answering));
            self.reply.set(answering.then(Bubble::default));
            if std::mem::replace(&mut known, messages) != known {
                self.messages.set(known.clone());
            }
            if !answering {
                return;
            }
            sleep(REPLY_POLL_MS).await;
        }
    }

    /// `refused` gets the message back if the server did not take it.
    pub fn say(self, text: String, files: Vec<File>, refused: impl FnOnce(String, Vec<File>) + 'static) {
        self.error.set(None);
        self.reply.set(Some(Bubble::default()));
        self.messages.write().push(Bubble { text: text.clone(), ..Bubble::default() });
        self.sending.set_value(true);
        let (epoch, form) = (self.epoch.get_value(), self.form(&self.request_id(&text, &files), &files));
        spawn_local(async move {
            let answer = send(post("/api/chatbots/say").body(form)).await;
            self.sending.set_value(false);
            let is_current = move || self.epoch.get_value() == epoch;
            let mut error = Some("The connection was lost. Please try again.".to_owned());
            match answer {
                Ok(response) => browser::read_events(&response, |data| {
                    match serde_json::from_str(data).ok().filter(|_| is_current()) {
                        Some(Update::Heard(bubble)) => _ = self.messages.write().last_mut().map(|last| *last = bubble),
                        Some(Update::Reply(bubble)) => self.reply.set(Some(bubble)),
                        Some(Update::Done) => error = None,
                        Some(Update::Failed(reason)) => error = Some(reason),
                        None => {}
                    }
                })
                .await
                .unwrap_or_default(),
                Err(failure) if is_current() => {
                    self.messages.write().pop();
                    refused(text, files);
                    error = Some(failure.message);
                }
                Err(_) => {}
            }
            if is_current() {
                let reply =
                    self.reply.write().take().filter(|reply| !(reply.text.is_empty() && reply.files.is_empty()));
                if reply.is_some() {
                    self.unanswered.set_value(None);
                }
                self.messages.write().extend(reply);
                self.error.set(error);
            }
        });
    }

    fn request_id(self, text: &str, files: &[File]) -> String {
        let (content, mut unanswered) = ((text.to_owned(), files.to_vec()), self.unanswered.write_value());
        unanswered.take_if(|earlier| *earlier.content != content);
        let new = || Unanswered { request_id: browser::random_id(), content: SendWrapper::new(content) };
        unanswered.get_or_insert_with(new).request_id.clone()
    }

    fn form(self, request_id: &str, files: &[File]) -> Option<FormData> {
        let (form, visit, messages) = (FormData::new().ok()?, self.visit.read_value(), self.messages.read_untracked());
        form.append_with_str("bot", &visit.bot).ok()?;
        form.append_with_str("request_id", request_id).ok()?;
        form.append_with_str("site", visit.site.as_deref().unwrap_or_default()).ok()?;
        let sent = if self.remembers.get_untracked() { 1 } else { SENT_MESSAGES };
        for (number, message) in messages.iter().enumerate().rev().take(sent) {
            form.append_with_str(
                &format!("message{number}"),
                &json!({"role": message.role, "text": message.text}).to_string(),
            )
            .ok()?;
        }
        files.iter().try_for_each(|file| form.append_with_blob("files", file)).ok().map(|()| form)
    }

    pub fn clear(self) {
        spawn_local(async move {
            // Until then a new visitor has no cookie, and the message would outlive the clearing.
            while self.sending.get_value() {
                sleep(20).await;
            }
            // Any 4xx means that the server holds nothing of this visitor's.
            if self.remembers.get_untracked()
                && let Err(failure) = send(post("/api/deepchat/reset-thread").json(&self.about())).await
                && !failure.is_final()
            {
                return self.error.set(Some(failure.message));
            }
            *self.epoch.write_value() += 1;
            self.messages.set(Vec::new());
            self.reply.set(None);
            self.error.set(None);
        });
    }
}
