//! Tasks for measuring a model as the assistant, and the code that judges them. Calls no model itself.

mod judge;
mod pattern;
#[cfg(test)]
mod tests;

pub use judge::{Fault, Judge, Judging};

use super::graph::{Graph, Rules, apply, text};

const FILES: [&str; 6] = [
    include_str!("tasks/build.txt"),
    include_str!("tasks/edit.txt"),
    include_str!("tasks/repair.txt"),
    include_str!("tasks/answer.txt"),
    include_str!("tasks/large.txt"),
    include_str!("tasks/hidden.txt"),
];

/// Written as `=== NAME`, the graph text that it starts from, and its steps. `docs/eval.md` has the format.
#[derive(Default)]
pub struct Task {
    pub name: &'static str,
    start: String,
    pub steps: Vec<Step>,
}

#[derive(Default)]
pub struct Step {
    pub message: &'static str,
    /// Graph text for each node that must be new or changed.
    wanted: String,
    removed: Vec<&'static str>,
    answer: Option<&'static str>,
}

pub fn tasks() -> Vec<Task> {
    FILES.iter().flat_map(|file| file.split("=== ").skip(1)).map(Task::read).collect()
}

/// Pipelines that only fill the canvas.
fn scenes(count: usize) -> String {
    let scene = |number| {
        format!(
            "scene{number} = text(text: \"Scene {number}: a bottle on shelf {number} of the showroom\", title: \"Scene {number}\")
             shot{number} = generate_image(prompt: scene{number}, title: \"Shot {number}\")
             out{number} = output(value: shot{number}, title: \"Result {number}\")\n"
        )
    };
    (1..=count).map(scene).collect()
}

impl Task {
    fn read(written: &'static str) -> Self {
        let mut lines = written.lines();
        let mut task = Self { name: lines.next().unwrap_or_default(), ..Self::default() };
        for line in lines {
            match (line.split_once(' '), task.steps.last_mut()) {
                (Some((">", message)), _) => task.steps.push(Step { message, ..Step::default() }),
                (Some(("+", count)), None) => task.start += &scenes(count.parse().unwrap_or_default()),
                (_, None) => task.start += &format!("{line}\n"),
                (Some(("-", id)), Some(step)) => step.removed.push(id),
                (Some(("?", terms)), Some(step)) => step.answer = Some(terms),
                (_, Some(step)) => step.wanted += &format!("{line}\n"),
            }
        }
        task
    }

    pub fn start(&self) -> Result<Graph, String> {
        let mut graph = Graph::default();
        apply(&mut graph, &text::parse(&self.start)?.operations(), &Rules::person())
            .map_err(|wrong| format!("{wrong:?}"))?;
        Ok(graph)
    }
}
