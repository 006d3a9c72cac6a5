use std::collections::BTreeSet;

use reqwest::Method;
use serde_json::{Value, json};

use crate::components::red_button;
use crate::support::*;

const PEOPLE: [&str; 6] = ["owner", "editor", "viewer", "stranger", "admin", "anonymous"];
const SCOPES: [&str; 4] = ["read", "edit", "run", "admin"];

/// The route's `x-access`, the status that each of `PEOPLE` gets, the path, and the body if it is a POST.
/// All that a `$` names is the owner's, and is made anew for each line. The administrator was given no share.
const ROUTES: &str = r#"
public  200 200 200 200 200 200 /healthz
public  200 200 200 200 200 200 /openapi.json
public  200 200 200 200 200 200 /workflow.schema.json
admin   403 403 403 403 200 401 /metrics
any     401 401 401 401 401 401 /mcp {}

read    200 200 200 200 200 401 /
read    200 200 200 404 404 401 /w/$workflow
read    403 403 403 403 200 401 /settings
read    200 200 200 200 200 401 /components
read    200 200 200 200 200 401 /components/$component
read    200 200 200 200 200 401 /new-component
read    200 200 200 200 200 401 /chatbots
read    200 404 404 404 404 401 /chatbots/$bot
session 200 200 200 200 200 401 /account
run     200 200 200 200 200 401 /f/$form
public  200 200 200 200 200 200 /login
public  404 404 404 404 404 404 /join/$new

read    101 101 101 404 404 401 /live/$workflow?since=0
any     200 200 200 404 404 401 /media/$asset
any     200 200 200 404 404 401 /media/$asset/thumbnail
any     200 200 200 200 200 401 /api/media/upload $picture
read    200 200 200 404 404 401 /w/$workflow/results.zip
read    200 200 200 404 404 401 /runs/$run/results.zip
read    200 404 404 404 404 401 /w/$workflow/conversations/$thread
read    200 200 200 404 404 401 /w/$workflow/page.html?node=site
read    200 200 200 404 404 401 /w/$workflow/page.zip?node=site
read    200 200 200 404 404 401 /w/$workflow/export.json
read    200 200 200 404 404 401 /w/$workflow/export.zip

edit    200 200 200 200 200 401 /api/workflows/create {"name": "New"}
edit    200 200 200 200 200 401 /api/workflows/import {"format": "hopwire", "version": 1, "name": "New", "nodes": [], "edges": []}
read    200 200 200 200 200 401 /api/workflows/list {}
read    200 200 200 404 404 401 /api/workflows/get {"id": "$workflow"}
edit    200 200 200 404 404 401 /api/workflows/duplicate {"id": "$workflow"}
edit    200 200 403 404 404 401 /api/workflows/edit {"id": "$workflow", "request_id": "$new", "operations": [{"op": "remove_node", "id": "idea"}]}
edit    200 200 403 404 404 401 /api/workflows/undo {"id": "$workflow", "request_id": "$new", "step": "edit:unknown"}
edit    200 200 403 404 404 401 /api/workflows/rename {"id": "$workflow", "name": "$new"}
edit    200 403 403 404 404 401 /api/workflows/delete {"id": "$workflow"}
edit    200 403 403 404 404 401 /api/workflows/restore {"id": "$trashed"}
edit    200 403 403 404 404 401 /api/workflows/purge {"id": "$trashed"}
read    200 403 403 404 404 401 /api/workflows/sharing {"id": "$workflow"}
session 200 403 403 404 404 401 /api/workflows/share {"id": "$workflow", "email": "viewer@example.com", "role": "editor"}
edit    200 403 403 404 404 401 /api/workflows/publish {"id": "$workflow", "inputs": []}
edit    200 403 403 404 404 401 /api/workflows/unpublish {"id": "$workflow"}
run     200 200 200 200 200 401 /api/published/get {"id": "$form"}
run     200 200 200 200 200 401 /api/published/run {"id": "$form", "inputs": {"idea": "b"}}
read    200 200 200 404 404 401 /api/history/list {"workflow_id": "$workflow"}
edit    200 200 403 404 404 401 /api/history/name {"workflow_id": "$workflow", "name": "Good"}
edit    200 200 403 404 404 401 /api/history/restore {"workflow_id": "$workflow", "request_id": "$new", "revision": 0}

