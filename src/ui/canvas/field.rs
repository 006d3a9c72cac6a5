//! A setting's control inside a node, drawn from its declaration.

use leptos::html::{Input, Textarea};
use leptos::prelude::*;
use serde_json::Value;

use super::completion::Completion;
use super::files;
use crate::domain::catalog::{Control, KINDS, Kind, Setting, Work};
use crate::domain::graph::placement::sizes::field_height;
use crate::domain::graph::{Node, Operation};
use crate::domain::providers::PROVIDERS;
use crate::ui::browser;
use crate::ui::editor::Document;
use crate::ui::parts::alert;

#[derive(Clone, Copy)]
struct Binding {
    doc: Document,
    node: Memo<Node>,
    setting: &'static Setting,
    value: Memo<Value>,
}

impl Binding {
    fn set(self, group: &str, value: impl Into<Value>) {
        let id = self.node.try_with_untracked(|node| node.id.clone());
        id.map(|id| self.doc.edit_in(group, vec![Operation::set(&id, self.setting.name, value)]));
    }

    fn text(self) -> String {
        match self.value.get() {
            Value::Null => String::new(),
            Value::String(text) => text,
            other => other.to_string(),
        }
    }
}

pub fn field(doc: Document, node: Memo<Node>, setting: &'static Setting) -> AnyView {
    let value = Memo::new(move |_| node.read().settings.get(setting.name).cloned().unwrap_or_default());
    let binding = Binding { doc, node, setting, value };
    let control = match setting.control {
        Control::Text { lines } if lines > 1 => text_area(binding),
        Control::Text { .. } => line(binding, String::new()),
        Control::Integer { default, .. } => {
            line(binding, default.map_or("auto".to_owned(), |default| default.to_string()))
        }
        Control::Decimal { default } => line(binding, default.to_owned()),
        Control::Model => line(binding, "default".to_owned()),
        Control::Choice(options) => choice(binding, options),
        Control::Colour { default } => colour(binding, default),
        Control::Asset(medium) => files::control(doc, node, setting, medium),
    };
    view! { <div class="field" style:min-height=format!("{}px", field_height(setting))>{control}</div> }.into_any()
}

/// Typing, kept in step with the document without ever being overwritten by the assistant.
#[derive(Clone, Copy)]
struct Typing {
    binding: Binding,
    /// The undo group of this spell of typing, from the first keystroke until the focus leaves.
    spell: RwSignal<Option<String>>,
    before_spell: StoredValue<Value>,
    error: RwSignal<Option<String>>,
}

impl Typing {
    fn new(binding: Binding, read: impl Fn() -> Option<String> + 'static, write: impl Fn(&str) + 'static) -> Self {
        let typing = Self {
            binding,
            spell: RwSignal::new(None),
            before_spell: StoredValue::default(),
            error: RwSignal::new(None),
        };
        Effect::new(move |last: Option<Value>| {
            let (value, spell) = (binding.value.get(), typing.spell.get());
            let Some(shown) = read() else { return value };
            let accepted = binding.setting.accept(&shown.as_str().into()).ok();
            match spell {
                Some(_) if accepted.as_ref() == Some(&value) || last.as_ref() == Some(&value) => {}
                Some(spell) if binding.doc.by_assistant.get_value() => {
                    accepted.into_iter().for_each(|typed| binding.set(&spell, typed))
                }
                _ if shown != binding.text() => write(&binding.text()),
                _ => {}
            }
            value
        });
        typing
    }

    fn input(self, typed: String) {
        let spell = self.spell.get_untracked().unwrap_or_else(|| {
            self.before_spell.set_value(self.binding.value.get_untracked());
            browser::random_id()
        });
        let accepted = self.binding.setting.accept(&typed.into());
        self.error.set(accepted.clone().map(|value| self.binding.set(&spell, value)).err());
        self.spell.set(Some(spell));
    }

