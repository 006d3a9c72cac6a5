//! Labelled controls, each bound to one field of a form's state.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::parts::alert;
use crate::domain::protocol::Failure;

pub struct Bound<T: Send + Sync + 'static> {
    pub get: Signal<T>,
    pub set: Callback<T>,
}

impl<T: Send + Sync> Copy for Bound<T> {}

impl<T: Send + Sync> Clone for Bound<T> {
    fn clone(&self) -> Self {
        *self
    }
}

/// `bound!(signal, a.field)`.
macro_rules! bound {
    ($state:expr, $($field:tt)+) => {
        $crate::ui::form::Bound::new(move || $state.read().$($field)+.clone(), move |value| $state.write().$($field)+ = value)
    };
}
pub(crate) use bound;

impl<T: Clone + Send + Sync> Bound<T> {
    pub fn new(get: impl Fn() -> T + Send + Sync + 'static, set: impl Fn(T) + Send + Sync + 'static) -> Self {
        Self { get: Signal::derive(get), set: Callback::new(set) }
    }

    /// The same field, as another type.
    pub fn map<U: Clone + Send + Sync>(self, to: fn(T) -> U, from: fn(U) -> T) -> Bound<U> {
        Bound::new(move || to(self.get.get()), move |value| self.set.run(from(value)))
    }
}

impl Bound<Vec<String>> {
    pub fn lines(self) -> Bound<String> {
        self.map(|lines| lines.join("\n"), |text| text.split('\n').map(str::to_owned).collect())
    }
}

fn labelled(label: String, control: AnyView) -> AnyView {
    view! { <label class="labelled"><span>{label}</span>{control}</label> }.into_any()
}

/// `kind` is the input's type.
pub fn input(label: &str, kind: &'static str, placeholder: &'static str, value: Bound<String>) -> AnyView {
    // Only a field for a new password has a hint, which says how long it must be.
    let purpose = if placeholder.is_empty() { "current-password" } else { "new-password" };
    let control = view! {
        <input type=kind autocomplete=(kind == "password").then_some(purpose) placeholder=placeholder value=value.get.get_untracked() prop:value=value.get
            on:input=move |event| value.set.run(event_target_value(&event)) />
    };
    labelled(label.to_owned(), control.into_any())
}

pub fn area(label: &str, placeholder: &'static str, value: Bound<String>) -> AnyView {
    let control = view! {
        <textarea aria-label=label.to_owned() placeholder=placeholder prop:value=value.get on:input=move |event| value.set.run(event_target_value(&event))></textarea>
    };
    labelled(label.to_owned(), control.into_any())
}

/// Inside a form, the browser refuses to submit what is not a number in the range.
pub fn number(label: &str, [min, max, step]: [f64; 3], required: bool, value: Bound<Option<f64>>) -> AnyView {
    let control = view! {
        <input type="number" min=min max=max step=step required=required value=value.get.get_untracked()
            on:input=move |event| value.set.run(event_target_value(&event).parse().ok()) />
    };
    labelled(label.to_owned(), control.into_any())
}

pub fn whole(label: &str, [min, max]: [u32; 2], value: Bound<u32>) -> AnyView {
    number(
        label,
        [min.into(), max.into(), 1.0],
        true,
        value.map(|number| Some(number.into()), |number| number.unwrap_or(0.0) as u32),
    )
}

/// Each option is a value and its words.
pub fn select(label: &'static str, options: Vec<(String, String)>, value: Bound<String>) -> AnyView {
    let option = move |(id, words): (String, String)| {
        let (first, own) = (value.get.get_untracked() == id, id.clone());
        view! { <option value=id selected=first prop:selected=move || value.get.get() == own>{words}</option> }
    };
    let control = view! {
        <select aria-label=label on:change=move |event| value.set.run(event_target_value(&event))>{options.into_iter().map(option).collect_view()}</select>
    };
    labelled(label.to_owned(), control.into_any())
}

/// A select over the values of an enum.
pub fn choice<T: Copy + PartialEq + Send + Sync>(
    label: &'static str,
    options: &'static [(T, &'static str)],
    value: Bound<T>,
) -> AnyView {
    let words = Bound::new(
        move || options.iter().find(|(option, _)| *option == value.get.get()).unwrap_or(&options[0]).1.to_owned(),
        move |chosen: String| {
            options.iter().filter(|(_, words)| *words == chosen).for_each(|(option, _)| value.set.run(*option))
        },
    );
    select(label, options.iter().map(|(_, words)| ((*words).to_owned(), (*words).to_owned())).collect(), words)
}

pub fn check(label: &str, value: Bound<bool>) -> AnyView {
    view! {
        <label class="check">
            <input type="checkbox" checked=value.get.get_untracked() prop:checked=value.get on:change=move |event| value.set.run(event_target_checked(&event)) />
            {label.to_owned()}
        </label>
    }
    .into_any()
}

/// Whether a list has one value.
pub fn ticked<T: Clone + PartialEq + Send + Sync>(list: Bound<Vec<T>>, value: T) -> Bound<bool> {
    let own = value.clone();
    Bound::new(
        move || list.get.read().contains(&own),
        move |on: bool| {
            let others = list.get.get_untracked().into_iter().filter(|other| *other != value);
            list.set.run(others.chain(on.then(|| value.clone())).collect());
        },
    )
}

pub fn card(fields: AnyView, submit: impl Fn() + 'static) -> AnyView {
    let submit: Box<dyn Fn(leptos::ev::SubmitEvent)> = Box::new(move |event| {
        event.prevent_default();
        submit();
    });
    view! { <form class="card form" on:submit=submit>{fields}</form> }.into_any()
}

/// How a form's last request went.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    pub busy: RwSignal<bool>,
    pub error: RwSignal<Option<String>>,
    pub success: RwSignal<Option<String>>,
}

impl Outcome {
    /// The request gives the words for its success.
    pub fn follow<T: Into<String>>(self, request: impl Future<Output = Result<T, Failure>> + 'static) {
        self.follow_boxed(Box::pin(async { request.await.map(Into::into) }));
    }

    /// Compiled once, for all the forms.
    fn follow_boxed(self, request: futures::future::LocalBoxFuture<'static, Result<String, Failure>>) {
        self.busy.set(true);
        self.success.set(None);
        spawn_local(async move {
            let outcome = request.await;
            self.success.try_set(outcome.clone().ok().filter(|words| !words.is_empty()));
            self.error.try_set(outcome.err().map(|failure| failure.message));
            self.busy.try_set(false);
        });
    }

    pub fn view(self) -> AnyView {
        view! { {alert(self.error)}<p class="success" role="status">{self.success}</p> }.into_any()
    }
}