edit    200 200 403 404 404 401 /api/chat/hop {"workflow_id": "$workflow", "request_id": "$new", "hop": 1, "message": "Hi"}
edit    200 404 404 404 404 401 /api/chat/stop {"request_id": "$turn"}
edit    200 404 404 404 404 401 /api/chat/revert {"request_id": "$turn"}
read    200 200 200 404 404 401 /api/chat/history {"workflow_id": "$workflow"}
read    200 200 200 404 404 401 /api/chat/thread {"workflow_id": "$workflow"}
read    200 200 200 404 404 401 /api/chat/conversations {"workflow_id": "$workflow"}
edit    200 200 403 404 404 401 /api/chat/clear {"workflow_id": "$workflow"}
edit    200 404 403 404 404 401 /api/chat/reopen {"workflow_id": "$workflow", "thread_id": "$thread"}
edit    200 404 403 404 404 401 /api/chat/delete {"workflow_id": "$workflow", "thread_id": "$thread"}
edit    200 200 200 200 200 401 /api/quickstart {"description": "A poem"}

read    200 200 200 404 404 401 /api/runs/plan {"workflow_id": "$workflow"}
read    200 200 200 404 404 401 /api/runs/list {"workflow_id": "$workflow"}
read    200 200 200 404 404 401 /api/runs/status {"workflow_id": "$workflow"}
read    200 200 200 404 404 401 /api/runs/results {"workflow_id": "$workflow", "node": "out"}
read    200 200 200 404 404 401 /api/runs/preview {"workflow_id": "$workflow", "node": "site", "item": 0, "small": true}
read    200 200 200 404 404 401 /api/runs/get {"id": "$run"}
read    200 404 404 404 404 401 /api/runs/compare {"request_id": "$turn"}
run     200 200 403 404 404 401 /api/runs/start {"workflow_id": "$workflow", "wait": true}
run     200 200 403 404 404 401 /api/runs/stop {"id": "$run"}
run     200 200 403 404 404 401 /api/runs/approve {"id": "$run"}
run     409 409 403 404 404 401 /api/runs/review {"id": "$run", "node": "out", "approved": []}
edit    200 200 403 404 404 401 /api/runs/choose {"workflow_id": "$workflow", "node": "made", "take": 0}

read    200 200 200 200 200 401 /api/components/list {}
read    200 200 200 200 200 401 /api/components/get {"id": "$component"}
read    200 200 200 200 200 401 /api/components/preview {"id": "$component"}
edit    200 200 200 200 200 401 /api/components/save {"component": $button}
edit    404 404 404 404 404 401 /api/components/delete {"id": "unknown"}

edit    200 403 403 404 404 401 /api/chatbots/create {"name": "Shop", "workflow_id": "$answering"}
read    200 200 200 200 200 401 /api/chatbots/list {}
read    200 404 404 404 404 401 /api/chatbots/get {"id": "$bot"}
edit    200 404 404 404 404 401 /api/chatbots/update {"id": "$bot", "settings": {}}
edit    409 404 404 404 404 401 /api/chatbots/publish {"id": "$bot"}
edit    200 404 404 404 404 401 /api/chatbots/delete {"id": "$bot"}
public  200 200 200 200 200 200 /c/$bot
public  200 200 200 200 200 200 /c/$bot/embed.js
public  404 404 404 404 404 404 /c/$bot/files/$asset/$new
public  200 200 200 200 200 200 /api/chatbots/visit {"bot": "$bot"}
public  200 200 200 200 200 200 /api/chatbots/say {"bot": "$bot", "messages": [{"role": "user", "text": "Hi"}]}
public  200 200 200 200 200 200 /api/deepchat {"bot": "$bot", "messages": [{"role": "user", "text": "Hi"}]}
public  200 200 200 200 200 200 /api/ai-sdk/chat {"bot": "$bot", "messages": [{"role": "user", "text": "Hi"}]}
public  200 200 200 200 200 200 /api/deepchat/reset-thread {"bot": "$bot"}

