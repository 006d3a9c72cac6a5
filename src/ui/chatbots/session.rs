//! A visitor's conversation, and the requests that carry it.

use std::sync::Mutex;

use gloo_net::http::{Request, RequestBuilder, Response};
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde_json::json;
use web_sys::{File, FormData};

use crate::domain::chatbot::{Bubble, Update, VISITOR_HEADER, Visit};
use crate::domain::memory::Role;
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
    /// The history before a message that may or may not have arrived.
    doubt: StoredValue<Option<Vec<Bubble>>>,
}

/// A frame that may keep no cookie keeps the visitor's token in its own storage, or failing that until it closes.
static TOKEN: Mutex<Option<String>> = Mutex::new(None);

fn post(path: &str) -> RequestBuilder {
    let token = TOKEN.lock().ok().and_then(|token| token.clone()).or_else(|| Storage::Device.get(TOKEN_KEY));
    Request::post(path).header(VISITOR_HEADER, &token.unwrap_or_default())
}

fn unreachable() -> Failure {
    Failure::new(0, "The chatbot cannot be reached. Please try again.")
}

async fn send(request: Result<Request, gloo_net::Error>) -> Result<Response, Failure> {
    let response = request.map_err(|_| unreachable())?.send().await.map_err(|_| unreachable())?;
    if let Some(token) = response.headers().get(VISITOR_HEADER).filter(|_| browser::is_framed()) {
        Storage::Device.set(TOKEN_KEY, &token);
        let _ = TOKEN.lock().map(|mut kept| *kept = Some(token));
    }
    if response.ok() {
        Ok(response)
    } else {
        Err(Some(browser::failure_in(&response).await).filter(|failure| failure.code > 0).unwrap_or_else(unreachable))
    }
}

impl Session {
    pub fn new(mut visit: Visit) -> Self {
        let (reply, error, epoch, sending, doubt) = Default::default();
        let (messages, remembers) =
            (RwSignal::new(std::mem::take(&mut visit.messages)), RwSignal::new(visit.remembers));
        Self { messages, reply, error, remembers, visit: StoredValue::new(visit), epoch, sending, doubt }
    }

    pub fn resume(self) {
        let key = format!("hopwire.chat.{}", self.visit.read_value().bot);
        if !self.remembers.get_untracked() {
            self.messages.set(Storage::Tab.get(&key).unwrap_or_default());
        } else if self.visit.read_value().answering
            || (self.messages.read_untracked().is_empty() && Storage::Device.get::<String>(TOKEN_KEY).is_some())
        {
            spawn_local(self.catch_up(self.epoch.get_value()));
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

    async fn stored(self) -> Result<Visit, Failure> {
        send(post("/api/chatbots/visit").json(&self.about())).await?.json().await.map_err(|_| unreachable())
    }

    /// Sends the message, unless it is one again whose reply was only lost on its way here.
    async fn deliver(self, text: &str, form: Option<FormData>) -> Result<Option<Response>, Failure> {
        if let Some(before) = self.doubt.get_value() {
            let Visit { messages, answering, .. } = self.stored().await?;
            let asked = messages.iter().rposition(|message| message.role == Role::User);
            if messages != before
                && asked.is_some_and(|at| messages[at].text == text && (answering || at + 1 < messages.len()))
            {
                return Ok(None);
            }
        }
        send(post("/api/chatbots/say").body(form)).await.map(Some)
    }

    /// Fetches the history, again and again while a reply that an earlier page asked for is being written.
    async fn catch_up(self, epoch: u32) {
        let mut known = self.messages.get_untracked();
        loop {
            let fetched = self.stored().await.ok();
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
        let before = self.messages.get_untracked();
        self.messages.write().push(Bubble { text: text.clone(), ..Bubble::default() });
        self.sending.set_value(true);
        let (epoch, form) = (self.epoch.get_value(), self.form(&files));
        spawn_local(async move {
            let answer = self.deliver(&text, form).await;
            self.sending.set_value(false);
            let is_current = move || self.epoch.get_value() == epoch;
            let mut failure = Some(Failure::new(0, "The connection was lost. Please try again."));
            match answer {
                Ok(None) => {
                    self.doubt.set_value(None);
                    return self.catch_up(epoch).await;
                }
                Ok(Some(response)) => browser::read_events(&response, |data| {
                    match serde_json::from_str(data).ok().filter(|_| is_current()) {
                        Some(Update::Heard(bubble)) => _ = self.messages.write().last_mut().map(|last| *last = bubble),
                        Some(Update::Reply(bubble)) => self.reply.set(Some(bubble)),
                        Some(Update::Done) => failure = None,
                        Some(Update::Failed(reason)) => failure = Some(Failure::new(502, reason)),
                        None => {}
                    }
                })
                .await
                .unwrap_or_default(),
                Err(refusal) if is_current() => {
                    self.messages.write().pop();
                    refused(text, files);
                    failure = Some(refusal);
                }
                Err(_) => {}
            }
            if is_current() {
                let reply =
                    self.reply.write().take().filter(|reply| !(reply.text.is_empty() && reply.files.is_empty()));
                self.messages.write().extend(reply);
                let is_lost = failure.as_ref().is_some_and(|failure| failure.code == 0);
                self.doubt.set_value((is_lost && self.remembers.get_untracked()).then_some(before));
                self.error.set(failure.map(|failure| failure.message));
            }
        });
    }

    fn form(self, files: &[File]) -> Option<FormData> {
        let (form, visit, messages) = (FormData::new().ok()?, self.visit.read_value(), self.messages.read_untracked());
        form.append_with_str("bot", &visit.bot).ok()?;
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
