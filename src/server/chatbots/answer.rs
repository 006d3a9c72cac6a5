//! A chatbot's reply, from its model or its published workflow, whichever format carries it.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use parking_lot::Mutex;
use tokio::sync::mpsc::UnboundedSender;
use tokio_util::sync::CancellationToken;

use super::Bot;
use crate::domain::assistant::Message;
use crate::domain::memory::{ChatMessage, Role, transcript};
use crate::domain::protocol::Failure;
use crate::domain::run::{File, Item};
use crate::server::cluster::Exclusive;
use crate::server::db::sql;
use crate::server::memory::{ChatMemory, summary};
use crate::server::models::Progress;
use crate::server::models::metered::Call;
use crate::server::runs::{Guest, Published};
use crate::server::spending::{Purse, Spender};
use crate::server::{App, Result};

const MAX_TIME: Duration = Duration::from_secs(600);
const CLAIM_WAIT: Duration = Duration::from_millis(200);
const EARLIER_IMAGES: usize = 4;

/// A reply comes as any number of the first three, then one of the last two.
pub enum Piece {
    Text(String),
    Step(String),
    File(File),
    Done,
    Failed(Failure),
}

pub(super) struct Question {
    pub app: Arc<App>,
    pub bot: Arc<Bot>,
    pub memory: Box<dyn ChatMemory>,
    pub thread: Option<String>,
    pub history: Vec<ChatMessage>,
    pub message: ChatMessage,
    pub request_id: Option<String>,
    pub pieces: UnboundedSender<Piece>,
}

struct Answer<'a> {
    question: &'a Question,
    purse: Purse,
    stop: CancellationToken,
    reply: Mutex<ChatMessage>,
}

/// The thread of each reply that is being written.
static UNDER_WAY: Mutex<Vec<String>> = Mutex::new(Vec::new());

fn claim_name(thread: &str) -> String {
    format!("reply {thread}")
}

/// On this server or another.
pub(super) async fn is_under_way(app: &App, thread: &str) -> Result<bool> {
    let is_here = UNDER_WAY.lock().iter().any(|other| other == thread);
    Ok(is_here || app.cluster.try_claim(&claim_name(thread)).await?.is_none())
}

pub(super) fn begin(question: Question, request: Option<Exclusive>) {
    let thread = question.thread.clone();
    UNDER_WAY.lock().extend(thread.clone());
    tokio::spawn(async move {
        let _until_the_end = request;
        let _claim = match &thread {
            // It may be held for a moment by someone who only looks, or for long by another reply.
            Some(thread) => {
                tokio::time::timeout(CLAIM_WAIT, question.app.cluster.claim(&claim_name(thread))).await.ok()
            }
            None => None,
        };
        let _ = AssertUnwindSafe(give(question)).catch_unwind().await;
        let mut under_way = UNDER_WAY.lock();
        under_way.iter().position(|other| Some(other) == thread.as_ref()).map(|at| under_way.swap_remove(at));
    });
}

async fn give(question: Question) {
    let Question { app, bot, memory, thread, pieces, .. } = &question;
    let (limits, _busy) = (bot.settings.limits, app.busy.token());
    let answer = Answer {
        question: &question,
        purse: Purse { id: bot.id.clone(), usd: limits.daily_usd, unknown_calls: limits.daily_unknown_calls },
        stop: CancellationToken::new(),
        reply: ChatMessage::new(Role::Assistant, "").into(),
    };
    let mut outcome = answer.work_out().await;
    let reply = answer.reply.into_inner();
    if !bot.settings.look.streaming {
        let text = Some(reply.text.clone()).filter(|text| !text.is_empty()).map(Piece::Text);
        text.into_iter().chain(reply.files.iter().cloned().map(Piece::File)).for_each(|piece| _ = pieces.send(piece));
    }
    if reply.text.trim().is_empty() && reply.files.is_empty() {
        outcome = outcome.and(Err(Failure::new(502, "The reply was empty.")));
    } else if let Some(thread) = thread {
        // A reply that broke off is kept, but is no answer to a repeat.
        let request_id = question.request_id.clone().filter(|_| outcome.is_ok());
        outcome = outcome.and(memory.append(thread, &[ChatMessage { request_id, ..reply }]).await);
    }
    let last = match outcome {
        Ok(()) => Piece::Done,
        Err(Failure { code, message, .. }) => {
            // The cause may name nodes, providers and prices, so it is for the owner alone.
            let _ = app
                .db
                .write([sql!("UPDATE chatbots SET last_error = $2 WHERE id = $1", &bot.id, message.replace('\0', " "))])
                .await;
            Piece::Failed(match code {
                402 => Failure::new(429, "This chatbot has reached its limit for today. Please come back tomorrow."),
                _ => Failure::new(502, "The chatbot could not answer. Please try again."),
            })
        }
    };
    let _ = pieces.send(last);
}

