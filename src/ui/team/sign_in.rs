//! Signing in, and taking up an invitation.

use leptos::prelude::*;
use serde_json::{Value, json};

use crate::ui::browser;
use crate::ui::form::{self, Outcome, bound};
use crate::ui::parts::alert;

fn page(
    title: &'static str,
    action: &'static str,
    fields: AnyView,
    request: impl Fn() -> (&'static str, Value) + Send + 'static,
    next: String,
    footer: AnyView,
) -> AnyView {
    let (outcome, is_ready) = (Outcome::default(), RwSignal::new(false));
    Effect::new(move || is_ready.set(true));
    let submit = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let ((path, body), next) = (request(), next.clone());
        outcome.follow(async move { browser::post(path, &body).await.map(|()| browser::go_to(&next)).map(|()| "") });
    };
    view! {
        <main class="page entrance">
            <p class="brand">"Hopwire"</p>
            <form class="card form" on:submit=submit>
                <h1>{title}</h1>{fields}{alert(outcome.error)}
                <button class="button primary" disabled=move || outcome.busy.get() || !is_ready.get()>{action}</button>
                {footer}
            </form>
        </main>
    }
    .into_any()
}

fn single_sign_on(is_offered: bool) -> AnyView {
    is_offered.then(|| view! { <a class="button" href="/login/oidc">"Use single sign-on"</a> }).into_any()
}

pub fn sign_in_page(next: String, has_oidc: bool) -> AnyView {
    let typed = RwSignal::new((String::new(), String::new()));
    let fields = view! { {form::input("E-mail", "email", "", bound!(typed, 0))}{form::input("Password", "password", "", bound!(typed, 1))} };
    let footer = view! { {single_sign_on(has_oidc)}<p class="quiet">"No account, or no password? An administrator can send you a link."</p> };
    let request = move || {
        ("/api/session/begin", typed.with_untracked(|(email, password)| json!({"email": email, "password": password})))
    };
    page("Sign in", "Sign in", fields.into_any(), request, next, footer.into_any())
}

/// With no address, it is the link for the first administrator.
pub fn join_page(invitation: String, email: Option<String>, is_reset: bool, has_oidc: bool) -> AnyView {
    let (typed, is_first) =
        (RwSignal::new([email.clone().unwrap_or_default(), String::new(), String::new()]), email.is_none());
    let field = move |label, kind, hint, index: usize| {
        form::input(
            label,
            kind,
            hint,
            form::Bound::new(move || typed.read()[index].clone(), move |text| typed.write()[index] = text),
        )
    };
    let address = match email {
        Some(email) => view! { <p class="quiet">"For "{email}</p> }.into_any(),
        None => view! { <p class="quiet">"This account inherits all the work that is here."</p>{field("E-mail", "email", "", 0)} }.into_any(),
    };
    let name = (!is_reset).then(|| field("Name", "text", "As your team sees it", 1));
    let fields = view! { {address}{name}{field("Password", "password", "At least 10 characters", 2)} };
    let request = move || {
        ("/api/session/join", typed.with_untracked(|[email, name, password]| json!({"invitation": invitation, "email": email, "name": name, "password": password})))
    };
    let title = match (is_first, is_reset) {
        (true, _) => "Make the first administrator",
        (_, true) => "Choose a new password",
        _ => "Join your team",
    };
    page(title, "Continue", fields.into_any(), request, "/".to_owned(), single_sign_on(has_oidc && !is_first))
}
