use std::collections::BTreeMap;

use serde_json::json;
use sqlx::{AnyConnection, AssertSqlSafe, Column, Row};

use crate::components::red_button;
use crate::support::*;

/// Every table that the database itself lists, with its rows in a form that is the same for both kinds.
async fn contents(mut database: AnyConnection) -> BTreeMap<String, Vec<String>> {
    let tables = match database.backend_name() {
        "SQLite" => "SELECT name FROM sqlite_schema WHERE type = 'table'",
        _ => "SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'",
    };
    let (tables, mut contents): (Vec<String>, _) =
        (sqlx::query_scalar(tables).fetch_all(&mut database).await.unwrap(), BTreeMap::new());
    for table in tables.into_iter().filter(|table| table != "_sqlx_migrations") {
        let rows = sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table}"))).fetch_all(&mut database).await.unwrap();
        let line = |row: &sqlx::any::AnyRow| {
            let value = |at: usize| {
                row.try_get::<Option<i64>, _>(at)
                    .map_or_else(|_| json!(row.get::<Option<String>, _>(at)), |number| json!(number))
            };
            json!(BTreeMap::from_iter(row.columns().iter().map(|column| (column.name(), value(column.ordinal())))))
                .to_string()
        };
        let mut lines: Vec<_> = rows.iter().map(line).collect();
        lines.sort();
        contents.insert(table, lines);
    }
    contents
}

