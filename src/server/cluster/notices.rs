//! Acts on what the other servers say.

use std::sync::Arc;
use std::time::Duration;

use sqlx::postgres::PgListener;

use super::link::CHANNEL;
use super::{Link, Notice};
use crate::server::{App, Result};

const RETRY: Duration = Duration::from_secs(1);

async fn connect(app: &App, link: &Link) -> Result<PgListener> {
    let mut listener = PgListener::connect(&link.url).await?;
    listener.listen(CHANNEL).await?;
    // Whatever was said while no one listened.
    app.settings.reload().await?;
    app.components.reload().await?;
    app.rooms.dismiss_everyone();
    Ok(listener)
}

/// Returns once it is listening.
pub async fn follow(app: &Arc<App>) -> Result<()> {
    let (app, Some(link)) = (app.clone(), app.cluster.0.clone()) else { return Ok(()) };
    let mut listener = connect(&app, &link).await;
    tokio::spawn(async move {
        loop {
            match listener {
                Ok(listener) => hear(&app, &link, listener).await,
                Err(_) => tokio::time::sleep(RETRY).await,
            }
            listener = connect(&app, &link).await;
        }
    });
    Ok(())
}

/// Until the connection breaks.
async fn hear(app: &Arc<App>, link: &Link, mut listener: PgListener) {
    let mut text = String::new();
    while let Ok(Some(notification)) = listener.try_recv().await {
        let (following, part) = notification.payload().split_once(' ').unwrap_or_default();
        text += part;
        if following == "0"
            && let Ok((sender, notice)) = serde_json::from_str::<(String, Notice)>(&std::mem::take(&mut text))
            && sender != link.id
            && act(app, notice).await.is_err()
        {
            return;
        }
    }
}

async fn act(app: &Arc<App>, notice: Notice) -> Result<()> {
    match notice {
        Notice::Event { workflow, to, text } => {
            _ = app.rooms.if_open(&workflow).map(|room| room.send_here(to, text.map(Into::into)))
        }
        Notice::AbortHop { workflow, turn, ending } => {
            let Some(room) = app.rooms.if_open(&workflow) else { return Ok(()) };
            tokio::spawn(async move {
                room.lock_even_if_deleted().await.map(|state| state.flight(&turn).map(|flight| flight.abort(ending)))
            });
        }
        Notice::StopRun(run) => app.runs.stop_here(&run),
        Notice::Progress { run, calls } => app.runs.note_progress_elsewhere(run, calls),
        Notice::Settings => app.settings.reload().await?,
        Notice::Components => app.components.reload().await?,
    }
    Ok(())
}
