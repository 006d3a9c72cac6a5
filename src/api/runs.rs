//! Plans, runs, results and spending.

use super::endpoint;
use crate::domain::protocol::Done;
use crate::domain::run::{Differences, Estimate, Plan, Results, Run, Runs, Spending, Status};
#[cfg(feature = "ssr")]
use crate::server::runs::{self, Scope, Start, views};

#[cfg(feature = "ssr")]
fn scope([targets, from, again]: [Option<Vec<String>>; 3], item: Option<u32>) -> Scope {
    Scope {
        targets: targets.unwrap_or_default(),
        from: from.unwrap_or_default(),
        again: again.unwrap_or_default(),
        item,
    }
}

endpoint!(Read "runs/plan", fn plan_run(workflow_id: String, targets: Option<Vec<String>>, from: Option<Vec<String>>, again: Option<Vec<String>>) -> Plan,
    |app, caller| runs::plan(&app, &caller, &workflow_id, &scope([targets, from, again], None)).await);

endpoint!(Run "runs/start", fn start_run(
    workflow_id: String,
    targets: Option<Vec<String>>,
    from: Option<Vec<String>>,
    again: Option<Vec<String>>,
    item: Option<u32>,
    approved_usd: Option<f64>,
    approved_unknown_calls: Option<u32>,
    wait: Option<bool>,
) -> Run, |app, caller| {
    let allowance = runs::allowance(&app, approved_usd, approved_unknown_calls);
    let start = Start { scope: scope([targets, from, again], item), allowance, wait: wait.unwrap_or(false), assistants_id: None };
    runs::start(&app, &caller, &workflow_id, start).await
});

endpoint!(Read "runs/get", fn get_run(id: String, wait: Option<bool>) -> Run,
    |app, caller| runs::get(&app, &caller, &id, wait.unwrap_or(false)).await);

endpoint!(Read "runs/list", fn list_runs(workflow_id: String) -> Runs, |app, caller| runs::list(&app, &caller, &workflow_id).await);

endpoint!(Run "runs/stop", fn stop_run(id: String) -> Run, |app, caller| runs::stop(&app, &caller, &id).await);

endpoint!(Run "runs/approve", fn approve_run(id: String, approval: Option<Estimate>, wait: Option<bool>) -> Run,
    |app, caller| runs::approve(&app, &caller, &id, approval, wait.unwrap_or(false)).await);

endpoint!(Run "runs/review", fn review_run(id: String, node: String, approved: Vec<String>, wait: Option<bool>) -> Run,
    |app, caller| runs::review(&app, &caller, &id, &node, &approved, wait.unwrap_or(false)).await);

endpoint!(Read "runs/status", fn run_status(workflow_id: String, nodes: Option<Vec<String>>) -> Status,
    |app, caller| views::status(&app, &caller, &workflow_id, nodes.unwrap_or_default()).await);

endpoint!(Read "runs/results", fn node_results(workflow_id: String, node: String) -> Results,
    |app, caller| views::results(&app, &caller, &workflow_id, &node).await);

endpoint!(Edit "runs/choose", fn choose_take(workflow_id: String, node: String, item: Option<u32>, take: u32) -> Done,
    |app, caller| views::choose_take(&app, &caller, &workflow_id, &node, item.unwrap_or(0) as usize, take).await.map(|()| Done {}));

endpoint!(Read "runs/compare", fn compare_turn(request_id: String) -> Differences, |app, caller| views::differences(&app, &caller, &request_id).await);

endpoint!(Admin "spending/get", fn get_spending() -> Spending, |app, _| crate::server::spending::recent(&app, 31).await);
