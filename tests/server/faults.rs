//! The real server under faults. `scripts/stress` runs these at length.

use std::io::Write;
use std::net::TcpStream;
use std::sync::atomic::Ordering;
use std::time::Duration;

use serde_json::json;

use crate::support::*;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn kills_under_mixed_load_lose_and_double_nothing() {
    let (mut server, fake, _) = start().await;
    let (load, mut random) = (Load::begin(&server, &fake).await, fastrand::Rng::with_seed(1));
    for _ in 0..setting("HOPWIRE_KILLS", 10) {
        load.advance(random.usize(1..60)).await;
        tokio::time::sleep(Duration::from_micros(random.u64(..5_000))).await;
        server.kill_and_restart();
    }
    assert!(load.counts.unanswered.load(Ordering::SeqCst) > 0);
    load.end().await.await;
}

/// Gives the server a small disk of its own. The last argument is its data folder.
const ON_A_SMALL_DISK: &[&str] = &[
    "unshare",
    "-rm",
    "sh",
    "-c",
    r#"for last; do :; done; mount -t tmpfs -o size=64m none "$last" && exec "$@""#,
    "sh",
];

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs user namespaces"]
async fn a_full_disk_gives_clear_errors_keeps_what_was_paid_for_and_needs_no_restart() {
    let fake = Fake::start().await;
    let model = environment(&[("HOPWIRE_MODEL", "compatible/test"), ("HOPWIRE_MODEL_URL", &fake.address)]);
    let server = Server::start_under(ON_A_SMALL_DISK, model);
    let disk = server.folder_as_it_sees_it();
    let load = Load::begin(&server, &fake).await;
    for _ in 0..3 {
        load.advance(40).await;
        let (mut ballast, failed) =
            (std::fs::File::create(disk.join("ballast")).unwrap(), load.counts.failed.load(Ordering::SeqCst));
        eventually("writes fail", async || {
            while ballast.write_all(&[0; 4_096]).is_ok() {}
            load.counts.failed.load(Ordering::SeqCst) > failed + 30
        })
        .await;
        assert_eq!(server.post("workflows/list", json!({})).await.0, 200, "it can still be read");
        ballast.set_len(0).unwrap();
    }
    load.advance(40).await;
    let checks = load.end().await;

    // What is checked comes from the disk, not from that process's memory.
    let copy = new_folder();
    assert!(
        std::process::Command::new("cp").arg("-r").arg(disk.join(".")).arg(copy.path()).status().unwrap().success()
    );
    let second = Server::start_in(copy, server.environment.clone());
    server.api.follow(&second);
    checks.await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_provider_that_hangs_holds_up_no_one_else_and_stop_frees_all_that_waits_on_it() {
    let (server, fake, talking) = start().await;
    fake.respond(|_| says("Never this.").held(1, &Gate::default()));
    let running = server
        .build(r#"ideas = list(text: "a\nb\nc\nd\ne") made = generate_text(prompt: ideas) out = output(value: made)"#)
        .await;
    let (run, hop) = (running.begin().await, talking.spawn_hop("t", 1));
    fake.reached(5).await;

    talking.edit(json!([set_text("idea", "b")])).await;
    assert_eq!(server.build(r#"idea = text(text: "a") out = output(value: idea)"#).await.output().await, json!(["a"]));
    assert_eq!(server.ok("runs/stop", json!({"id": run["id"]})).await["status"], "stopped");
    server.ok("chat/stop", json!({"request_id": "t"})).await;
    assert_eq!(hop.await.unwrap().unwrap()["message"], "The turn was stopped.");
    fake.hung_up().await;
    fake.echo();
    assert_eq!((running.output().await[4].clone(), talking.idea().await), (json!("[e]"), json!("b")));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn clients_that_never_read_cost_little_and_one_that_fell_behind_misses_nothing() {
    let (server, _, workflow) = start().await;
    let mut clip = b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom".to_vec();
    clip.resize(30 << 20, 0);
    let asset = server.upload(clip).await;
    let (mut deaf_tab, before) = (workflow.listen(1), server.memory_in_use());
    let ask = |_| {
        let mut client = TcpStream::connect(&server.url("")["http://".len()..]).unwrap();
        write!(client, "GET /media/{asset} HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
        client.peek(&mut [0]).unwrap();
        client
    };
    let _deaf_players: Vec<_> = (0..40).map(ask).collect();
    for number in 0..400 {
        workflow.edit(json!([set_text("idea", &format!("{number:>30000}"))])).await;
    }
    assert!(server.memory_in_use() < before + (150 << 20), "40 clients wait on 30 MB each");

    let heard = deaf_tab.rest().matches(r#"{"batch":"#).count() as u64;
    assert!(heard < 400);
    assert_eq!(workflow.listen(1 + heard).next("batch")["revision"], heard + 2);
}

/// These disturb other tests, or take long.
mod alone {
    use super::*;

    #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
    #[ignore = "restarts the PostgreSQL of scripts/lib/services.sh"]
    async fn postgres_restarting_under_a_server_and_a_worker_loses_and_doubles_nothing() {
        let fake = Fake::start().await;
        let own = [
            ("HOPWIRE_MODEL", "compatible/test"),
            ("HOPWIRE_MODEL_URL", &fake.address),
            ("HOPWIRE_SECRET", &"5e".repeat(32)),
        ];
        let server = Server::start_in(new_folder(), [environment(&own), shared_stores().await].concat());
        let (_worker, load) = (server.worker(), Load::begin(&server, &fake).await);
        for _ in 0..setting("HOPWIRE_RESTARTS", 2) {
            load.advance(150).await;
            let restart =
                || std::process::Command::new("bash").args(["-c", "crash_postgres"]).status().unwrap().success();
            assert!(tokio::task::spawn_blocking(restart).await.unwrap());
        }
        load.advance(150).await;
        assert!(load.counts.failed.load(Ordering::SeqCst) > 0 && load.counts.unanswered.load(Ordering::SeqCst) == 0);
        load.end().await.await;
    }

    #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
    #[ignore = "takes ten minutes"]
    async fn slow_memory_stays_flat_under_load() {
        let (server, fake, _) = start().await;
        let (load, mut megabytes) = (Load::begin(&server, &fake).await, Vec::new());
        for _ in 0..10 {
            tokio::time::sleep(Duration::from_secs(60)).await;
            load.advance(1).await;
            megabytes.push(server.memory_in_use() >> 20);
        }
        println!("MB after each minute: {megabytes:?}");
        // The first minutes fill the caches, which are bounded.
        assert!(megabytes[7..].iter().min().unwrap() * 10 <= megabytes[3..6].iter().max().unwrap() * 11);
        load.end().await.await;
    }

    #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
    #[ignore = "takes five minutes"]
    async fn slow_a_silent_provider_is_given_up_on_with_a_clear_error() {
        let (server, fake, _) = start().await;
        fake.respond(|_| says("Never this.").held(1, &Gate::default()));
        let run = server.build(r#"idea = text(text: "a") made = generate_text(prompt: idea)"#).await.begin().await;
        tokio::time::sleep(Duration::from_secs(290)).await;
        let run = server.finished(&run).await;
        println!("{}", run["errors"]);
        assert_eq!((&run["status"], fake.count()), (&json!("failed"), 1));
        assert_has(&run["errors"], "Compatible server stopped answering");
    }
}
