//! The command line.

mod eval;
mod file;
mod import;
mod run;
mod serve;

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::Context;
use clap::{Args, Parser, Subcommand};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use crate::domain::team::Access;
use crate::domain::words::count;
use crate::server::accounts::{self, credentials};
use crate::server::{App, Caller, Config, backup};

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
    /// info adds a line for each request
    #[arg(long, global = true, env = "HOPWIRE_LOG", value_name = "LEVEL", default_value = "warn")]
    log: LevelFilter,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the app; also what happens with no command
    Serve(Serve),
    /// Run a workflow file, with no server
    Run(run::Arguments),
    /// Add a file or a project as a new workflow
    Import(import::Arguments),
    /// Measure the text model as the assistant, with paid calls
    Eval(eval::Arguments),
    /// API tokens of the first administrator, or of the one person where there are no accounts
    #[command(subcommand)]
    Token(TokenCommand),
    /// Accounts
    #[command(subcommand)]
    Admin(AdminCommand),
    /// Carry out runs from PostgreSQL's queue, and serve nothing
    Worker,
    /// Write everything to one file, also while serving
    Backup { file: PathBuf },
    /// Fill an empty data folder or database from a backup
    Restore { file: PathBuf },
}

#[derive(Args)]
struct Serve {
    /// Where to listen; beyond loopback, accounts are on [default: 127.0.0.1:3000]
    #[arg(long, value_name = "HOST:PORT")]
    addr: Option<String>,
}

#[derive(Subcommand)]
enum TokenCommand {
    /// Print a new token
    Create {
        #[arg(long, default_value = "Command line")]
        name: String,
        /// Any of read, edit, run and admin, with commas between [default: read,edit,run]
        #[arg(long, value_delimiter = ',', value_parser = scope)]
        scopes: Option<Vec<Access>>,
        /// The most that it may spend in a day [default: 5]
        #[arg(long, value_name = "DOLLARS")]
        daily_cap: Option<f64>,
    },
}

#[derive(Subcommand)]
enum AdminCommand {
    /// Make the first administrator, who inherits the existing work. Reads the password from standard input
    Create { email: String },
    /// Print a link that makes an account, or sets a new password for one
    Invite { email: String },
}

fn scope(name: &str) -> Result<Access, &'static str> {
    Access::SCOPES.into_iter().find(|scope| scope.name() == name).ok_or("the scopes are read, edit, run and admin")
}

/// JSON lines, unless a person is watching. Libraries stay at warnings, since below that they quote data.
fn log_at(level: LevelFilter) {
    let layer = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_ansi(false);
    let layer = if std::io::stderr().is_terminal() { layer.boxed() } else { layer.json().flatten_event(true).boxed() };
    let targets = Targets::new()
        .with_default(level.min(LevelFilter::WARN))
        .with_target("sqlx", level.min(LevelFilter::ERROR))
        .with_target("hopwire", level);
    tracing_subscriber::registry().with(layer).with(targets).init();
}

fn password() -> std::io::Result<String> {
    if !std::io::stdin().is_terminal() {
        return std::io::stdin().lines().next().unwrap_or(Ok(String::new()));
    }
    eprint!("Password: ");
    console::Term::stderr().read_secure_line()
}

pub async fn main() -> anyhow::Result<()> {
    let Arguments { command, serve: outer, data_dir, log } = Arguments::parse();
    log_at(log);
    let data_dir = data_dir.or_else(|| Some(dirs::data_dir()?.join("hopwire")));
    let variables =
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    let config = Config {
        data_dir: data_dir.context("This platform has no data folder. Name one with --data-dir.")?,
        environment: variables.collect(),
        listens_beyond_loopback: false,
    };
    let moved = |verb: &str, (rows, files)| println!("{verb} {} and {}.", count(rows, "row"), count(files, "file"));
    match command {
        None => serve::serve(outer.addr, config).await?,
        Some(Command::Serve(inner)) => serve::serve(inner.addr.or(outer.addr), config).await?,
        Some(Command::Worker) => serve::work(config).await?,
        Some(Command::Run(arguments)) => run::run(arguments, config).await?,
        Some(Command::Import(arguments)) => import::import(arguments, config).await?,
        Some(Command::Eval(arguments)) => eval::eval(arguments, config).await?,
        Some(Command::Backup { file }) => {
            moved("Saved", backup::write(&config, &file).await.context("Cannot back up")?)
        }
        Some(Command::Restore { file }) => moved(
            "Restored",
            backup::restore(&config, &file).await.with_context(|| format!("Cannot restore {}", file.display()))?,
        ),
        Some(Command::Token(TokenCommand::Create { name, scopes, daily_cap })) => {
            println!(
                "{}",
                credentials::create_token(&*App::open(config).await?, &Caller::local(), &name, scopes, daily_cap)
                    .await?
                    .token
            );
        }
        Some(Command::Admin(AdminCommand::Create { email })) => {
            accounts::create_first_administrator(&*App::open(config).await?, &email, "", &password()?).await?;
            println!("Made the administrator. From its next start on, Hopwire asks everyone to sign in.");
        }
        Some(Command::Admin(AdminCommand::Invite { email })) => {
            let app = App::open(config).await?;
            println!(
                "{}{}",
                app.accounts.public_origin.as_deref().unwrap_or_default(),
                accounts::invite(&app, &email, false).await?.path
            );
        }
    }
    Ok(())
}
