//! A copy of a workflow that strangers set going. It leaves no run behind, and what is made from a
//! visitor's words is never cached, so no other visitor can be handed it.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Active;
use super::execute::Execution;
use super::notes::{Choices, Notes};
use super::plan::{Reach, Subject, errors};
use super::store::{Allowance, Job};
use crate::domain::catalog::{Category, Task, Work};
use crate::domain::chatbot::{INPUT_KIND, REPLY_KIND};
use crate::domain::graph::downstream;
use crate::domain::graph::{Change, Field, Graph, Key, Node};
use crate::domain::memory::ChatMessage;
use crate::domain::protocol::Failure;
use crate::domain::run::Item;
use crate::server::models::Listener;
use crate::server::spending::Purse;
use crate::server::{App, Caller, Result, new_id};

const MAX_TIME: Duration = Duration::from_secs(600);

#[derive(Serialize, Deserialize)]
pub struct Published {
    workflow_id: String,
    cache_owner: Option<String>,
    pub graph: Graph,
    choices: Choices,
}

/// Who pays for a visitor's run, and who hears how it goes.
pub struct Guest<'a> {
    pub(super) purse: &'a Purse,
    pub(super) text: Listener<'a>,
    pub(super) step: &'a (dyn Fn(&str) + Sync),
    /// The nodes that depend on the visitor's words.
    pub(super) private: BTreeSet<Key>,
    /// The generator whose text opens the reply, and so can be streamed.
    pub(super) speaker: Option<Key>,
    /// Why the purse refused a call.
    pub(super) refusal: std::sync::OnceLock<Failure>,
}

impl<'a> Guest<'a> {
    pub(in crate::server) fn new(purse: &'a Purse, text: Listener<'a>, step: &'a (dyn Fn(&str) + Sync)) -> Self {
        Self { purse, text, step, private: BTreeSet::new(), speaker: None, refusal: Default::default() }
    }
}

impl Published {
    /// `part` picks what to publish, or says why the workflow will not do.
    pub async fn of(
        app: &App,
        caller: &Caller,
        workflow: &str,
        part: impl FnOnce(&Graph) -> Result<Graph, String>,
    ) -> Result<Self> {
        let room = app.rooms.open_as(caller, workflow, crate::domain::team::Role::Owner).await?;
        let graph = part(&room.lock().await?.graph).map_err(Failure::bad_request)?;
        Ok(Self {
            workflow_id: room.id.clone(),
            cache_owner: room.cache_owner(),
            graph,
            choices: Notes::of(app, &room).await?.choices(),
        })
    }

    /// Titles, places and test messages aside.
    pub fn works_like(&self, other: &Self) -> bool {
        let work = |node: &Node| (node.key, node.bypassed, (node.kind != INPUT_KIND).then(|| node.settings.clone()));
        self.graph.nodes().map(work).eq(other.graph.nodes().map(work))
            && self.graph.edges().eq(other.graph.edges())
            && self.choices == other.choices
    }

    /// What reaches the Chat reply nodes.
    pub(in crate::server) async fn answer(
        self,
        app: &App,
        message: &ChatMessage,
        history: &str,
        mut guest: Guest<'_>,
    ) -> Result<Vec<Item>> {
        let of_kind = |kind: &str| -> Vec<Key> {
            self.graph.nodes().filter(|node| node.kind == kind).map(|node| node.key).collect()
        };
        let (inputs, replies) = (of_kind(INPUT_KIND), of_kind(REPLY_KIND));
        let images = message.files.iter().map(|file| &*file.asset).collect::<Vec<_>>().join("\n");
        let texts = [("text", &*message.text), ("history", history), ("images", &images)];
        let values =
            Vec::from_iter(inputs.iter().flat_map(|node| texts.map(|(name, text)| (*node, name, text.to_owned()))));
        let opening =
            replies.first().and_then(|reply| self.graph.incoming(*reply).first()).filter(|edge| edge.output == "text");
        guest.speaker = opening.map(|edge| edge.from).filter(|key| {
            self.graph.node(*key).is_some_and(|node| matches!(node.spec().work, Work::Model(Task::Text)))
        });

        let results = self.run(app, values, guest).await?.into_iter();
        Ok(results.filter(|(node, _)| node.kind == REPLY_KIND).flat_map(|(_, items)| items).collect())
    }

    /// Each value is a node, one of its settings and a text. Gives what reaches each result node.
    pub(in crate::server) async fn run(
        mut self,
        app: &App,
        values: Vec<(Key, &'static str, String)>,
        mut guest: Guest<'_>,
    ) -> Result<Vec<(Node, Vec<Item>)>> {
        let _busy = app.busy.token();
        guest.private = downstream(&self.graph, Vec::from_iter(values.iter().map(|(node, ..)| *node)));
        for (node, name, text) in values {
            self.graph.enact(&Change::FieldSet {
                node,
                field: Field::Setting(name.into()),
                before: ().into(),
                after: text.into(),
            });
        }
        let (notes, terms) =
            (Notes::fixed(self.choices).into(), app.settings.terms(&self.workflow_id, self.cache_owner));
        let subject = Subject { app, notes, graph: self.graph, revision: 0, terms, guest: Some(&guest) };
        let job = Job { revision: 0, reach: Reach::default(), allowance: Allowance::UNLIMITED, purse: None };
        let (active, run_id) = (Active::default(), new_id());
        let execution = Execution::new(&subject, &active, &run_id, &job, Default::default());
        let deadline = async {
            tokio::time::sleep(MAX_TIME).await;
            active.stop.cancel();
            std::future::pending().await
        };
        let mut evaluation =
            tokio::select! { evaluation = execution.all_nodes() => evaluation, never = deadline => never }?;

        if let Some(refusal) = guest.refusal.get() {
            return Err(refusal.clone());
        }
        if let Some(error) = evaluation.nodes.iter().flat_map(errors).next() {
            return Err(Failure::new(502, error.words()));
        }
        evaluation.nodes.sort_by_key(|prepared| prepared.node.key);
        let results = evaluation
            .nodes
            .iter()
            .filter(|prepared| prepared.node.kind == REPLY_KIND || prepared.node.spec().category == Category::Result);
        Ok(results
            .map(|prepared| (prepared.node.clone(), prepared.results().map(|(_, item)| item.clone()).collect()))
            .collect())
    }
}
