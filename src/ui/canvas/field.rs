//! A setting's control inside a node, drawn from its declaration.

use leptos::html::{Input, Textarea};
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde_json::Value;
use web_sys::File;

use crate::domain::canvas::geometry::field_height;
use crate::domain::catalog::{Control, Setting};
use crate::domain::graph::{Node, Operation};
use crate::ui::browser;
use crate::ui::editor::Document;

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
        Control::Text { .. } => line(binding, ""),
        Control::Integer { .. } => line(binding, "auto"),
        Control::Model(_) => line(binding, "default"),
        Control::Choice(options) => choice(binding, options),
        Control::Asset => asset(binding),
    };
    view! { <div class="field" style:height=format!("{}px", field_height(setting))>{control}</div> }.into_any()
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
    view! {
        <textarea node_ref=element aria-label=binding.setting.label placeholder=binding.setting.help spellcheck="false"
            class:invalid=move || typing.error.read().is_some()
            on:input=move |event| typing.input(event_target_value(&event)) on:blur=move |_| typing.blur()></textarea>
    }
    .into_any()
}

fn line(binding: Binding, placeholder: &'static str) -> AnyView {
    let element = NodeRef::<Input>::new();
    let write = move |text: &str| _ = element.get_untracked().map(|input| input.set_value(text));
    let typing = Typing::new(binding, move || element.get().map(|input| input.value()), write);
    view! {
        <label class:invalid=move || typing.error.read().is_some() title=move || typing.error.get().unwrap_or(binding.setting.help.into())>
            <span>{binding.setting.label}</span>
            <input node_ref=element placeholder=placeholder spellcheck="false"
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

fn asset(binding: Binding) -> AnyView {
    let busy = RwSignal::new(false);
    let take = move |files: Vec<File>| {
        let (Some(file), id) = (files.into_iter().next(), binding.node.get_untracked().id) else { return };
        busy.set(true);
        // The node may be unmounted by the time the upload ends.
        spawn_local(async move {
            match browser::upload(&file).await {
                Ok(uploaded) => _ = binding.doc.edit(vec![Operation::set(&id, binding.setting.name, uploaded.asset)]),
                Err(reason) => binding.doc.tell(reason),
            }
            busy.try_set(false);
        });
    };
    let content = move || match binding.text() {
        _ if busy.get() => "Uploading…".into_any(),
        hash if hash.is_empty() => "Choose or drop an image".into_any(),
        hash => view! { <img src=browser::thumbnail(&hash) alt="" draggable="false" /> }.into_any(),
    };
    view! {
        <label class="asset" title=binding.setting.help on:drop=move |event| {
            event.prevent_default();
            event.stop_propagation();
            take(browser::files(event.data_transfer().and_then(|transfer| transfer.files())));
        }>
            {content}
            <input type="file" class="unseen" accept="image/*" aria-label=binding.setting.label on:change=move |event| take(browser::chosen_files(&event)) />
        </label>
    }
    .into_any()
}
