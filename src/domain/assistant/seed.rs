//! The messages that a fresh agent starts from.
//!
//! Earlier turns go in as plain question and answer, with what they really changed as a note.
//! That is well-formed however they ended, and holds no graph that has gone stale.

use super::context::{self, Page, sent_size};
use super::{Agent, Ending, Message, Reply, Turn};
use crate::domain::components::PAGE_KIND;
use crate::domain::graph::Graph;
use crate::domain::history::{Mark, ReceiptLine};
use crate::domain::templates;
use crate::domain::words::{clip, listing};

/// For the newest message and the history together.
const MESSAGES_BYTES: usize = 15_500;
const MIN_HISTORY_BYTES: usize = 3_000;
const EXAMPLE_BYTES: usize = 1_900;
const OLD_MESSAGE_CHARS: usize = 2_000;
const OLD_IMAGES: usize = 4;
/// A generous size for the JSON around a pair of messages.
const FRAMING_BYTES: usize = 200;

/// An earlier turn, and if it was reverted, what the revert kept.
pub type Earlier = (Turn, Option<Vec<String>>);

pub(super) fn messages(agent: &Agent, earlier: &[Earlier], turn: &Turn, graph: &Graph) -> Vec<Message> {
    let outcome_before =
        |index: usize| index.checked_sub(1).map(|index| outcome(&earlier[index].0, earlier[index].1.as_deref()));
    let concerned = |(last, _): &Earlier| {
        let named = context::named(graph, last.last_words()).into_iter().map(|node| node.key);
        last.receipt.nodes.keys().copied().chain(named.filter(|_| last.receipt.total == 0)).collect()
    };
    let recent = earlier.last().map(concerned).unwrap_or_default();
    let mut newest = context::workflow(graph, &turn.request, &recent);
    // A short request about a graph that exists is an edit, where examples only distract.
    let has_page = graph.nodes().any(|node| node.kind == PAGE_KIND);
    let wants_page = !has_page && agent.knows_components() && turn.request.text.to_lowercase().contains("page");
    if agent.can_edit() && !has_page && (wants_page || graph.len() < 2 || turn.request.text.len() > 60) {
        newest += &examples(&turn.request.text);
    }
    newest.extend(outcome_before(earlier.len()));
    if !turn.steps.is_empty() {
        newest += "<note>You began on the request below and were interrupted. Do only what is left.</note>\n";
        newest += &outcome(turn, None);
    }
    newest += &words(turn, usize::MAX);

    let mut room = MESSAGES_BYTES.saturating_sub(sent_size(&newest)).max(MIN_HISTORY_BYTES);
    let mut images_left = OLD_IMAGES;
    let mut messages = vec![Message::User { text: newest, images: turn.request.images.clone() }];
    for (index, (old, _)) in earlier.iter().enumerate().rev() {
        // The last exchange always fits, cut shorter if need be.
        let chars = if messages.len() == 1 { OLD_MESSAGE_CHARS.min(room / 12) } else { OLD_MESSAGE_CHARS };
        let whole =
            |chars| (outcome_before(index).unwrap_or_default() + &words(old, chars), clip(old.last_words(), chars));
        let size = |(asked, answered): &(String, String)| sent_size(asked) + sent_size(answered) + FRAMING_BYTES;
        let Some(pair) = [OLD_MESSAGE_CHARS, chars].into_iter().map(whole).find(|pair| size(pair) <= room) else {
            break;
        };
        room -= size(&pair);
        let images: Vec<String> = old.request.images.iter().take(images_left).cloned().collect();
        images_left -= images.len();
        let (asked, answered) = pair;
        messages.push(Message::Assistant(Reply::saying(if answered.is_empty() {
            "(No answer.)".to_owned()
        } else {
            answered
        })));
        messages.push(Message::User { text: asked, images });
    }
    messages.reverse();
    messages
}

fn words(turn: &Turn, chars: usize) -> String {
    let text = clip(&context::without_media(&turn.request.text), chars);
    match &turn.request.images[..] {
        [] => text,
        images => format!("<note>Upload ids of the attached images: {}</note>\n{text}", listing(images)),
    }
}

fn examples(request: &str) -> String {
    let mut page = Page::new(EXAMPLE_BYTES);
    for template in templates::nearest(&clip(request, 2_000)).take(2) {
        page.push(&format!("# {}: {}\n{}", template.id, template.description, template.graph.trim_end()));
    }
    match page.text.as_str() {
        "" => String::new(),
        lines => format!("<examples>\nTemplates near this request. They are not on the canvas.\n{lines}</examples>\n"),
    }
}

fn outcome(turn: &Turn, reverted: Option<&[String]>) -> String {
    let mut facts = Vec::new();
    if turn.receipt.total > 0 {
        let words = |line: &ReceiptLine| match line.mark {
            Mark::Added => format!("added {}", line.subject.split(", ").next().unwrap_or_default()),
            Mark::Removed => format!("removed {}", line.subject),
            Mark::Changed if line.subject.starts_with("Component ") => format!("changed {}", line.subject),
            Mark::Changed if line.before.is_empty() && line.after.is_empty() => {
                let (verb, rest) = line.subject.split_once(' ').unwrap_or_default();
                format!("{} {rest}", verb.to_lowercase())
            }
            Mark::Changed => format!("changed {:?} from {:?} to {:?}", line.subject, line.before, line.after),
        };
        facts.push(format!("Your last turn {}.", clip(&listing(turn.receipt.lines.iter().take(16).map(words)), 400)));
    }
    if let Some(kept) = reverted {
        facts.push(format!("The person reverted it; do not redo it unless asked. {}", clip(&kept.join(" "), 300)));
    }
    match turn.ending {
        Some(Ending::Stopped) => facts.push("The person stopped your last turn before it finished.".to_owned()),
        Some(Ending::Failed(_)) => facts.push("Your last turn ended in an error.".to_owned()),
        _ => {}
    }
    if facts.is_empty() { String::new() } else { format!("<note>{}</note>\n", facts.join(" ").replace('<', "‹")) }
}
