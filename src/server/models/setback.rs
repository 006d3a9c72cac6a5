//! A call that gave no result.

use super::Connection;
use super::trouble::Trouble;
use crate::domain::run::Usage;

pub(in crate::server) struct Setback {
    pub message: String,
    pub may_be_charged: bool,
    /// The job is still there, so asking again need not pay again.
    pub resumable: bool,
    /// What it used all the same, where that is known.
    pub usage: Option<Usage>,
}

impl From<String> for Setback {
    fn from(message: String) -> Self {
        Self { message, may_be_charged: false, resumable: false, usage: None }
    }
}

impl Setback {
    pub fn charged(message: String) -> Self {
        Self { may_be_charged: true, ..message.into() }
    }

    pub fn too_slow() -> Self {
        Self::charged("The model took too long.".to_owned())
    }

    pub(super) fn of(trouble: &Trouble, connection: &Connection) -> Self {
        Self { may_be_charged: trouble.may_be_charged(), ..trouble.explain(connection).into() }
    }
}
