//! A visitor's side of a chatbot: who they are, their thread, and taking their message.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use reqwest::Url;
use tokio::sync::mpsc;

use super::Bot;
pub use super::answer::Piece;
use super::answer::{self, Question};
use super::repeats;
use crate::domain::catalog::Medium;
use crate::domain::chatbot::{Bubble, Link, MAX_VISITOR_IMAGES, Visit};
use crate::domain::memory::{ChatMessage, MemoryChoice, Role, Strategy};
use crate::domain::pixels::Source;
use crate::domain::protocol::Failure;
use crate::domain::run::File;
use crate::domain::words::{clip, too_long};
use crate::server::db::sql;
use crate::server::memory::{self, ChatMemory};
use crate::server::{App, Result, flood, markdown, new_id};

const SHOWN_MESSAGES: usize = 200;
const MAX_REQUEST_ID_CHARS: usize = 200;
const INVALID_RESETS: u32 = 3;
const MAX_DRAWN_PIXELS: u32 = 25_000_000;
const MAX_IMAGE_BYTES: usize = 10 << 20;

#[derive(Clone)]
pub struct Visitor {
    id: String,
    address: String,
}

impl Visitor {
    /// A token that this server did not sign makes a new visitor, so no client picks who it is.
    pub fn from_token(app: &App, token: Option<&str>, address: IpAddr) -> Self {
        let signed = token
            .and_then(|token| token.split_once('.'))
            .filter(|(id, signature)| app.settings.is_signed(&format!("visitor {id}"), signature));
        let address = match address.to_canonical() {
            // One household has a whole /64.
            IpAddr::V6(address) => format!("{:x}", address.to_bits() >> 64),
            IpAddr::V4(address) => address.to_string(),
        };
        Self { id: signed.map_or_else(new_id, |(id, _)| id.to_owned()), address }
    }

    pub fn token(&self, app: &App) -> String {
        format!("{}.{}", self.id, app.settings.signature(&format!("visitor {}", self.id)))
    }
}

/// What a client sent. Its history counts only while memory is off.
#[derive(Default)]
pub struct Sent {
    pub messages: Vec<ChatMessage>,
    pub images: Vec<Bytes>,
    pub request_id: Option<String>,
}

impl Bot {
    async fn thread_of(&self, app: &App, visitor: &Visitor) -> Result<Option<String>> {
        let found = sql!(
            "SELECT thread_id FROM visitors WHERE bot_id = $1 AND visitor = $2 AND memory = $3",
            &self.id,
            &visitor.id,
            &self.settings.memory.backend
        );
        Ok(app.db.row(found).await?.map(|(thread,): (String,)| thread))
    }

    /// Gives the visitor a new thread in place of `old`; or the one that a request beside this gave them.
    async fn new_thread(
        &self,
        app: &App,
        memory: &dyn ChatMemory,
        visitor: &Visitor,
        old: Option<String>,
    ) -> Result<String> {
        let thread = memory.create_thread().await?;
        let upsert = sql!(
            "INSERT INTO visitors (bot_id, visitor, memory, thread_id) VALUES ($1, $2, $3, $4)
             ON CONFLICT (bot_id, visitor, memory) DO UPDATE SET thread_id = $4 WHERE visitors.thread_id = $5",
            &self.id,
            &visitor.id,
            &self.settings.memory.backend,
            &thread,
            old
        );
        if app.db.write_counting(vec![upsert]).await? == 1 {
            return Ok(thread);
        }
        memory.delete(&thread).await?;
        self.thread_of(app, visitor).await?.ok_or_else(|| Failure::not_found("chatbot"))
    }

    /// The page that relative links resolve against: the one named if it is on an allowed site.
    pub fn site(&self, named: Option<&str>) -> Option<Url> {
        let origins = &self.settings.allowed_origins;
        let allowed = named
            .and_then(|url| Url::parse(url).ok())
            .filter(|url| origins.contains(&url.origin().ascii_serialization()));
        allowed.or_else(|| Url::parse(origins.first()?).ok())
    }

    /// Only who was sent the link can fetch the file.
    fn file_path(&self, app: &App, asset: &str) -> String {
        format!("/c/{}/files/{asset}/{}", self.id, app.settings.signature(&format!("file {} {asset}", self.id)))
    }

    pub async fn link(&self, app: &App, file: &File) -> Result<Link> {
        Ok(Link { url: self.file_path(app, &file.asset), mime: app.media.describe(&file.asset).await?.0 })
    }

    /// History and live replies alike.
    pub async fn bubble(&self, app: &App, message: &ChatMessage, site: Option<&Url>) -> Result<Bubble> {
        let mut files = Vec::new();
        for file in &message.files {
            files.push(self.link(app, file).await?);
        }
        let html =
            if message.role == Role::Assistant { markdown::render_on(&message.text, site) } else { String::new() };
        let steps = if self.settings.look.show_tools { message.steps.clone() } else { Vec::new() };
        Ok(Bubble { role: message.role, text: message.text.clone(), html, files, steps })
    }
}

pub fn may_fetch(app: &App, bot: &str, asset: &str, signature: &str) -> bool {
    app.settings.is_signed(&format!("file {bot} {asset}"), signature)
}

/// Stores nothing.
pub async fn visit(app: &App, bot: &Bot, visitor: &Visitor, site: Option<&str>) -> Result<Visit> {
    let (site, settings, mut messages) = (bot.site(site), &bot.settings, Vec::new());
    let thread = bot.thread_of(app, visitor).await?;
    // Asked first, so that a reply which ends meanwhile is among the messages or still expected.
    let answering = match &thread {
        Some(thread) => answer::is_under_way(app, thread).await?,
        None => false,
    };
    if let Some(thread) = thread {
        for message in memory::open(app, &settings.memory)?.recent(&thread, SHOWN_MESSAGES).await? {
            messages.push(bot.bubble(app, &message, site.as_ref()).await?);
        }
    }
    Ok(Visit {
        bot: bot.id.clone(),
        avatar_url: (!settings.look.avatar.is_empty()).then(|| bot.file_path(app, &settings.look.avatar)),
        look: settings.look.clone(),
        remembers: settings.memory.remembers(),
        message_chars: settings.limits.message_chars,
        site: site.map(String::from),
        messages,
        answering,
    })
}

