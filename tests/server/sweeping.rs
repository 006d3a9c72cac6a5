use std::time::Duration;

use serde_json::json;

use crate::support::*;

async fn exists(server: &Server, asset: &str) -> bool {
    server.fetch(&format!("/media/{asset}")).await.status().is_success()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn files_that_nothing_needs_are_cleared_and_what_history_needs_stays() {
    let (mut server, fake, _) = start().await;
    fake.echo();
    let [loose, replaced, current, purged] =
        futures::future::join_all([1, 2, 3, 4].map(|width| server.upload(red_png(width, 9)))).await.try_into().unwrap();
    let graph = |asset: &str| {
        format!(
            r#"p = image(asset: "{asset}") x = rotate(image: p, degrees: 90) out = output(value: x) idea = text(text: "{asset}!") g = generate_text(prompt: idea)"#
        )
    };
    let (kept, doomed) = (server.build(&graph(&replaced)).await, server.build(&graph(&purged)).await);
    kept.run().await;
    kept.edit(json!([{"op": "update_node", "id": "p", "settings": {"asset": current}}, set_text("idea", "new")])).await;
    let (result, lost) = (kept.output().await[0].clone(), doomed.output().await[0].clone());
    for path in ["workflows/delete", "workflows/purge"] {
        server.ok(path, json!({"id": doomed.id})).await;
    }
    server.sql("UPDATE media SET created_at = 0; UPDATE results SET created_at = 0; DELETE FROM runs").await;
    let fresh = server.upload(red_png(5, 9)).await;
    server.kill_and_restart();

    eventually("it is cleared", async || !exists(&server, &loose).await).await;
    // Deleted results named these, and a run may have taken one from the cache during the sweep.
    for outlasting in [&purged, lost["asset"].as_str().unwrap()] {
        assert!(exists(&server, outlasting).await);
        server.sql(format!("UPDATE media SET created_at = 0 WHERE hash = '{outlasting}'").leak()).await;
        server.kill_and_restart();
        eventually("it is cleared a day later", async || !exists(&server, outlasting).await).await;
    }
    assert_eq!(kept.run().await["ran"], 0);
    for stays in [&replaced, &current, &fresh, result["asset"].as_str().unwrap()] {
        assert!(exists(&server, stays).await);
    }
    kept.edit(json!([set_text("idea", &format!("{replaced}!"))])).await;
    assert_eq!((&kept.run().await["status"], fake.count()), (&json!("succeeded"), 3));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_file_is_not_deleted_while_another_process_stores_it_nor_stored_while_one_deletes_it() {
    let (mut server, _fake, _) = start().await;
    let (loose, a_while) = (server.upload(red_png(1, 9)).await, Duration::from_millis(500));
    server.sql("UPDATE media SET created_at = 0").await;
    let other_process = std::fs::File::open(server.folder.path().join("media.lock")).unwrap();

    other_process.lock_shared().unwrap();
    server.kill_and_restart();
    tokio::time::sleep(a_while).await;
    assert!(exists(&server, &loose).await);
    other_process.unlock().unwrap();
    eventually("it is cleared", async || !exists(&server, &loose).await).await;

    other_process.lock().unwrap();
    let mut again = std::pin::pin!(server.upload(red_png(1, 9)));
    assert!(tokio::time::timeout(a_while, &mut again).await.is_err());
    other_process.unlock().unwrap();
    assert!(exists(&server, &again.await).await);
}
