//! `hopwire eval`: has the configured model take the tasks, through the same hops as in the editor.

use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use clap::Args;
use serde::Serialize;

use crate::domain::assistant::{Ending, Request, offline};
use crate::domain::eval::{Fault, Judging, Task, tasks};
use crate::domain::run::dollars;
use crate::server::{App, Caller, Config, turns, workflows};

#[derive(Args)]
pub struct Arguments {
    /// As PROVIDER/NAME [default: the text model in Settings]
    #[arg(long)]
    model: Option<String>,
    /// Only the tasks whose names begin with this
    #[arg(long, value_name = "PREFIX", default_value = "")]
    only: String,
    /// Prints a line of JSON for each task
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Outcome {
    task: &'static str,
    model: String,
    /// A task ends at the first that fails.
    turns: usize,
    hops: usize,
    tokens: u64,
    cost_usd: f64,
    faults: Vec<Fault>,
}

pub async fn eval(arguments: Arguments, mut config: Config) -> anyhow::Result<()> {
    config.environment.extend(arguments.model.clone().map(|model| ("HOPWIRE_MODEL".to_owned(), model)));
    let (app, caller) = (App::open(config).await?, Caller::command_line());
    let (mut outcomes, mut chosen) = (Vec::new(), tasks());
    chosen.retain(|task| task.name.starts_with(&arguments.only));
    ensure!(!chosen.is_empty(), "No task's name begins with \"{}\".", arguments.only);
    for task in &chosen {
        let start = task.start().map_err(anyhow::Error::msg)?;
        let workflow = workflows::insert(&app, &caller, task.name, &start, None).await?;
        let outcome = take(&app, &caller, &workflow, task, Judging::new(start)).await;
        workflows::set_deleted(&app, &caller, &workflow, true).await?;
        workflows::purge(&app, &caller, &workflow).await?;
        let outcome = outcome.with_context(|| format!("No score, since {} could not be taken", task.name))?;
        ensure!(
            arguments.model.as_ref().is_none_or(|asked| *asked == outcome.model),
            "The main agent has a model of its own, {}. Clear it in Settings.",
            outcome.model
        );
        println!("{}", if arguments.json { serde_json::to_string(&outcome)? } else { outcome.words() });
        outcomes.push(outcome);
    }
    eprintln!(
        "{} passed {} of {} tasks, in {} hops and {} tokens. Its calls of known price cost {}.",
        outcomes[0].model,
        outcomes.iter().filter(|outcome| outcome.faults.is_empty()).count(),
        outcomes.len(),
        outcomes.iter().map(|outcome| outcome.hops).sum::<usize>(),
        outcomes.iter().map(|outcome| outcome.tokens).sum::<u64>(),
        dollars(outcomes.iter().map(|outcome| outcome.cost_usd).sum()),
    );
    Ok(())
}

async fn take(
    app: &Arc<App>,
    caller: &Caller,
    workflow: &str,
    task: &Task,
    mut judging: Judging,
) -> anyhow::Result<Outcome> {
    let mut outcome = Outcome { task: task.name, ..Outcome::default() };
    for step in &task.steps {
        let (id, reply) =
            turns::drive(app, caller, workflow, Request { text: step.message.to_owned(), ..Request::default() })
                .await?;
        if reply.approval.is_some() {
            turns::stop(app, caller, &id).await?;
        }
        let mut editor = workflows::editor(app, caller, workflow).await?;
        let turn =
            editor.thread.turns.pop().context("Chat Memory is None in Settings, so no turn is kept to judge.")?.turn;
        ensure!(
            turn.model != offline::MODEL,
            "No text model is connected. Connect one in Settings, or name one with --model."
        );
        // A provider that is down, or a cap that is met, says nothing of the model.
        if let (Some(Ending::Failed(reason)), 0) = (&turn.ending, turn.tokens) {
            bail!("{reason}");
        }
        outcome.faults = judging.step(step, editor.graph, &turn).map_err(anyhow::Error::msg)?;
        (outcome.turns, outcome.hops) = (outcome.turns + 1, outcome.hops + turn.steps.len());
        (outcome.tokens, outcome.cost_usd) = (outcome.tokens + turn.tokens, outcome.cost_usd + turn.cost_usd);
        outcome.model = turn.model;
        if !outcome.faults.is_empty() {
            break;
        }
    }
    Ok(outcome)
}

impl Outcome {
    fn words(&self) -> String {
        let verdict = if self.faults.is_empty() { "pass" } else { "FAIL" };
        let faults = self
            .faults
            .iter()
            .map(|Fault { judge, reason }| format!("\n     turn {}, {judge:?}: {reason}", self.turns));
        format!(
            "{verdict} {:<28}{:>3} hops {:>7} tokens{}",
            self.task,
            self.hops,
            self.tokens,
            String::from_iter(faults)
        )
    }
}
