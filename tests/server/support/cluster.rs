//! What servers that work together share. scripts/lib/services.sh starts both stores.

use super::{Environment, Fake, Server, environment, new_folder, new_postgres_database, team_environment};

/// A new PostgreSQL database, and a new prefix in S3.
pub async fn shared_stores() -> Environment {
    let address = std::env::var("HOPWIRE_TEST_S3").expect("HOPWIRE_TEST_S3, which scripts/test sets");
    let mut stores = environment(&[
        ("HOPWIRE_MEDIA_URL", &format!("s3://hopwire/{}", fastrand::u64(..))),
        ("AWS_ENDPOINT_URL", &address),
        ("AWS_ACCESS_KEY_ID", "test"),
        ("AWS_SECRET_ACCESS_KEY", "test-secret"),
    ]);
    stores.push(new_postgres_database().await);
    stores
}

impl Server {
    pub async fn first_of_several(fake: &Fake) -> Self {
        let secret = environment(&[("HOPWIRE_SECRET", &"5e".repeat(32))]);
        Self::start_in(new_folder(), [team_environment(fake), shared_stores().await, secret].concat())
    }

    pub fn another(&self) -> Self {
        Self::start_in(new_folder(), self.environment.clone())
    }

    pub fn worker(&self) -> Self {
        Self::launch(&[], &["worker"], new_folder(), self.environment.clone())
    }
}
