use serde_json::json;

use crate::support::*;

struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
        Self(folder)
    }

    /// Whether it succeeded, and all that it printed.
    async fn run(&self, server: &Server, arguments: &[&str]) -> (bool, String) {
        let mut command = hopwire();
        command
            .current_dir(self.0.path())
            .arg("run")
            .args(arguments)
            .arg("--data-dir")
            .arg(server.folder.path())
            .envs(server.environment.clone());
        let output = tokio::task::spawn_blocking(move || command.output().unwrap()).await.unwrap();
        (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_file_runs_with_settings_and_paths_from_the_command_line() {
    let (server, _, _) = start().await;
    let graph = "\u{feff}photo = image()\r\nrows = table(asset: \"rows.csv\")\r\nsmall = resize(image: photo, width: 4)\r\nthumb = output(value: small, title: \"Thumb\")\r\nnames = output(value: rows.name, title: \"Names\")";
    let folder =
        Folder::with(&[("flow.txt", graph.as_bytes()), ("rows.csv", b"NAME\nAda\nBo"), ("red.png", &red_png(20, 10))]);
    let (succeeded, printed) = folder
        .run(&server, &["flow.txt", "--set", "photo.asset=red.png", "--set", "small.width=8", "--out", "made"])
        .await;
    assert!(succeeded, "{printed}");
    assert_eq!(
        (image::load_from_memory(&folder.read("made/Thumb.png")).unwrap().width(), folder.read("made/Names/02 Bo.txt")),
        (8, b"Bo".into())
    );
    assert_has(
        &folder.run(&server, &["flow.txt", "--set", "photo.asset=red.png", "--out", "made"]).await.1,
        "made/Thumb (2).png",
    );
    assert_eq!(server.ok("workflows/list", json!({})).await["workflows"].as_array().unwrap().len(), 1);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn it_shares_the_servers_cache_and_fails_with_the_cause() {
    let (server, fake, _) = start().await;
    fake.echo();
    let workflow =
        server.build(r#"idea = text(text: "a") made = generate_text(prompt: idea) out = output(value: made)"#).await;
    workflow.plan().await;
    let folder = Folder::with(&[
        ("flow.json", workflow.get().await.to_string().as_bytes()),
        ("broken.json", b"{\n  \"nodes\": [,]}"),
    ]);
    assert!(folder.run(&server, &["flow.json"]).await.0);
    assert_eq!(
        (folder.read("results/Output.txt"), workflow.output().await, fake.count()),
        (b"[a]".into(), json!(["[a]"]), 1)
    );

    server.price("compatible/test", json!({"call": 2})).await;
    let cases: [(&[&str], &str); 5] = [
        (&["flow.json", "--set", "idea.text=b"], "Add --yes"),
        (&["flow.json", "--set", "idea.text=bad", "--yes"], "Generate text: Compatible server refused"),
        (&["flow.json", "--set", "idea.txet=b"], "Did you mean \"text\"?"),
        (&["broken.json"], "line 2 column"),
        (&["absent.json"], "Cannot read absent.json"),
    ];
    for (arguments, cause) in cases {
        let (succeeded, printed) = folder.run(&server, arguments).await;
        assert!(!succeeded && printed.contains(cause), "{printed}");
    }
}