impl Answer<'_> {
    fn add(&self, piece: Piece) {
        let mut reply = self.reply.lock();
        match &piece {
            Piece::Text(text) if text.is_empty() => return,
            Piece::Text(text) => reply.text += text,
            Piece::File(file) => reply.files.push(file.clone()),
            Piece::Step(step) if self.question.bot.settings.look.show_tools => reply.steps.push(step.clone()),
            _ => return,
        }
        if self.question.bot.settings.look.streaming || matches!(piece, Piece::Step(_)) {
            let _ = self.question.pieces.send(piece);
        }
    }

    fn hear(&self, progress: Progress) {
        if let Progress::Text(text) = progress {
            let opens = self.reply.lock().text.is_empty();
            self.add(Piece::Text(if opens { text.trim_start() } else { text }.to_owned()));
        }
    }

    async fn work_out(&self) -> Result<()> {
        let Question { app, bot, history, message, .. } = self.question;
        let spender = Spender { purse: Some(&self.purse), ..Spender::default() };
        let model = app.settings.model_or_default(&bot.settings.model);
        let dropped = bot.settings.short_term.kept_from(history);
        let note = match bot.settings.short_term.to_summarise(history, dropped).zip(model.as_ref()) {
            Some((older, model)) => summary::note(app, spender, model, older, &self.stop).await?.0,
            None => String::new(),
        };
        let kept = &history[dropped..];
        if let Some(published) = bot.published()? {
            return self.by_workflow(published, note + &transcript(kept, usize::MAX)).await;
        }

        let model = model.ok_or_else(|| Failure::conflict("No text model is connected. Connect one in Settings."))?;
        let mut messages: Vec<Message> = kept.iter().chain([message]).map(ChatMessage::for_model).collect();
        let mut images_left = message.files.len() + EARLIER_IMAGES;
        for (index, message) in messages.iter_mut().enumerate().rev() {
            if let Message::User { text, images } = message {
                images.truncate(images_left);
                images_left -= images.len();
                text.insert_str(0, if index == 0 { &note } else { "" });
            }
        }
        let instructions = &bot.settings.instructions;
        let call = Call {
            spender,
            model: &model,
            instructions,
            tools: &[],
            messages: &messages,
            stop: &self.stop,
            time: MAX_TIME,
        };
        let made = call.make(app, &|progress| self.hear(progress)).await;
        app.db.write(made.writes).await?;
        made.answer.map(drop)
    }

    async fn by_workflow(&self, published: Published, history: String) -> Result<()> {
        let Question { app, message, .. } = self.question;
        let (text, step) =
            (|progress: Progress| self.hear(progress), |label: &str| self.add(Piece::Step(label.to_owned())));
        let items = published.answer(app, message, &history, Guest::new(&self.purse, &text, &step)).await?;
        let whole = items.iter().filter_map(Item::as_text).collect::<Vec<_>>().join("\n\n");
        let streamed = self.reply.lock().text.trim_end().to_owned();
        self.add(Piece::Text(whole.strip_prefix(&streamed).unwrap_or(&whole).to_owned()));
        items.iter().filter_map(Item::as_file).for_each(|file| self.add(Piece::File(file.clone())));
        Ok(())
    }
}
