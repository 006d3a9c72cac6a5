//! The services that Hopwire can call, as data.

#[derive(Debug, PartialEq)]
pub struct Provider {
    pub id: &'static str,
    pub name: &'static str,
    pub address: &'static str,
    /// Holds the key; or the address, for a provider that needs no key.
    pub variable: &'static str,
    pub needs_key: bool,
    pub dialect: Dialect,
    /// Used when no model was chosen. Empty means the first that the provider lists.
    pub default_model: &'static str,
}

/// The wire format of a text model's API.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Responses,
    ChatCompletions,
    Anthropic,
    Gemini,
    Ollama,
}

pub static PROVIDERS: &[Provider] = &[
    Provider {
        id: "openai",
        name: "OpenAI",
        address: "https://api.openai.com/v1/",
        variable: "OPENAI_API_KEY",
        needs_key: true,
        dialect: Dialect::Responses,
        default_model: "gpt-6.2-sol",
    },
    Provider {
        id: "anthropic",
        name: "Anthropic",
        address: "https://api.anthropic.com/v1/",
        variable: "ANTHROPIC_API_KEY",
        needs_key: true,
        dialect: Dialect::Anthropic,
        default_model: "claude-sonnet-5-6",
    },
    Provider {
        id: "gemini",
        name: "Gemini",
        address: "https://generativelanguage.googleapis.com/v1beta/",
        variable: "GEMINI_API_KEY",
        needs_key: true,
        dialect: Dialect::Gemini,
        default_model: "gemini-flash-latest",
    },
    Provider {
        id: "openrouter",
        name: "OpenRouter",
        address: "https://openrouter.ai/api/v1/",
        variable: "OPENROUTER_API_KEY",
        needs_key: true,
        dialect: Dialect::ChatCompletions,
        default_model: "openrouter/auto",
    },
    Provider {
        id: "ollama",
        name: "Ollama",
        address: "http://localhost:11434/",
        variable: "OLLAMA_HOST",
        needs_key: false,
        dialect: Dialect::Ollama,
        default_model: "",
    },
    Provider {
        id: "compatible",
        name: "Compatible server",
        address: "http://localhost:8080/v1/",
        variable: "HOPWIRE_COMPATIBLE_URL",
        needs_key: false,
        dialect: Dialect::ChatCompletions,
        default_model: "",
    },
];

impl Provider {
    pub fn named(id: &str) -> Option<&'static Self> {
        PROVIDERS.iter().find(|provider| provider.id == id)
    }

    /// Splits `provider/name`. The name may hold slashes of its own.
    pub fn of_model(model: &str) -> Result<(&'static Self, &str), String> {
        model.split_once('/').and_then(|(id, name)| Some((Self::named(id)?, name))).ok_or_else(|| {
            let known = super::words::listing(PROVIDERS.iter().map(|provider| provider.id));
            format!(
                "Write the model \"{}\" as provider/name. The providers are: {known}.",
                super::words::clip(model, 80)
            )
        })
    }
}
