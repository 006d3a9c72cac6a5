use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "condition",
    label: "Condition",
    summary: "Tests text if it is wired, else value, and passes value on to yes or no.",
    aliases: &["if", "filter", "test"],
    category: Category::Flow,

    inputs: &[Port::new("value", Any), Port::new("text", Text).secondary()],
    outputs: &[Port::new("yes", Any), Port::new("no", Any)],
    settings: &[
        Setting::choice(
            "test",
            "Test",
            &["contains", "equals", "starts with", "is empty", "above", "below"],
            "Letter case is ignored.",
        ),
        Setting::text("with", "With", 1, "The text or number to compare with."),
        LISTS,
    ],
    problem: |node, _| {
        (node.choice("test") != "is empty" && node.text("with").trim().is_empty())
            .then_some("Say what to compare with.")
    },
    work: Work::Instant(decide),
    ..Kind::BLANK
};

fn decide(call: &Call) -> Result<Produced, String> {
    let tested = call.items("text").chain(call.items("value")).next().and_then(Item::as_text);
    let tested = tested.ok_or("Only text can be tested. Connect some to the text input.")?.trim().to_lowercase();
    let with = call.node.text("with").trim().to_lowercase();
    let number = |text: &str| {
        text.parse::<f64>()
            .map_err(|_| format!("\"{}\" is not a number such as 12.5.", crate::domain::words::clip(text, 40)))
    };
    let holds = match call.node.choice("test") {
        "contains" => tested.contains(&with),
        "equals" => tested == with,
        "starts with" => tested.starts_with(&with),
        "above" => number(&tested)? > number(&with)?,
        "below" => number(&tested)? < number(&with)?,
        _ => tested.is_empty(),
    };
    Ok(call.pass("value", usize::from(!holds)))
}
