//! Heavy work, off the async threads.

use std::sync::LazyLock;

use tokio::sync::Semaphore;

use super::Result;
use crate::domain::protocol::Failure;

/// A core's worth at a time, so that memory stays bounded.
pub async fn compute<T: Send + 'static>(work: impl FnOnce() -> Result<T, String> + Send + 'static) -> Result<T> {
    static CORES: LazyLock<Semaphore> =
        LazyLock::new(|| Semaphore::new(std::thread::available_parallelism().map_or(2, usize::from)));
    let core = CORES.acquire().await;
    let holding_the_core = move || (work(), core).0;
    tokio::task::spawn_blocking(holding_the_core).await?.map_err(Failure::bad_request)
}
