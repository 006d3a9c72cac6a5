use super::prelude::*;

pub static KIND: Kind = Kind {
    name: crate::domain::components::PAGE_KIND,
    label: "Page",
    summary: "Stacks components into a web page, titled by heading.",
    aliases: &["site", "website", "landing page", "html"],
    category: Category::Result,
    inputs: &[
        Port::new("sections", Component).many().gathering(),
        Port::new("heading", Text).optional(),
        Port::new("description", Text).secondary(),
    ],
    settings: &[
        Setting::text("heading", "Heading", 1, "The page's title, for the browser's tab. Wired text takes its place."),
        Setting::text("description", "Description", 2, "For search engines. Wired text takes its place."),
        LISTS,
    ],
    work: Work::Lookup(Lookup::Block),
    preview: Preview::Gallery,
    ..Kind::BLANK
};
