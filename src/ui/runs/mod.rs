//! Running from the editor. The server works out every node's state; this tab asks for the part
//! that it shows, whenever the graph or a run has moved on.

mod bar;
mod items;
mod panel;
mod pauses;
mod preview;
mod viewer;

use leptos::prelude::*;
use leptos::task::spawn_local;

pub use bar::bar;
pub use items::shown;
pub use pauses::price;
pub use preview::{badge, preview, remedies, takes_line};
pub use viewer::Viewing;

use super::browser::sleep;
use super::editor::Document;
use crate::api::runs::{choose_take, get_run, plan_run, run_status, start_run};
use crate::domain::protocol::Failure;
use crate::domain::run::{Run, RunStatus, Status};
use crate::domain::words::count;

/// Lets a burst of edits share one request.
const REFRESH_PAUSE_MS: u64 = 120;
const UNASKED_UNKNOWN_CALLS: u32 = 20;

#[derive(Clone, Copy)]
pub struct Runs {
    pub doc: Document,
    /// Empty until the first answer.
    pub status: RwSignal<Status>,
    pub viewing: RwSignal<Option<Viewing>>,
    /// The ids of the nodes whose details are wanted.
    in_view: StoredValue<Vec<String>>,
    pub panel_open: RwSignal<bool>,
    review_open: RwSignal<bool>,
    /// What was last run, if it turned out that nothing had changed.
    unchanged: RwSignal<Option<Which>>,
    refresh: StoredValue<Refresh>,
}

#[derive(Clone, Copy, PartialEq)]
enum Refresh {
    Idle,
    Fetching,
    Due,
}

#[derive(Clone)]
pub enum Which {
    All,
    UpTo(Vec<String>),
    From(String),
    Again(Vec<String>),
    /// A run that found nothing to do, once more with new takes of these generators.
    Afresh(Box<Which>, Vec<String>),
    /// One item of a node's list, perhaps as a new take.
    Item {
        node: String,
        item: u32,
        again: bool,
    },
}

impl Runs {
    pub fn new(doc: Document) -> Self {
        let (status, viewing, in_view, panel_open, unchanged) = Default::default();
        Self {
            doc,
            status,
            viewing,
            in_view,
            panel_open,
            unchanged,
            review_open: RwSignal::new(true),
            refresh: StoredValue::new(Refresh::Idle),
        }
    }

    pub fn refresh(self) {
        if std::mem::replace(&mut *self.refresh.write_value(), Refresh::Due) != Refresh::Idle {
            return;
        }
        spawn_local(async move {
            while std::mem::replace(&mut *self.refresh.write_value(), Refresh::Fetching) == Refresh::Due {
                if self.doc.is_open()
                    && let Ok(status) = run_status(self.doc.id(), Some(self.in_view.get_value())).await
                {
                    self.status.set(status);
                }
                sleep(REFRESH_PAUSE_MS).await;
            }
            self.refresh.set_value(Refresh::Idle);
        });
    }

    pub fn show_nodes(self, ids: Vec<String>) {
        let has_new = self.in_view.with_value(|before| ids.iter().any(|id| !before.contains(id)));
        self.in_view.set_value(ids);
        if has_new {
            self.refresh();
        }
    }

    pub fn start(self, which: Which) {
        let one = |id: &String| Some(vec![id.clone()]);
        let (targets, from, again, item) = match &which {
            Which::All => (None, None, None, None),
            Which::UpTo(ids) => (Some(ids.clone()), None, None, None),
            Which::From(id) => (None, one(id), None, None),
            Which::Again(ids) => (None, None, Some(ids.clone()), None),
            Which::Afresh(first, ids) => match &**first {
                Which::UpTo(targets) => (Some(targets.clone()), None, Some(ids.clone()), None),
                _ => (None, Some(ids.clone()), Some(ids.clone()), None),
            },
            Which::Item { node, item, again } => (one(node), None, one(node).filter(|_| *again), Some(*item)),
        };
        self.unchanged.set(None);
        self.doc.notice.set(None);
        self.follow(Some(which), async move {
            self.doc.settled().await;
            start_run(self.doc.id(), targets, from, again, item, None, Some(UNASKED_UNKNOWN_CALLS), None).await
        });
    }

    /// For a run that the person did not ask for, which must call no model.
    pub fn start_if_free(self, node: String) {
        spawn_local(async move {
            self.doc.settled().await;
            let plan = plan_run(self.doc.id(), Some(vec![node.clone()]), None, None).await;
            if plan.is_ok_and(|plan| plan.estimate.calls == 0 && plan.problems.is_empty()) {
                self.start(Which::UpTo(vec![node]));
            }
        });
    }

    /// Sends a request that sets a run going, and says how the run ended if the canvas does not.
    fn follow(self, which: Option<Which>, request: impl Future<Output = Result<Run, Failure>> + 'static) {
        spawn_local(async move {
            let begun = match request.await {
                Ok(run) => run,
                Err(failure) => return self.doc.tell(failure.message),
            };
            self.review_open.set(true);
            self.refresh();
            let ended =
                if begun.status == RunStatus::Running { get_run(begun.id, Some(true)).await.ok() } else { Some(begun) };
            match ended {
                Some(Run { status: RunStatus::Succeeded, ran: 0, .. }) => self.unchanged.set(which),
                Some(Run { status: RunStatus::Failed, errors, .. }) => {
                    let more = if errors.len() > 1 {
                        format!(" Runs lists {}.", count(errors.len(), "error"))
                    } else {
                        String::new()
                    };
                    errors.first().into_iter().for_each(|error| self.doc.tell(error.words() + &more));
                }
                _ => {}
            }
        });
    }

    fn choose(self, node: String, item: u32, take: u32) {
        spawn_local(async move { self.doc.report(choose_take(self.doc.id(), node, Some(item), take).await) });
    }
}

/// The panel and the dialogs.
pub fn overlays(runs: Runs) -> AnyView {
    view! {
        {move || runs.panel_open.get().then(|| panel::panel(runs))}
        {move || runs.viewing.get().map(|viewing| viewer::viewer(runs, viewing))}
        {pauses::dialogs(runs)}
        {bar::nothing_changed(runs)}
    }
    .into_any()
}
