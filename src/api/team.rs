//! People, tokens, sharing, and published workflows.

use std::collections::BTreeMap;

use super::endpoint;
use crate::domain::protocol::Done;
use crate::domain::publishing::{Filled, Form};
use crate::domain::team::{Access, Invitation, NewToken, People, Role, Sharing, Tokens};
#[cfg(feature = "ssr")]
use crate::server::{accounts, accounts::credentials, endpoints, sharing};

endpoint!(Admin "people/list", fn list_people() -> People, |app, caller| accounts::people(&app, &caller).await);

endpoint!(Admin "people/invite", fn invite_person(email: String, admin: Option<bool>) -> Invitation,
    |app, _| accounts::invite(&app, &email, admin.unwrap_or(false)).await);

endpoint!(Admin "people/update", fn update_person(email: String, admin: bool, disabled: bool) -> People,
    |app, caller| accounts::update_person(&app, &caller, &email, admin, disabled).await);

endpoint!(Session "tokens/list", fn list_tokens() -> Tokens, |app, caller| credentials::tokens(&app, &caller).await);

endpoint!(Session "tokens/create", fn create_token(name: String, scopes: Option<Vec<Access>>, daily_usd: Option<f64>) -> NewToken,
    |app, caller| credentials::create_token(&app, &caller, &name, scopes, daily_usd).await);

endpoint!(Session "tokens/revoke", fn revoke_token(id: String) -> Tokens, |app, caller| credentials::revoke_token(&app, &caller, &id).await);

endpoint!(Read "workflows/sharing", fn get_sharing(id: String) -> Sharing, |app, caller| sharing::get(&app, &caller, &id).await);

endpoint!(Session "workflows/share", fn share_workflow(id: String, email: String, role: Option<Role>) -> Sharing,
    |app, caller| sharing::set(&app, &caller, &id, &email, role).await);

endpoint!(Edit "workflows/publish", fn publish_workflow(id: String, inputs: Vec<String>) -> Form,
    |app, caller| endpoints::publish(&app, &caller, &id, &inputs).await);

endpoint!(Edit "workflows/unpublish", fn unpublish_workflow(id: String) -> Done,
    |app, caller| endpoints::unpublish(&app, &caller, &id).await.map(|()| Done {}));

endpoint!(Run "published/get", fn get_published(id: String) -> Form, |app, _| endpoints::form(&app, &id).await);

endpoint!(Run "published/run", fn run_published(id: String, inputs: BTreeMap<String, String>) -> Filled,
    |app, caller| endpoints::call(&app, &caller, &id, inputs).await);
