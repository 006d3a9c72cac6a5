//! What can go wrong with a provider, whether to try again, and what to tell the person.

use std::time::{Duration, SystemTime};

use axum::body::Bytes;
use reqwest::header::HeaderMap;
use reqwest::{RequestBuilder, Response};
use serde_json::Value;

use super::{Connection, items, text};
use crate::domain::words::clip;

const MAX_ATTEMPTS: u32 = 4;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);
/// A longer wait is the person's to decide on.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
const MAX_BODY_BYTES: usize = 200 << 20;
const MAX_ERROR_BYTES: usize = 64 << 10;

#[derive(Debug)]
pub enum Trouble {
    Unreachable { cause: String, never_sent: bool },
    Status { code: u16, detail: String, out_of_credit: bool, should_retry: Option<bool>, retry_after: Option<Duration> },
    Cut,
    Silent,
    Garbled,
    MalformedCall,
    TooLong,
    Refused(String),
}

pub async fn send(request: RequestBuilder) -> Result<Response, Trouble> {
    accepted(request.send().await.map_err(|error| Trouble::unreachable(&error))?).await
}

pub async fn body(mut response: Response) -> Result<Bytes, Trouble> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| Trouble::broken(&error))? {
        if body.len() + chunk.len() > MAX_BODY_BYTES {
            return Err(Trouble::TooLong);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body.into())
}

pub async fn json(response: Response) -> Result<Value, Trouble> {
    serde_json::from_slice(&body(response).await?).map_err(|_| Trouble::Garbled)
}

/// Tries again after passing trouble of a kind that `may_repeat` allows.
pub async fn persist<T, F: Future<Output = Result<T, Trouble>>>(
    may_repeat: fn(&Trouble) -> bool,
    attempt: impl Fn() -> F,
) -> Result<T, Trouble> {
    let mut attempts = 0;
    loop {
        attempts += 1;
        match attempt().await {
            Err(trouble) => {
                tokio::time::sleep(trouble.wait(attempts).filter(|_| may_repeat(&trouble)).ok_or(trouble)?).await
            }
            done => return done,
        }
    }
}

