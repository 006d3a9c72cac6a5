//! `hopwire serve` and `hopwire worker`, from start to a graceful end.

use std::io::IsTerminal;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use axum::serve::ListenerExt;
use tokio::net::TcpListener;

use crate::server::cluster::{notices, queue};
use crate::server::{App, Config, accounts, expiry, runs};
use crate::site;

const DRAIN_TIME: Duration = Duration::from_secs(25);
/// For the last answers to be written out.
const LAST_MOMENT: Duration = Duration::from_millis(150);
/// A client that takes nothing of its answer for this long is dropped.
#[cfg(target_os = "linux")]
const UNREAD_TIME: Duration = Duration::from_secs(120);

async fn start(config: Config) -> anyhow::Result<Arc<App>> {
    let app = App::open(config).await?;
    notices::follow(&app).await?;
    tokio::spawn(queue::work(app.clone()));
    runs::resume(&app).await;
    tokio::spawn(expiry::keep_sweeping(app.clone()));
    Ok(app)
}

async fn told_to_stop() {
    #[cfg(unix)]
    if let Ok(mut terminated) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        return tokio::select! { _ = terminated.recv() => (), _ = tokio::signal::ctrl_c() => () };
    }
    let _ = tokio::signal::ctrl_c().await;
}

/// Lets the hops, replies and paid calls that are under way finish. A second signal does not wait.
async fn drain(app: &App) {
    told_to_stop().await;
    tracing::info!("shutting down");
    tokio::select! {
        _ = tokio::time::timeout(DRAIN_TIME, app.wind_down()) => tokio::time::sleep(LAST_MOMENT).await,
        () = told_to_stop() => {}
    }
}

pub async fn serve(address: Option<String>, mut config: Config) -> anyhow::Result<()> {
    let options = leptos::config::get_config_from_str(include_str!("../../Leptos.toml"))?;
    let addresses: Vec<SocketAddr> = match address {
        Some(typed) => typed.to_socket_addrs().with_context(|| format!("--addr {typed} is not HOST:PORT"))?.collect(),
        None => vec![options.site_addr],
    };
    config.listens_beyond_loopback = addresses.iter().any(|address| !address.ip().is_loopback());
    let listener =
        TcpListener::bind(&addresses[..]).await.context("Cannot listen there; choose another port with --addr")?;
    let (folder, _claim) = (config.data_dir.clone(), config.claim_folder()?);
    let app = start(config).await?;
    let (own, first) = (format!("http://{}", listener.local_addr()?), accounts::first_invitation(&app).await?);
    println!("Hopwire is at {own}");
    if let Some(invitation) = first {
        let origin = app
            .accounts
            .public_origin
            .clone()
            .unwrap_or(own.replace("0.0.0.0", "localhost").replace("[::]", "localhost"));
        println!("Accounts are on. Make the first administrator at {origin}{}", invitation.path);
    }
    if std::io::stdout().is_terminal() {
        println!("Its data is in {}. Ctrl+C stops it.", folder.display());
    }
    let listener = listener.tap_io(|connection| {
        let _ = connection.set_nodelay(true);
        #[cfg(target_os = "linux")]
        let _ = socket2::SockRef::from(&*connection).set_tcp_user_timeout(Some(UNREAD_TIME));
    });
    let serving =
        axum::serve(listener, site::router(app.clone(), options).into_make_service_with_connect_info::<SocketAddr>());
    tokio::select! {
        served = tokio::spawn(serving.into_future()) => Ok(served??),
        () = drain(&app) => Ok(()),
    }
}

pub async fn work(config: Config) -> anyhow::Result<()> {
    ensure!(
        config.database_url().is_some(),
        "A worker takes runs from PostgreSQL. Set HOPWIRE_DATABASE_URL as for the servers."
    );
    let app = start(config).await?;
    println!("The worker is taking runs.");
    drain(&app).await;
    Ok(())
}