admin   403 403 403 403 200 401 /api/spending/get {}
admin   403 403 403 403 200 401 /api/settings/get {}
admin   403 403 403 403 200 401 /api/settings/agents {"main": "$agent", "tools": []}
admin   403 403 403 403 409 401 /api/settings/model {"model": "compatible/test"}
admin   403 403 403 403 200 401 /api/settings/budget {"threshold_usd": 100, "daily_unknown_calls": 10000}
admin   403 403 403 403 200 401 /api/settings/price {"model": "compatible/other", "price": {"call": 1}}
admin   403 403 403 403 200 401 /api/settings/memory {"memory": {"backend": "persistent"}}
admin   403 403 403 403 200 401 /api/providers/save {"provider": "openai", "address": "$provider", "key": "secret"}
admin   403 403 403 403 200 401 /api/providers/models {"provider": "openai", "address": "$provider", "key": "secret"}
admin   403 403 403 403 200 401 /api/providers/remove {"provider": "openai"}
admin   403 403 403 403 200 401 /api/agents/save {"name": "Poet", "description": "Writes", "instructions": "Rhyme.", "tools": []}
admin   403 403 403 403 404 401 /api/agents/delete {"id": "unknown"}
admin   403 403 403 403 200 401 /api/people/list {}
admin   403 403 403 403 200 401 /api/people/invite {"email": "new@example.com"}
admin   403 403 403 403 200 401 /api/people/update {"email": "stranger@example.com", "admin": false, "disabled": false}

session 200 200 200 200 200 401 /api/tokens/list {}
session 200 200 200 200 200 401 /api/tokens/create {"name": "Script"}
session 200 404 404 404 404 401 /api/tokens/revoke {"id": "$token"}
public  404 404 404 404 404 404 /login/oidc
public  404 404 404 404 404 404 /login/oidc/callback
public  401 401 401 401 401 401 /api/session/begin {"email": "owner@example.com", "password": "a wrong one"}
public  404 404 404 404 404 404 /api/session/join {"invitation": "$new", "password": "long enough"}
session 400 400 400 400 400 401 /api/session/password {"old": "a wrong one", "new": "long enough"}
session 200 200 200 200 200 401 /api/session/end {}
"#;

struct Route {
    access: &'static str,
    statuses: [u16; 6],
    path: &'static str,
    body: Option<&'static str>,
}

fn routes() -> impl Iterator<Item = Route> {
    ROUTES.lines().filter(|line| !line.is_empty()).map(|line| {
        let (access, rest) = line.split_once(' ').unwrap();
        let mut words = rest.trim().splitn(PEOPLE.len() + 2, ' ');
        let statuses = PEOPLE.map(|_| words.next().unwrap().parse().unwrap());
        Route { access, statuses, path: words.next().unwrap(), body: words.next() }
    })
}

/// The same for a line of the table and for its entry in the OpenAPI document.
fn signature(method: &str, path: &str, access: &str) -> String {
    let parts = path.split('?').next().unwrap().split('/');
    let path: Vec<_> = parts.map(|part| if part.starts_with(['$', '{']) { "*" } else { part }).collect();
    format!("{method} {} ({access})", path.join("/"))
}

