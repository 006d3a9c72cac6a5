//! Does what a hop's tool calls left for the server, at the start of the next hop. Nothing of it
//! is committed before that hop is, and taking it again starts nothing twice.

use std::sync::Arc;

use super::flight::Flight;
use crate::domain::assistant::{Approval, Errand, Parked, Turn, plan_words, results_words, run_words};
use crate::domain::catalog::Medium;
use crate::domain::run::{Run, RunStatus};
use crate::server::models::Progress;
use crate::server::runs::{self, Allowance, Scope, Start};
use crate::server::{App, Caller, Result};

const MAX_PICTURES: usize = 4;

pub struct Errands<'a> {
    pub app: &'a Arc<App>,
    pub caller: &'a Caller,
    pub workflow: &'a str,
    pub flight: &'a Flight,
    /// No one can approve a run, so it may spend up to the caller's cap.
    pub is_unattended: bool,
}

fn run_id(turn: &Turn, index: usize) -> String {
    blake3::hash(format!("{} {index} {}", turn.steps.len(), turn.id).as_bytes()).to_hex()[..32].to_owned()
}

impl Errands<'_> {
    /// Tells the agent what came of them; or changes nothing, and returns the run to approve first.
    pub async fn perform(&self, turn: &mut Turn, parked: &mut Parked) -> Option<Approval> {
        let (mut findings, mut pictures, mut cost) = (Vec::new(), Vec::new(), 0.0);
        for (index, errand) in parked.errands.iter().take_while(|_| self.flight.abort_reason().is_none()) {
            let finding = match errand {
                Errand::Plan { targets } => {
                    let scope = Scope { targets: targets.clone(), ..Scope::default() };
                    runs::plan(self.app, self.caller, self.workflow, &scope).await.map(|plan| plan_words(&plan))
                }
                Errand::Results { nodes, look } => {
                    runs::views::inspect(self.app, self.caller, self.workflow, nodes, *look).await.map(|found| {
                        let items = found
                            .iter()
                            .filter(|_| *look)
                            .filter_map(|(_, _, results)| results.as_ref())
                            .flat_map(|results| &results.rows);
                        let files = items
                            .flat_map(|row| &row.items)
                            .filter_map(|item| item.as_file())
                            .filter(|file| file.medium == Medium::Image);
                        pictures.extend(
                            files.map(|file| file.asset.to_string()).take(MAX_PICTURES.saturating_sub(pictures.len())),
                        );
                        results_words(&found)
                    })
                }
                Errand::Run { targets, again } => match self.run(run_id(turn, *index), targets, *again).await {
                    Ok(Run { id, status: RunStatus::Paused, approval: Some(estimate), .. }) => {
                        return Some(Approval { run: id, estimate });
                    }
                    run => run.inspect(|run| cost += run.cost_usd).map(|run| run_words(&run)),
                },
            };
            findings.push((*index, finding.unwrap_or_else(|failure| failure.message)));
        }
        turn.cost_usd += cost;
        parked.errands.clear();
        parked.report(findings, pictures);
        self.flight.note(Progress::Restart(None));
        None
    }

    async fn run(&self, id: String, targets: &[String], again: bool) -> Result<Run> {
        self.flight.note(Progress::Call("run_workflow"));
        let Self { app, caller, workflow, flight, is_unattended } = *self;
        if runs::get(app, caller, &id, false).await.is_err_and(|failure| failure.code == 404) {
            let scope = Scope {
                targets: targets.to_vec(),
                again: if again { targets.to_vec() } else { Vec::new() },
                ..Scope::default()
            };
            let allowance =
                if is_unattended && caller.token.is_some() { Allowance::UNLIMITED } else { Allowance::default() };
            let start = Start { scope, allowance, wait: false, assistants_id: Some(id.clone()) };
            runs::start(app, caller, workflow, start).await?;
        }
        tokio::select! {
            biased;
            () = flight.aborted.cancelled() => runs::stop(app, caller, &id).await,
            run = runs::get(app, caller, &id, true) => run,
        }
    }
}
