use std::collections::HashMap;

use proptest::prelude::*;

use super::*;
use crate::domain::history::Origin;
use crate::domain::testing::{self, any_graph, assert_valid, graph};

/// The authority, with the server's rules for order and repeats.
#[derive(Default)]
struct Log {
    graph: Graph,
    batches: Vec<Batch>,
    answers: HashMap<String, u64>,
}

impl Log {
    fn take(&mut self, edit: &Edit) -> u64 {
        if let Some(revision) = self.answers.get(&edit.request_id) {
            return *revision;
        }
        let changes = match &edit.action {
            Action::Apply(operations) => {
                apply(&mut self.graph, operations, &Rules::person()).unwrap_or_default().changes
            }
            Action::Undo { step } => {
                let done: Vec<_> = self
                    .batches
                    .iter()
                    .filter(|batch| batch.step == *step)
                    .flat_map(|batch| batch.changes.clone())
                    .collect();
                revert(&mut self.graph, &done).changes
            }
        };
        if !changes.is_empty() {
            let (revision, request_id) = (self.batches.len() as u64 + 1, Some(edit.request_id.clone()));
            self.batches.push(Batch {
                author: None,
                by: None,
                revision,
                request_id,
                step: edit_step(&edit.group),
                origin: Origin::Person,
                changes,
            });
            self.answers.insert(edit.request_id.clone(), revision);
        }
        self.batches.len() as u64
    }

    fn serve(&mut self, replica: &mut Replica, reply_arrives: bool) -> bool {
        let Some(edit) = replica.next_to_send() else { return false };
        let revision = self.take(&edit);
        if reply_arrives {
            replica.answered(&edit.request_id, revision);
        }
        true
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
    let mut log = Log { graph: graph("n = text()"), ..Log::default() };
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

#[derive(Clone, Debug)]
enum Happening {
    Edit(Operation),
    Undo(usize),
    Send { reply_arrives: bool },
    Receive { repeats: bool },
    Reload,
}

proptest! {
    #![proptest_config(testing::seeded())]

    #[test]
    fn two_replicas_converge(
        start in any_graph(),
        happenings in prop::collection::vec((0..2usize, prop_oneof![
            8 => testing::operation().prop_map(Happening::Edit),
            2 => (0..80usize).prop_map(Happening::Undo),
            4 => any::<bool>().prop_map(|reply_arrives| Happening::Send { reply_arrives }),
            4 => any::<bool>().prop_map(|repeats| Happening::Receive { repeats }),
            1 => Just(Happening::Reload),
        ]), 1..80),
    ) {
        let mut tabs = [Replica::new(start.clone(), 0), Replica::new(start.clone(), 0)];
        let mut log = Log { graph: start, ..Log::default() };
        for (index, (tab, happening)) in happenings.into_iter().enumerate() {
            let (tab, name) = (&mut tabs[tab], index.to_string());
            match happening {
                Happening::Edit(operation) => drop(tab.submit(edit(&name, &name, Action::Apply(vec![operation])))),
                Happening::Undo(step) => drop(tab.submit(edit(&name, &name, Action::Undo { step: edit_step(&step.to_string()) }))),
                Happening::Send { reply_arrives } => drop(log.serve(tab, reply_arrives)),
                Happening::Receive { repeats } => {
                    if let Some(batch) = log.batches.get((tab.revision() as usize).saturating_sub(repeats.into())) {
                        tab.receive(batch.clone()).unwrap();
                    }
                }
                Happening::Reload => {
                    let old = std::mem::replace(tab, Replica::new(log.graph.clone(), log.batches.len() as u64));
                    old.unsaved().for_each(|edit| tab.adopt(edit.clone()));
                }
            }
            assert_valid(tab.graph());
        }
        for tab in &mut tabs {
            while log.serve(tab, true) {}
        }
        for tab in &mut tabs {
            log.batches.iter().for_each(|batch| tab.receive(batch.clone()).unwrap());
            prop_assert!(tab.pending.is_empty());
            prop_assert_eq!(tab.graph(), &log.graph);
        }
    }
}
