//! A provider's address and key.

use std::sync::LazyLock;
use std::time::Duration;

use reqwest::header::HeaderValue;
use reqwest::{Client, Method, RequestBuilder, Url, redirect};
use secrecy::{ExposeSecret, SecretString};

use super::trouble::Trouble;
use crate::domain::assistant::offline;
use crate::domain::providers::{Dialect, PROVIDERS, Provider};
use crate::server::Config;

/// Built on first use. It follows no redirect, which could carry a key to another host.
static CLIENT: LazyLock<reqwest::Result<Client>> = LazyLock::new(|| {
    Client::builder()
        .redirect(redirect::Policy::none())
        .connect_timeout(Duration::from_secs(10))
        .read_timeout(Duration::from_secs(300))
        .build()
});

#[derive(Clone)]
pub struct Connection {
    pub provider: &'static Provider,
    /// Ends in a slash.
    pub address: Url,
    pub key: Option<SecretString>,
}

impl Connection {
    /// A blank address means the provider's own.
    pub fn new(provider: &'static Provider, address: &str, key: Option<&str>) -> Result<Self, String> {
        let key = key.map(str::trim).filter(|key| !key.is_empty());
        if key.is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(format!(
                "The key for {} holds a space or a character that no key has. Copy it again.",
                provider.name
            ));
        }
        let wrong = || format!("The address for {} must look like {}", provider.name, provider.address);
        Ok(Self {
            provider,
            address: base_address(provider, address.trim()).ok_or_else(wrong)?,
            key: key.map(SecretString::from),
        })
    }

    /// The providers that the environment sets up.
    pub fn all_from(config: &Config) -> Result<Vec<Self>, String> {
        let model = config.variable("HOPWIRE_MODEL").filter(|model| *model != offline::MODEL);
        let model_provider =
            model.map(Provider::of_model).transpose().map_err(|error| format!("HOPWIRE_MODEL: {error}"))?;
        let model_address = config.variable("HOPWIRE_MODEL_URL");
        if model.is_none() && model_address.is_some() {
            return Err("HOPWIRE_MODEL_URL needs HOPWIRE_MODEL too, such as compatible/NAME.".to_owned());
        }
        let connection = |provider: &'static Provider| {
            let own = |suffix| config.variable(&format!("HOPWIRE_{}_{suffix}", provider.id.to_uppercase()));
            let named = config.variable(provider.variable);
            let (key, address) = if provider.needs_key { (named, own("URL")) } else { (own("KEY"), named) };
            let for_model = model_address.filter(|_| model_provider.is_some_and(|(chosen, _)| chosen == provider));
            named.or(for_model).map(|_| Self::new(provider, for_model.or(address).unwrap_or_default(), key))
        };
        PROVIDERS.iter().filter_map(connection).collect()
    }

    pub(super) fn request(&self, method: Method, path: &str) -> Result<RequestBuilder, Trouble> {
        let client = CLIENT.as_ref().map_err(Trouble::unreachable)?;
        let mut request = client.request(method, format!("{}{path}", self.address));
        if self.provider.dialect == Dialect::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        let Some(key) = self.key.as_ref().map(ExposeSecret::expose_secret) else { return Ok(request) };
        let header = match self.provider.dialect {
            Dialect::Anthropic => "x-api-key",
            Dialect::Gemini => "x-goog-api-key",
            Dialect::Fal => "authorization",
            _ => return Ok(request.bearer_auth(key)),
        };
        let scheme = if self.provider.dialect == Dialect::Fal { "Key " } else { "" };
        let mut value = HeaderValue::from_str(&format!("{scheme}{key}")).map_err(|_| Trouble::Garbled)?;
        value.set_sensitive(true);
        Ok(request.header(header, value))
    }

    /// Some providers repeat the key in their errors.
    pub(super) fn redact(&self, text: &str) -> String {
        self.key.as_ref().map_or_else(|| text.to_owned(), |key| text.replace(key.expose_secret(), "[key]"))
    }
}

fn base_address(provider: &Provider, typed: &str) -> Option<Url> {
    let usual = Url::parse(provider.address).ok()?;
    if typed.is_empty() {
        return Some(usual);
    }
    let has_scheme = typed.contains("://");
    let mut url =
        Url::parse(&if has_scheme { typed.to_owned() } else { format!("{}://{typed}", usual.scheme()) }).ok()?;
    // OLLAMA_HOST is often just a host.
    if !has_scheme && url.port().is_none() && provider.dialect == Dialect::Ollama {
        url.set_port(usual.port()).ok()?;
    }
    let path = match url.path().trim_end_matches('/').trim_end_matches("/chat/completions") {
        "" if provider.needs_key => usual.path().to_owned(),
        path => format!("{path}/"),
    };
    url.set_path(&path);
    let plain =
        url.username().is_empty() && url.password().is_none() && url.query().is_none() && url.fragment().is_none();
    (plain && matches!(url.scheme(), "http" | "https")).then_some(url)
}
