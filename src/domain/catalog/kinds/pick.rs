use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "pick",
    label: "Pick an item",
    summary: "Takes one item of a list.",
    aliases: &["pick", "index", "nth", "first", "last"],
    category: Category::Text,

    inputs: &[Port::new("items", Any).gathering()],
    outputs: &[Port::new("item", Any)],
    settings: &[Setting::number("position", "Position", [-10_000, 10_000], Some(1), "1 is the first and -1 the last.")],
    work: Work::Instant(pick),
    preview: Preview::Lines,
    ..Kind::BLANK
};

fn pick(call: &Call) -> Result<Produced, String> {
    let (items, position): (Vec<&Item>, _) = (call.items("items").collect(), call.node.number("position").unwrap_or(1));
    let index = if position < 0 { items.len() as i64 + position } else { position - 1 };
    let item = usize::try_from(index).ok().and_then(|index| items.get(index));
    item.map(|item| one((*item).clone()))
        .ok_or_else(|| format!("There is no item {position} in a list of {}. The first is 1.", items.len()))
}
