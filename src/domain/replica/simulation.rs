//! People's tabs and the assistant at work on one workflow, over a network that drops, repeats and reorders.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::json;

use super::tests::Log;
use super::*;
use crate::domain::assistant::{Agent, Parked, Reply, ToolCall, Turn};
use crate::domain::graph::Field;
use crate::domain::history::{Origin, turn_step};
use crate::domain::testing::{self, any_graph, assert_valid};

const TABS: usize = 3;

#[derive(Clone, Debug)]
enum Happening {
    Edit(Vec<Operation>),
    /// In a node that only this tab types in.
    Type,
    /// Of anyone's edit, undo or turn.
    Undo(Index),
    /// Also a retry, whether or not the last request has arrived.
    Send,
    /// Any packet under way: it arrives, arrives and stays under way, or is lost.
    Deliver {
        packet: Index,
        arrives: bool,
        stays: bool,
    },
    Reload,
    /// Another page takes over the tab's stored edits and sends them, while the tab goes on.
    Adopt,
    /// The model is called, with the graph as it is now.
    BeginHop,
    /// Its reply lands, whatever happened meanwhile.
    EndHop(Vec<Operation>),
}

#[derive(Clone)]
enum Packet {
    Request(usize, Edit),
    Answer(usize, String, u64),
    Batch(usize, usize),
}

#[derive(Default)]
struct World {
    log: Log,
    /// The first are people's; the rest only send what they adopted.
    tabs: Vec<Replica>,
    network: Vec<Packet>,
    steps: Vec<String>,
    typed: [usize; TABS],
    turn: Option<(Turn, Parked)>,
    clock: usize,
}

impl World {
    fn page(&self) -> Replica {
        Replica::new(self.log.graph.clone(), self.log.batches.len() as u64)
    }

    fn page_adopting(&self, tab: usize) -> Replica {
        let mut page = self.page();
        self.tabs[tab].unsaved().for_each(|edit| page.adopt(edit.clone()));
        page
    }

    fn happen(&mut self, tab: usize, happening: Happening) {
        self.clock += 1;
        let (name, known, person) = (self.clock.to_string(), self.log.batches.len(), tab % TABS);
        let edit = |group: &str, action| Edit { request_id: name.clone(), group: group.to_owned(), action };
        match happening {
            Happening::Edit(operations) => {
                self.steps.push(edit_step(&name));
                let _ = self.tabs[person].submit(edit(&name, Action::Apply(operations)));
            }
            Happening::Type => {
                self.typed[person] = self.clock;
                let typing = vec![Operation::set(&format!("own{person}"), "text", name.as_str())];
                assert!(self.tabs[person].submit(edit(&format!("typing{person}"), Action::Apply(typing))).unwrap());
            }
            Happening::Undo(step) if !self.steps.is_empty() => {
                let step = step.get(&self.steps).clone();
                self.steps.push(edit_step(&name));
                self.tabs[person].submit(edit(&name, Action::Undo { step })).unwrap();
            }
            Happening::Undo(_) => {}
            Happening::Send => {
                let tab = tab % self.tabs.len();
                self.network.extend(self.tabs[tab].next_to_send().map(|edit| Packet::Request(tab, edit)));
            }
            Happening::Deliver { packet, arrives, stays } if !self.network.is_empty() => {
                let at = packet.index(self.network.len());
                let packet = if stays { self.network[at].clone() } else { self.network.remove(at) };
                arrives.then(|| self.deliver(packet));
            }
            Happening::Deliver { .. } => {}
            Happening::Reload => self.tabs[person] = self.page_adopting(person),
            Happening::Adopt => {
                self.tabs.push(self.page_adopting(person));
                self.tabs[person].seal();
            }
            Happening::BeginHop => self.begin_hop(name),
            Happening::EndHop(operations) => self.end_hop(operations),
        }
        // A person never sees older text of their own come back, acknowledged or not.
        for (tab, last) in self.typed.iter().enumerate().filter(|(_, last)| **last > 0) {
            let shown = self.tabs[tab].graph().find(&format!("own{tab}")).unwrap().text("text");
            assert!(shown == last.to_string() || self.is_resending(tab), "tab {tab} shows {shown}, not {last}");
        }
        for batch in known..self.log.batches.len() {
            self.network.extend((0..TABS).map(|tab| Packet::Batch(tab, batch)));
        }
    }

    /// A reloaded page shows its stored edits over a log that may hold later ones, until they are answered.
    fn is_resending(&self, tab: usize) -> bool {
        self.tabs[tab].pending.iter().any(|pending| self.log.has(&pending.edit.request_id))
    }

    fn deliver(&mut self, packet: Packet) {
        match packet {
            Packet::Request(tab, edit) => {
                let revision = self.log.take(&edit);
                self.network.push(Packet::Answer(tab, edit.request_id, revision));
            }
            Packet::Answer(tab, request, revision) => {
                self.tabs[tab].answered(&request, revision);
            }
            Packet::Batch(tab, batch) => {
                if self.tabs[tab].receive(self.log.batches[batch].clone()) == Err(Gap) {
                    self.catch_up(tab);
                }
            }
        }
    }