struct Scene {
    workflow: Workflow,
    visitor: String,
    names: Vec<(&'static str, String)>,
}

async fn shared(owner: &Api, graph: &str) -> Workflow {
    let workflow = owner.build(graph).await;
    for role in ["editor", "viewer"] {
        workflow.share(role, Some(role)).await;
    }
    workflow
}

impl Scene {
    /// Makes only what the route names.
    async fn set(route: &Route, owner: &Api, admin: &Api, fake: &Fake) -> Self {
        let asset = owner.upload(red_png(4, 4)).await;
        let graph = format!(
            r#"idea = text(text: "a") made = generate_text(prompt: idea) out = output(value: made)
            photo = image(asset: "{asset}") shown = output(value: photo)
            words = component_text(body: idea) site = page(sections: [words], heading: "Shop")"#
        );
        let (workflow, mut visitor) = (shared(owner, &graph).await, String::new());
        let (run, turn) = (workflow.run().await, workflow.id.clone());
        let (mut names, text) = (Vec::new(), |value: &Value| value.as_str().unwrap().to_owned());
        for rest in [route.path, route.body.unwrap_or_default()].into_iter().flat_map(|part| part.split('$').skip(1)) {
            let name = rest.split(|letter: char| !letter.is_alphabetic()).next().unwrap();
            let value = match name {
                "new" | "picture" => continue,
                "workflow" => workflow.id.clone(),
                "asset" => asset.clone(),
                "run" => text(&run["id"]),
                "provider" => fake.address.clone(),
                "button" => red_button("<b>{{ title }}</b>").to_string(),
                "component" => text(&owner.ok("components/list", json!({})).await["components"][0]["id"]),
                "agent" => text(&admin.ok("settings/get", json!({})).await["setup"]["roster"]["main"]),
                "token" => text(&owner.ok("tokens/create", json!({"name": "Script"})).await["id"]),
                "form" => {
                    text(&owner.ok("workflows/publish", json!({"id": workflow.id, "inputs": ["idea"]})).await["id"])
                }
                "answering" => shared(owner, "asked = chat_input() reply = chat_reply(reply: asked)").await.id,
                "turn" | "thread" => {
                    workflow.turn(&turn).await;
                    let thread = &workflow.ask("chat/conversations", json!({})).await["conversations"][0]["thread_id"];
                    if name == "turn" { turn.clone() } else { text(thread) }
                }
                "trashed" => {
                    let trashed = shared(owner, "idea = text()").await;
                    owner.ok("workflows/delete", json!({"id": trashed.id})).await;
                    trashed.id
                }
                "bot" => {
                    let guest = owner.chatbot(json!({"memory": {"backend": "persistent"}})).await;
                    guest.say("Hello").await;
                    visitor = guest.cookie.lock().clone();
                    guest.bot
                }
                _ => panic!("${name} means nothing"),
            };
            names.push((name, value));
        }
        Self { workflow, visitor, names }
    }

    fn fill(&self, text: &str) -> String {
        let text = text.replace("$new", &fastrand::u64(..).to_string());
        self.names.iter().fold(text, |text, (name, value)| text.replace(&format!("${name}"), value))
    }

