use std::collections::HashMap;

use super::*;
use crate::domain::history::Origin;
use crate::domain::testing::graph;

/// The authority, with the server's rules for order and repeats.
#[derive(Default)]
pub(super) struct Log {
    pub graph: Graph,
    pub batches: Vec<Batch>,
    answers: HashMap<String, u64>,
}

impl From<Graph> for Log {
    fn from(graph: Graph) -> Self {
        Self { graph, ..Self::default() }
    }
}

impl Log {
    pub fn has(&self, request_id: &str) -> bool {
        self.answers.contains_key(request_id)
    }

    pub fn take(&mut self, edit: &Edit) -> u64 {
        if let Some(revision) = self.answers.get(&edit.request_id) {
            return *revision;
        }
        let changes = match &edit.action {
            Action::Apply(operations) => match apply(&mut self.graph, operations, &Rules::person()) {
                Ok(applied) => applied.changes,
                Err(_) => return self.batches.len() as u64,
            },
            Action::Undo { step } => {
                let done = self.batches.iter().filter(|batch| batch.step == *step);
                revert(&mut self.graph, &Vec::from_iter(done.flat_map(|batch| batch.changes.clone()))).changes
            }
        };
        self.append(Some(edit.request_id.clone()), edit_step(&edit.group), Origin::Person, changes);
        *self.answers.entry(edit.request_id.clone()).or_insert(self.batches.len() as u64)
    }

    pub fn append(&mut self, request_id: Option<String>, step: String, origin: Origin, changes: Vec<Change>) {
        let batch = Batch {
            author: None,
            by: None,
            revision: self.batches.len() as u64 + 1,
            request_id,
            step,
            origin,
            changes,
        };
        self.batches.extend(Some(batch).filter(|batch| !batch.changes.is_empty()));
    }

    pub fn serve(&mut self, replica: &mut Replica) -> bool {
        replica.next_to_send().map(|edit| replica.answered(&edit.request_id, self.take(&edit))).is_some()
    }
}

fn edit(name: &str, group: &str, action: Action) -> Edit {
    Edit { request_id: name.into(), group: group.into(), action }
}

fn typing(name: &str, text: &str) -> Edit {
    edit(name, "typing", Action::Apply(vec![Operation::set("n", "text", text)]))
}

#[test]
fn typing_collapses_until_sent_and_stays_over_what_arrives() {
    let mut log = Log::from(graph("n = text()"));
    let mut replica = Replica::new(log.graph.clone(), 0);
    replica.submit(typing("1", "a")).unwrap();
    replica.submit(typing("2", "ab")).unwrap();
    assert_eq!(replica.next_to_send(), Some(typing("2", "ab")));
    replica.submit(typing("3", "abc")).unwrap();
    assert_eq!(replica.unsaved().count(), 2);

    log.take(&typing("other", "theirs"));
    replica.receive(log.batches[0].clone()).unwrap();
    assert_eq!(replica.graph().find("n").unwrap().text("text"), "abc");
    replica.submit(edit("4", "4", Action::Undo { step: edit_step("typing") })).unwrap();
    assert_eq!(replica.graph().find("n").unwrap().text("text"), "");
}

#[test]
fn a_missed_batch_is_noticed() {
    let batch = Batch {
        author: None,
        by: None,
        revision: 2,
        request_id: None,
        step: String::new(),
        origin: Origin::Person,
        changes: Vec::new(),
    };
    assert_eq!(Replica::default().receive(batch), Err(Gap));
}
