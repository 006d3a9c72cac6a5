//! Two ways to carry out work: on a core of its own, and in spite of a storage fault.

use std::sync::LazyLock;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::Instant;

use super::Result;
use crate::domain::protocol::Failure;

const PATIENCE: Duration = Duration::from_secs(600);
const PAUSE: Duration = Duration::from_secs(1);

/// Runs heavy work off the async threads, a core's worth at a time so that memory stays bounded.
pub async fn compute<T: Send + 'static>(work: impl FnOnce() -> Result<T, String> + Send + 'static) -> Result<T> {
    static CORES: LazyLock<Semaphore> =
        LazyLock::new(|| Semaphore::new(std::thread::available_parallelism().map_or(2, usize::from)));
    let core = CORES.acquire().await;
    let holding_the_core = move || (work(), core).0;
    tokio::task::spawn_blocking(holding_the_core).await?.map_err(Failure::bad_request)
}

/// Stores what was paid for, waiting out a full disk or a database's restart. Storing it twice must do no harm.
pub async fn patiently<T, E: Into<Failure>, F: Future<Output = Result<T, E>>>(store: impl Fn() -> F) -> Result<T> {
    patiently_if(true, store).await
}

pub async fn patiently_if<T, E: Into<Failure>, F: Future<Output = Result<T, E>>>(
    is_paid: bool,
    store: impl Fn() -> F,
) -> Result<T> {
    let deadline = Instant::now() + if is_paid { PATIENCE } else { Duration::ZERO };
    loop {
        match store().await.map_err(Into::into) {
            Err(Failure { code: 500, .. }) if Instant::now() < deadline => {}
            outcome => return outcome,
        }
        tokio::time::sleep(PAUSE).await;
    }
}
