//! A router with several wires in only bundles them, so they are led straight to what it fed.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::Value;

use super::{items, text};

/// Bounds routers that feed each other many times over.
const MAX_STEPS: usize = 50_000;

/// The wires into each such router, by its id.
pub(super) type Bundles<'a> = HashMap<&'a str, Vec<&'a Value>>;

pub(super) fn bundles(json: &Value) -> Bundles<'_> {
    let routers = items(&json["nodes"]).iter().filter(|node| node["type"] == "router");
    let mut bundles: Bundles = routers.map(|node| (text(&node["id"]), Vec::new())).collect();
    for edge in items(&json["edges"]) {
        bundles.entry(text(&edge["target"])).and_modify(|wires| wires.push(edge));
    }
    bundles.retain(|_, wires| wires.len() > 1);
    bundles
}

fn medium(handle: &Value) -> &str {
    text(handle).split('-').next().unwrap_or_default()
}

pub(super) fn straight_edges<'a>(json: &'a Value, bundles: &Bundles<'a>) -> Vec<Cow<'a, Value>> {
    let outer = items(&json["edges"]).iter().filter(|edge| !bundles.contains_key(text(&edge["target"])));
    let (mut waiting, mut edges, mut steps) =
        (Vec::from_iter(outer.rev().map(|edge| (Cow::Borrowed(edge), 0))), Vec::new(), 0);
    let mut passed: Vec<&str> = Vec::new();
    while let Some((edge, depth)) = waiting.pop() {
        passed.truncate(depth);
        let bundle = bundles.get_key_value(text(&edge["source"]));
        let Some((router, wires)) = bundle.filter(|(router, _)| steps < MAX_STEPS && !passed.contains(router)) else {
            edges.push(edge);
            continue;
        };
        passed.push(router);
        steps += wires.len() + depth;
        let carried = wires.iter().filter(|wire| medium(&wire["targetHandle"]) == medium(&edge["sourceHandle"]));
        waiting.extend(carried.rev().map(|wire| {
            let either = |flag: &str| wire["data"][flag] == true || edge["data"][flag] == true;
            let straight = serde_json::json!({
                "source": wire["source"], "sourceHandle": wire["sourceHandle"],
                "target": edge["target"], "targetHandle": edge["targetHandle"],
                "data": {"arrayItemIndex": wire["data"]["arrayItemIndex"], "hasPause": either("hasPause"), "isLoop": either("isLoop")},
            });
 (Cow::Owned(straight), depth + 1)
        }));
    }
    edges
}
