//! Who is asking, and what they may do outside any one workflow.

use super::Result;
use super::spending::Purse;
use crate::domain::chatbot::Limits;
use crate::domain::protocol::Failure;
use crate::domain::team::{Access, Me, Token};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Caller {
    /// Blank for someone who has not signed in.
    pub id: String,
    /// Absent where there are no accounts.
    pub name: Option<String>,
    pub admin: bool,
    pub token: Option<Token>,
}

impl Caller {
    /// The one person on this machine while there are no accounts, and later the first administrator.
    pub fn local() -> Self {
        Self { admin: true, ..Self::named("local") }
    }

    /// Owns what `hopwire run` makes, which keeps it out of the person's library.
    pub fn command_line() -> Self {
        Self::named("command-line")
    }

    pub(super) fn named(id: &str) -> Self {
        Self { id: id.to_owned(), ..Self::default() }
    }

    pub fn me(&self) -> Me {
        Me { id: self.id.clone(), name: self.name.clone(), admin: self.admin }
    }

    pub fn require(&self, access: Access) -> Result<()> {
        Err(match (access, &self.token) {
            (Access::Public, _) => return Ok(()),
            _ if self.id.is_empty() => {
                Failure::new(401, "Sign in, or send a valid API token as Authorization: Bearer.")
            }
            (Access::Any, _) => return Ok(()),
            (Access::Admin, _) if !self.admin => Failure::new(403, "Only an administrator may do this."),
            (Access::Session, Some(_)) => Failure::new(403, "A token cannot do this. Sign in."),
            (_, Some(token)) if !token.scopes.contains(&access) => {
                Failure::new(403, format!("This token lacks the scope \"{}\".", access.name()))
            }
            _ => return Ok(()),
        })
    }

    pub(super) fn purse(&self) -> Option<Purse> {
        self.token.as_ref().map(|token| Purse {
            id: token.id.clone(),
            usd: token.daily_usd,
            unknown_calls: Limits::default().daily_unknown_calls,
        })
    }

    /// A name that the caller chose, made so that it meets no one else's.
    pub(super) fn own(&self, name: &str) -> String {
        format!("{} {name}", self.id)
    }

    pub(super) fn disown(owned: &str) -> &str {
        owned.split_once(' ').map_or(owned, |(_, name)| name)
    }
}