async fn moves_whole(from: Environment, to: Environment) {
    let fake = Fake::start().await;
    let public = environment(&[("HOPWIRE_PUBLIC_URL", PUBLIC_URL)]);
    let mut server = Server::start_in(new_folder(), [from, public.clone()].concat());
    let admin = server.first_administrator().await;
    admin.ok("providers/save", json!({"provider": "compatible", "address": fake.address, "key": "sealed-key"})).await;
    admin.ok("settings/model", json!({"model": "compatible/test"})).await;
    admin.ok("components/save", json!({"component": red_button("<b>{{ title }}</b>")})).await;
    let graph = format!(
        r#"idea = text(text: "a") made = generate_text(prompt: idea) out = output(value: made)
        photo = image(asset: "{}") small = resize(image: photo, width: 4) shown = output(value: small)"#,
        admin.upload(red_png(20, 10)).await
    );
    let (workflow, viewer, token) =
        (admin.build(&graph).await, admin.colleague("viewer").await, admin.token(json!({})).await);
    workflow.share("viewer", Some("viewer")).await;
    fake.script([edits(json!([set_text("idea", "Été 'b'\n")])), says("Done.")]);
    fake.echo();
    workflow.turn("t").await;
    workflow.ask("history/name", json!({"name": "Good"})).await;
    admin.ok("workflows/publish", json!({"id": workflow.id, "inputs": ["idea"]})).await;
    let (run, visitor) = (workflow.run().await, admin.chatbot(json!({"memory": {"backend": "persistent"}})).await);
    visitor.say("Hello").await;

    let (folder, to) = (new_folder(), [to, public].concat());
    let file = server.folder.path().join("backup.zip");
    let (backup, restore) = (["backup", file.to_str().unwrap()], ["restore", file.to_str().unwrap()]);
    server.command(&backup).await.unwrap();
    assert_has(&server.command(&backup).await.unwrap_err(), "exists already");
    let (saved, archive) =
        (contents(server.database().await).await, zip::ZipArchive::new(std::fs::File::open(&file).unwrap()).unwrap());
    for table in saved.keys() {
        assert!(archive.index_for_name(&format!("tables/{table}.jsonl")).is_some(), "{table} is not in the backup");
    }
    command(&folder, &to, &restore).await.unwrap();
    assert_has(&command(&folder, &to, &restore).await.unwrap_err(), "There is data here already");
    assert_eq!(contents(database_of(&folder, &to).await).await, saved);

    let (restored, calls) = (Server::start_in(folder, to), fake.count());
    let moved = workflow.through(&admin.on(&restored));
    assert_eq!((moved.get().await, moved.history().await), (workflow.get().await, workflow.history().await));
    assert_eq!((&moved.through(&token.on(&restored)).run().await["outputs"], fake.count()), (&run["outputs"], calls));
    assert_eq!(viewer.on(&restored).pixels(&run["outputs"]["shown"][0]).await.width(), 4);
    assert_eq!(visitor.on(&restored).history().await, ["Hello", "[Hello]"]);
    assert!(restored.sign_in("viewer", PASSWORD).await.is_ok());
    moved.api.ok("chat/revert", json!({"request_id": "t"})).await;
    assert_eq!(moved.output().await, json!(["[a]"]));
    assert_eq!(fake.last().headers["authorization"], "Bearer sealed-key");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_backup_holds_every_table_and_restores_to_the_same_data() {
    moves_whole(with_database(Vec::new()).await, with_database(Vec::new()).await).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL and S3"]
async fn a_backup_moves_an_install_from_sqlite_to_postgres_and_s3_or_back() {
    moves_whole(Vec::new(), shared_stores().await).await;
    moves_whole(shared_stores().await, Vec::new()).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_backup_made_amid_edits_is_of_one_moment() {
    let (server, _, workflow) = start().await;
    let (file, saved) = (server.folder.path().join("backup.zip"), std::cell::Cell::new(false));
    let saving = async { saved.set(server.command(&["backup", file.to_str().unwrap()]).await.map(|_| true).unwrap()) };
    let editing = async {
        for revision in (2..2_000).take_while(|_| !saved.get()) {
            workflow.edit(json!([set_text("idea", &revision.to_string())])).await;
        }
    };
    tokio::join!(editing, saving);
    let (folder, to) = (new_folder(), with_database(Vec::new()).await);
    command(&folder, &to, &["restore", file.to_str().unwrap()]).await.unwrap();
    let restored = Server::start_in(folder, to);
    let (moved, revision) = (workflow.through(&restored), restored.count("SELECT count(*) FROM batches").await);
    assert_eq!(moved.get().await["revision"], revision);
    assert_eq!(moved.idea().await, if revision == 1 { "a".to_owned() } else { revision.to_string() });
    assert_eq!(moved.edit(json!([set_text("idea", "next")])).await["revision"], revision + 1);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_newer_database_is_refused_untouched() {
    let (mut server, _, _) = start().await;
    server.kill();
    server.sql("INSERT INTO _sqlx_migrations SELECT 9999, description, installed_on, success, checksum, 0 FROM _sqlx_migrations LIMIT 1").await;
    // Which a server that started would sweep away.
    server.sql("INSERT INTO flood (key, expires_at) VALUES ('expired', 1)").await;
    let before = contents(server.database().await).await;
    for arguments in [&["serve", "--addr", "127.0.0.1:0"][..], &["token", "create"]] {
        assert_has(&server.command(arguments).await.unwrap_err(), "newer");
    }
    assert_eq!(contents(server.database().await).await, before);
    assert_eq!(server.count("SELECT max(version) FROM _sqlx_migrations").await, 9999);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn sigterm_lets_a_hop_finish_and_tells_a_proxy_to_send_no_more() {
    let ((mut server, fake, workflow), gate) = (start().await, Gate::default());
    fake.script([edits(json!([set_text("idea", "b")])).held(1, &gate), says("Done.")]);
    let hop = workflow.spawn_hop("t", 1);
    fake.reached(1).await;
    server.terminate();
    eventually("it is shutting down", async || server.fetch("/healthz").await.status() == 503).await;
    gate.open();
    assert_eq!(hop.await.unwrap().unwrap()["should_continue"], true);
    assert!(server.ends_well().await);
    server.kill_and_restart();
    assert_eq!(workflow.hop("t", 2).await["message"], "Done.");
    assert_eq!((workflow.idea().await, fake.count()), (json!("b"), 2));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_backup_that_would_lack_a_file_or_the_key_is_refused() {
    let (server, elsewhere) = (Server::start(&[]).await, new_folder());
    let (asset, file) = (server.upload(red_png(2, 2)).await, elsewhere.path().join("backup.zip"));
    for (lost, cause) in [
        (format!("media/originals/{}/{asset}", &asset[..2]), "is missing"),
        ("secret.key".into(), "secret key is not here"),
    ] {
        std::fs::remove_file(server.folder.path().join(lost)).unwrap();
        assert_has(&server.command(&["backup", file.to_str().unwrap()]).await.unwrap_err(), cause);
        assert!(!file.exists());
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn one_lost_file_is_named_and_the_rest_is_saved_and_uploading_it_again_mends_it() {
    let (server, elsewhere) = (Server::start(&[]).await, new_folder());
    let (asset, _, file) =
        (server.upload(red_png(2, 2)).await, server.upload(red_png(3, 3)).await, elsewhere.path().join("backup.zip"));
    let stored = server.folder.path().join(format!("media/originals/{}/{asset}", &asset[..2]));
    std::fs::remove_file(&stored).unwrap();
    assert_has(&server.command(&["backup", file.to_str().unwrap()]).await.unwrap_err(), &asset);
    assert_has(&command(&elsewhere, &Vec::new(), &["restore", file.to_str().unwrap()]).await.unwrap(), "1 file");
    std::fs::write(&stored, vec![0; red_png(2, 2).len()]).unwrap();
    server.upload(red_png(2, 2)).await;
    assert_eq!(std::fs::read(stored).unwrap(), red_png(2, 2));
}
