//! The kinds in words, for the model and for the manual.

use std::fmt::Write;

use super::{Control, Kind, Port, Setting};
use crate::domain::words::listing;

fn port(port: &Port) -> String {
    let optional = if port.required { "" } else { "?" };
    let many = if port.many { "[]" } else { "" };
    let medium = if port.name == port.medium.name() { String::new() } else { format!(": {}", port.medium.name()) };
    format!("{}{optional}{medium}{many}", port.name)
}

fn setting(setting: &Setting) -> String {
    let values = match &setting.control {
        Control::Text { .. } => return setting.name.to_owned(),
        Control::Integer { min, max, .. } => format!("{min}..{max}"),
        Control::Choice(options) => options.join("|"),
        Control::Colour { .. } => "#rrggbb".to_owned(),
        Control::Model | Control::Decimal { .. } => return setting.name.to_owned(),
        Control::Asset(_) => "upload id".to_owned(),
    };
    format!("{}={values}", setting.name)
}

/// One line for the model's instructions.
pub fn signature(kind: &Kind) -> String {
    let inputs: Vec<_> = kind.inputs.iter().map(port).collect();
    let mut line = format!("{}({})", kind.name, inputs.join(", "));
    if !kind.outputs.is_empty() {
        let _ = write!(line, " -> {}", listing(kind.outputs.iter().map(port)));
    }
    if kind.shown_settings().next().is_some() {
        let _ = write!(
            line,
            " {{{}}}",
            listing(kind.settings.iter().filter(|setting| !setting.hidden || setting.name == "columns").map(setting))
        );
    }
    format!("{line} {}", kind.summary)
}

/// One kind's section of the reference, in Markdown.
pub fn help(kind: &Kind) -> String {
    let ports = |ports: &[Port]| {
        listing(ports.iter().map(|port| {
            let optional = if port.required { "" } else { ", optional" };
            let many = if port.many { ", several" } else { "" };
            format!("`{}` ({}{optional}{many})", port.name, port.medium.name())
        }))
    };
    let side = |declared: &[Port], varies: bool| {
        if declared.is_empty() && varies { "given by its settings".to_owned() } else { ports(declared) }
    };
    let (inputs, outputs) =
        (side(kind.inputs, kind.inputs_for.is_some()), side(kind.outputs, kind.outputs_for.is_some()));
    let mut text = format!("`{}`: {}\n\n- Inputs: {inputs}\n- Outputs: {outputs}\n", kind.name, kind.summary);
    for setting in kind.settings {
        let values = match setting.control {
            Control::Text { .. } => "text".to_owned(),
            Control::Integer { default: Some(default), .. } => format!("{}, by default {default}", setting.expects()),
            _ => setting.expects(),
        };
        let _ = writeln!(text, "- Setting `{}`, {values}. {}", setting.name, setting.help);
    }
    text
}

#[cfg(test)]
pub fn reference_page() -> String {
    let mut page = "# Node kinds\n\n\
        Generated from `src/domain/catalog`; `UPDATE_DOCS=1 cargo test --no-default-features --lib` rewrites it. \
        Where a setting is a choice, the first is the default.\n"
        .to_owned();
    for kind in super::KINDS {
        let _ = write!(page, "\n## {}\n\n{}", kind.label, help(kind));
    }
    page
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_reference_page_is_current() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/nodes.md");
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(path, super::reference_page()).unwrap();
        }
        assert_eq!(std::fs::read_to_string(path).unwrap(), super::reference_page());
    }
}
