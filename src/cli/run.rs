//! `hopwire run`: one workflow file, with no server.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use super::file::WorkflowFile;
use crate::domain::run::{Run, RunStatus};
use crate::server::runs::download::{self, Bundle};
use crate::server::runs::{self, Scope, Start};
use crate::server::{App, Caller, Config, workflows};

#[derive(Args)]
pub struct Arguments {
    /// Graph text, a JSON export, or what workflows/get answers with
    file: PathBuf,
    /// Changes a setting; a file's setting takes a path
    #[arg(long, value_name = "NODE.SETTING=VALUE")]
    set: Vec<String>,
    /// Where the results go
    #[arg(long, value_name = "DIR", default_value = "results")]
    out: PathBuf,
    /// Goes ahead above the price threshold, though never above the daily cap
    #[arg(long)]
    yes: bool,
}

pub async fn run(arguments: Arguments, config: Config) -> anyhow::Result<()> {
    let (app, caller) = (App::open(config).await?, Caller::command_line());
    let mut file = WorkflowFile::read(&app, &arguments.file)
        .await
        .with_context(|| format!("Cannot read {}", arguments.file.display()))?;
    for assignment in &arguments.set {
        file.set(assignment).with_context(|| format!("--set {assignment}"))?;
    }
    let workflow = workflows::insert(&app, &caller, "Command line", &file.into_graph(&app).await?, None).await?;
    let allowance = runs::allowance(&app, arguments.yes.then_some(f64::MAX), None);
    let begun = runs::start(
        &app,
        &caller,
        &workflow,
        Start { scope: Scope::default(), allowance, wait: false, assistants_id: None },
    )
    .await?;
    let run = follow(&app, &caller, &begun.id).await?;

    if run.files > 0 {
        write(&app, download::of_run(&app, &caller, &run.id).await?, &arguments.out).await?;
    }
    run.errors.iter().for_each(|error| eprintln!("{}", error.words()));
    eprintln!("{}", run.tally());
    match (run.status, run.approval) {
        (RunStatus::Succeeded, _) => Ok(()),
        (RunStatus::Paused, Some(estimate)) => {
            bail!("The run would cost {}, which is over the threshold. Add --yes to go ahead.", estimate.words())
        }
        (RunStatus::Paused, None) => bail!("The workflow has a review step, which needs a person in the editor."),
        (status, _) => bail!("The run {}.", status.name()),
    }
}

/// Ctrl+C stops the run properly, so that providers' jobs are cancelled.
async fn follow(app: &Arc<App>, caller: &Caller, id: &str) -> anyhow::Result<Run> {
    let bar = ProgressBar::new(1).with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} nodes {msg}")?);
    let draw = async {
        while let Some(progress) = runs::progress(app, id) {
            let (done, total) = progress.calls.values().fold((0, 0), |sum, calls| (sum.0 + calls.0, sum.1 + calls.1));
            bar.set_length(progress.nodes.1.max(1) as u64);
            bar.set_position(progress.nodes.0 as u64);
            bar.set_message(if total > 1 { format!("· {done}/{total} items") } else { String::new() });
            tokio::time::sleep(Duration::from_millis(80)).await;
        }
        std::future::pending::<()>().await;
    };
    let run = tokio::select! {
        run = runs::get(app, caller, id, true) => run,
        _ = async { tokio::select! { _ = tokio::signal::ctrl_c() => (), () = draw => () } } => runs::stop(app, caller, id).await,
    };
    bar.finish_and_clear();
    Ok(run?)
}

/// Prints each path. A file that is already there with other content is left alone.
async fn write(app: &App, bundle: Bundle, folder: &Path) -> anyhow::Result<()> {
    for file in &bundle.files {
        let (name, bytes) = Bundle::read(app, file).await?;
        let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
        let mut paths = std::iter::once(name.clone())
            .chain((2..).map(|number: u32| format!("{stem} ({number}).{extension}")))
            .map(|name| folder.join(name));
        let path = paths
            .find(|path| !path.exists() || std::fs::read(path).is_ok_and(|there| there == bytes))
            .unwrap_or_default();
        let written =
            std::fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| std::fs::write(&path, bytes));
        written.with_context(|| format!("Cannot write {}", path.display()))?;
        println!("{}", path.display());
    }
    Ok(())
}
