//! A failure of either database.

#[derive(Clone, Debug)]
pub struct Error {
    cause: String,
    /// A row with the same key is there already.
    pub is_duplicate: bool,
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        let is_duplicate = error.as_database_error().is_some_and(|error| error.is_unique_violation());
        Self { cause: error.to_string(), is_duplicate }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ffi::{SQLITE_CONSTRAINT_PRIMARYKEY, SQLITE_CONSTRAINT_UNIQUE};

        let code = error.sqlite_error().map(|error| error.extended_code);
        let is_duplicate = matches!(code, Some(SQLITE_CONSTRAINT_PRIMARYKEY | SQLITE_CONSTRAINT_UNIQUE));
        Self { cause: error.to_string(), is_duplicate }
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.cause)
    }
}

impl std::error::Error for Error {}