/// Stores the message, and sets about the reply on a task of its own, which a visitor who leaves does not end.
pub async fn say(
    app: &Arc<App>,
    bot: &Arc<Bot>,
    visitor: &Visitor,
    sent: Sent,
) -> Result<(ChatMessage, mpsc::UnboundedReceiver<Piece>)> {
    let (settings, Sent { messages: mut history, images, request_id }) = (&bot.settings, sent);
    let mut message = history
        .pop()
        .filter(|last| last.role == Role::User && !(last.text.trim().is_empty() && images.is_empty()))
        .ok_or_else(|| Failure::bad_request("The last of the messages must be the user's, and not empty."))?;
    let request_id = request_id.map(|id| clip(&id, MAX_REQUEST_ID_CHARS));
    if let Some(reason) = too_long("A message", &message.text, settings.limits.message_chars as usize) {
        return Err(Failure::new(413, reason));
    }
    if !images.is_empty() && !settings.look.accepts_images {
        return Err(Failure::bad_request("This chatbot takes no files."));
    }
    if images.len() > MAX_VISITOR_IMAGES || images.iter().any(|image| image.len() > MAX_IMAGE_BYTES) {
        return Err(Failure::new(
            413,
            format!("A message has at most {MAX_VISITOR_IMAGES} images, of {} MB each.", MAX_IMAGE_BYTES >> 20),
        ));
    }
    // A JPEG is checked at an eighth of its size. Any other kind can be tiny and still fill the memory.
    let is_vast =
        |image: Source| image.format != image::ImageFormat::Jpeg && image.size.0 * image.size.1 > MAX_DRAWN_PIXELS;
    if images.iter().filter_map(|image| Source::open(image).ok()).any(is_vast) {
        return Err(Failure::new(
            413,
            format!("An image that is not a JPEG has at most {} megapixels.", MAX_DRAWN_PIXELS / 1_000_000),
        ));
    }
    let limits = [
        (format!("visitor {} {}", bot.id, visitor.id), settings.limits.visitor_messages_a_minute),
        (format!("address {} {}", bot.id, visitor.address), settings.limits.address_messages_a_minute),
    ];
    flood::admit(app, &limits, Duration::from_secs(60), "That is too many messages. Wait a minute, then try again.")
        .await?;
    for image in images {
        message
            .files
            .push(File { asset: app.media.add(image, Medium::Image).await?.asset.into(), medium: Medium::Image });
    }

    let (memory, mut thread, mut claim) = (memory::open(app, &settings.memory)?, None, None);
    let (pieces, receiver) = mpsc::unbounded_channel();
    if settings.memory.remembers() {
        let thread = thread.insert(match bot.thread_of(app, visitor).await? {
            Some(thread) if memory.has_thread(&thread).await? => thread,
            gone => bot.new_thread(app, &*memory, visitor, gone).await?,
        });
        claim = repeats::claim(app, thread, request_id.as_deref()).await?;
        if let Some(reply) = repeats::stored_reply(&*memory, thread, &message, request_id.as_deref()).await? {
            repeats::replay(reply, &pieces);
            return Ok((message, receiver));
        }
        let summarises = settings.short_term.strategy == Strategy::Summary;
        history =
            memory.recent(thread, if summarises { usize::MAX } else { settings.short_term.messages as usize }).await?;
        // Sending a message again that got no answer is a retry.
        if history.last() == Some(&message) && !answer::is_under_way(app, thread).await? {
            history.pop();
        } else {
            memory.append(thread, std::slice::from_ref(&message)).await?;
        }
    }
    let question = Question {
        app: app.clone(),
        bot: bot.clone(),
        memory,
        thread,
        history,
        message: message.clone(),
        request_id,
        pieces,
    };
    answer::begin(question, claim);
    Ok((message, receiver))
}

/// Deletes the visitor's threads and returns the id of a new one. A valid reset is never refused.
pub async fn reset(app: &App, bot: Option<&Bot>, visitor: &Visitor) -> Result<String> {
    let threads: Vec<(String, String)> = match bot {
        Some(bot) => {
            app.db
                .rows(sql!(
                    "SELECT memory, thread_id FROM visitors WHERE bot_id = $1 AND visitor = $2",
                    &bot.id,
                    &visitor.id
                ))
                .await?
        }
        None => Vec::new(),
    };
    let Some(bot) = bot.filter(|_| !threads.is_empty()) else {
        let limit = [(format!("reset {}", visitor.address), INVALID_RESETS)];
        flood::admit(app, &limit, Duration::from_secs(3_600), "That is too many invalid resets. Try again later.")
            .await?;
        return Err(bot.map_or_else(
            || Failure::not_found("chatbot"),
            |_| Failure::bad_request("You have no stored conversation to clear."),
        ));
    };
    // Those of a backend that the chatbot no longer uses are the visitor's to clear too.
    for (backend, thread) in &threads {
        memory::open(app, &MemoryChoice::named(backend))?.delete(thread).await?;
    }
    let old =
        threads.into_iter().find(|(backend, _)| *backend == bot.settings.memory.backend).map(|(_, thread)| thread);
    bot.new_thread(app, &*memory::open(app, &bot.settings.memory)?, visitor, old).await
}
