//! Typed inputs and outputs.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    Text,
    Image,
    Any,
}

impl Medium {
    pub const ALL: [Self; 3] = [Self::Text, Self::Image, Self::Any];

    pub fn fits(self, other: Self) -> bool {
        self == other || self == Self::Any || other == Self::Any
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Image => "image",
            Self::Any => "any",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Port {
    pub name: &'static str,
    pub medium: Medium,
    pub required: bool,
    /// Takes several wires, in order.
    pub many: bool,
}

impl Port {
    pub const fn new(name: &'static str, medium: Medium) -> Self {
        Self { name, medium, required: true, many: false }
    }

    pub const fn optional(mut self) -> Self {
        self.required = false;
        self
    }

    pub const fn many(mut self) -> Self {
        self.many = true;
        self
    }
}