    /// A refused value must not leave behind the part of it that was typed first.
    fn blur(self) {
        let spell = self.spell.try_update(Option::take).flatten();
        if let (Some(spell), Some(error)) = (spell, self.error.try_update(Option::take).flatten()) {
            self.binding.set(&spell, self.before_spell.get_value());
            self.binding.doc.tell(error);
        }
    }
}

fn text_area(binding: Binding) -> AnyView {
    let element = NodeRef::<Textarea>::new();
    let write = move |text: &str| {
        let Some(area) = element.get_untracked() else { return };
        let caret = area.selection_start().ok().flatten().filter(|_| area.matches(":focus").unwrap_or(false));
        area.set_value(text);
        caret.map(|caret| area.set_selection_range(caret, caret));
    };
    let typing = Typing::new(binding, move || element.get().map(|area| area.value()), write);
    let commit = Callback::new(move |(text, wires): (String, Vec<Operation>)| {
        typing.input(text);
        typing.spell.get_untracked().map(|spell| binding.doc.edit_in(&spell, wires));
    });
    let completion = Completion::new(binding.doc, binding.node, element, commit);
    view! {
        <textarea node_ref=element aria-label=binding.setting.label placeholder=binding.setting.help spellcheck="false"
            class:invalid=move || typing.error.read().is_some() on:keydown=move |event| completion.key_down(&event)
            on:input=move |event| {
                typing.input(event_target_value(&event));
                completion.update();
            }
            on:blur=move |_| {
                typing.blur();
                completion.close();
            }></textarea>
        {completion.menu()}{alert(typing.error)}
    }
    .into_any()
}

fn line(binding: Binding, placeholder: String) -> AnyView {
    let element = NodeRef::<Input>::new();
    let write = move |text: &str| _ = element.get_untracked().map(|input| input.set_value(text));
    let typing = Typing::new(binding, move || element.get().map(|input| input.value()), write);
    view! {
        <label class:invalid=move || typing.error.read().is_some() title=move || typing.error.get().unwrap_or(binding.setting.help.into())>
            <span>{binding.setting.label}</span>
            <input node_ref=element list=matches!(binding.setting.control, Control::Model).then(|| format!("models-{}", binding.node.read_untracked().kind)) placeholder=placeholder spellcheck="false"
                on:input=move |event| typing.input(event_target_value(&event)) on:blur=move |_| typing.blur() />
        </label>
    }
    .into_any()
}

fn choice(binding: Binding, options: &'static [&'static str]) -> AnyView {
    let option = move |option: &'static &'static str| {
        let chosen = move || binding.value.read().as_str().unwrap_or(options[0]) == *option;
        view! { <option value=*option prop:selected=chosen>{*option}</option> }
    };
    view! {
        <label title=binding.setting.help>
            <span>{binding.setting.label}</span>
            <select aria-label=binding.setting.label on:change=move |event| binding.set(&browser::random_id(), event_target_value(&event))>
                {options.iter().map(option).collect_view()}
            </select>
        </label>
    }
    .into_any()
}

fn colour(binding: Binding, default: &'static str) -> AnyView {
    let group = StoredValue::new(String::new());
    view! {
        <label title=binding.setting.help>
            <span>{binding.setting.label}</span>
            <input type="color" prop:value=move || binding.value.read().as_str().unwrap_or(default).to_owned()
                on:focus=move |_| group.set_value(browser::random_id())
                on:input=move |event| binding.set(&format!("colour{}", group.get_value()), event_target_value(&event)) />
        </label>
    }
    .into_any()
}

/// Well-known models to suggest, for each kind of generator.
pub fn model_lists() -> AnyView {
    let list = |kind: &&Kind| {
        let Work::Model(task) = kind.work else { return None };
        let defaults =
            PROVIDERS.iter().filter_map(|provider| Some(format!("{}/{}", provider.id, provider.model_for(task)?)));
        Some(
            view! { <datalist id=format!("models-{}", kind.name)>{defaults.map(|model| view! { <option value=model></option> }).collect_view()}</datalist> },
        )
    };
    KINDS.iter().filter_map(list).collect_view().into_any()
}
