use futures::future::join_all;
use serde_json::{Value, json};

use crate::components::red_button;
use crate::support::*;

const IDEA: &str = r#"idea = text(text: "a")"#;

/// Two servers and a worker, and one person as a caller of each server.
async fn several() -> ([Server; 3], Fake, [Api; 2]) {
    let fake = Fake::start().await;
    let mut first = Server::first_of_several(&fake).await;
    let (admin, second, worker) = (first.first_administrator().await, first.another(), first.worker());
    let callers = [admin.clone(), admin.on(&second)];
    ([first, second, worker], fake, callers)
}

async fn on_both(callers: &[Api; 2], graph: &str) -> [Workflow; 2] {
    let workflow = callers[0].build(graph).await;
    callers.each_ref().map(|caller| workflow.through(caller))
}

/// As a tab reads them: one may come again, from the log and from a notice, but none may be left out.
fn batches(socket: &mut Socket, revisions: std::ops::RangeInclusive<u64>) -> Vec<Value> {
    let mut heard = Vec::new();
    for revision in revisions {
        let batch = std::iter::repeat_with(|| socket.next("batch")).find(|batch| !heard.contains(batch)).unwrap();
        assert_eq!(batch["revision"], revision);
        heard.push(batch);
    }
    heard
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL and S3"]
async fn hops_alternate_and_a_server_killed_in_mid_turn_loses_and_doubles_nothing() {
    let ([mut first, _second, _worker], fake, callers) = several().await;
    let [here, there] = on_both(&callers, IDEA).await;
    let adding = |id: &str| edits(json!([add(id, "text", json!({}))]));
    let (mut near, mut far) = (here.listen(1), there.listen(1));
    fake.script([
        adding("one"),
        adding("two"),
        adding("lost").held(1, &Gate::default()),
        adding("three"),
        says("Done."),
    ]);
    let replies = [here.hop("t", 1).await, there.hop("t", 2).await];
    assert_eq!([there.hop("t", 1).await, here.hop("t", 2).await], replies);
    let mut heard = batches(&mut near, 2..=3);

    let doomed = here.spawn_hop("t", 3);
    fake.reached(3).await;
    first.kill();
    assert_eq!(doomed.await.unwrap(), None);
    assert_eq!(there.hop("t", 3).await["should_continue"], true);
    first.kill_and_restart();
    assert_eq!(here.hop("t", 4).await["message"], "Done.");

    heard.extend(batches(&mut here.listen(3), 4..=4));
    assert_eq!(batches(&mut far, 2..=4), heard);
    far.until("Done.");
    assert_eq!(here.ids().await, ["idea", "one", "two", "three"]);
    assert_eq!((here.get().await, here.history().await, fake.count()), (there.get().await, there.history().await, 5));
    there.api.ok("chat/revert", json!({"request_id": "t"})).await;
    assert_eq!(here.ids().await, ["idea"]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL and S3"]
async fn a_hop_sent_to_both_is_taken_once_and_either_can_stop_it() {
    let (_servers, fake, callers) = several().await;
    let ([here, there], gate) = (on_both(&callers, IDEA).await, Gate::default());
    fake.script([
        edits(json!([add("one", "text", json!({}))])).held(1, &gate),
        says("Still going on").held(2, &Gate::default()),
    ]);
    let hops = [here.spawn_hop("t", 1), there.spawn_hop("t", 1)];
    fake.reached(1).await;
    here.edit(json!([set_text("idea", "meanwhile")])).await;
    gate.open();
    let replies: Vec<_> = join_all(hops).await.into_iter().map(|reply| reply.unwrap().unwrap()).collect();
    assert_eq!((&replies[0], &replies[0]["should_continue"], fake.count()), (&replies[1], &json!(true), 1));

    let mut far = there.listen(3);
    far.next("thread");
    let hop = here.spawn_hop("t", 2);
    far.until("Still going");
    there.api.ok("chat/stop", json!({"request_id": "t"})).await;
    assert_eq!(hop.await.unwrap().unwrap()["should_continue"], false);
    fake.hung_up().await;
    assert_eq!((there.idea().await, there.ids().await.len(), fake.count()), (json!("meanwhile"), 2, 2));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL and S3"]
async fn edits_on_both_at_once_all_stay_and_reach_every_socket_in_one_order() {
    let (_servers, _, callers) = several().await;
    let both = on_both(&callers, IDEA).await;
    let mut sockets = both.each_ref().map(|workflow| workflow.listen(1));
    // Each is longer than a notification, and is sent to both.
    let edit = async |index: usize| {
        let operations = json!([add(&format!("n{}", index / 2), "text", json!({"text": "é".repeat(5_000)}))]);
        let body = json!({"id": both[0].id, "request_id": (index / 2).to_string(), "operations": operations});
        callers[index % 2].ok("workflows/edit", body).await
    };
    let replies = join_all((0..40).map(edit)).await;
    assert!(replies.chunks(2).all(|pair| pair[0] == pair[1]), "{replies:?}");
    assert_eq!((both[0].ids().await.len(), both[0].get().await), (21, both[1].get().await));
    assert_eq!(batches(&mut sockets[0], 2..=21), batches(&mut sockets[1], 2..=21));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL and S3"]
async fn a_run_whose_server_is_killed_goes_on_elsewhere_and_repeats_no_paid_call() {
    let fake = Fake::start().await;
    fake.respond(|request| match request.prompt().as_str() {
        "slow" => says("lost").held(0, &Gate::default()),
        prompt => says(&format!("[{prompt}]")),
    });
    // Alone at first, so that the run is surely its own.
    let mut first = Server::first_of_several(&fake).await;
    let graph = r#"items = list(text: "a\nslow\nc") made = generate_text(prompt: items) next = generate_text(prompt: made) out = output(value: next)"#;
    let here = first.first_administrator().await.build(graph).await;
    let run = here.begin().await;
    eventually("two items are done", async || here.node("made").await["state"]["running"]["done"] == 2).await;
    fake.reached(3).await;
    let (second, _worker) = (first.another(), first.worker());
    let there = here.through(&here.api.on(&second));
    assert_eq!(there.api.ok("runs/get", json!({"id": run["id"]})).await["status"], "running");

    first.kill();
    let run = there.api.finished(&run).await;
    assert_eq!(run["outputs"]["out"], json!(["[[a]]", "[[c]]"]), "{run}");
    assert_has(&run["errors"][0]["message"], "may have been charged");
    first.kill_and_restart();
    assert_eq!(here.api.finished(&run).await, run);
    let mut prompts: Vec<_> = fake.requests().iter().map(Received::prompt).collect();
    prompts.sort();
    assert_eq!(prompts, ["[a]", "[c]", "a", "c", "slow"]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL and S3"]
async fn a_worker_finishes_a_run_with_no_server_left_and_its_files_are_in_s3() {
    let fake = Fake::start().await;
    fake.script([says("lost").held(0, &Gate::default())]);
    fake.echo();
    let mut server = Server::first_of_several(&fake).await;
    let admin = server.first_administrator().await;
    let graph = format!(
        r#"items = list(text: "a") made = generate_text(prompt: items) lost = output(value: made)
        photo = image(asset: "{}") small = resize(image: photo, width: 4) out = output(value: small)"#,
        admin.upload(red_png(20, 10)).await
    );
    let run = admin.build(&graph).await.begin().await;
    fake.reached(1).await;
    server.kill();
    let mut worker = server.worker();
    let open = "SELECT count(*) FROM runs WHERE is_open = 1";
    eventually("the worker ends the run", async || server.count(open).await == 0).await;
    worker.terminate();
    assert!(worker.ends_well().await);

    let fresh = server.another();
    let admin = admin.on(&fresh);
    assert_eq!((admin.pixels(&admin.finished(&run).await["outputs"]["out"][0]).await.width(), fake.count()), (4, 1));
    assert!([&server, &worker, &fresh].iter().all(|process| !process.folder.path().join("media").exists()));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL and S3"]
async fn equal_runs_on_both_pay_once_and_either_can_stop_one() {
    let (_servers, fake, callers) = several().await;
    fake.echo();
    let both = on_both(
        &callers,
        r#"items = list(text: "a\nb\nc\nd\ne\nf") made = generate_text(prompt: items) out = output(value: made)"#,
    )
    .await;
    let outputs = join_all((0..8).map(|index| both[index % 2].output())).await;
    assert!(outputs.iter().all(|output| *output == json!(["[a]", "[b]", "[c]", "[d]", "[e]", "[f]"])), "{outputs:?}");
    assert_eq!(fake.count(), 6);

    fake.respond(|_| says("never").held(0, &Gate::default()));
    for round in 0..4 {
        both[0].edit(json!([set_text("items", &round.to_string())])).await;
        let run = both[1].begin().await;
        fake.reached(7 + round).await;
        assert_eq!(callers[round % 2].ok("runs/stop", json!({"id": run["id"]})).await["status"], "stopped");
        fake.hung_up().await;
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL and S3"]
async fn the_daily_cap_holds_across_servers() {
    let (_servers, fake, callers) = several().await;
    fake.echo();
    callers[0].price("compatible/test", json!({"call": 0.3})).await;
    callers[1]
        .ok("settings/budget", json!({"threshold_usd": 1000, "daily_cap_usd": 1, "daily_unknown_calls": 0}))
        .await;
    let settings = async |at: usize| callers[at].ok("settings/get", json!({})).await;
    eventually("both have the settings", async || settings(0).await == settings(1).await).await;
    let graph = |index| format!(r#"items = list(text: "a{index}\nb{index}") made = generate_text(prompt: items)"#);
    let workflows = join_all((0..12).map(async |index| callers[index % 2].build(&graph(index)).await)).await;
    let turns = join_all(workflows.iter().map(|workflow| workflow.turn(&workflow.id)));
    tokio::join!(join_all(workflows.iter().map(Workflow::run)), turns);
    assert_eq!((fake.count(), &callers[1].ok("spending/get", json!({})).await["days"][0][1]["usd"]), (3, &json!(0.9)));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL and S3"]
async fn flood_limits_hold_across_servers() {
    let (servers, fake, callers) = several().await;
    fake.echo();
    let visitor = callers[0].chatbot(json!({})).await;
    visitor.say("first").await;
    let statuses = join_all((0..40).map(async |index| visitor.on(&servers[index % 2]).say("hi").await.0)).await;
    let count = |statuses: &[u16], wanted| statuses.iter().filter(|status| **status == wanted).count();
    assert_eq!((count(&statuses, 200), count(&statuses, 429), fake.count()), (29, 11, 30));
    let statuses =
        join_all((0..20).map(async |index| servers[index % 2].sign_in("admin", "a wrong one").await.err().unwrap()))
            .await;
    assert_eq!((count(&statuses, 401), count(&statuses, 429)), (10, 10));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL and S3"]
async fn components_and_shares_change_on_every_server_and_all_need_one_secret() {
    let ([first, second, _worker], _, callers) = several().await;
    callers[0].ok("components/save", json!({"component": red_button("<b>{{ title }}</b>")})).await;
    eventually("the other has it", async || {
        callers[1].post("components/get", json!({"id": "red_button"})).await.0 == 200
    })
    .await;

    let (mine, viewer) = (callers[0].build(IDEA).await, callers[0].colleague("viewer").await.on(&second));
    mine.share("viewer", Some("viewer")).await;
    let mut tab = mine.through(&viewer).listen(1);
    tab.next("thread");
    mine.share("viewer", None).await;
    assert_eq!(viewer.post("workflows/get", json!({"id": mine.id})).await.0, 404);
    mine.edit(json!([set_text("idea", "secret")])).await;
    assert!(!tab.rest().contains("secret"));

    let odd = [first.environment.clone(), environment(&[("HOPWIRE_SECRET", &"0d".repeat(32))])].concat();
    assert_has(&command(&new_folder(), &odd, &["worker"]).await.unwrap_err(), "the same HOPWIRE_SECRET");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL and S3"]
async fn the_servers_recover_when_the_database_drops_every_connection() {
    let ([first, _second, _worker], fake, callers) = several().await;
    fake.echo();
    let graph = r#"idea = text(text: "a") made = generate_text(prompt: idea) out = output(value: made)"#;
    let [here, there] = on_both(&callers, graph).await;
    let mut tab = there.listen(1);
    tab.next("thread");
    first.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()").await;
    // It may have missed a notice, so it is to connect again.
    tab.rest();
    let edit = json!({"id": here.id, "request_id": "again", "operations": [set_text("idea", "b")]});
    for caller in &callers {
        eventually("it takes edits", async || caller.post("workflows/edit", edit.clone()).await.0 == 200).await;
    }
    assert_eq!((there.output().await, here.output().await, fake.count()), (json!(["[b]"]), json!(["[b]"]), 1));
    let mut tab = there.listen(1);
    batches(&mut tab, 2..=2);
    here.api.ok("workflows/rename", json!({"id": here.id, "name": "Renamed"})).await;
    tab.until("Renamed");
}
