//! People, and what they may do.

use serde::{Deserialize, Serialize};

use super::publishing::Form;

pub const VIEW_ONLY: &str = "You can view this workflow, but not change or run it. Ask its owner, or duplicate it.";

/// In a workflow. Each may do all that the one before may.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Viewer,
    Editor,
    Owner,
}

impl Role {
    pub fn name(self) -> &'static str {
        ["viewer", "editor", "owner"][self as usize]
    }
}

/// What a route asks of its caller. A token has some of the four in the middle as its scopes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Public,
    Read,
    Edit,
    Run,
    Admin,
    /// A person, and never a token.
    Session,
    /// A person or a token. The handler asks for more.
    Any,
}

impl Access {
    pub const SCOPES: [Self; 4] = [Self::Read, Self::Edit, Self::Run, Self::Admin];

    pub fn name(self) -> &'static str {
        ["public", "read", "edit", "run", "admin", "session", "any"][self as usize]
    }
}

/// Who is looking at a page.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Me {
    pub id: String,
    /// Absent where there are no accounts.
    pub name: Option<String>,
    pub admin: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Person {
    pub email: String,
    pub name: String,
    pub admin: bool,
    pub disabled: bool,
    /// Has not joined yet.
    pub invited: bool,
    /// Is the one who asks.
    pub is_you: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct People {
    pub people: Vec<Person>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Invitation {
    /// On this server. It works once.
    pub path: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Token {
    pub id: String,
    pub name: String,
    pub scopes: Vec<Access>,
    pub daily_usd: f64,
}

impl Token {
    pub const DEFAULT_SCOPES: [Access; 3] = [Access::Read, Access::Edit, Access::Run];
    pub const DEFAULT_DAILY_USD: f64 = 5.0;
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Tokens {
    pub tokens: Vec<Token>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct NewToken {
    pub id: String,
    /// Shown this once.
    pub token: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Share {
    pub email: String,
    pub name: String,
    pub role: Role,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Sharing {
    pub shares: Vec<Share>,
    pub form: Option<Form>,
}
