use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "table",
    label: "Table",
    summary: "An uploaded spreadsheet; each column is an output, a list. For typed rows use lists.",
    aliases: &["spreadsheet", "csv", "excel", "xlsx", "sheet"],
    settings: &[
        Setting::new("asset", "Spreadsheet", Control::Asset(Table), "CSV or xlsx, with a row of column names."),
        Setting::text("columns", "Columns", 4, "The columns to offer, one name a line. An upload fills it in.")
            .hidden(),
    ],
    outputs_for: Some(|node| named_ports(node.text("columns").lines(), Text)),
    problem: |node, _| node.text("asset").is_empty().then_some("Choose a spreadsheet."),
    work: Work::Lookup(Lookup::Table),
    fans_out: true,
    preview: Preview::Lines,
    ..Kind::BLANK
};