    async fn call(&self, route: &Route, caller: &Api) -> (u16, String) {
        let request =
            caller.request(if route.body.is_some() { Method::POST } else { Method::GET }, &self.fill(route.path));
        let request = match route.body {
            // Not the owner's picture: to upload a file is to hold it.
            Some("$picture") => request.body(red_png(5, 5)),
            Some(body) => request.header("content-type", "application/json").body(self.fill(body)),
            None if route.path.starts_with("/live/") => request
                .header("connection", "upgrade")
                .header("upgrade", "websocket")
                .header("sec-websocket-version", "13")
                .header("sec-websocket-key", "dGhlIHNhbXBsZSBub25jZQ=="),
            None => request,
        };
        let response = request.header("cookie", &self.visitor).send().await.unwrap();
        (response.status().as_u16(), response.text().await.unwrap().chars().take(200).collect())
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn every_route_admits_only_whom_it_should() {
    let (server, fake, admin) = start_team().await;
    fake.respond(
        |request| if request.line.starts_with("GET") { status(200, json!({"data": []})) } else { says("Done.") },
    );
    let mut people = Vec::new();
    for name in &PEOPLE[..4] {
        people.push(admin.colleague(name).await);
    }
    people.extend([admin.clone(), server.api.clone()]);
    let mut tokens = Vec::new();
    for lacking in SCOPES.into_iter().chain(["session"]) {
        let scopes: Vec<_> = SCOPES.into_iter().filter(|scope| *scope != lacking).collect();
        tokens.push((lacking, admin.token(json!({"scopes": scopes})).await));
    }

    let document: Value = server.fetch("/openapi.json").await.json().await.unwrap();
    let mut served = BTreeSet::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        let methods = methods.as_object().unwrap().iter();
        served.extend(methods.map(|(method, about)| signature(method, path, about["x-access"].as_str().unwrap())));
    }
    let method = |route: &Route| if route.body.is_some() { "post" } else { "get" };
    let listed: BTreeSet<_> = routes().map(|route| signature(method(&route), route.path, route.access)).collect();
    let mut faults: Vec<_> = served.difference(&listed).map(|route| format!("{route} is not in the table")).collect();
    faults.extend(listed.difference(&served).map(|route| format!("{route} is not served")));

    for route in routes() {
        let scene = Scene::set(&route, &people[0], &admin, &fake).await;
        let token = tokens.iter().filter(|(lacking, _)| *lacking == route.access);
        let mut callers: Vec<_> = token.map(|(_, token)| ("a token with the other scopes", token, 403)).collect();
        // The owner comes last, since they may remove what the others are to be refused.
        callers.extend((0..PEOPLE.len()).rev().map(|at| (PEOPLE[at], &people[at], route.statuses[at])));
        let state =
            async || (scene.workflow.api.post("workflows/get", json!({"id": scene.workflow.id})).await, fake.count());
        for (name, caller, expected) in callers {
            let before = state().await;
            let (status, answer) = scene.call(&route, caller).await;
            if status != expected {
                faults.push(format!("{} gives {name} {status}, not {expected}: {answer}", route.path));
            } else if status >= 400 && state().await != before {
                faults.push(format!("{} refuses {name}, but acts", route.path));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// A workflow whose node `idea` says "a", as its owner and as an editor.
async fn edited_together() -> (Server, Fake, Workflow, Workflow) {
    let (server, fake, admin) = start_team().await;
    let (mine, editor) =
        (admin.colleague("owner").await.build(r#"idea = text(text: "a")"#).await, admin.colleague("editor").await);
    mine.share("editor", Some("editor")).await;
    let theirs = mine.through(&editor);
    (server, fake, mine, theirs)
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn another_persons_request_id_gives_no_state_progress_stop_or_revert() {
    let (_server, fake, mine, theirs) = edited_together().await;
    let (gate, elsewhere) = (Gate::default(), theirs.api.workflow().await);
    let is_refused = async || {
        let hops = (1..=3)
            .flat_map(|hop| [&theirs, &elsewhere].map(|workflow| ("chat/hop", workflow.hop_body("t", hop, json!({})))));
        let others = ["chat/stop", "chat/revert", "runs/compare"].map(|path| (path, json!({"request_id": "t"})));
        for (path, body) in hops.chain(others) {
            assert_eq!(theirs.api.post(path, body.clone()).await.0, 404, "{path} {body}");
        }
        let undo = json!({"id": mine.id, "request_id": fastrand::u64(..).to_string(), "step": "turn:t"});
        theirs.api.post("workflows/undo", undo).await;
        assert_eq!(mine.idea().await, "b");
    };
    let (mut my_tab, mut their_tab) = (mine.listen(1), theirs.listen(1));
    fake.script([edits(json!([set_text("idea", "b")])), says("My secret is safe.").held(2, &gate)]);
    mine.hop_with("t", 1, json!({"message": "A secret wish"})).await;
    is_refused().await;
    let hop = mine.spawn_hop("t", 2);
    my_tab.until("My secret");
    is_refused().await;
    let mut late_tab = theirs.listen(0);
    late_tab.next("thread");
    gate.open();
    assert_eq!(hop.await.unwrap().unwrap()["message"], "My secret is safe.");
    is_refused().await;

    mine.edit(json!([set_text("idea", "the end")])).await;
    for heard in [their_tab.until("the end"), late_tab.until("the end")] {
        assert!(!heard.contains("secret"), "{heard}");
    }
    assert_eq!(fake.count(), 2);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn conversations_in_a_shared_workflow_are_private() {
    let (_server, fake, mine, theirs) = edited_together().await;
    fake.script([edits(json!([set_text("idea", "b")])), says("A secret answer."), says("Hello.")]);
    mine.turn_with("one", json!({"message": "A secret wish"})).await;
    theirs.turn("two").await;
    assert!(!fake.last().body["messages"].to_string().contains("A secret"));
    assert_eq!(theirs.history().await, ["user: message two", "assistant: Hello."]);

    let mut seen = theirs.listen(0).until("Hello.");
    for path in ["chat/thread", "chat/conversations", "history/list"] {
        seen += &theirs.ask(path, json!({})).await.to_string();
    }
    for path in ["", "/export.json"] {
        seen += &theirs.api.fetch(&format!("/w/{}{path}", mine.id)).await.text().await.unwrap();
    }
    assert!(!seen.contains("A secret"), "{seen}");
    theirs.ask("chat/clear", json!({})).await;
    assert_eq!(mine.history().await, ["user: A secret wish", "assistant: A secret answer."]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn each_person_undoes_only_their_own_even_with_the_same_request_ids() {
    let (_server, _, mine, theirs) = edited_together().await;
    let mut tab = mine.listen(1);
    let edit = async |by: &Workflow, request: &str, node: &str| {
        let operations = json!([add(node, "text", json!({}))]);
        by.api.ok("workflows/edit", json!({"id": by.id, "request_id": request, "operations": operations})).await
    };
    let undo = async |by: &Workflow, step: &str| {
        by.api.post("workflows/undo", json!({"id": by.id, "request_id": format!("undo {step}"), "step": step})).await
    };
    edit(&mine, "same", "mine").await;
    edit(&theirs, "same", "theirs").await;
    edit(&mine, "other", "kept").await;
    assert_eq!([tab.next("batch"), tab.next("batch")].map(|batch| batch["author"].clone()), ["owner", "editor"]);
    let as_broadcast = tab.next("batch")["step"].clone();
    for step in ["edit:other", as_broadcast.as_str().unwrap()] {
        undo(&theirs, step).await;
    }
    assert_eq!(mine.ids().await, ["idea", "mine", "theirs", "kept"]);
    undo(&theirs, "edit:same").await;
    assert_eq!(mine.ids().await, ["idea", "mine", "kept"]);
    undo(&mine, "edit:same").await;
    assert_eq!(mine.ids().await, ["idea", "kept"]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn taking_a_share_away_closes_the_socket_the_list_and_the_files() {
    let (_server, _, mine, theirs) = edited_together().await;
    let asset = mine.api.upload(red_png(4, 4)).await;
    let sees = async || {
        let listed = theirs.api.ok("workflows/list", json!({})).await.to_string().contains(&mine.id);
        (listed, theirs.api.fetch(&format!("/media/{asset}")).await.status().as_u16())
    };
    assert_eq!(sees().await, (true, 404));
    mine.edit(json!([add("photo", "image", json!({"asset": asset}))])).await;
    assert_eq!(sees().await, (true, 200));
    let mut tab = theirs.listen(2);
    tab.next("thread");
    mine.share("editor", None).await;
    mine.edit(json!([set_text("idea", "secret")])).await;
    assert!(!tab.rest().contains("secret"));
    assert_eq!(sees().await, (false, 404));
}
