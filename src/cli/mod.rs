//! The command line.

mod file;
mod import;
mod run;

use std::io::IsTerminal;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use axum::serve::ListenerExt;
use clap::{Args, Parser, Subcommand};
use tokio::net::TcpListener;

use crate::server::{App, Config, expiry, runs};
use crate::site;

#[derive(Parser)]
#[command(version, about)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: Serve,
    /// Where the database and the media are kept [default: the platform's data folder]
    #[arg(long, global = true, env = "HOPWIRE_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the app; also what happens with no command
    Serve(Serve),
    /// Run a workflow file, with no server
    Run(run::Arguments),
    /// Add a file or a project as a new workflow
    Import(import::Arguments),
}

#[derive(Args)]
struct Serve {
    /// A loopback address to listen on [default: 127.0.0.1:3000]
    #[arg(long, value_name = "HOST:PORT")]
    addr: Option<String>,
}

pub async fn main() -> anyhow::Result<()> {
    let Arguments { command, serve: outer, data_dir } = Arguments::parse();
    let log = tracing_subscriber::fmt().with_writer(std::io::stderr).with_ansi(false);
    log.with_max_level(tracing::Level::WARN).init();
    let data_dir = data_dir.or_else(|| Some(dirs::data_dir()?.join("hopwire")));
    let variables =
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    let config = Config {
        data_dir: data_dir.context("This platform has no data folder. Name one with --data-dir.")?,
        environment: variables.collect(),
    };
    match command {
        Some(Command::Run(arguments)) => run::run(arguments, config).await,
        Some(Command::Import(arguments)) => import::import(arguments, config).await,
        None => serve(outer.addr, config).await,
        Some(Command::Serve(inner)) => serve(inner.addr.or(outer.addr), config).await,
    }
}

async fn serve(address: Option<String>, config: Config) -> anyhow::Result<()> {
    let options = leptos::config::get_config_from_str(include_str!("../../Leptos.toml"))?;
    let addresses: Vec<SocketAddr> = match address {
        Some(typed) => typed.to_socket_addrs().with_context(|| format!("--addr {typed} is not HOST:PORT"))?.collect(),
        None => vec![options.site_addr],
    };
    ensure!(
        addresses.iter().all(|address| address.ip().is_loopback()),
        "Hopwire listens on loopback only. It has no accounts, so anyone who could reach another address could read \
         your workflows and spend with your keys. Use 127.0.0.1, and an SSH tunnel to reach it from elsewhere."
    );
    let listener =
        TcpListener::bind(&addresses[..]).await.context("Cannot listen there; choose another port with --addr")?;
    let (folder, _claim) = (config.data_dir.clone(), config.claim_folder()?);
    let app = App::open(config).await?;
    runs::resume(&app).await?;
    tokio::spawn(expiry::keep_sweeping(app.clone()));
    println!("Hopwire is at http://{}", listener.local_addr()?);
    if std::io::stdout().is_terminal() {
        println!("Its data is in {}. Ctrl+C stops it.", folder.display());
    }
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    Ok(axum::serve(listener, site::router(app, options).into_make_service_with_connect_info::<SocketAddr>()).await?)
}