pub async fn accepted(mut response: Response) -> Result<Response, Trouble> {
    if response.status().is_success() {
        return Ok(response);
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.ok().flatten().filter(|_| body.len() < MAX_ERROR_BYTES) {
        body.extend(chunk);
    }
    let body = serde_json::from_slice(&body).unwrap_or_else(|_| Value::from(String::from_utf8_lossy(&body)));
    Err(Trouble::status(response.status().as_u16(), response.headers(), &body))
}

impl Trouble {
    pub fn unreachable(error: &reqwest::Error) -> Self {
        let causes = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
        Self::Unreachable {
            cause: causes.last().map(ToString::to_string).unwrap_or_default(),
            never_sent: error.is_connect() || error.is_builder(),
        }
    }

    /// While its answer was being read.
    pub fn broken(error: &reqwest::Error) -> Self {
        if error.is_timeout() { Self::Silent } else { Self::Cut }
    }

    /// An error that arrived inside a stream whose status was 200.
    pub fn in_stream(error: &Value) -> Self {
        let kind = format!("{} {}", text(&error["type"]), text(&error["code"]));
        let code = error["code"].as_u64().and_then(|code| u16::try_from(code).ok()).unwrap_or(match kind {
            _ if kind.contains("rate_limit") || kind.contains("quota") => 429,
            _ if kind.contains("invalid") || kind.contains("context_length") => 400,
            _ => 503,
        });
        Self::status(code, &HeaderMap::new(), error)
    }

    fn status(code: u16, headers: &HeaderMap, body: &Value) -> Self {
        let error = body.get("error").unwrap_or(body);
        let detail = [&error["message"], &error["detail"], &error["detail"][0]["msg"], error]
            .into_iter()
            .find_map(Value::as_str)
            .unwrap_or_default();
        let whole = error.to_string();
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
        let seconds = |text: &str, scale: f64| Duration::try_from_secs_f64(text.parse::<f64>().ok()? * scale).ok();
        let until = |date: &str| {
            Some(httpdate::parse_http_date(date).ok()?.duration_since(SystemTime::now()).unwrap_or_default())
        };
        let in_body = || {
            items(&error["details"]).find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?, 1.0))
        };
        Self::Status {
            code: if whole.contains("API_KEY_INVALID") { 401 } else { code },
            detail: detail.to_owned(),
            out_of_credit: code == 402
                || ["insufficient_quota", "PerDay", "credit balance", "usage limits"]
                    .iter()
                    .any(|sign| whole.contains(sign)),
            should_retry: header("x-should-retry").and_then(|flag| flag.parse().ok()),
            retry_after: (header("retry-after-ms").and_then(|wait| seconds(wait, 0.001)))
                .or_else(|| header("retry-after").and_then(|wait| seconds(wait, 1.0).or_else(|| until(wait))))
                .or_else(in_body),
        }
    }

    pub fn code(&self) -> Option<u16> {
        if let Self::Status { code, .. } = self { Some(*code) } else { None }
    }

    pub fn detail(&self) -> &str {
        if let Self::Status { detail, .. } = self { detail } else { "" }
    }

    pub fn was_turned_away(&self) -> bool {
        matches!(self, Self::Status { code: 429, .. } | Self::Unreachable { never_sent: true, .. })
    }

    /// A gateway's timeout says nothing of what became of the request behind it.
    pub fn may_be_charged(&self) -> bool {
        match self {
            Self::Status { code, .. } => matches!(code, 502 | 504),
            Self::Unreachable { never_sent, .. } => !never_sent,
            _ => true,
        }
    }

    pub fn is_about_signed_thinking(&self) -> bool {
        matches!(self, Self::Status { code: 400, detail, .. } if detail.contains("thinking") && detail.contains("block"))
    }

    /// How long to wait after this many failed attempts, or `None` to give up.
    pub fn wait(&self, attempts: u32) -> Option<Duration> {
        let (passing, asked) = match self {
            Self::Status { code, out_of_credit, should_retry, retry_after, .. } => {
                (should_retry.unwrap_or(!out_of_credit && matches!(code, 408 | 409 | 429 | 500..)), *retry_after)
            }
            Self::Unreachable { .. } | Self::Cut | Self::Silent | Self::MalformedCall => (true, None),
            Self::Garbled | Self::TooLong | Self::Refused(_) => (false, None),
        };
        let backoff = (FIRST_WAIT * (1 << (attempts - 1))).min(LONGEST_BACKOFF).mul_f64(1.0 - fastrand::f64() / 4.0);
        Some(asked.unwrap_or(backoff)).filter(|wait| passing && attempts < MAX_ATTEMPTS && *wait <= LONGEST_WAIT)
    }

    pub fn summary(&self, connection: &Connection) -> String {
        let (what, _) = self.words(connection);
        format!("{} {what}.", connection.provider.name)
    }

    pub fn explain(&self, connection: &Connection) -> String {
        let cause = match self {
            Self::Status { detail: cause, .. } | Self::Unreachable { cause, .. } | Self::Refused(cause)
                if !cause.trim().is_empty() =>
            {
                format!(" ({})", clip(connection.redact(cause).trim(), 300))
            }
            _ => String::new(),
        };
        let (what, advice) = self.words(connection);
        match self {
            // Here the provider's reason is the news.
            Self::Status { code: 400 | 413 | 422, out_of_credit: false, .. } | Self::Refused(_) => {
                format!("{} {what}{cause}. {advice}", connection.provider.name)
            }
            _ => format!("{} {advice}{cause}", self.summary(connection)),
        }
    }

    /// What happened, and what to do.
    fn words(&self, connection: &Connection) -> (String, String) {
        let (what, advice) = match self {
            Self::Unreachable { .. } => {
                return (
                    format!("cannot be reached at {}", connection.address),
                    "Check the address in Settings, and that it is running.".into(),
                );
            }
            Self::Status { out_of_credit: true, .. } => {
                ("says that the quota or credit is used up", "Check the account's billing, or choose another model.")
            }
            Self::Status { code: 401 | 403, .. } => ("refused the API key", "Check the key in Settings."),
            Self::Status { code: 404 | 300..=399, .. } => {
                ("does not know this model or address", "Check both in Settings.")
            }
            Self::Status { code: 429, retry_after, .. } => {
                let when =
                    retry_after.map_or("a minute".to_owned(), |wait| format!("{} seconds", wait.as_secs().max(2)));
                return ("reached its rate limit".into(), format!("Wait {when}, then try again."));
            }
            Self::Status { code: 408 | 409 | 500.., .. } => {
                ("is overloaded or failing", "Try again in a moment, or choose another model.")
            }
            Self::Status { .. } => ("refused the request", "Reword it, or check that the model can do this."),
            Self::Silent => {
                ("stopped answering", "Nothing unfinished was applied. Check that it is running, and try again.")
            }
            Self::Cut => ("cut its answer off", "Nothing unfinished was applied. Try again."),
            Self::Garbled => ("answered in a form that Hopwire does not know", "Check the address in Settings."),
            Self::MalformedCall => ("could not form its tool call", "Try again, or ask for less at a time."),
            Self::TooLong => {
                ("reached the model's length limit", "Nothing unfinished was applied. Ask for less at a time.")
            }
            Self::Refused(_) => ("declined to answer", "Reword the request."),
        };
        (what.into(), advice.into())
    }
}