    fn catch_up(&mut self, tab: usize) {
        let missed = &self.log.batches[self.tabs[tab].revision() as usize..];
        missed.iter().for_each(|batch| self.tabs[tab].receive(batch.clone()).unwrap());
    }

    fn unseen(&self, turn: &Turn, parked: &Parked) -> Vec<Change> {
        let later = self.log.batches[parked.read_revision as usize..].iter();
        later.filter(|batch| batch.step != turn_step(&turn.id)).flat_map(|batch| batch.changes.clone()).collect()
    }

    fn begin_hop(&mut self, name: String) {
        let revision = self.log.batches.len() as u64;
        let (turn, mut parked) = self.turn.take().filter(|(turn, _)| turn.ending.is_none()).unwrap_or_else(|| {
            self.steps.push(turn_step(&name));
            (Turn { id: name, ..Turn::default() }, Parked::new(assistant(), Vec::new(), revision))
        });
        let unseen = self.unseen(&turn, &parked);
        parked.catch_up(&turn, &self.log.graph, revision, &unseen);
        self.turn = Some((turn, parked));
    }

    fn end_hop(&mut self, operations: Vec<Operation>) {
        let Some((mut turn, mut parked)) = self.turn.take().filter(|(turn, _)| turn.ending.is_none()) else { return };
        let (unseen, arguments) = (self.unseen(&turn, &parked), json!({"operations": operations}));
        let reply = Reply {
            calls: vec![ToolCall { id: "call".into(), name: "edit_workflow".into(), arguments }],
            ..Reply::default()
        };
        let changes =
            parked.advance(assistant(), &mut turn, reply, &mut self.log.graph, &mut Default::default(), &unseen);
        let field = |change: &Change| match change {
            Change::FieldSet { node, field, .. } => Some((*node, field.clone())),
            _ => None,
        };
        let theirs: HashSet<(_, Field)> = unseen.iter().filter_map(field).collect();
        assert!(
            changes.iter().filter_map(field).all(|own| !theirs.contains(&own)),
            "the assistant overwrote what it had not seen"
        );
        self.log.append(None, turn_step(&turn.id), Origin::Turn(turn.id.clone()), changes);
        self.turn = Some((turn, parked));
    }

    /// The network heals. Old copies of requests arrive last of all.
    fn settle(&mut self) {
        let stale = std::mem::take(&mut self.network);
        for tab in 0..self.tabs.len() {
            while self.log.serve(&mut self.tabs[tab]) {}
        }
        stale.into_iter().for_each(|packet| self.deliver(packet));
        (0..self.tabs.len()).for_each(|tab| self.catch_up(tab));
    }
}

fn assistant() -> &'static Agent {
    Agent::built_in("assistant").unwrap()
}

fn happening() -> impl Strategy<Value = Happening> {
    let delivery = (any::<Index>(), prop::bool::weighted(0.85), prop::bool::weighted(0.2));
    prop_oneof![
        6 => testing::operations(2).prop_map(Happening::Edit),
        5 => Just(Happening::Type),
        2 => any::<Index>().prop_map(Happening::Undo),
        12 => Just(Happening::Send),
        36 => delivery.prop_map(|(packet, arrives, stays)| Happening::Deliver { packet, arrives, stays }),
        1 => Just(Happening::Reload),
        1 => Just(Happening::Adopt),
        2 => Just(Happening::BeginHop),
        3 => testing::operations(2).prop_map(Happening::EndHop),
    ]
}

proptest! {
    #![proptest_config(testing::seeded())]

    #[test]
    fn replicas_converge_and_no_acknowledged_edit_is_lost(
        mut start in any_graph(),
        happenings in prop::collection::vec((0..60_usize, happening()), 50..250),
    ) {
        testing::edit(&mut start, &Vec::from_iter((0..TABS).map(|tab| Operation::add(&format!("own{tab}"), "text", None))));
        let mut world = World { log: Log::from(start.clone()), ..World::default() };
        world.tabs = (0..TABS).map(|_| world.page()).collect();
        happenings.into_iter().for_each(|(tab, happening)| world.happen(tab, happening));
        world.tabs.iter().for_each(|tab| assert_valid(tab.graph()));
        world.settle();

        let mut requests = HashSet::new();
        for batch in &world.log.batches {
            start.replay(&batch.changes);
            prop_assert!(batch.request_id.iter().all(|id| requests.insert(id.clone())), "an edit was applied twice");
        }
        assert_valid(&start);
        for tab in &world.tabs {
            prop_assert!(tab.pending.is_empty());
            prop_assert_eq!(tab.graph(), &start);
        }
        for (tab, last) in world.typed.iter().enumerate().filter(|(_, last)| **last > 0) {
            prop_assert_eq!(start.find(&format!("own{tab}")).unwrap().text("text"), last.to_string(), "typing was lost");
        }
    }
}
