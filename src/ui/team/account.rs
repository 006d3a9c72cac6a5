//! A person's sessions, password and API tokens; and for an administrator, everyone's accounts.

use leptos::prelude::*;
use serde_json::json;

use crate::api::team::{create_token, invite_person, list_people, list_tokens, revoke_token, update_person};
use crate::domain::run::dollars;
use crate::domain::team::{Access, Me, People, Person, Token, Tokens};
use crate::domain::words::listing;
use crate::ui::browser;
use crate::ui::form::{self, Bound, Outcome, bound};
use crate::ui::parts::{button, confirming_button, copyable, section_bar};

pub fn page(tokens: Tokens, people: Option<People>) -> AnyView {
    let Me { name, admin, .. } = expect_context();
    let title = if name.is_some() { "Account" } else { "API tokens" };
    view! {
        {section_bar(title)}
        <main class="page narrow">
            <h1>{name.clone().unwrap_or(title.to_owned())}</h1>
            {name.is_some().then(|| view! { {session()}<h2>"API tokens"</h2> })}
            <p class="quiet">"For scripts, and for outside agents at /mcp. A token acts as you, within its scopes and its daily cap. "<a href="/openapi.json">"OpenAPI document"</a></p>
            {token_list(tokens, admin)}
            {people.map(|people| view! { <h2>"People"</h2>{people_list(people)} })}
        </main>
    }
    .into_any()
}

fn session() -> AnyView {
    let (typed, outcome) = (RwSignal::new((String::new(), String::new())), Outcome::default());
    let sign_out = move |everywhere: bool| {
        outcome.follow(async move {
            browser::post("/api/session/end", &json!({"everywhere": everywhere}))
                .await
                .map(|()| browser::go_to("/login"))
                .map(|()| "")
        })
    };
    let change = move || {
        let (old, new) = typed.get_untracked();
        outcome.follow(async move {
            browser::post("/api/session/password", &json!({"old": old, "new": new})).await?;
            typed.set(Default::default());
            Ok("Changed. Your other sessions have ended.")
        });
    };
    let fields = view! {
        <div class="pair">{form::input("Present password", "password", "", bound!(typed, 0))}{form::input("New password", "password", "At least 10 characters", bound!(typed, 1))}</div>
        <div class="row">
            <button class="button" disabled=outcome.busy>"Change password"</button><span class="spacer"></span>
            {button("button", "Sign out", move || sign_out(false))}{button("button", "Sign out everywhere", move || sign_out(true))}
        </div>
        {outcome.view()}
    };
    form::card(fields.into_any(), change)
}

fn token_list(tokens: Tokens, admin: bool) -> AnyView {
    let (tokens, secret, outcome) = (RwSignal::new(tokens.tokens), RwSignal::new(None), Outcome::default());
    let draft = RwSignal::new(Token {
        id: String::new(),
        name: String::new(),
        scopes: Token::DEFAULT_SCOPES.into(),
        daily_usd: Token::DEFAULT_DAILY_USD,
    });
    let create = move || {
        let Token { name, scopes, daily_usd, .. } = draft.get_untracked();
        outcome.follow(async move {
            secret.set(Some(create_token(name, Some(scopes), Some(daily_usd)).await?.token));
            draft.write().name.clear();
            tokens.set(list_tokens().await?.tokens);
            Ok("Copy it now. It is not shown again.")
        });
    };
    let row = move |Token { id, name, scopes, daily_usd }| {
        let revoke = move || {
            outcome.follow({
                let request = revoke_token(id.clone());
                async move { request.await.map(|left| (tokens.set(left.tokens), secret.set(None))).map(|_| "Revoked.") }
            })
        };
        let facts =
            format!("{} · up to {} a day", listing(scopes.iter().map(|scope| scope.name())), dollars(daily_usd));
        view! { <li><strong class="spacer">{name}</strong><span class="quiet">{facts}</span>{confirming_button("Revoke", "Really revoke?", revoke)}</li> }
    };
    let scope = move |scope: Access| form::check(scope.name(), form::ticked(bound!(draft, scopes), scope));
    let fields = view! {
        <div class="pair">
            {form::input("Token name", "text", "What it is for", bound!(draft, name))}
            {form::number("Daily cap ($)", [0.0, if admin { 1e6 } else { Token::DEFAULT_DAILY_USD }, 0.01], true, bound!(draft, daily_usd).map(Some, Option::unwrap_or_default))}
        </div>
        <div class="row">
            {Access::SCOPES.into_iter().filter(|scope| admin || *scope != Access::Admin).map(scope).collect_view()}
            <span class="spacer"></span><button class="button primary" disabled=outcome.busy>"Create token"</button>
        </div>
        {move || secret.get().map(|secret| copyable("new-token", Signal::stored(secret)))}{outcome.view()}
    };
    view! { <ul class="workflows">{move || tokens.get().into_iter().map(row).collect_view()}</ul>{form::card(fields.into_any(), create)} }.into_any()
}

fn people_list(people: People) -> AnyView {
    let (people, link, outcome) = (RwSignal::new(people.people), RwSignal::new(None), Outcome::default());
    let draft = RwSignal::new((String::new(), false));
    let invite = move |email: String, admin: bool| {
        outcome.follow(async move {
            link.set(Some(browser::own_url(&invite_person(email, Some(admin)).await?.path)));
            draft.set(Default::default());
            people.set(list_people().await?.people);
            Ok("Send them this link. It works once, within a week.")
        })
    };
    let row = move |Person { email, name, admin, disabled, invited, is_you }| {
        let email = StoredValue::new(email);
        let update = move |admin, disabled| {
            outcome.follow(async move {
                let updated = update_person(email.get_value(), admin, disabled).await;
                link.set(None);
                people.set(list_people().await?.people);
                updated.map(|_| "Saved.")
            })
        };
        let actions = match invited {
            true => button("button small", "Withdraw", move || update(false, true)),
            false if is_you => view! { <span class="quiet">"You"</span> }.into_any(),
            false => view! {
                {form::check("Administrator", Bound::new(move || admin, move |admin| update(admin, disabled)))}
                {button("button small", if disabled { "Enable" } else { "Disable" }, move || update(admin, !disabled))}
            }
            .into_any(),
        };
        view! {
            <li><strong>{if invited { "Invited".to_owned() } else { name }}</strong><span class="quiet spacer">{email.get_value()}</span>
                {actions}{(!disabled).then(|| button("button small", "New link", move || invite(email.get_value(), admin)))}</li>
        }
    };
    let fields = view! {
        {form::input("E-mail", "email", "colleague@example.com", bound!(draft, 0))}
        <div class="row">{form::check("As an administrator", bound!(draft, 1))}<span class="spacer"></span><button class="button primary" disabled=outcome.busy>"Invite"</button></div>
        {move || link.get().map(|link| copyable("invitation", Signal::stored(link)))}{outcome.view()}
    };
    let card = form::card(fields.into_any(), move || invite(draft.get_untracked().0, draft.get_untracked().1));
    view! { <ul class="workflows">{move || people.get().into_iter().map(row).collect_view()}</ul>{card} }.into_any()
}
