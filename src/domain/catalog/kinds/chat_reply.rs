use super::prelude::*;

pub static KIND: Kind = Kind {
    name: crate::domain::chatbot::REPLY_KIND,
    label: "Chat reply",
    summary: "Texts and pictures for a chatbot's visitor.",
    aliases: &["answer", "chatbot", "respond"],
    category: Category::Result,
    inputs: &[Port::new("reply", Any).many().gathering()],
    work: Work::Collect,
    preview: Preview::Large,
    ..Kind::BLANK
};
