//! `hopwire import`.

use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use crate::domain::words::count;
use crate::server::files::{self, Parcel};
use crate::server::{App, Caller, Config};

#[derive(Args)]
pub struct Arguments {
    /// A JSON file, a project folder or a ZIP, of Hopwire or Node Banana
    file: PathBuf,
    /// Prints {id, nodes, edges, problems}
    #[arg(long)]
    json: bool,
}

pub async fn import(Arguments { file, json }: Arguments, config: Config) -> anyhow::Result<()> {
    let failed = || format!("Cannot import {}", file.display());
    let mut parcel = Parcel::at(&file).map_err(anyhow::Error::msg).with_context(failed)?;
    let bar =
        ProgressBar::new(file.metadata()?.len()).with_style(ProgressStyle::with_template("{bar:30} {bytes} read")?);
    let shown = bar.clone();
    parcel.on_read = Box::new(move |bytes| shown.inc(bytes));
    let imported = files::import(&App::open(config).await?, &Caller::local(), parcel).await;
    bar.finish_and_clear();
    let imported = imported.with_context(failed)?;
    if json {
        println!("{}", serde_json::to_string(&imported)?);
    } else {
        println!(
            "Imported {} and {}. The workflow is at /w/{}",
            count(imported.nodes, "node"),
            count(imported.edges, "wire"),
            imported.id
        );
        imported.problems.iter().for_each(|problem| println!("- {problem}"));
    }
    Ok(())
}
