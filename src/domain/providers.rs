//! The services that Hopwire can call, as data.

use super::catalog::Task;
use super::words::{clip, listing};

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
    /// What else it does, each with its default model; an empty one has to be named.
    pub tasks: &'static [(Task, &'static str)],
}

/// The wire format of a provider's API.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Responses,
    ChatCompletions,
    Anthropic,
    Gemini,
    Ollama,
    Fal,
    Replicate,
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
        tasks: &[(Task::Image, "gpt-image-2.6-flare"), (Task::Speech, "")],
    },
    Provider {
        id: "anthropic",
        name: "Anthropic",
        address: "https://api.anthropic.com/v1/",
        variable: "ANTHROPIC_API_KEY",
        needs_key: true,
        dialect: Dialect::Anthropic,
        default_model: "claude-sonnet-5-6",
        tasks: &[],
    },
    Provider {
        id: "gemini",
        name: "Gemini",
        address: "https://generativelanguage.googleapis.com/v1beta/",
        variable: "GEMINI_API_KEY",
        needs_key: true,
        dialect: Dialect::Gemini,
        default_model: "gemini-flash-latest",
        tasks: &[(Task::Image, "gemini-3.1-flash-image")],
    },
    Provider {
        id: "openrouter",
        name: "OpenRouter",
        address: "https://openrouter.ai/api/v1/",
        variable: "OPENROUTER_API_KEY",
        needs_key: true,
        dialect: Dialect::ChatCompletions,
        default_model: "openrouter/auto",
        tasks: &[],
    },
    Provider {
        id: "ollama",
        name: "Ollama",
        address: "http://localhost:11434/",
        variable: "OLLAMA_HOST",
        needs_key: false,
        dialect: Dialect::Ollama,
        default_model: "",
        tasks: &[],
    },
    Provider {
        id: "compatible",
        name: "Compatible server",
        address: "http://localhost:8080/v1/",
        variable: "HOPWIRE_COMPATIBLE_URL",
        needs_key: false,
        dialect: Dialect::ChatCompletions,
        default_model: "",
        tasks: &[(Task::Image, ""), (Task::Speech, "")],
    },
    Provider {
        id: "fal",
        name: "fal",
        address: "https://queue.fal.run/",
        variable: "FAL_KEY",
        needs_key: true,
        dialect: Dialect::Fal,
        default_model: "",
        tasks: &[
            (Task::Image, "fal-ai/flux-2"),
            (Task::RemoveBackground, "fal-ai/birefnet/v2"),
            (Task::Upscale, "fal-ai/esrgan"),
            (Task::Video, "fal-ai/veo3.1/lite"),
            (Task::Speech, "fal-ai/elevenlabs/tts/eleven-v3"),
            (Task::Any, ""),
        ],
    },
    Provider {
        id: "replicate",
        name: "Replicate",
        address: "https://api.replicate.com/v1/",
        variable: "REPLICATE_API_TOKEN",
        needs_key: true,
        dialect: Dialect::Replicate,
        default_model: "",
        tasks: &[
            (Task::Image, "google/nano-banana-2"),
            (Task::RemoveBackground, "recraft-ai/recraft-remove-background"),
            (Task::Upscale, "nightmareai/real-esrgan"),
            (Task::Video, "google/veo-3.1-fast"),
            (Task::Speech, "minimax/speech-02-turbo"),
            (Task::Any, ""),
        ],
    },
];

impl Provider {
    /// The default model for a task, if the provider does it.
    pub fn model_for(&self, task: Task) -> Option<&'static str> {
        match task {
            Task::Text => (!matches!(self.dialect, Dialect::Fal | Dialect::Replicate)).then_some(self.default_model),
            _ => self.tasks.iter().find(|(other, _)| *other == task).map(|(_, model)| *model),
        }
    }

    pub fn named(id: &str) -> Option<&'static Self> {
        PROVIDERS.iter().find(|provider| provider.id == id)
    }

    pub fn check_does(&self, task: Task) -> Result<(), String> {
        let able =
            || PROVIDERS.iter().filter(|provider| provider.model_for(task).is_some()).map(|provider| provider.id);
        let unable =
            || format!("Hopwire does not use {} for {}. Use a model of: {}.", self.name, task.noun(), listing(able()));
        self.model_for(task).map(drop).ok_or_else(unable)
    }

    /// Splits `provider/name`. The name may hold slashes of its own.
    pub fn of_model(model: &str) -> Result<(&'static Self, &str), String> {
        model.split_once('/').and_then(|(id, name)| Some((Self::named(id)?, name))).ok_or_else(|| {
            let known = listing(PROVIDERS.iter().map(|provider| provider.id));
            format!("Write the model \"{}\" as provider/name. The providers are: {known}.", clip(model, 80))
        })
    }
}

/// The model that a node names, or else the default for its task among the providers that are set up.
pub fn model_for_node(
    task: Task,
    named: &str,
    text_model: Option<&str>,
    set_up: &[&Provider],
) -> Result<String, String> {
    if !named.is_empty() {
        let (provider, name) = Provider::of_model(named)?;
        provider.check_does(task)?;
        return match () {
            () if !set_up.contains(&provider) => {
                Err(format!("{} is not set up. Connect it in Settings.", provider.name))
            }
            () if name.is_empty() => Err("Name the model after the slash.".to_owned()),
            () => Ok(named.to_owned()),
        };
    }
    if task == Task::Text {
        return text_model.map(str::to_owned).ok_or_else(|| "Connect a text model in Settings.".to_owned());
    }
    let default = |provider: &Provider| provider.model_for(task).filter(|model| !model.is_empty());
    set_up.iter().find_map(|provider| Some(format!("{}/{}", provider.id, default(provider)?))).ok_or_else(|| {
        let names: Vec<&str> =
            PROVIDERS.iter().filter(|provider| default(provider).is_some()).map(|provider| provider.name).collect();
        let (last, others) = names.split_last().unwrap_or((&"a provider", &[]));
        format!("Connect {} or {last} in Settings.", listing(others))
    })
}
