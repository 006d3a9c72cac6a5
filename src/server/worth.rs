//! How long storing something may wait out a full disk or a database's restart.

use std::time::Duration;

use tokio::time::Instant;

use super::Result;
use crate::domain::protocol::Failure;

const PATIENCE: Duration = Duration::from_secs(600);
const PAUSE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
pub enum Worth {
    /// It can be made or sent again.
    Free,
    Paid,
}

impl Worth {
    /// Storing it twice must do no harm.
    pub async fn store<T, E: Into<Failure>, F: Future<Output = Result<T, E>>>(
        self,
        write: impl Fn() -> F,
    ) -> Result<T> {
        let started = Instant::now();
        loop {
            match write().await.map_err(Into::into) {
                Err(Failure { code: 500, .. }) if self == Self::Paid && started.elapsed() < PATIENCE => {}
                outcome => return outcome,
            }
            tokio::time::sleep(PAUSE).await;
        }
    }
}
