use super::prelude::*;

pub static KIND: Kind = Kind {
    name: crate::domain::chatbot::INPUT_KIND,
    label: "Chat input",
    summary: "What a chatbot's visitor sent.",
    aliases: &["visitor", "chatbot", "message"],
    outputs: &[
        Port::new("message", Text),
        Port::new("history", Text).secondary().sometimes_empty(),
        Port::new("images", Image).secondary().sometimes_empty(),
    ],
    settings: &[
        Setting::text("text", "Test message", 2, "Stands in for the visitor when you press Run."),
        Setting::text("history", "History", 4, "Stands in for the conversation so far.").hidden(),
        Setting::text("images", "Images", 4, "Stands in for the visitor's pictures: upload ids, one a line.").hidden(),
    ],
    work: Work::Instant(|call| {
        let history = Some(call.node.text("history")).filter(|text| !text.is_empty()).map(Item::from);
        let images = call.node.text("images").lines().map(|asset| Item::file(asset, Image));
        Ok(vec![vec![call.node.text("text").into()], Vec::from_iter(history), images.collect()])
    }),
    ..Kind::BLANK
};
